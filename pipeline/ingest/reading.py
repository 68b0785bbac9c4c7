"""From a file to valid rows: tells its format and layout, and refuses what is broken."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from itertools import chain, islice
from pathlib import Path

import msgspec
import polars as pl

from pipeline.errors import InputError
from pipeline.ingest import columns
from pipeline.ingest.dates import day_in
from pipeline.ingest.frames import Batch, Reading
from pipeline.ingest.inputs import AUDIO_LISTING, InputFile
from pipeline.ingest.kinds import ATTRIBUTE, Interpreter
from pipeline.ingest.layouts import SERVICES, SPOTIFY_PODCASTS, Layout
from pipeline.ingest.readers.delimited import read_delimited
from pipeline.ingest.readers.parquet import read_parquet
from pipeline.ingest.readers.playlists import read_playlist
from pipeline.ingest.readers.records import is_json, read_records
from pipeline.ingest.readers.table import Chunk, Table, key
from pipeline.ingest.readers.text import Text
from pipeline.ingest.readers.workbook import read_workbook
from pipeline.ingest.sieve import ORDINARY, TOO_EARLY, TOO_LATE, Sieve, count_reasons
from pipeline.ingest.times import TimeReader
from pipeline.progress import log
from pipeline.settings.inputs import Inputs
from pipeline.settings.regions import find_region

# So many listens in a row do not start on the minute by chance.
_MINUTE_EVIDENCE = 200
_CHART_NAME = re.compile(r"regional-([a-z]+)-(daily|weekly)", re.IGNORECASE)
_SERVICE_KEYS = frozenset(mark for layout in SERVICES for mark in layout.marks)


def read(file: InputFile, options: Inputs) -> Reading | None:
    """The file's rows, or None if it is an unrelated file that the user did not name.

    The first batch is read at once. Texts are stripped, and left for `names.clean`.
    """
    with file.path.open("rb") as stream:
        magic = stream.read(len(AUDIO_LISTING))
    if magic == AUDIO_LISTING:
        return _read_audio(file)
    with _naming(file):
        name = Path(file.name)
        day = day_in(name.name) or day_in(name.parent.name)
        table = _open(file, magic, options)
        layout = table and _recognise(file, table, options, day)
        if not table or not layout:
            return None
        if chart := _CHART_NAME.search(name.name):
            if chart[2].lower() == "weekly":
                raise InputError("it is a weekly chart. Download the daily charts instead.")
            options = msgspec.structs.replace(
                options, region=find_region(chart[1]) or options.region
            )
        interpreter = Interpreter(layout, options, name.parent, day, TimeReader(options.date_order))
    batches = _batches(file, table, interpreter)
    first = list(islice(batches, 1))
    is_minute_precise = layout.kind == "listens" and (
        layout.is_minute_precise or _lacks_seconds(first, interpreter.times)
    )
    return Reading(layout.kind, layout.name, chain(iter(first), batches), is_minute_precise, day)


@contextmanager
def _naming(file: InputFile) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file.name} was not loaded: {error}") from error
    except UnicodeError as error:
        raise InputError(
            f"{file.name} was not loaded: it is cut short, or is not {getattr(error, 'encoding', 'that')} text. "
            "Copy it again, or name its encoding with --encoding."
        ) from error


def _read_audio(file: InputFile) -> Reading:
    import json

    from pipeline.ingest.readers.audio import read_audio

    entries = json.loads(file.path.read_bytes().removeprefix(AUDIO_LISTING))
    return read_audio([Path(path) for path, _, _ in entries])


def _open(file: InputFile, magic: bytes, options: Inputs) -> Table | None:
    known = _SERVICE_KEYS.union(*columns.known_roles(options).values())

    def score(names: Sequence[str]) -> int:
        return len(known.intersection(map(key, names)))

    if magic.startswith(b"PAR1"):
        return read_parquet(file.path)
    if magic.startswith(b"PK\3\4") or (
        magic.startswith(b"\xd0\xcf\x11\xe0") and (file.is_named or ".xls" in file.name.lower())
    ):
        return read_workbook(file.path, score)
    text = Text.open(file.path, options.encoding)
    if not text.head.strip():
        if file.is_named:
            raise InputError("it is empty. Export it again; a day without listens needs a header.")
        log.warning("%s is empty, and was passed over.", file.name)
        return None
    return read_playlist(text, Path(file.name)) or (
        read_records(text) if is_json(text) else read_delimited(text, score)
    )


def _recognise(file: InputFile, table: Table, options: Inputs, day: date | None) -> Layout | None:
    keys = {key(name) for name in table.names} | _partitions(file).keys()
    if SPOTIFY_PODCASTS.marks <= keys and "trackname" not in keys:
        return SPOTIFY_PODCASTS if file.is_named else None
    for layout in SERVICES:
        if layout.marks <= keys:
            return layout
    known = columns.known_roles(options)
    roles = {role: names for role, names in known.items() if keys.intersection(names)}
    is_music = "track_id" in roles or {"title", "artist"} <= roles.keys()
    try:
        kind = columns.find_kind(roles.keys(), day is not None, table.names)
    except InputError as error:
        if file.is_named:
            raise
        if is_music:
            log.warning("%s was passed over: %s", file.name, error)
        return None
    if kind == "tracks" and columns.has_attributes(keys, roles.keys()):
        return Layout(f"{table.format} labels", roles | _attribute_roles(table, roles), "labels")
    if not file.is_named and not is_music and (kind == "tracks" or "title" not in roles):
        return None
    if kind == "counts" and _is_chart(keys):
        roles["track_id"] = roles["spotify_uri"]
        return Layout("Spotify chart", columns.roles_of(kind, roles), kind, prepare=_name_by_uri)
    is_utc = None
    if kind == "listens":
        if "user_id" not in roles:
            log.info("%s has no user_id, so its listens are %r's.", file.name, options.listener)
        time = next((name for name in roles.get("played_at", ()) if name in keys), "")
        is_utc = "utc" in time or None
    wanted = columns.roles_of(kind, known)
    for role in ("user_id", "day", "played_at", "listeners", "attribute"):
        if role not in roles:
            wanted.pop(role, None)
    return Layout(table.format, wanted, kind, is_utc=is_utc)


def _is_chart(keys: Set[str]) -> bool:
    return (
        {"streams", "trackname"} <= keys and bool(keys & {"url", "uri"}) and "trackid" not in keys
    )


def _name_by_uri(rows: Sieve) -> None:
    from pipeline.ingest.kinds import _spotify_uris

    rows["track_id"] = _spotify_uris(rows["spotify_uri"], False)


def _attribute_roles(table: Table, roles: columns.Roles) -> columns.Roles:
    taken = set(chain(*roles.values()))
    names = (name for name in table.names if key(name) and key(name) not in taken)
    return {ATTRIBUTE + name.strip().lower(): (key(name),) for name in names}


def _partitions(file: InputFile) -> dict[str, str]:
    """The columns that a partitioned data set keeps in its folders' names, as `region=US`."""
    pairs = (part.partition("=") for part in Path(file.name).parent.parts)
    return {key(name): value for name, equals, value in pairs if equals}


