"""M3U, XSPF and JSPF playlists."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

import msgspec

from pipeline.errors import InputError
from pipeline.ingest.readers.table import PLACE, Chunk, Table, from_records
from pipeline.ingest.readers.text import Text

_NAMES = (
    "playlist", "track_id", "title", "artist", "album", "duration_ms", "path", "isrc", "mbid",
    "spotify_uri",
)  # fmt: skip
_EXTINF = re.compile(
    r'#EXTINF: *+(-?[0-9]++(?:\.[0-9]++)?)?(?:[^,"]|"[^"]*")*+,(?:(.*?)\s[-–—]\s)?(.*)'
)
_IDENTIFIERS = {
    "spotify_uri": re.compile(r"(spotify:track:\w+|https?://open\.spotify\.com/.*track/\w+)"),
    "mbid": re.compile(r"https?://musicbrainz\.org/recording/([0-9a-f-]{36})"),
    "isrc": re.compile(r"(?:urn:)?isrc:(\w+)"),
}

Entry = dict[str, Any]


def read_playlist(text: Text, name: Path) -> Table | None:
    """The entries, if the file is a playlist. `name` is where the user has it."""
    head = text.head.lstrip()
    if head.startswith("#EXTM3U") or name.suffix.lower() in (".m3u", ".m3u8"):
        format, (title, entries) = "M3U", _m3u(text)
    elif head.startswith("<") and re.search(r"<playlist\b", head[:2000]):
        format, (title, entries) = "XSPF", _xspf(text)
    elif re.match(r'\{\s*"playlist"\s*:\s*\{', head):
        format, (title, entries) = "JSPF", _jspf(text)
    else:
        return None
    playlist = title.strip() or name.stem
    records = [_locate(entry, name.parent) | {"playlist": playlist} for entry in entries]
    return Table(format, _NAMES, lambda wanted: iter([Chunk(from_records(records, wanted))]))


def _m3u(text: Text) -> tuple[str, list[Entry]]:
    title, entries = "", []
    entry: Entry = {}
    lines = text.whole().decode(errors="replace").split("\n")
    for place, line in enumerate(map(str.strip, lines), start=1):
        if line.startswith("#PLAYLIST:"):
            title = line.partition(":")[2]
        elif line.startswith("#EXTALB:"):
            entry["album"] = line.partition(":")[2]
        elif described := _EXTINF.match(line):
            if PLACE in entry:
                entries.append(entry)
                entry = {}
            seconds, artist, song = described.groups()
            entry |= {PLACE: place, "title": song, "artist": artist}
            entry["duration_ms"] = float(seconds or 0) * 1000
        elif line and not line.startswith("#"):
            entries.append({PLACE: place} | entry | {"links": [line]})
            entry = {}
    if PLACE in entry:
        entries.append(entry)
    return title, entries


def _xspf(text: Text) -> tuple[str, list[Entry]]:
    try:
        root = ElementTree.fromstring(text.whole().decode(errors="replace").lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"it is not valid XSPF ({error}). Export it again.") from error
    tracks = (
        {name: track.findtext("{*}" + name) for name in ("title", "creator", "album", "duration")}
        | {
            name: [link.text for link in track.iterfind("{*}" + name)]
            for name in ("location", "identifier")
        }
        for track in root.iterfind("{*}trackList/{*}track")
    )
    return root.findtext("{*}title", ""), list(_entries(tracks))


class _Playlist(msgspec.Struct):
    title: str | None = None
    track: list[Entry] = []


class _Jspf(msgspec.Struct):
    playlist: _Playlist


def _jspf(text: Text) -> tuple[str, list[Entry]]:
    try:
        playlist = msgspec.json.decode(text.whole(), type=_Jspf).playlist
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"it is not valid JSPF ({error}). Export it again.") from error
    return playlist.title or "", list(_entries(playlist.track))


def _entries(tracks: Iterable[Entry]) -> Iterator[Entry]:
    """XSPF and JSPF have the same fields. Their links are URIs, one or a list."""
    for place, track in enumerate(tracks, start=1):
        given = (track.get("location"), track.get("identifier"))
        links = [link for some in given for link in (some if isinstance(some, list) else [some])]
        yield {
            PLACE: place,
            "title": track.get("title"),
            "artist": track.get("creator"),
            "album": track.get("album"),
            "duration_ms": track.get("duration"),
            "links": [
                link.strip() if ":" in link else unquote(link.strip())
                for link in links
                if isinstance(link, str) and link.strip()
            ],
        }


def _locate(entry: Entry, folder: Path) -> Entry:
    """Sorts an entry's links into identifiers and a path."""
    for link in reversed(entry.pop("links", [])):
        for column, pattern in _IDENTIFIERS.items():
            if found := pattern.match(link):
                entry[column] = found[1]
        if local := re.match(r"file:(?://(?:localhost)?)?(?:/(?=[A-Za-z]:))?(.+)", link):
            entry["path"] = unquote(local[1])
        elif re.match(r"[A-Za-z]:[\\/]", link):
            entry["path"] = link
        elif not re.match(r"[a-z][a-z0-9+.-]+:\S", link):
            entry["path"] = os.path.normpath(folder / link.replace("\\", "/"))
    return entry
