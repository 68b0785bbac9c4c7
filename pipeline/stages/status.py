"""What is loaded in a home, and what needs attention."""

from typing import Any

from pipeline import resources
from pipeline.quality import findings
from pipeline.stages.freshness import Work, is_stale
from pipeline.stages.loading import refusals
from pipeline.store.release import Release

_SUMMARIES = {
    "sources": "Loaded",
    "set_aside": "Rows set aside",
    "days": "Days",
    "gaps": "Gaps",
    "occasions": "Occasions",
    "playlists": "Playlists",
}
_STALE: dict[Work, str] = {
    "playlists": "Stale: data, settings or code have changed since the rankings and playlists "
    "were made. `almanac run`, or the DAG almanac_rank, brings them up to date.",
    "sound": "Stale: data, settings or code have changed since the embeddings and attributes "
    "were learned. `almanac run`, or the weekly DAG almanac_attributes, brings them up to date.",
}


def summary(release: Release, name: str) -> list[dict[str, Any]]:
    return release.records(resources.sql(f"status/{name}"))


def summaries(release: Release) -> dict[str, list[dict[str, Any]]]:
    """Small tables by title."""
    return {title: summary(release, name) for name, title in _SUMMARIES.items()}


def notes(release: Release) -> list[str]:
    """What needs the user's attention."""
    lines = [line for work, line in _STALE.items() if is_stale(release, work)]
    lines += [f"Refused: {reason}" for reason in refusals.recent(release.home)]
    lines += [
        f"{'Failing' if finding.is_failure else 'Warning'}: {finding.message}"
        for finding in findings.latest(release.home)
    ]
    return lines
