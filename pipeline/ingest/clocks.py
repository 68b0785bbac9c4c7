"""Gives each listen its region and its local clock."""

from datetime import date, tzinfo

import polars as pl

from pipeline.errors import InputError
from pipeline.ingest.cells import keep, to_text
from pipeline.ingest.layouts import Layout
from pipeline.ingest.regions import REGION, to_regions, utc_offsets
from pipeline.ingest.sieve import Sieve
from pipeline.ingest.times import TimeReader, Times, drop_implausible
from pipeline.settings.inputs import Inputs
from pipeline.settings.regions import GLOBAL, find_zone, main_zone, parse_zone, regions

# A play made offline can be reported long after it ended. Within this, the gap is a pause.
_REPORTED_LATE_SECONDS = 600
_LAST_DAY = (date.max - date(1970, 1, 1)).days


def set_region(rows: Sieve, default: str) -> None:
    """Reads the rows' own regions, and gives the others the default."""
    if "region" not in rows:
        rows.fill("region", default, REGION)
        return
    found = to_regions(rows["region"].cast(pl.String))
    if found.has_nulls():
        rows["region"] = to_text(rows["region"])
    rows.convert("region", found, "an unknown region")
    if rows["region"].has_nulls():
        rows["region"] = rows["region"].fill_null(default)


def set_clocks(rows: Sieve, layout: Layout, options: Inputs, reader: TimeReader) -> None:
    """Sets `region`, `local_second` and `utc_offset`, by the rule for the local day."""
    is_placed = options.timezone is not None or options.region != GLOBAL
    if not is_placed and "country" in rows:
        _set_countries(rows)
    set_region(rows, options.region)
    times = _starts(rows, layout, reader)
    rows["local_second"] = times.clock
    if isinstance(times.offset, pl.Series):
        rows["written"] = times.offset
    rows.require("local_second", "no time, or one that cannot be read")
    drop_implausible(rows, "local_second")
    zones = _zones(rows, options)
    if not rows.height:
        rows.fill("utc_offset", 0, pl.Int32)
        return
    written = rows.take("written") if "written" in rows else times.offset
    if "user_id" not in rows and not is_placed:
        _check_zone_is_known(rows, layout, written)
    choice = rows.take("zone") if "zone" in rows else None
    clock = rows["local_second"]
    if isinstance(written, pl.Series):
        instant = clock - written.fill_null(0)
        offset = _column(utc_offsets(instant, zones, choice, is_local=False), rows)
        offset = written.zip_with((written != 0) & rows["timezone"].is_null(), offset)
        local = _column(utc_offsets(clock, zones, choice, is_local=True), rows)
        rows["local_second"] = clock.zip_with(written.is_null(), instant + offset)
        rows["utc_offset"] = local.zip_with(written.is_null(), offset).cast(pl.Int32)
        return
    offsets = utc_offsets(clock, zones, choice, is_local=written is None)
    if isinstance(offsets, pl.Series):
        rows["utc_offset"] = offsets
    else:
        rows.fill("utc_offset", offsets, pl.Int32)
    if written is not None and (isinstance(offsets, pl.Series) or offsets):
        rows["local_second"] = clock + offsets


def _column(offsets: pl.Series | int, rows: Sieve) -> pl.Series:
    if isinstance(offsets, pl.Series):
        return offsets.cast(pl.Int64)
    return pl.repeat(offsets, rows.height, dtype=pl.Int64, eager=True)


def _set_countries(rows: Sieve) -> None:
    """Where a service did not know the country, it is the listener's usual one."""
    countries = to_regions(to_text(rows.take("country")))
    if countries.count():
        rows["region"] = countries.fill_null(countries.drop_nulls().mode().sort()[0])


