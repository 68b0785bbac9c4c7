import sys
from datetime import date

import polars as pl
import pytest

from benchmarks.inputs import Inputs
from benchmarks.measure import measure
from benchmarks.peers import duckdb_peer, polars_peer
from benchmarks.peers.job import Job
from benchmarks.shapes import SHAPES, ZONES
from tests.safety import logs


@pytest.mark.parametrize("peer", [duckdb_peer, polars_peer])
@pytest.mark.parametrize("shape", ["integers", "regions"])
def test_peers_count_by_the_rules(peer, shape, tmp_path):
    log, output = tmp_path / "log", tmp_path / "output"
    Inputs(tmp_path, "tiny").write(shape, [date(2012, 3, 24), date(2012, 3, 25)], log)
    peer.main(Job(SHAPES[shape], log, output))

    plays = [
        logs.Play(
            row["user_id"], row["track_id"], row["played_at"], region, ZONES.get(region, "UTC")
        )
        for row in pl.read_parquet(log).to_dicts()
        for region in [row.get("region")]
    ]
    found = [
        (row["day"], row.get("region"), row["track_id"], row["plays"], row["listeners"])
        for row in pl.read_parquet(output / "engagement").to_dicts()
    ]
    assert sorted(found) == logs.engagement(plays)


def test_the_peak_is_the_commands_own():
    small = measure(sys.executable, "-c", "pass")
    large = measure(sys.executable, "-c", "b'x' * 200_000_000")
    assert small.peak_bytes < 100e6 < 200e6 < large.peak_bytes
