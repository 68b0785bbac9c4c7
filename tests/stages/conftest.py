from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from pipeline.stages.loading.ingest import ingest
from pipeline.store.release import Release


@pytest.fixture
def load(home, tmp_path):
    """Loads each frame as a file, and returns the release."""

    def load(*frames):
        paths = []
        for frame in frames:
            paths.append(tmp_path / f"input-{len(list(tmp_path.glob('input-*')))}.parquet")
            frame.write_parquet(paths[-1])
        ingest(home, paths).raise_refusals()
        return Release.current(home)

    return load


@pytest.fixture
def counts():
    """Daily counts. Each group of `size` tracks, "<name> 0" on, has its mean plays for a day."""

    def counts(first, last, groups, region="US", size=10):
        first, last = date.fromisoformat(first), date.fromisoformat(last)
        days = [first + timedelta(offset) for offset in range((last - first).days + 1)]
        titles = [f"{name} {number}" for name in groups for number in range(size)]
        means = np.repeat([[mean(day) for mean in groups.values()] for day in days], size, axis=1)
        plays = np.random.default_rng(0).poisson(means).ravel()
        cells = pl.DataFrame({"day": days}).join(pl.DataFrame({"title": titles}), how="cross")
        return cells.with_columns(
            track_id="title", artist="title", region=pl.lit(region), plays=plays
        ).filter(pl.col("plays") > 0)

    return counts
