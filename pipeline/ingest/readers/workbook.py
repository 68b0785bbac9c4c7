"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator, Set
from pathlib import Path

import polars as pl

from pipeline.errors import InputError
from pipeline.ingest.readers.table import (
    HEADER_ROWS,
    Chunk,
    Score,
    Table,
    find_header,
    key,
    places_of,
)


def read_workbook(path: Path, score: Score) -> Table:
    """The sheet with the most known columns, and every other that has the same known columns."""
    import fastexcel

    try:
        book = fastexcel.read_excel(path.read_bytes())
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        }
    except (fastexcel.FastExcelError, pl.exceptions.PanicException) as error:
        raise InputError(
            "it is a workbook that is damaged or locked with a password. Save it again, or as CSV."
        ) from error
    headers = {name: _header(cells, score) for name, cells in sheets.items() if cells.height}
    best = max((names for _, names in headers.values()), key=score, default=[])

    def chunks(wanted: Set[str]) -> Iterator[Chunk]:
        above = 0
        for sheet, (row, names) in headers.items():
            columns = places_of(names, wanted)
            if columns.keys() == wanted & set(map(key, best)):
                cells = sheets[sheet].slice(row + 1)
                rows = pl.DataFrame({name: cells.to_series(i) for name, i in columns.items()})
                yield Chunk(rows, above + row + 2)
                above += sheets[sheet].height
            elif score(names) > 2:
                raise InputError(
                    f"its sheet {sheet!r} has other columns than the rest. "
                    "Save each kind of table as a file of its own."
                )

    return Table("workbook", best, chunks)


def _header(cells: pl.DataFrame, score: Score) -> tuple[int, list[str]]:
    rows = [[cell or "" for cell in row] for row in cells.head(HEADER_ROWS).rows()]
    index = find_header(rows, score)
    return index, rows[index]
