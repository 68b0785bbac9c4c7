"""Curators' ratings of suggestions. One rated bad is not suggested for that playlist again."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.errors import AlmanacError, InputError
from pipeline.stages.commit import commit
from pipeline.store.decisions import Decision, record
from pipeline.store.draft import Draft
from pipeline.store.home import Home
from pipeline.store.lookup import find_track
from pipeline.store.release import Release

RATINGS = ("good", "borderline", "bad")
UNDO = "undo"


def rate(
    home: Home, playlist: str, rating: str, tracks: Sequence[str], by: str | None = None
) -> int:
    """Rates tracks, each an id or words of its name. `by` defaults to the system's user."""
    release = Release.published(home)
    decisions = [_decision(playlist, find_track(release, track), rating) for track in tracks]
    return _record(home, decisions, by)


def load_ratings(home: Home, path: Path, by: str | None = None) -> int:
    """Takes the ratings filled into `expand`'s table: all, or none if one is not understood."""
    from pipeline.playlists.sheets import filled_rows
    from pipeline.stages.programming.catalogue import versions

    release = Release.published(home)
    needed = ("rating", "playlist", "track_id")
    try:
        rows = filled_rows(path, needed)
        known = set(
            versions(release, filter(None, (row["trackid"] for _, row in rows)))["track_id"]
        )
        decisions = []
        for place, row in rows:
            if not row["playlist"] or row["trackid"] not in known:
                raise InputError(
                    f"row {place} has no playlist, or no track id that the home knows."
                )
            decisions.append(_decision(row["playlist"], row["trackid"], row["rating"]))
    except (AlmanacError, UnicodeError) as error:
        raise InputError(f"{path} was not loaded: {error}") from error
    return _record(home, decisions, by)


def _decision(playlist: str, track_id: str, rating: str) -> Decision:
    if (word := rating.lower()) not in (*RATINGS, UNDO):
        raise AlmanacError(f"{rating!r} is no rating. Use {', '.join(RATINGS)} or {UNDO}.")
    return Decision("rating", track_id, None if word == UNDO else word, playlist)


def _record(home: Home, decisions: list[Decision], by: str | None) -> int:
    if decisions:
        commit(Draft(home), lambda draft: record(draft, decisions, by))
    return len(decisions)
