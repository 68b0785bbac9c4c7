"""Parquet, in slices."""

from collections.abc import Iterator, Set
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from pipeline.errors import InputError
from pipeline.ingest.readers.table import Chunk, Table, places_of

# Slices are this large, so that each finds the memory that the last one left.
SLICE_BYTES = 48 << 20
_VECTOR_BYTES = 4096


def read_parquet(path: Path) -> Table:
    # A path is no pattern, and partition columns are taken from it for every format alike.
    scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    with _refusing_damage():
        schema = scan.collect_schema()
        length = scan.select(pl.len()).collect().item()

    def chunks(wanted: Set[str]) -> Iterator[Chunk]:
        columns = places_of(schema, wanted)
        rows = scan.select(pl.nth(index).alias(name) for name, index in columns.items())
        width = sum(_width(schema.dtypes()[index]) for index in columns.values())
        size = SLICE_BYTES // max(width, 1)
        for start in range(0, length, size):
            with _refusing_damage():
                yield Chunk(
                    (rows.slice(start, size) if length > size else rows).collect(), start + 1
                )

    return Table("Parquet", schema.names(), chunks)


def _width(dtype: pl.DataType) -> int:
    return _VECTOR_BYTES if dtype.is_nested() else 32 if dtype == pl.String else 8


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(
            "it is a Parquet file that is cut short or damaged. If it is still being written, "
            "wait; otherwise copy it again."
        ) from error
