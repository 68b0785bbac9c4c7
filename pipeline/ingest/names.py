"""When two spellings name the same track, song or artist."""

import html
import re
from html.entities import html5

import polars as pl
from xxhash import xxh3_64_hexdigest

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
    return (
        text.cast(pl.String)
        .map_batches(_unescape, pl.String, is_elementwise=True)
        .str.replace_all(_INVISIBLE, "")
        .str.normalize("NFC")
        .str.replace_all(r"\s{2,}|[^\S ]", " ")
        .str.strip_chars()
        .replace("", None)
    )


def track_ids(titles: pl.Series, artists: pl.Series) -> pl.Series:
    """A digest of each title and artist, whatever their case, Unicode form or typography.

    Homes keep these ids, so the rule must never change.
    """
    names = pl.DataFrame({"title": titles, "artist": artists})
    names = names.select(_normal(pl.all()).fill_null(""))
    return _digests(names["title"] + "\x1f" + names["artist"]).alias("track_id")


def artist_keys(artists: pl.Series) -> pl.Series:
    """The normalised names in each credit, the lead first. No artist gives an empty list."""
    return artists.to_frame("artist").select(_credits(_bare(pl.col("artist")))).to_series()


def song_ids(titles: pl.Series, artists: pl.Series) -> pl.Series:
    """The song of each track, or null where the title or artist is missing. Pass all at once.

    Tracks are one song if their titles agree, guests and release notes apart, and they have the
    same lead artist or the same artists in another order.
    """
    title, artist = pl.col("title"), pl.col("artist")
    guests = title.str.extract_groups(_GUESTS).struct
    plain = (
        title.str.replace_all(_GUESTS, "${3}")
        .str.replace_all(rf" ?[(\[]{_RELEASE}[)\]]", "")
        .str.replace(rf" +- {_RELEASE} *$", "")
        .str.replace_all("&", "and", literal=True)
    )
    names = (
        pl.DataFrame({"title": titles, "artist": artists})
        .select(_bare(pl.all()))
        .with_columns(guests=pl.coalesce(guests[0], guests[1]), title=plain)
        .select(
            title=_letters(title),
            lead=_credits(artist).list.first(),
            cast=_credits(pl.concat_str(artist, "guests", separator=",", ignore_nulls=True)),
        )
    )
    leads = _join_reordered(names)
    return _digests("song\x1f" + names["title"] + "\x1f" + leads).alias("song_id")


def _join_reordered(names: pl.DataFrame) -> pl.Series:
    """For each row, the alphabetically first lead that reordered credits connect it to."""
    lead, first = pl.col("lead"), pl.col("first")
    links = (
        names.filter(pl.col("cast").list.len() > 1, lead.is_not_null())
        .with_columns(pl.col("cast").list.sort().list.join(","), first=lead)
        .filter(lead.n_unique().over("title", "cast") > 1)
    )
    while True:
        spread = links.with_columns(first.min().over("title", "cast"))
        spread = spread.with_columns(first.min().over("title", "lead"))
        if spread.equals(links):
            break
        links = spread
    firsts = links.select("title", "lead", "first").unique()
    joined = names.join(firsts, on=["title", "lead"], how="left", maintain_order="left")
    return joined["first"].fill_null(joined["lead"])


def _unescape(texts: pl.Series) -> pl.Series:
    escaped = texts.str.contains(_ENTITY).arg_true()
    if escaped.is_empty():
        return texts
    return texts.clone().scatter(escaped, [_decode(text) for text in texts.gather(escaped)])


def _decode(text: str) -> str:
    def character(entity: re.Match[str]) -> str:
        # Changing a text's case changes its entities too.
        spellings = (entity[0][1:], entity[0][1:].lower())
        return next((html5[name] for name in spellings if name in html5), entity[0])

    text = re.sub("(?i)&(?:amp;)+", "&", text)
    return re.sub(_ENTITY, lambda e: html.unescape(e[0]) if "#" in e[0] else character(e), text)


def _normal(text: pl.Expr) -> pl.Expr:
    lower = clean(text).str.replace_all("´", "'").str.normalize("NFKC").str.to_lowercase()
    return lower.str.replace_many(_LOOK_ALIKES)


def _bare(text: pl.Expr) -> pl.Expr:
    """Without accents on Latin letters. In other scripts a mark makes another letter."""
    apart = _normal(text).str.normalize("NFD")
    return apart.str.replace_all(r"([a-z])\p{M}+", "${1}").str.replace_many(_BARE_LETTERS)


def _letters(text: pl.Expr) -> pl.Expr:
    """Without spaces and punctuation, unless the name is nothing else."""
    letters = text.str.replace_all(r"[^\p{L}\p{M}\p{N}#+]+", "")
    return pl.when(letters != "").then(letters).otherwise(text.str.strip_chars())


def _credits(artist: pl.Expr) -> pl.Expr:
    names = artist.fill_null("").str.replace_all(_BETWEEN_ARTISTS, "\x1f").str.split("\x1f")
    keys = names.list.eval(_letters(pl.element().str.strip_chars().str.strip_prefix("the ")))
    return keys.list.filter(pl.element() != "").list.unique(maintain_order=True)


def _digests(keys: pl.Series) -> pl.Series:
    encoded = keys.cast(pl.Binary).to_list()
    return pl.Series([key and xxh3_64_hexdigest(key) for key in encoded], dtype=pl.String)
