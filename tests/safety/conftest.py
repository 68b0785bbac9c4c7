import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from pipeline.store import catalog
from pipeline.store.home import Home
from tests.safety import faults, logs, published


@dataclass(frozen=True)
class Story:
    """A home that holds a first log, and what becomes of it when a second is loaded."""

    start: Home
    plays: list
    first: Path
    second: Path
    before: list
    after: list
    finished: dict
    steps: list


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    folder = tmp_path_factory.mktemp("story")
    early, late = logs.draw_files(seed=1, count=2, bursts=40)
    late.append(late[0]._replace(user_id="newcomer", track_id="new-track", ms_played=200_000))
    first, second = logs.write_all(folder, [early, late])
    faults.command(folder / "start", "ingest", first)
    shutil.copytree(folder / "start", folder / "finished")
    finished = Home.open(folder / "finished")
    catalog.repair(finished)
    steps = []
    with faults.watching(steps.append):
        faults.command(finished.path, "ingest", second)
    return Story(
        Home.open(folder / "start"),
        [early, late],
        first,
        second,
        logs.engagement(early),
        logs.engagement(early + late),
        published.tables(finished),
        steps,
    )


@pytest.fixture
def started(story, home):
    """Makes the test's home a copy of the story's, with the first log loaded."""
    shutil.copytree(story.start.path, home.path)
    catalog.repair(home)
    return home