def _starts(rows: Sieve, layout: Layout, reader: TimeReader) -> Times:
    has_start = "played_at" in rows or "ended_at" not in rows
    times = reader.read(_written_times(rows, reader) if has_start else rows["ended_at"])
    if not reader.has_hours and times.clock.count():
        raise InputError(
            "it has dates but neither times of day nor counts. Name the column that has them "
            "with --column time=NAME or --column plays=NAME; for a table of tracks, pass "
            "--column day= to leave the dates out."
        )
    clock = times.clock
    if not has_start:
        clock = clock - _seconds_played(rows)
    elif "ended_at" in rows and clock.has_nulls():
        clock = clock.fill_null(reader.read(rows["ended_at"]).clock - _seconds_played(rows))
    if "offline_at" in rows and rows["offline_at"].count():
        offline = reader.read(rows["offline_at"]).clock
        is_late = (offline > clock // 2) & (offline < clock - _REPORTED_LATE_SECONDS)
        clock = offline.zip_with(is_late.fill_null(False), clock)
    if layout.is_utc is None:
        return Times(clock, times.offset)
    if layout.is_utc and isinstance(times.offset, pl.Series):
        return Times(clock, times.offset.fill_null(0))
    return Times(clock, 0 if layout.is_utc else None)


def _seconds_played(rows: Sieve) -> pl.Series:
    return (rows["ms_played"].cast(pl.Int64).fill_null(0) + 500) // 1000


def _written_times(rows: Sieve, reader: TimeReader) -> pl.Series:
    """One column with date and time, whether the file has one or two."""
    role = next((role for role in ("played_at", "time") if role in rows), "day")
    cells = rows[role]
    if role == "day" or "day" not in rows or cells.dtype == pl.Datetime:
        return cells
    times = to_text(cells).str.replace(r"^([0-9]{2}|[1-9])[.h]([0-9]{2})$", "${1}:${2}")
    # A spreadsheet keeps a time of day as a fraction, and shows it on its own first day.
    fraction = times.str.extract(r"^(0[.,][0-9]+|0)$").str.replace(",", ".").cast(pl.Float64)
    of_day = ((fraction * 86_400).round() * 1e9).cast(pl.Time, strict=False).cast(pl.String)
    times = of_day.fill_null(times.str.replace(r"^1899-12-3[01] ", ""))
    is_time = times.str.contains("^[0-9]{1,2}:")
    if not is_time.any():
        return times
    days = reader.days(rows["day"])
    dates = keep(days, days.is_between(0, _LAST_DAY)).cast(pl.Date).cast(pl.String)
    return (dates + " " + times).zip_with(is_time, times)


def _zones(rows: Sieve, options: Inputs) -> list[tzinfo]:
    """The zones in play. If they are several, each row gets its index into them as `zone`."""
    if "timezone" in rows:
        rows["timezone"] = to_text(rows["timezone"])
        found = {text: find_zone(text) for text in rows["timezone"].drop_nulls().unique()}
        own = {text: zone for text, zone in found.items() if zone}
        indexes = rows["timezone"].cast(pl.Enum(list(own)), strict=False).to_physical()
        rows["own_zone"] = indexes.cast(pl.UInt32)
        rows.drop(indexes.is_null() & rows["timezone"].is_not_null(), "an unknown time zone")
    zones: list[tzinfo]
    if options.timezone or "region" not in rows:
        zones = [parse_zone(options.timezone) if options.timezone else main_zone(options.region)]
    else:
        rows["zone"] = rows["region"].to_physical()
        present = set(rows["zone"].unique())
        # An absent region's zone is never looked up, so any other will do in its place.
        spare = min(present, default=0)
        zones = [main_zone(regions()[i if i in present else spare]) for i in range(len(regions()))]
    if "timezone" in rows:
        usual = rows["zone"].cast(pl.UInt32) if "zone" in rows else 0
        rows["zone"] = (rows.take("own_zone") + len(zones)).fill_null(usual)
        zones += own.values()
    return zones


def _check_zone_is_known(rows: Sieve, layout: Layout, written: pl.Series | int | None) -> None:
    is_utc = (written == 0).all() if isinstance(written, pl.Series) else written == 0
    if (is_utc or layout.is_export) and "region" not in rows and not rows["timezone"].count():
        raise InputError(
            "it is one person's history, and does not say where they listened, so its local days "
            "are unknown. Pass --timezone, such as --timezone Europe/Warsaw, or --region."
        )
