"""The paper's 425 days, generated, ingested and deleted in slices, and what can be asked of them.

The home is kept, so that the other cases here need not feed it again.
"""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import msgspec
import polars as pl

from benchmarks.bench import OPTIONS, Bench, memory_verdict, peak_gb, row, verdict, within
from benchmarks.measure import Usage, almanac, median, settle
from benchmarks.races import storage_verdict
from pipeline.store.home import Home
from pipeline.store.release import Release

MONTH, YEAR = 30, 365
SINGLE_DAYS = 3  # Timed one by one after a month, and again after a year.
ONE_MORE_DAY_TARGET = 1.5
SAME_MEMORY = 1.25  # Peaks vary by about this much from run to run.
# Summers and Popp's Table 4, and Christmas.
HOLIDAYS = ("christmas", "halloween", "saint-patricks-day", "us-independence-day")


@dataclass(frozen=True)
class Slice:
    days_before: int
    days: int
    usage: Usage


def history(bench: Bench) -> None:
    """Feeds all 425 days anew: speed, storage, memory, and the cost of one more day."""
    slices = _feed(bench)
    home = bench.output("history")
    ((listens, days),) = _query(home, "select sum(plays)::bigint, count(*) from coverage").rows()
    total = _total(slices)
    speed = f"{listens / total.seconds / 1e6:.1f}M listens/s"
    results = (speed, memory_verdict([total]), storage_verdict(home))
    row(
        f"Ingest of {days} days in slices ({listens / 1e6:,.0f}M listens)",
        [total],
        "; ".join(results),
    )

    first, *_, last = (each for each in slices if each.days == MONTH)
    growth = peak_gb([last.usage]) / peak_gb([first.usage])
    row("The first month", [first.usage])
    result = f"{growth:.2f}× the memory, {verdict('the same', growth < SAME_MEMORY)}"
    row(f"A month on top of {last.days_before} days", [last.usage], result)

    singles = [each.usage for each in slices if each.days == 1]
    early, late = singles[:SINGLE_DAYS], singles[SINGLE_DAYS:]
    ratio = median(late) / median(early)
    row("One more day on top of a month", early)
    target = verdict(f"within {ONE_MORE_DAY_TARGET}×", ratio <= ONE_MORE_DAY_TARGET)
    row("One more day on top of a year", late, f"{ratio:.2f}×, {target}")


def model(bench: Bench) -> None:
    """The default model on every occasion of the 425 days, against the time of their ingest."""
    ingest = _total(_slices(bench))
    usages = bench.repeat(_rank, bench)
    ratio = median(usages) / ingest.seconds
    tops = _query(_ranked(bench), "select * from rankings where year = 2012 and rank <= 50")
    truth = bench.inputs.simulator.truth().select("track_id", truth="occasion")
    tops = tops.cast({"track_id": pl.Int64}).join(truth, on="track_id")
    precision = ", ".join(
        f"{name} {len(tops.filter(occasion=name, truth=name)) / 50:.2f}" for name in HOLIDAYS
    )
    results = (
        f"{ratio:.2f}× the ingest, {verdict('no longer', ratio <= 1)}",
        memory_verdict(usages),
        f"precision@50: {precision}",
    )
    row("The default model and every later stage, with titles", usages, "; ".join(results))


def quick(bench: Bench) -> None:
    """The commands that must answer in under a second, on the 425 days."""
    home = _ranked(bench)
    commands = (["run"], ["--help"], ["status"], ["playlist", "christmas"], ["sql", "select 1"])
    for words in commands:
        within(f"`almanac {' '.join(words)}`", bench.repeat(almanac, home, *words), 1)


def queries(bench: Bench) -> None:
    """An analyst's queries on the 425 days, each a whole `almanac sql` process."""
    home = _ranked(bench)
    day = "select * from engagement where day = '2012-10-31' order by plays desc limit 100"
    track = _query(home, day)["track_id"][0]
    asked = {
        "one track's year": f"select * from engagement where track_id = '{track}' "
        "and day between '2012-01-01' and '2012-12-31' order by day",
        "one day's top 100": day,
        "the same with titles": f"select title, artist, plays from ({day}) "
        "join tracks using (track_id)",
        "one playlist": "select * from playlists where occasion = 'halloween' and year = 2012",
    }
    for name, sql in asked.items():
        within(f"Query: {name}", bench.repeat(almanac, home, "sql", "--format", "csv", sql), 1)


def _feed(bench: Bench) -> list[Slice]:
    _record(bench).unlink(missing_ok=True)
    bench.fresh("ranked")
    home, dates = bench.fresh("history"), bench.inputs.service.dates
    singles = {start + n for start in (MONTH, YEAR) for n in range(SINGLE_DAYS)}
    slices: list[Slice] = []
    done = 0
    while done < len(dates):
        stop = min(n for n in (*singles, done + MONTH, len(dates)) if n > done)
        stop = done + 1 if done in singles else stop
        folder = bench.fresh("slice")
        bench.inputs.write("integers", dates[done:stop], folder)
        settle(folder)
        slices.append(Slice(done, stop - done, almanac(home, "ingest", folder, *OPTIONS)))
        shutil.rmtree(folder)
        done = stop
    _record(bench).write_bytes(msgspec.json.encode(slices))
    return slices


def _slices(bench: Bench) -> list[Slice]:
    if not _record(bench).exists():
        return _feed(bench)
    return msgspec.json.decode(_record(bench).read_bytes(), type=list[Slice])


def _total(slices: list[Slice]) -> Usage:
    usages = [each.usage for each in slices]
    return Usage(
        sum(usage.seconds for usage in usages),
        sum(usage.cpu_seconds for usage in usages),
        max(usage.peak_bytes for usage in usages),
    )


def _rank(bench: Bench) -> Usage:
    """Ranks a copy of the fed home. Parts never change, so the copy shares their files."""
    home = bench.fresh("ranked")
    shutil.copytree(bench.output("history"), home, ignore=shutil.ignore_patterns("data"))
    shutil.copytree(bench.output("history") / "data", home / "data", copy_function=os.link)
    return almanac(home, "run", bench.inputs.tracks())


def _ranked(bench: Bench) -> Path:
    _slices(bench)
    home = bench.output("ranked")
    if not home.exists():
        _rank(bench)
    return home


def _record(bench: Bench) -> Path:
    return bench.inputs.folder / "history.json"


def _query(home: Path, sql: str) -> pl.DataFrame:
    return Release.current(Home.open(home)).query(sql)
