"""Tells at a glance, with no stage imported, whether a run would find anything to do."""

from typing import Literal, get_args

import msgspec

from pipeline import resources
from pipeline.store.draft import Draft
from pipeline.store.release import Release
from pipeline.store.tables import TABLES, playlists, rhythms, seasons, trials

# The two halves of a run, which Airflow does at different times. "sound" is the embeddings and
# attributes, and "playlists" is all the rest, from counting the days onward.
Work = Literal["playlists", "sound"]

# The modules whose tables each half neither reads nor writes.
_APART = {"playlists": (trials,), "sound": (trials, seasons, rhythms, playlists)}


def is_stale(release: Release, work: Work) -> bool:
    """Whether a table, a setting or a line of code has changed since the work was last done."""
    return release.manifest.number > 0 and release.stamp(f"run/{work}") != _stamp(release, work)


def mark_done(draft: Draft, work: Work) -> None:
    draft.set_stamp(f"run/{work}", _stamp(draft.release, work))


def is_current(release: Release) -> bool:
    return not any(is_stale(release, work) for work in get_args(Work))


def mark_current(draft: Draft) -> None:
    for work in get_args(Work):
        mark_done(draft, work)


def _stamp(release: Release, work: Work) -> str:
    apart = [value for module in _APART[work] for value in vars(module).values()]
    tables = [table for table in TABLES.values() if table not in apart]
    settings = msgspec.structs.asdict(release.home.settings)
    # These say how inputs are read and when, and no table is stale for them.
    for section in ("inputs", "store", "airflow"):
        del settings[section]
    code = resources.code_version("pipeline/**/*.py", "sql/**/*.sql")
    return resources.digest(release.fingerprint(*tables), settings, code)