def _batches(file: InputFile, table: Table, interpreter: Interpreter) -> Iterator[Batch]:
    wanted = set(chain(*interpreter.layout.roles.values()))
    partitions = {name: pl.lit(value) for name, value in _partitions(file).items()}
    for name in table.names:
        partitions.pop(key(name), None)

    def interpret(chunk: Chunk) -> Batch:
        nonlocal kept
        if partitions:
            chunk = replace(chunk, rows=chunk.rows.with_columns(**partitions))
        batch = interpreter.batch(chunk)
        kept += batch.rows.height
        reasons.update(count_reasons(batch))
        for reason in reasons.keys() - first_places.keys():
            first_places[reason] = batch.set_aside.filter(reason=reason)["place"][0]
        return batch

    kept = 0
    reasons: Counter[str] = Counter()
    first_places: dict[str, int] = {}
    with _naming(file):
        yield from map(interpret, table.chunks(wanted))
        faults = Counter({reason: n for reason, n in reasons.items() if reason not in ORDINARY})
        if not kept and reasons.keys() <= {TOO_EARLY, TOO_LATE, *faults}:
            faults = reasons
        if 2 * faults.total() > kept + reasons.total():
            reason = faults.most_common(1)[0][0]
            raise InputError(
                f"{faults.total():,} of its {kept + reasons.total():,} rows are broken, most often "
                f"by {reason}, as in row {first_places[reason]:,}. Correct the file, or name the "
                "right columns with --column."
            )


def _lacks_seconds(first: list[Batch], times: TimeReader) -> bool:
    seconds = first[0].rows["local_second"].head(_MINUTE_EVIDENCE) if first else pl.Series()
    if len(seconds) == _MINUTE_EVIDENCE:
        return not (seconds % 60 != 0).any()
    return not seconds.is_empty() and not times.has_seconds
