"""When two spellings name the same track, song or artist.

There can be millions of names, so each costly step runs only on those that a quick test selects.
"""

import html
import re
import string
from collections.abc import Callable
from html.entities import html5

import numpy as np
import polars as pl
from xxhash import xxh3_64_intdigest

# Only with its semicolon: browsers would also read the start of "Rock&regret" as an entity.
_ENTITY = r"&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
_INVISIBLE = r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff]"
_LOOK_ALIKES = (
    dict.fromkeys("‘’‚‛`´ʼ′", "'")
    | dict.fromkeys("“”„″", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
    | {"ß": "ss", "ς": "σ", "ı": "i", "i\u0307": "i"}
)
_BARE_LETTERS = {"ł": "l", "ø": "o", "đ": "d", "æ": "ae", "œ": "oe"}
_NOT_ASCII = r"[^\x00-\x7f]"
# Anything but printable ASCII, with single spaces and with no entity or backtick.
_UNTIDY = r"[^ -:<-_a-~]|  |^ | $|^$"
# "C#" and "C" are different keys, and "1+1" is not "11".
_PUNCTUATION = bytes(set((string.punctuation + " ").encode()) - set(b"#+"))

_FEATURING = r"(?:feat\b\.?|ft\b\.?|featuring\b)"
_GUESTS = (
    rf"[(\[](?:{_FEATURING}|(?:duet )?with\b|w/) ?([^)\]]*)[)\]]"
    rf"| (?:- )?(?:feat\.?|ft\.|featuring) ([^(\[]*?)( - | [(\[]|$)"
)
_BETWEEN_ARTISTS = rf"[,;、]| [/+x×] | ?& ?| (?:and|with|vs\.?) |[ (\[]{_FEATURING}"
# Words that tell one release of a recording from another. "Live" and "remix" are not among
# them: those are other recordings.
_RELEASE_WORD = (
    r"(?:re-?master\w*|remasteri[sz]\w+|digital(?:ly)?|mono|stereo|single|album|lp|radio|original"
    r"|edit(?:ed)?|version|explicit|clean|deluxe|expanded|special|anniversary|edition|bonus|track"
    r"|re-?issue|re-?release|(?:19|20)\d\d|\d+(?:th|st|nd|rd)|(?:7|12)\"|in|from|the)"
)
_RELEASE_MARK = (
    r"(?:re-?master\w*|mono|stereo|(?:single|album|lp|radio|original|edited) (?:version|edit|mix)"
    r"|single|edit|explicit|clean|deluxe|edition|bonus track|re-?issue|re-?release)"
)
_RELEASE = (
    rf"(?:(?:{_RELEASE_WORD}[ /,;-]+)*{_RELEASE_MARK}(?:[ /,;-]+(?:{_RELEASE_WORD}|mix))*"
    r"|from (?:the )?\"[^()\[\]]*|from [^()\[\]]*(?:soundtrack|motion picture)[^()\[\]]*)"
)


def clean(text: pl.Expr) -> pl.Expr:
    """Text for display: entities decoded, Unicode composed, white space tidy; null if blank."""
    return text.cast(pl.String).map_batches(_clean, pl.String, is_elementwise=True)


def track_ids(titles: pl.Series, artists: pl.Series) -> pl.Series:
    """A digest of each title and artist, whatever their case, Unicode form or typography.

    Homes keep these ids, so the rule must never change.
    """
    names = _normal(titles).fill_null("") + "\x1f" + _normal(artists).fill_null("")
    return hexadecimal(pl.Series(_digests(names))).alias("track_id")


def artist_keys(artists: pl.Series) -> pl.Series:
    """The normalised names in each credit, the lead first. No artist gives an empty list."""
    names = _bare(artists).fill_null("").str.replace_all(_BETWEEN_ARTISTS, "\x1f").str.split("\x1f")
    name = pl.element().str.strip_chars().str.strip_prefix("the ")
    keys = names.list.eval(_letters(name)).list.filter(pl.element() != "")
    return keys.list.unique(maintain_order=True)


def song_ids(titles: pl.Series, artists: pl.Series) -> pl.Series:
    """The song of each track, or null where the title or artist is missing. Pass all at once.

    Tracks are one song if their titles agree, guests and release notes apart, and they have the
    same lead artist or the same artists in another order.
    """
    return hexadecimal(songs_of(song_keys(titles, artists))).alias("song_id")


def song_keys(titles: pl.Series, artists: pl.Series) -> pl.DataFrame:
    """What `songs_of` needs of each track: digests of its title, lead and, if several, artists."""
    titles, artists = _bare(titles), artists.cast(pl.String)
    featured = titles.str.contains(r"feat|ft\b|[(\[](?:duet |w/|with)").arg_true()
    if len(featured):
        guests = titles.gather(featured).str.extract_groups(_GUESTS).struct.unnest()
        guest = guests[:, 0].fill_null(guests[:, 1]).fill_null("")
        artists = artists.clone().scatter(featured, _clean(artists.gather(featured)) + "," + guest)
        titles = titles.scatter(featured, titles.gather(featured).str.replace_all(_GUESTS, "${3}"))
    titles = _where(titles, r"[(\[&]| - ", _without_release_notes)
    titles = _where(titles, _NOT_ASCII + r"|^[^a-z0-9]*$", _spelled_in_letters)
    credits = artists.to_frame("artist").join(
        _credit_keys(artists.unique()), on="artist", how="left", maintain_order="left"
    )
    is_named = titles.is_not_null() & credits["song_lead"].is_not_null()
    title = pl.Series(_digests(titles.fill_null(""), _PUNCTUATION))
    return credits.select("song_lead", "song_cast").select(
        pl.when(is_named).then(title).alias("song_title"), "song_lead", "song_cast"
    )


def songs_of(keys: pl.DataFrame) -> pl.Series:
    """A digest of each row's song. It takes all rows of `song_keys` to connect credits."""
    title, lead, cast = "song_title", "song_lead", "song_cast"
    first = pl.col("first")
    links = keys.select(title, lead, cast).drop_nulls().unique().with_columns(first=pl.col(lead))
    links = links.filter(pl.len().over(title, cast) > 1)
    while True:
        spread = links.with_columns(first.min().over(title, cast))
        spread = spread.with_columns(first.min().over(title, lead))
        if spread.equals(links):
            break
        links = spread
    moved = links.filter(first != pl.col(lead)).select(title, lead, first).unique()
    rows = keys[title].is_in(moved[title].implode()).arg_true()
    joined = keys.select(title, lead)[rows].join(
        moved, [title, lead], "left", maintain_order="left"
    )
    leads = keys[lead].clone().scatter(rows, joined["first"].fill_null(joined[lead]))
    return keys[title] * 3 + leads


def hexadecimal(digests: pl.Series) -> pl.Series:
    """Sixteen digits for each 64 bits."""
    octets = pl.Series(digests.fill_null(0).to_numpy().astype(">i8").view(np.uint8).reshape(-1, 8))
    digits = octets.cast(pl.List(pl.UInt8)).cast(pl.Binary).bin.encode("hex")
    return digits.set(digests.is_null(), None) if digests.has_nulls() else digits


def _where(texts: pl.Series, pattern: str, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    chosen = texts.str.contains(pattern).arg_true()
    if not len(chosen):
        return texts
    distinct = (odd := texts.gather(chosen)).unique()
    changed = odd.replace_strict(distinct, change(distinct), return_dtype=pl.String)
    return texts.clone().scatter(chosen, changed)


def _clean(texts: pl.Series) -> pl.Series:
    return _where(texts.cast(pl.String), _UNTIDY, _tidy)


def _tidy(texts: pl.Series) -> pl.Series:
    texts = _where(texts, _ENTITY, lambda escaped: pl.Series(map(_unescape, escaped)))
    texts = texts.str.replace_all(_INVISIBLE, "").str.normalize("NFC")
    return texts.str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars().replace("", None)


def _unescape(text: str) -> str:
    def character(entity: re.Match[str]) -> str:
        if "#" in entity[0]:
            return html.unescape(entity[0])
        # Changing a text's case changes its entities too.
        spellings = (entity[0][1:], entity[0][1:].lower())
        return next((html5[name] for name in spellings if name in html5), entity[0])

    return re.sub(_ENTITY, character, re.sub("(?i)&(?:amp;)+", "&", text))


def _fold(texts: pl.Series) -> pl.Series:
    lower = _tidy(texts).str.replace_all("´", "'").str.normalize("NFKC").str.to_lowercase()
    return lower.str.replace_many(_LOOK_ALIKES)


def _normal(texts: pl.Series) -> pl.Series:
    return _where(texts.cast(pl.String), _UNTIDY, _fold).str.to_lowercase()


def _bare(texts: pl.Series) -> pl.Series:
    """Normal, and without accents on Latin letters. In other scripts a mark makes a new letter."""

    def strip(some: pl.Series) -> pl.Series:
        some = _fold(some).str.normalize("NFD").str.replace_all(r"([a-z])\p{M}+", "${1}")
        return some.str.replace_many(_BARE_LETTERS)

    return _where(texts.cast(pl.String), _UNTIDY, strip).str.to_lowercase()


def _letters(text: pl.Expr) -> pl.Expr:
    """Without spaces and punctuation, unless the name is nothing else."""
    letters = text.str.replace_all(r"[^\p{L}\p{M}\p{N}#+]+", "")
    return pl.when(letters != "").then(letters).otherwise(text)


def _spelled_in_letters(titles: pl.Series) -> pl.Series:
    """A title of symbols alone is spelled in hexadecimal, so that it outlasts `_digests`."""
    letters = titles.to_frame("title").select(_letters(pl.col("title"))).to_series()
    return _where(letters, r"^[^\p{L}\p{N}]*$", lambda symbols: "#" + symbols.str.encode("hex"))


def _without_release_notes(titles: pl.Series) -> pl.Series:
    return (
        titles.str.replace_all(rf" ?[(\[]{_RELEASE}[)\]]", "")
        .str.replace(rf" +- {_RELEASE} *$", "")
        .str.replace_all("&", "and", literal=True)
    )


def _credit_keys(artists: pl.Series) -> pl.DataFrame:
    """The sum of the artists' digests is the same in any order."""
    keys = artist_keys(artists)
    counts = keys.list.len().to_numpy().astype(np.int64)
    digests = np.append(_digests(keys.explode().drop_nulls()), 0)
    ends = counts.cumsum()
    sums = np.append(0, digests.cumsum())
    return artists.to_frame("artist").with_columns(
        song_lead=pl.Series(digests[ends - counts]).set(pl.Series(counts == 0), None),
        song_cast=pl.Series(sums[ends] - sums[ends - counts]).set(pl.Series(counts < 2), None),
    )


def _digests(texts: pl.Series, without: bytes = b"") -> np.ndarray:
    """64 bits for each text, which is one line and not null, less the given characters."""
    lines = texts.str.join("\n").cast(pl.Binary)[0].translate(None, without).split(b"\n")
    return np.fromiter(map(xxh3_64_intdigest, lines), np.uint64, len(texts)).view(np.int64)
