"""The main job, as the CLI runs it. The DAGs run the same stages as separate tasks."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.stages.commit import Step, commit
from pipeline.stages.engagement import write_engagement
from pipeline.stages.fits import write_fits
from pipeline.stages.freshness import mark_current
from pipeline.stages.intake import Intake, write_intake
from pipeline.stages.playlists import export_files, write_playlists
from pipeline.stages.rankings import write_rankings
from pipeline.stages.rhythms import write_rhythms
from pipeline.stages.sound import write_attributes, write_embeddings
from pipeline.stages.tracks import write_tracks
from pipeline.stages.windows import write_windows
from pipeline.store.draft import Draft
from pipeline.store.home import Home
from pipeline.store.release import Release

STEPS: list[Step] = [
    write_windows,
    write_fits,
    write_rankings,
    write_rhythms,
    write_embeddings,
    write_attributes,
    write_playlists,
]


def ingest(home: Home, inputs: Sequence[str | Path], replace: bool = False) -> Intake:
    """Takes the inputs in and publishes `engagement`. See the result for refused files."""
    attempts: list[Intake] = []
    commit(Draft(home), lambda draft: attempts.append(write_intake(draft, inputs, replace)))
    count(home)
    return attempts[-1]


def count(home: Home) -> None:
    """Brings `engagement` and `tracks` up to date with what is loaded."""
    if Release.current(home).manifest.number:
        commit(Draft(home), write_engagement, write_tracks)


def rank(home: Home) -> None:
    """Brings everything after `engagement` up to date."""
    if Release.current(home).manifest.number:
        export_files(commit(Draft(home), *STEPS, mark_current))


def run(home: Home, inputs: Sequence[str | Path] = (), replace: bool = False) -> Intake:
    """Takes the inputs in, brings every stale table up to date, and publishes."""
    intake = ingest(home, inputs, replace)
    rank(home)
    return intake
