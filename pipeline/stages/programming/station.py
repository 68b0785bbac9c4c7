"""The station and the off-season list for any date, and their files in the home."""

from datetime import date, datetime
from pathlib import Path

from pipeline.errors import AlmanacError
from pipeline.occasions.rhythms import season_of
from pipeline.playlists.entries import Entry, numbered
from pipeline.playlists.exports import Listing
from pipeline.playlists.station import Source, blend
from pipeline.settings.regions import main_zone, parse_region, parse_zone
from pipeline.stages.programming.airing import airings
from pipeline.stages.programming.choices import loaded_regions
from pipeline.stages.programming.exports import replace_files
from pipeline.stages.programming.listings import (
    COLUMNS,
    TRACK_COLUMNS,
    candidates_of,
    fit_to_play,
    rules_with,
)
from pipeline.store.release import Release

# Stands where an occasion's slug would, for the tracks that belong to none.
FAVOURITE = {"occasion": None, "reason": "A steady favourite"}


def today(release: Release, region: str) -> date:
    """The date now in the region, or in the zone of the settings if they are about that region."""
    inputs = release.home.settings.inputs
    zone = inputs.timezone if parse_region(inputs.region) == region else None
    return datetime.now(parse_zone(zone) if zone else main_zone(region)).date()


def read_station(
    release: Release, region: str, day: date, size: int | None = None, minutes: int | None = None
) -> Listing:
    """The day's playlist: the same whenever it is asked for, until the home changes."""
    on_air = _on_air(release, region, day)
    pools = [_pool(release, region, each["occasion"], each["year"]) for each in on_air]
    occasions = [
        Source(fit_to_play(pool), each["share"]) for pool, each in zip(pools, on_air, strict=True)
    ]
    # A seasonal song is heard only through its occasion, and a banned one not while that is on.
    barred = {entry["song_id"] for entry in _seasonal(release, region)}
    barred |= {entry["song_id"] for pool in pools for entry in pool if entry["verdict"] == "banned"}
    season = fit_to_play(_pool(release, region, season_of(region, day), day.year))
    favourites = release.records("from favourites where region = $at order by rank", at=region)
    entries = blend(
        occasions,
        [entry for entry in season if entry["song_id"] not in barred],
        [entry | FAVOURITE for entry in favourites if entry["song_id"] not in barred],
        rules_with(release, size, minutes),
        f"{region} {day}",
        must_fill=bool(size or minutes),
    )
    dated = numbered(entry | {"day": day} for entry in entries)
    return Listing(f"Station for {day} ({region})", ("day", *COLUMNS), dated)


def read_off_season(release: Release, region: str, day: date) -> Listing:
    """Every version of the seasonal songs whose occasions are all off the air that day."""
    on_air = {each["occasion"] for each in _on_air(release, region, day)}
    seasonal = _seasonal(release, region)
    in_season = {entry["track_id"] for entry in seasonal if entry["occasion"] in on_air}
    tracks: dict[str, Entry] = {}
    for entry in (entry for entry in seasonal if entry["track_id"] not in in_season):
        tracks.setdefault(entry["track_id"], entry | {"day": day})
    columns = ("day", "region", "track_id", "title", "artist", "occasion", *TRACK_COLUMNS)
    return Listing(f"Out of season on {day} ({region})", columns, list(tracks.values()))


def publish_station(release: Release, day: date | None = None) -> list[Path]:
    """Writes `station/<region>.*` and `off-season/<region>.*` for the day, by default today."""
    home = release.home
    if not release.manifest.number:
        return []
    with home.lock("station"):
        release = Release.current(home)
        days = {region: day or today(release, region) for region in loaded_regions(release)}
        stations = {region: read_station(release, region, on) for region, on in days.items()}
        off_season = {region: read_off_season(release, region, on) for region, on in days.items()}
        return [
            *replace_files(home, "station", {at: x for at, x in stations.items() if x.entries}),
            *replace_files(home, "off-season", off_season),
        ]


def _on_air(release: Release, region: str, day: date) -> list[Entry]:
    if not date.min.year + 1 < day.year < date.max.year - 1:
        raise AlmanacError(f"{day} is past the end of the calendar. Check the year.")
    around = airings(release, region, range(day.year - 1, day.year + 2))
    return sorted((each for each in around if each["day"] == day), key=lambda each: -each["share"])


def _pool(release: Release, region: str, occasion: str, year: int) -> list[Entry]:
    """The candidates of that year's playlist, else of the latest before it, else of the first."""
    by_year = candidates_of(release, {"occasion": occasion, "region": region})
    years = [each for each, entries in by_year.items() if fit_to_play(entries)]
    earlier = [each for each in years if each <= year] or years[:1]
    return by_year[earlier[-1]] if earlier else []


def _seasonal(release: Release, region: str) -> list[Entry]:
    sql = "from seasonal_tracks where region = $at order by occasion, artist, title, track_id"
    return release.records(sql, at=region)
