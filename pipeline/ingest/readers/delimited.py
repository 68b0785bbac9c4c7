"""CSV with any usual separator, and the logs that are CSV without a header."""

import csv
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from pipeline.errors import InputError
from pipeline.ingest.readers.table import (
    FAULT,
    FILLED,
    HEADER_ROWS,
    PLACE,
    Chunk,
    Score,
    Table,
    from_cells,
    places_of,
)
from pipeline.ingest.readers.text import MAX_LINE_BYTES, Text
from pipeline.progress import ahead

BLOCK_BYTES = 16 << 20
# A quote that stays open for longer is a stray one, and must not swallow the rows below it.
MAX_CELL_LINES = 100

_SEPARATORS = ",;\t|"
# Almanac's own CSV, like others, keeps a spreadsheet from running a text as a formula.
_GUARDED = r"^'([=+@-])"
_UNDECODED = re.compile("[\udc80-\udcff]")
_SCROBBLER = ["artist", "album", "title", "number", "length", "scrobble rating"]
_LASTFM_1K = ["user_id", "utc_time", "artist_mbid", "artist", "track_mbid", "track"]
_LASTFM = ["artist", "album", "track", "utc_time"]
_LASTFM_ROW = re.compile(r"([^\n]*\n){3}\d\d? [A-Z][a-z]{2} \d{4},? \d\d?:\d\d\n*")
_LASTFM_1K_ROW = re.compile(r".+\n\d{4}-\d\d-\d\d[T ].+(\n([0-9a-f-]{36})?\n.+){2}\n*")

csv.field_size_limit(MAX_LINE_BYTES)


@dataclass(frozen=True)
class _Dialect:
    names: Sequence[str]
    separator: str
    skipped: int  # Lines above the first row.
    has_quotes: bool = True


def read_delimited(text: Text, score: Score) -> Table:
    lines = text.head.split("\n", HEADER_ROWS)[:HEADER_ROWS]
    dialect = _scrobbler(lines) or _with_header(lines, score)
    if score(dialect.names) < 2:
        dialect = _headerless(lines) or dialect
    return Table("CSV", dialect.names, lambda wanted: _chunks(text, dialect, wanted))


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _with_header(lines: list[str], score: Score) -> _Dialect:
    candidates = (
        _Dialect(_cells(line, separator), separator, number)
        for number, line in enumerate(lines, start=1)
        for separator in _SEPARATORS
        if separator in line or separator == ","
    )
    return max(candidates, key=lambda dialect: score(dialect.names))


def _scrobbler(lines: list[str]) -> _Dialect | None:
    if not lines[0].startswith("#AUDIOSCROBBLER"):
        return None
    comments = ("#AUDIOSCROBBLER/", "#TZ/", "#CLIENT/", "#ARTIST\t")
    skipped = max((n for n, line in enumerate(lines, 1) if line.startswith(comments)), default=1)
    time = "utc_time" if any(line.startswith("#TZ/UTC") for line in lines) else "player clock"
    return _Dialect([*_SCROBBLER, time, "mbid"], "\t", skipped, has_quotes=False)


def _headerless(lines: list[str]) -> _Dialect | None:
    for line in lines:
        for separator in _SEPARATORS:
            cells = "\n".join(cell.strip() for cell in _cells(line, separator))
            if _LASTFM_ROW.fullmatch(cells):
                return _Dialect(_LASTFM, separator, 0)
            if _LASTFM_1K_ROW.fullmatch(cells):
                return _Dialect(_LASTFM_1K, separator, 0, separator != "\t" or line[0] == '"')
    return None


def _chunks(text: Text, dialect: _Dialect, wanted: Set[str]) -> Iterator[Chunk]:
    columns = places_of(dialect.names, wanted)
    return ahead(lambda block: _chunk(*block, dialect, columns), _blocks(text, dialect))


def _blocks(text: Text, dialect: _Dialect) -> Iterator[tuple[bytes, range]]:
    """Blocks of rows, each with the numbers of its lines."""
    first = dialect.skipped + 1
    for index, block in enumerate(text.blocks(BLOCK_BYTES)):
        if index == 0:
            block = b"".join(block.split(b"\n", dialect.skipped)[dialect.skipped :])
        _check_ending(block, dialect)
        lines = int(np.count_nonzero(np.frombuffer(block, np.uint8)[:-1] == ord("\n"))) + 1
        yield block, range(first, first := first + lines)


