"""The main job, as the CLI runs it. The DAGs run the same stages as separate tasks."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.stages.commit import Step, commit
from pipeline.stages.freshness import mark_current
from pipeline.stages.loading.ingest import ingest
from pipeline.stages.loading.intake import Intake
from pipeline.stages.programming.exports import export_files
from pipeline.stages.programming.playlists import write_playlists
from pipeline.stages.ranking.fits import write_fits
from pipeline.stages.ranking.rankings import write_rankings
from pipeline.stages.ranking.rhythms import write_rhythms
from pipeline.stages.ranking.windows import write_windows
from pipeline.stages.sound.learning import write_attributes, write_embeddings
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


def run(home: Home, inputs: Sequence[str | Path] = (), replace: bool = False) -> Intake:
    """Takes the inputs in, brings every stale table up to date, and publishes."""
    intake = ingest(home, inputs, replace)
    if Release.current(home).manifest.number:
        export_files(commit(Draft(home), *STEPS, mark_current))
    return intake
