"""The first half of the main job: from inputs to a published `engagement`."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.stages.commit import commit
from pipeline.stages.loading.engagement import write_engagement
from pipeline.stages.loading.intake import Intake, write_intake
from pipeline.stages.loading.tracks import write_tracks
from pipeline.store.draft import Draft
from pipeline.store.home import Home
from pipeline.store.release import Release


def ingest(home: Home, inputs: Sequence[str | Path], replace: bool = False) -> Intake:
    """Takes the inputs in and publishes `engagement`. See the result for refused files."""
    attempts: list[Intake] = []
    commit(Draft(home), lambda draft: attempts.append(write_intake(draft, inputs, replace)))
    if Release.current(home).manifest.number:
        commit(Draft(home), write_engagement, write_tracks)
    return attempts[-1]
