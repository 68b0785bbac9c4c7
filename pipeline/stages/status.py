"""Answers questions about a home without changing it."""

from typing import Any

import duckdb

from pipeline import resources
from pipeline.errors import AlmanacError
from pipeline.quality import findings
from pipeline.stages.freshness import is_current
from pipeline.stages.loading import refusals
from pipeline.store import catalog, engine
from pipeline.store.home import Home
from pipeline.store.release import Release
from pipeline.store.tables.listening import COUNTS, DAY_TOTALS, FRAGMENTS

_SUMMARIES = {
    "sources": "Loaded",
    "set_aside": "Rows set aside",
    "days": "Days",
    "gaps": "Gaps",
    "occasions": "Occasions",
    "playlists": "Playlists",
}


def summary(release: Release, name: str) -> list[dict[str, Any]]:
    return release.records(resources.sql(f"status/{name}"))


def summaries(release: Release) -> dict[str, list[dict[str, Any]]]:
    """Small tables by title."""
    return {title: summary(release, name) for name, title in _SUMMARIES.items()}


def notes(release: Release) -> list[str]:
    """What needs the user's attention."""
    lines = []
    if release.manifest.number and not is_current(release):
        parts = [*release.parts(FRAGMENTS).values(), *release.parts(COUNTS).values()]
        counted = {day for part in release.parts(DAY_TOTALS).values() for day in part.days}
        uncounted = {day for part in parts for day in part.days} - counted
        detail = f"{len(uncounted):,} loaded days are not counted yet" if uncounted else None
        lines.append(
            f"Stale: {detail or 'data or settings have changed since the last whole run'}. "
            "`almanac run` brings everything up to date."
        )
    lines += [f"Refused: {reason}" for reason in refusals.recent(release.home)]
    lines += [
        f"{'Failing' if finding.is_failure else 'Warning'}: {finding.message}"
        for finding in findings.latest(release.home)
    ]
    return lines


def answer(home: Home, query: str, limit: int | None) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The columns and rows of a query over the published tables, which it cannot change."""
    with engine.private(home.path) as connection:
        catalog.define(connection, Release.published(home), is_file=False)
        try:
            result = connection.execute(query)
            rows = result.fetchmany(limit) if limit else result.fetchall()
        except duckdb.Error as error:
            raise AlmanacError(str(error)) from error
        return [column[0] for column in result.description or ()], rows
