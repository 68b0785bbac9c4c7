"""The one atomic step that makes a draft the current release, and the clean-up after it."""

import shutil
import time
from contextlib import suppress
from datetime import UTC, datetime

import msgspec

from pipeline.errors import AuditError, InputsChangedError
from pipeline.store import catalog
from pipeline.store.draft import Draft
from pipeline.store.files import replacing
from pipeline.store.release import Release


def publish(draft: Draft) -> Release:
    """Publishes an audited draft, and leaves it empty on top of the new release."""
    home = draft.home
    if pending := draft.unaudited():
        names = ", ".join(table.name for table in pending)
        raise AuditError(f"{names} cannot be published without passing an audit. Run the audit.")
    if not draft.is_empty:
        draft.sync()
        with home.lock("publish"):
            _swap(draft)
    draft.discard()
    return draft.base


def _swap(draft: Draft) -> None:
    home = draft.home
    current = Release.current(home)
    draft.check_against(current)
    # `forget` sweeps at once, and may have taken the draft's files.
    if not all((home.path / file).exists() for file in draft.new_files()):
        raise InputsChangedError("This run's files were cleaned up meanwhile. Run again.")
    manifest = msgspec.structs.replace(
        draft.applied_to(current.manifest),
        number=current.manifest.number + 1,
        published_at=datetime.now(UTC).replace(tzinfo=None),
    )
    release = Release(home, manifest)
    # A file's time says when it was last needed, which starts its period of retention.
    for file in current.manifest.files() - manifest.files():
        with suppress(FileNotFoundError):
            (home.path / file).touch()
    # The manifest is the release. The catalog follows it, and any command repairs a gap.
    with replacing(home.catalog_path) as database, replacing(home.manifest_path) as path:
        catalog.build(release, database)
        path.write_bytes(msgspec.json.encode(manifest))
    catalog.mark_swapped(release)
    sweep(release, home.settings.store.retention_hours)


def sweep(release: Release, hours: float) -> None:
    """Deletes what no release has needed for that long: old parts, and leftovers of crashes."""
    home = release.home.path
    needed = {home / file for file in release.manifest.files()}
    for pattern in (
        "data/*/*",
        "drafts/*",
        "refusals/*",
        ".*.tmp*",
        "dictionaries/*/.*.tmp",
    ):
        for path in set(home.glob(pattern)) - needed:
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime >= hours * 3600:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
