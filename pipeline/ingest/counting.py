"""Turns the plays or the given counts of some days into their counts and totals."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa

from pipeline import resources
from pipeline.ingest.duplicates import Plays
from pipeline.ingest.packing import Array, run_starts
from pipeline.store.engine import polars_schema
from pipeline.store.tables.listening import DAY_COUNTS, DAY_DUPLICATES, DAY_TOTALS

# Plays counted by one query: its hash table then stays in the processor's cache.
QUERY_ROWS = 1 << 19

_CELL = ["day", "region"]


@dataclass(frozen=True)
class Days:
    """Rows of `day_counts`, `day_totals` and `day_duplicates`.

    The totals' plays come from the input and not from the counts, so an audit can compare them.
    """

    counts: pl.DataFrame
    totals: pl.DataFrame
    duplicates: pl.DataFrame


def from_listens(
    connection: duckdb.DuckDBPyConnection, pieces: Iterable[Plays], ignored: Array
) -> Days:
    """Counts whole days, which may come in several ranges of tracks."""
    counts, stretches = [], []
    audiences: dict[int, list[Array]] = defaultdict(list)
    for plays in pieces:
        size = plays.index.height
        is_ignored = np.isin(plays.track, ignored) if ignored.size else False
        counts += _aggregate(connection, plays)
        stretches.append(
            plays.index.with_columns(
                duplicates=np.bincount(plays.stretch[~plays.is_listen], minlength=size),
                ignored=np.bincount(
                    plays.stretch[is_ignored & plays.is_listen].ravel(), None, size
                ),
            )
        )
        for start, stop in pairwise([*run_starts(plays.cell), plays.cell.size]):
            is_present = np.zeros(plays.listener[start:stop].max() + 1, np.bool_)
            is_present[plays.listener[start:stop]] = True
            audiences[plays.cell[start]].append(np.flatnonzero(is_present))
    if not counts:
        tables = (DAY_COUNTS, DAY_TOTALS, DAY_DUPLICATES)
        return Days(*(pl.DataFrame(schema=polars_schema(table)) for table in tables))
    index = pl.concat(stretches)
    cells = (
        index.group_by("cell", *_CELL)
        .agg(listens=(pl.col("rows") - pl.col("duplicates")).sum(), ignored=pl.sum("ignored"))
        .sort("cell")
        .with_columns(
            audience=pl.Series([_distinct(audiences[cell]) for cell in sorted(audiences)]),
            plays=pl.col("listens") - pl.col("ignored"),
            origin=pl.lit("listens"),
            chart_cutoff=None,
        )
    )
    rows = pl.DataFrame(pa.concat_tables(counts))
    rows = rows.filter(~pl.col("track").is_in(ignored)) if ignored.size else rows
    rows = rows.sort("cell", maintain_order=True) if len(stretches) > 1 else rows
    places = cells.select("day", pl.col("region").cast(pl.Enum(cells["region"].unique().sort())))
    duplicates = index.group_by("day", "source_id").agg(pl.sum("duplicates"))
    return Days(
        rows.hstack(places[rows["cell"]]).select(polars_schema(DAY_COUNTS).names()),
        _totals(cells.filter(pl.col("listens") > 0), rows, ["cell"]),
        duplicates.filter(pl.col("duplicates") > 0),
    )


def from_counts(
    connection: duckdb.DuckDBPyConnection, standing: pl.DataFrame, ignored: Array
) -> Days:
    """Sums the rows that sources of daily counts gave."""
    is_counted = ~pl.col("track").is_in(ignored)
    connection.register("standing", standing.filter(is_counted).to_arrow())
    counts = connection.sql(resources.sql("engagement_from_counts")).pl()
    cells = standing.group_by(_CELL).agg(
        plays=pl.when(pl.col("plays").count() > 0).then(pl.col("plays").filter(is_counted).sum()),
        chart_cutoff=pl.coalesce("plays", "listeners").filter(pl.col("position") > 0).min(),
        origin=pl.lit("counts"),
        audience=None,
    )
    no_duplicates = pl.DataFrame(schema=polars_schema(DAY_DUPLICATES))
    return Days(counts, _totals(cells, counts, _CELL), no_duplicates)


def prefer(given: Days, counted: Days) -> Days:
    """Both together. Where they share a day and a region, the given counts win."""
    cells = given.totals.select(_CELL)
    others = counted.counts.cast({"region": pl.String}).join(cells, on=_CELL, how="anti")
    is_shared = pl.struct(_CELL).is_in(counted.totals.select(_CELL).to_struct().implode())
    totals = [
        given.totals.with_columns(
            origin=pl.when(is_shared).then(pl.lit("both")).otherwise("origin")
        ),
        counted.totals.join(cells, on=_CELL, how="anti"),
    ]
    counts = pl.concat([given.counts, others]).sort(*_CELL, "track")
    return Days(counts, pl.concat(totals), counted.duplicates)


def _aggregate(connection: duckdb.DuckDBPyConnection, plays: Plays) -> list[pa.Table]:
    columns = {
        "cell": plays.cell,
        "track": plays.track,
        "is_listen": plays.is_listen.view(np.uint8),
        "is_first": plays.is_first.view(np.uint8),
    }
    table = pa.table(columns)
    groups = run_starts(plays.cell, plays.track)
    cuts = np.unique(groups[groups.searchsorted(np.arange(0, len(table), QUERY_ROWS), "right") - 1])
    counts = []
    for start, stop in pairwise([*cuts, len(table)]):
        connection.register("plays", table.slice(start, stop - start))
        counts.append(connection.sql(resources.sql("engagement")).to_arrow_table())
    return counts


def _distinct(listeners: list[Array]) -> int:
    """How many different listeners the lists hold."""
    return run_starts(np.sort(np.concatenate(listeners))).size


def _totals(cells: pl.DataFrame, counts: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    sums = counts.group_by(key).agg(
        tracks=pl.len(),
        listeners=pl.when(pl.col("listeners").count() > 0).then(pl.sum("listeners")),
    )
    schema = polars_schema(DAY_TOTALS)
    totals = cells.join(sums, on=key, how="left").with_columns(pl.col("tracks").fill_null(0))
    return totals.select(schema.names()).cast(schema).sort(_CELL)
