"""Room in the home for unpacked inputs, which may hold what must not be kept."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pipeline.store.home import Home


@contextmanager
def scratch_folder(home: Home) -> Iterator[Path]:
    """A private folder that goes when its run ends, or after a kill, when the next run starts."""
    for folder in home.folder("scratch").iterdir():
        with suppress(TimeoutError), _holding(home, folder, timeout=0):
            pass
    folder = home.path / "scratch" / uuid.uuid4().hex
    with _holding(home, folder, timeout=-1):
        folder.mkdir(mode=0o700)
        yield folder


@contextmanager
def _holding(home: Home, folder: Path, timeout: float) -> Iterator[None]:
    lock = home.lock(f"scratch-{folder.name}")
    with lock.acquire(timeout):
        try:
            yield
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            Path(lock.lock_file).unlink(missing_ok=True)