def _chunk(block: bytes, lines: range, dialect: _Dialect, columns: dict[str, int]) -> Chunk:
    cells = _parse_regular(block, len(lines), dialect)
    if cells is None:
        chunk = Chunk(_parse_irregular(block, dialect, columns, lines.start))
    else:
        chunk = from_cells(cells, columns, lines.start)
    if b"'" in block and re.search(rb"'[=+@-]", block):
        plain = pl.col(pl.String).str.replace(_GUARDED, "${1}")
        return replace(chunk, rows=chunk.rows.with_columns(plain))
    return chunk


def _check_ending(block: bytes, dialect: _Dialect) -> None:
    """A last line with no line end is usual. One that also lacks cells was cut off."""
    last = block[block.rfind(b"\n") + 1 :].decode(errors="replace").replace("\r", "")
    is_open = dialect.has_quotes and re.search(f'(^|[{dialect.separator}])"[^"]+$', last)
    cells = len(_cells(last, dialect.separator))
    is_short = cells < len(dialect.names) - (dialect.names[-1] in ("", "mbid"))
    if re.search(FILLED, last) and (is_short or (is_open and last.count('"') % 2)):
        raise InputError(
            "it ends in the middle of a row, so it seems to be cut short. Copy or download it "
            "again; if it is whole, end its last line."
        )


def _parse_regular(block: bytes, lines: int, dialect: _Dialect) -> pl.DataFrame | None:
    """The rows, if each line is one well-formed row."""
    has_quotes = dialect.has_quotes and b'"' in block
    is_sparse = lines * len(dialect.names) > len(block)
    if is_sparse or (has_quotes and f'{dialect.separator} "'.encode() in block):
        return None
    try:
        rows = pl.read_csv(
            block,
            has_header=False,
            separator=dialect.separator,
            quote_char='"' if has_quotes else None,
            schema={str(index): pl.String for index in range(len(dialect.names))},
        )
    except pl.exceptions.PolarsError:
        return None
    return rows if rows.height == lines else None


def _parse_irregular(
    block: bytes, dialect: _Dialect, columns: dict[str, int], first: int
) -> pl.DataFrame:
    """Line by line, so that a bad row costs only itself and every row keeps its line number."""
    lines = [line.rstrip("\r") for line in block.decode(errors="surrogateescape").split("\n")]
    width = len(dialect.names)
    rows, start = [], 0
    while start < len(lines):
        cells, length = _record(lines, start, dialect)
        fault = None
        if cells is None:
            fault = "a quote is not closed"
        elif any(cell.strip() for cell in cells[width:]):
            fault = "more cells than the header has"
        elif _UNDECODED.search("".join(cells)):
            fault = "not text in the file's encoding"
        if fault:
            rows.append((first + start, fault, *[None] * len(columns)))
        elif cells and re.search(FILLED, "".join(cells)):
            cells += [""] * (width - len(cells))
            rows.append((first + start, None, *(cells[i] or None for i in columns.values())))
        start += length
    schema = {PLACE: pl.Int64, FAULT: pl.String} | dict.fromkeys(columns, pl.String)
    return pl.DataFrame(rows, schema=schema, orient="row")


def _record(lines: list[str], start: int, dialect: _Dialect) -> tuple[list[str] | None, int]:
    """The cells of the row that starts at a line, and how many lines it takes."""
    line, width = lines[start].replace("\r", " "), len(dialect.names)
    unquoted = line.split(dialect.separator)
    if not dialect.has_quotes or '"' not in line:
        return unquoted, 1
    ahead = (lines[index] + "\n" for index in range(start, len(lines))[:MAX_CELL_LINES])
    reader = csv.reader(ahead, delimiter=dialect.separator, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
        if reader.line_num == 1 or len(cells) == width:
            return cells, reader.line_num
    except csv.Error:
        pass
    # Quotes that nobody escaped, as in: "Heroes" (Live)
    lenient = _cells(line, dialect.separator)
    return next((cells for cells in (unquoted, lenient) if len(cells) == width), None), 1
