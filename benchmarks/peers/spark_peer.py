"""Local Spark, in one job over all days."""

import os

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as f

from benchmarks.peers.job import Job, rank
from benchmarks.shapes import ZONES

SETTINGS = {
    "spark.driver.memory": "8g",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.shuffle.partitions": str(8 * (os.cpu_count() or 1)),
}


def main(job: Job) -> None:
    settings = SETTINGS | {"spark.local.dir": str(job.output / "spill")}
    spark = SparkSession.builder.master("local[*]").config(map=dict(settings)).getOrCreate()
    if job.shape.suffix == "csv":
        schema = "user_id long, played_at timestamp, track_id long"
        log = spark.read.csv(str(job.input), schema, header=True)
    else:
        log = spark.read.parquet(str(job.input))
    if job.shape.has_regions:
        zones = spark.createDataFrame(list(ZONES.items()), "region string, zone string")
        local = f.from_utc_timestamp("played_at", f.col("zone"))
        log = log.join(f.broadcast(zones), "region").withColumn("day", f.to_date(local))
    else:
        log = log.withColumn("day", f.to_date("played_at"))

    pair = Window.partitionBy("day", *job.keys, "user_id").orderBy("played_at")
    second = f.unix_seconds("played_at")
    (
        log.withColumn("gap", second - f.lag(second).over(pair))
        .withColumn("is_first", f.isnull("gap"))
        .where("is_first or gap >= 30")
        .drop("gap", "zone")
        .write.parquet(str(job.output / "listens"), "overwrite", partitionBy="day")
    )
    (
        spark.read.parquet(str(job.output / "listens"))
        .groupBy("day", *job.keys)
        .agg(f.count("*").alias("plays"), f.count_if("is_first").alias("listeners"))
        .write.parquet(str(job.output / "engagement"), "overwrite")
    )
    if job.titles:
        engagement = spark.read.parquet(str(job.output / "engagement"))
        totals = engagement.groupBy("track_id").agg(f.sum("plays").alias("plays"))
        is_christmas = f.col("title").ilike("%christmas%") | f.col("album").ilike("%christmas%")
        labelled = (
            spark.read.parquet(str(job.titles))
            .join(f.broadcast(totals.where(f.col("plays") >= job.threshold)), "track_id", "semi")
            .select("track_id", is_christmas.alias("is_christmas"))
        )
        rows = engagement.join(f.broadcast(labelled), "track_id").toArrow()
        rank(job, {name: rows[name].to_numpy() for name in rows.column_names})


if __name__ == "__main__":
    main(Job.from_arguments())
