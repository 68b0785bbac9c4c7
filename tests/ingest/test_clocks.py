from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

ZONES = {
    "US": "America/New_York",
    "AU": "Australia/Sydney",
    "IN": "Asia/Kolkata",
    "NA": "Africa/Windhoek",
    "global": "UTC",
}
# Around changes of the clocks in New York, Sydney and London.
CHANGES = [
    datetime(2023, 3, 12),
    datetime(2023, 11, 5),
    datetime(2023, 4, 1),
    datetime(2023, 3, 26),
]
TIMES = st.builds(
    lambda day, minutes: day + timedelta(minutes=10 * minutes),
    st.sampled_from(CHANGES),
    st.integers(0, 180),
)


@pytest.mark.parametrize(
    ("time", "zone", "options", "clock"),
    [
        ("2023-12-31T23:30:00+02:00", "Asia/Tokyo", {"timezone": "UTC"}, "2024-01-01 06:30:00"),
        ("2023-12-31T23:30:00+02:00", "", {"timezone": "Asia/Tokyo"}, "2023-12-31 23:30:00"),
        (
            "2023-12-31T23:30:00Z",
            "",
            {"timezone": "Asia/Tokyo", "region": "US"},
            "2024-01-01 08:30:00",
        ),
        ("2023-12-31T23:30:00+00:00", "", {"region": "US"}, "2023-12-31 18:30:00"),
        ("2023-12-31T23:30:00Z", "", {}, "2023-12-31 23:30:00"),
        ("2023-12-31T23:30:00", "Asia/Tokyo", {}, "2023-12-31 23:30:00"),
    ],
)
def test_the_zone_is_the_rows_then_its_offset_then_the_option_then_the_regions(
    load, time, zone, options, clock
):
    text = f"user_id,track_id,played_at,timezone\n1,2,{time},{zone}\n"
    assert load(text, **options).clocks == [clock]


def test_a_parquet_columns_zone_is_an_offset_in_its_timestamps(load):
    time = datetime(2023, 12, 31, 23, 30, tzinfo=ZoneInfo("America/Chicago"))
    loaded = load(pl.DataFrame({"user_id": 1, "track_id": 2, "played_at": [time]}), region="JP")
    assert (loaded.clocks, loaded["utc_offset"]) == (["2023-12-31 23:30:00"], [-6 * 3600])


def test_unknown_regions_and_zones_are_set_aside(load):
    places = ["uk,", "Poland,europe/warsaw", ",+05:30", "Atlantis,", "US,../../etc/localtime"]
    text = "".join(f"1,2,2023-06-01T00:00:00Z,{place}\n" for place in places)
    loaded = load("user_id,track_id,played_at,region,timezone\n" + text, region="JP")
    assert loaded["region"] == ["GB", "PL", "JP"]
    assert loaded["utc_offset"] == [3600, 7200, 19800]
    assert loaded.set_aside == {5: "an unknown region", 6: "an unknown time zone"}


@given(
    st.lists(
        st.tuples(
            TIMES,
            st.booleans(),
            st.sampled_from(list(ZONES)),
            st.sampled_from(["", "Europe/London", "Australia/Lord_Howe"]),
        ),
        min_size=1,
        max_size=20,
    ),
    st.sampled_from([None, True, False]),
)
def test_clocks_and_offsets_agree_with_zoneinfo_across_daylight_saving(load, rows, all_utc):
    lines, expected = ["user_id,track_id,played_at,region,timezone"], []
    for time, is_utc, region, name in rows:
        is_utc = is_utc if all_utc is None else all_utc
        zone = ZoneInfo(name or ZONES[region])
        local = time.replace(tzinfo=UTC).astimezone(zone) if is_utc else time.replace(tzinfo=zone)
        lines.append(f"1,2,{time.isoformat()}{'Z' * is_utc},{region},{name}")
        expected.append((local.strftime("%F %T"), local.utcoffset().total_seconds()))
    loaded = load("\n".join(lines))
    assert list(zip(loaded.clocks, loaded["utc_offset"], strict=True)) == expected
