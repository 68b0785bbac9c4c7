"""DuckDB, day by day. A sort and a streaming `lag` beat a partitioned window by half."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import duckdb

from benchmarks.peers.job import DAYS_AT_ONCE, Job, local_days, midnight, rank


def rows_of(job: Job, day: date) -> str:
    if job.shape.is_daily:
        return f"from '{job.file(day)}'"
    if not job.shape.has_regions:
        return f"""from '{job.input}/*.parquet'
            where played_at >= '{midnight(day)}' and played_at < '{midnight(day + timedelta(1))}'"""
    bounds = local_days(day)
    values = ", ".join(
        f"('{region}', timestamptz '{starts}', timestamptz '{ends}')"
        for region, starts, ends in bounds
    )
    return f"""
        select log.* from '{job.input}/*.parquet' as log
        join (values {values}) as bounds (region, starts, ends) using (region)
        where played_at >= starts and played_at < ends
            and played_at >= '{min(starts for _, starts, _ in bounds)}'
            and played_at < '{max(ends for _, _, ends in bounds)}'"""


def ingest(connection: duckdb.DuckDBPyConnection, job: Job, day: date) -> None:
    keys = ", ".join(job.keys)
    is_first = " or ".join(
        f"lag({name}) over () is distinct from {name}" for name in ("user_id", *job.keys)
    )
    connection.execute(f"""
        create temp table listens as
        select * exclude (gap) from (
            select *, {is_first} as is_first,
                epoch_us(played_at) - lag(epoch_us(played_at)) over () as gap
            from ({rows_of(job, day)} order by {keys}, user_id, played_at)
        )
        where is_first or gap >= 30_000_000;

        copy (select * exclude (is_first) from listens) to '{job.output}/listens/{day}.parquet';

        copy (
            select date '{day}' as day, {keys}, count(*) as plays,
                count_if(is_first)::bigint as listeners
            from listens group by all
        ) to '{job.output}/engagement/{day}.parquet';
    """)
    connection.close()


def main(job: Job) -> None:
    database = duckdb.connect(config={"temp_directory": str(job.output / "spill")})
    database.execute("set global timezone = 'UTC'")
    if job.shape.is_daily:
        days = job.days_of_files()
    else:
        span = f"select min(played_at)::date, max(played_at)::date from '{job.input}/*.parquet'"
        days = job.days_between(*database.sql(span).fetchall()[0])
    with ThreadPoolExecutor(DAYS_AT_ONCE) as pool:
        list(pool.map(lambda day: ingest(database.cursor(), job, day), days))
    if job.titles:
        popular = f"""
            with popular as (
                select track_id from '{job.output}/engagement/*.parquet'
                group by track_id having sum(plays) >= {job.threshold}
            ), labelled as (
                select track_id, title ilike '%christmas%' or album ilike '%christmas%'
                    as is_christmas
                from '{job.titles}' semi join popular using (track_id)
            )
            select track_id, day, listeners, is_christmas
            from '{job.output}/engagement/*.parquet' join labelled using (track_id)"""
        rows = database.sql(popular).pl()
        rank(job, {column.name: column.to_numpy() for column in rows})


if __name__ == "__main__":
    main(Job.from_arguments())
