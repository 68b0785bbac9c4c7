"""Tells at a glance, with no stage imported, whether a run would find anything to do."""

import msgspec

from pipeline import resources
from pipeline.store.draft import Draft
from pipeline.store.release import Release
from pipeline.store.tables import TABLES


def is_current(release: Release) -> bool:
    """Whether nothing has changed since the last whole run: no table, setting or line of code."""
    return release.stamp("run") == _stamp(release)


def mark_current(draft: Draft) -> None:
    draft.set_stamp("run", _stamp(draft.release))


def _stamp(release: Release) -> str:
    settings = msgspec.structs.asdict(release.home.settings)
    # These say how inputs are read and when, and no table is stale for them.
    for section in ("inputs", "store", "airflow"):
        del settings[section]
    code = resources.code_version("pipeline/**/*.py", "sql/**/*.sql")
    return resources.digest(release.fingerprint(*TABLES.values()), settings, code)
