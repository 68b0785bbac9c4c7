"""Polars, day by day. A sort and a `shift` in memory beat `over` and the streaming engine."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import polars as pl

from benchmarks.peers.job import DAYS_AT_ONCE, Job, local_days, midnight, rank

TIME = pl.col("played_at")


def rows_of(job: Job, day: date) -> pl.LazyFrame:
    if job.shape.suffix == "csv":
        return pl.scan_csv(job.file(day)).with_columns(TIME.str.to_datetime("%Y-%m-%dT%H:%M:%SZ"))
    if job.shape.is_daily:
        return pl.scan_parquet(job.file(day))
    log = pl.scan_parquet(job.input)
    if not job.shape.has_regions:
        return log.filter(TIME.is_between(midnight(day), midnight(day + timedelta(1)), "left"))
    bounds = pl.DataFrame(local_days(day), ["region", "starts", "ends"], orient="row")
    return (
        log.filter(TIME.is_between(min(bounds["starts"]), max(bounds["ends"])))
        .join(bounds.lazy(), on="region")
        .filter(TIME.is_between("starts", "ends", "left"))
        .drop("starts", "ends")
    )


def ingest(job: Job, day: date) -> None:
    pair = pl.col(*job.keys, "user_id")
    listens = (
        rows_of(job, day)
        .collect()
        .lazy()
        .sort(*job.keys, "user_id", "played_at")
        .with_columns(is_first=pl.any_horizontal(pair.ne_missing(pair.shift())))
        .filter(pl.col("is_first") | (TIME.diff() >= timedelta(seconds=30)))
        .collect(engine="in-memory")
    )
    listens.drop("is_first").write_parquet(
        job.output / f"listens/{day}.parquet", compression="snappy"
    )
    counts = listens.group_by(job.keys).agg(plays=pl.len(), listeners=pl.sum("is_first"))
    counts.with_columns(day=day).write_parquet(
        job.output / f"engagement/{day}.parquet", compression="snappy"
    )


def main(job: Job) -> None:
    if job.shape.is_daily:
        days = job.days_of_files()
    else:
        span = pl.scan_parquet(job.input).select(a=TIME.min().dt.date(), b=TIME.max().dt.date())
        days = job.days_between(*span.collect().row(0))
    with ThreadPoolExecutor(DAYS_AT_ONCE) as pool:
        list(pool.map(lambda day: ingest(job, day), days))
    if job.titles:
        engagement = pl.scan_parquet(job.output / "engagement")
        popular = (
            engagement.group_by("track_id")
            .agg(pl.sum("plays"))
            .filter(pl.col("plays") >= job.threshold)
        )
        mentions = pl.col("title", "album").str.contains("(?i)christmas")
        labelled = (
            pl.scan_parquet(job.titles)
            .join(popular, on="track_id", how="semi")
            .select("track_id", is_christmas=pl.any_horizontal(mentions))
        )
        rows = engagement.join(labelled, on="track_id").collect()
        rank(job, {column.name: column.to_numpy() for column in rows})


if __name__ == "__main__":
    main(Job.from_arguments())
