from dataclasses import replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.occasions.calendar import occurrences
from pipeline.simulation.holidays import draw_holidays
from pipeline.simulation.service import PAPER, TIMEZONES, Service
from pipeline.simulation.simulator import Simulator

SMALL = Service(days=365, listens_a_day=6_000, tracks=4_000, regions=("US", "AU"), tail=1.2)


@pytest.fixture(scope="module")
def small():
    return Simulator(SMALL)


@pytest.fixture(scope="module")
def log(small):
    days = pl.concat(small.listens(day).with_columns(day=day) for day in SMALL.dates)
    return days.join(small.truth(), on="track_id", maintain_order="left")


def share(log, occasion, *conditions):
    return log.filter(*conditions)["occasion"].eq_missing(occasion).mean()


@settings(max_examples=20)
@given(
    seed=st.integers(0, 1000),
    day=st.dates(date(2020, 1, 1), date(2024, 12, 31))
    | st.sampled_from([date(2022, 3, 13), date(2022, 10, 2), date(2022, 10, 30)]),
    regions=st.lists(st.sampled_from(list(TIMEZONES)), min_size=1, unique=True).map(tuple),
    listens=st.sampled_from([1, 30, 1_000]),
)
def test_a_day_is_the_same_whatever_came_before_and_lies_in_its_local_day(
    seed, day, regions, listens
):
    service = Service(seed, day, 3, listens, listeners=200, tracks=1_000, regions=regions)
    busy = Simulator(service)
    busy.listens(day + timedelta(1))
    rows = Simulator(service).listens(day)
    assert rows.equals(busy.listens(day))
    times = rows.select("played_at", "timezone").iter_rows()
    assert all(time.astimezone(ZoneInfo(zone)).date() == day for time, zone in times)


def test_the_long_tail_follows_table_2():
    scale = 100_000 / PAPER.tracks
    listens = int(PAPER.listens_a_day * PAPER.days * scale / 20)
    simulator = Simulator(Service(days=20, listens_a_day=listens, tracks=100_000))
    plays = sum(
        np.bincount(simulator.listens(day)["track_id"], minlength=100_001)
        for day in simulator.service.dates
    )
    table_2 = {1500: 338_406, 500: 767_116, 200: 1_397_032, 100: 2_087_863, 10: 5_906_307}
    for threshold, tracks in table_2.items():
        assert (plays >= threshold).sum() == pytest.approx(tracks * scale, rel=0.5)


def test_each_holiday_lifts_its_music_only_where_it_is_kept(small, log):
    for holiday in small.holidays:
        for region in SMALL.regions:
            here, day = pl.col("region") == region, holiday.day(2022)
            on_the_day = share(log, holiday.slug, here, pl.col("day") == day)
            far_away = (pl.col("day") - day).dt.total_days().abs().is_between(100, 250)
            lift = on_the_day / share(log, holiday.slug, here, far_away)
            assert (lift > 3) == (region in holiday.regions), (holiday.slug, region)


def test_holidays_have_the_calendars_slugs_and_days_but_for_the_unlisted_one(small):
    calendar = {(found.slug, found.day) for found in occurrences("US", [2022], {})}
    *listed, unlisted = small.holidays
    assert {(holiday.slug, holiday.day(2022)) for holiday in listed} <= calendar
    assert unlisted.day(2022) not in {day for _, day in calendar}


def test_another_seed_gives_other_shapes():
    pairs = zip(draw_holidays(SMALL), draw_holidays(replace(SMALL, seed=1)), strict=True)
    assert all(one.shape != other.shape for one, other in pairs)


def test_summer_friday_and_morning_have_their_music(log):
    day, north = pl.col("day").dt, pl.col("region") == "US"
    july, january = day.month() == 7, day.month() == 1
    assert share(log, "summer", north, july) > 3 * share(log, "summer", north, january)
    assert share(log, "summer", ~north, january) > 3 * share(log, "summer", ~north, july)
    assert share(log, "friday", day.weekday() == 5) > 3 * share(log, "friday", day.weekday() == 2)
    perth = log.filter(timezone="Australia/Perth")
    early = pl.col("played_at").dt.convert_time_zone("Australia/Perth").dt.hour().is_between(6, 9)
    assert share(perth, "morning", early) > 3 * share(perth, "morning", ~early)


def test_a_new_album_is_unheard_before_its_launch_and_some_launch_on_holidays(small, log):
    assert (log.filter("is_new").select(pl.col("day") >= pl.col("launched"))).to_series().all()
    days = set(log.filter("is_holiday_launch")["launched"])
    assert days and days <= {holiday.day(2022) for holiday in small.holidays}


def test_the_log_has_duplicates_binges_and_sessions_of_one_genre(log):
    gaps = log.sort("user_id", "track_id", "played_at").select(
        pl.col("played_at").diff().over("user_id", "track_id").dt.total_seconds()
    )
    assert 0.005 < (gaps.to_series() < 30).sum() / len(log) < 0.02
    assert log.group_by("day", "user_id", "track_id").len()["len"].max() > 100
    follows = log.filter(pl.col("user_id") == pl.col("user_id").shift(1))
    assert (follows["genre"] == follows["genre"].shift(1)).mean() > 0.4  # Chance is 1 in 16.


def test_songs_have_distinct_names_and_only_some_carols_say_christmas(small):
    tracks = small.tracks().join(small.truth(), on="track_id")
    assert not tracks.select("title", "artist").is_duplicated().any()
    assert 0.2 < tracks.filter(occasion="christmas")["title"].str.contains("Christmas").mean() < 0.6
    versions = tracks.filter(pl.col("track_id") != pl.col("original_id")).join(
        tracks, left_on="original_id", right_on="track_id"
    )
    assert len(versions) == 80
    assert versions.select(pl.col("title").str.starts_with(pl.col("title_right")).all()).item()


def test_playlists_and_labels_agree_with_the_true_sound(small):
    entries = small.playlists().join(small.truth(), on="track_id")
    energy = dict(
        entries.group_by(pl.col("playlist").str.extract(r"^(\w+)")).agg(pl.mean("energy")).rows()
    )
    assert energy["Calm"] + 0.15 < energy["Shuffle"] < energy["Workout"] - 0.15
    labels = small.labels().filter(attribute="energy").join(small.truth(), on="track_id")
    assert len(labels) < SMALL.tracks / 2
    assert np.corrcoef(labels["value"].cast(float), labels["energy"])[0, 1] > 0.9


def test_embeddings_carry_the_energy(small):
    rows = small.embeddings().join(small.truth(), on="track_id")
    vectors = np.c_[np.array(rows["vector"].to_list()), np.ones(len(rows))]
    fitted = vectors @ np.linalg.lstsq(vectors, rows["energy"].to_numpy())[0]
    assert np.corrcoef(fitted, rows["energy"])[0, 1] > 0.7


def test_a_region_that_is_not_simulated_is_named():
    with pytest.raises(ValueError, match="FR is not simulated"):
        Service(regions=("US", "FR"))
