"""Small logs, and their engagement counted in plain Python from the rules of the data."""

import csv
import json
import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

import polars as pl

MAIN_ZONES = {"GB": "Europe/London", "NP": "Asia/Kathmandu", "global": "UTC"}
PLACES = (
    *MAIN_ZONES.items(),
    ("US", "America/New_York"),
    ("US", "America/Los_Angeles"),
    ("AU", "Australia/Lord_Howe"),  # Its clocks change by half an hour.
    ("CL", "America/Santiago"),  # Its clocks change at midnight.
)
# Changes of the clocks in those places, and a year's end.
MOMENTS = [
    datetime(*fields, tzinfo=UTC)
    for fields in (
        (2022, 3, 13, 7),
        (2022, 3, 27, 1),
        (2022, 4, 2, 15),
        (2022, 4, 3, 3),
        (2022, 9, 11, 4),
        (2022, 10, 30, 1),
        (2022, 11, 6, 6),
        (2022, 11, 6, 9),
        (2023, 1, 1, 0),
    )
]
GAPS = (0, 1, 15, 29, 29.6, 30, 31, 59, 200, 3590, 3600, 3610)


class Play(NamedTuple):
    user_id: str
    track_id: str
    start: datetime
    region: str
    zone: str
    ms_played: int = 200_000


def engagement(plays):
    """The rows that `engagement` must hold: day, region, track, plays and listeners."""
    seconds = defaultdict(list)
    for play in plays:
        if play.ms_played >= 30_000:
            day = play.start.astimezone(ZoneInfo(play.zone)).date()
            seconds[day, play.region, play.track_id, play.user_id].append(
                int(play.start.timestamp())
            )
    listens = defaultdict(list)
    for (*cell, _), starts in seconds.items():
        repeats = sum(later - earlier >= 30 for earlier, later in pairwise(sorted(starts)))
        listens[tuple(cell)].append(1 + repeats)
    return sorted((*cell, sum(counts), len(counts)) for cell, counts in listens.items())


def draw_plays(chance, bursts):
    """Runs of plays of one track, close to midnights and to changes of the clocks."""
    plays = []
    for _ in range(bursts):
        region, zone = chance.choice(PLACES)
        start = chance.choice(MOMENTS)
        if chance.random() < 0.5:
            start = start.astimezone(ZoneInfo(zone)).replace(hour=0, minute=0).astimezone(UTC)
        start -= timedelta(seconds=chance.choice((0, 10, 45, 1800)))
        # Listeners travel between a region's zones, but keep to their region.
        user_id, track_id = f"{region}-{chance.randrange(3)}", f"track-{chance.randrange(4)}"
        for _ in range(chance.randint(1, 5)):
            length = chance.choice((29_999, 30_000, *[200_000] * 8))
            plays.append(Play(user_id, track_id, start, region, zone, length))
            start += timedelta(seconds=chance.choice(GAPS))
    return plays


def draw_files(seed, count=3, bursts=150):
    """The plays of several files that overlap."""
    chance = random.Random(seed)
    plays = draw_plays(chance, bursts)
    return [chance.sample(plays, len(plays) // 2) for _ in range(count)]


def write(path, plays, **extra):
    """Writes CSV, JSON Lines or Parquet. The text formats give zones in every allowed way."""
    if path.suffix == ".parquet":
        rows = pl.DataFrame([play._asdict() for play in plays])
        rows = rows.rename({"start": "played_at", "zone": "timezone"})
        rows.with_columns(**{name: pl.lit(text) for name, text in extra.items()}).write_parquet(
            path
        )
        return path
    rows = [_row(play, number) | extra for number, play in enumerate(plays)]
    with path.open("w", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(row) + "\n" for row in rows)
        else:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
    return path


def write_all(folder, files):
    suffixes = ("csv", "parquet", "jsonl")
    return [write(folder / f"log-{n}.{suffixes[n % 3]}", plays) for n, plays in enumerate(files)]


def _row(play, number):
    local = play.start.astimezone(ZoneInfo(play.zone))
    ways = [(play.start, play.zone)]
    if local.utcoffset():
        ways.append((local, None))
    if MAIN_ZONES.get(play.region) == play.zone:
        ways.append((play.start, None))
    if local.replace(fold=0).utcoffset() == local.replace(fold=1).utcoffset():
        ways.append((local.replace(tzinfo=None), play.zone))
    time, zone = ways[number % len(ways)]
    return {
        "user_id": play.user_id,
        "track_id": play.track_id,
        "played_at": time.isoformat(),
        "region": play.region,
        "timezone": zone,
        "ms_played": play.ms_played,
    }
