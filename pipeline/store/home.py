"""The home: the one folder that holds everything a user's data produces."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from pipeline.errors import AlmanacError
from pipeline.settings import Settings, read_settings
from pipeline.store.manifest import FORMAT, Manifest

if TYPE_CHECKING:
    from filelock import BaseFileLock


class _Versioned(msgspec.Struct):
    format: int


@dataclass(frozen=True)
class Home:
    """A home and its settings. Nothing is created until something is written."""

    path: Path
    settings: Settings

    @classmethod
    def open(cls, path: Path | str | None = None) -> "Home":
        """The home at `path`, else at `ALMANAC_HOME`, else at `./almanac-home`."""
        folder = Path(path or os.environ.get("ALMANAC_HOME") or "almanac-home")
        folder = folder.expanduser().resolve()
        return cls(folder, read_settings(folder / "almanac.toml"))

    def with_settings(self, section: str, **values: object) -> "Home":
        """The same home with other values in one section of settings. None changes nothing."""
        before = getattr(self.settings, section)
        given = {name: value for name, value in values.items() if value is not None}
        try:
            after = msgspec.convert(msgspec.to_builtins(before) | given, type(before))
        except msgspec.ValidationError as error:
            raise AlmanacError(f"A {section} option cannot be used: {error}.") from error
        return Home(self.path, msgspec.structs.replace(self.settings, **{section: after}))

    @property
    def manifest_path(self) -> Path:
        return self.path / "release.json"

    @property
    def catalog_path(self) -> Path:
        return self.path / "almanac.duckdb"

    def folder(self, name: str) -> Path:
        """A folder of the home, created if need be."""
        path = self.path / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def lock(self, name: str) -> "BaseFileLock":
        """A lock among all processes that share the home. It ends when its holder dies."""
        from filelock import FileLock

        return FileLock(self.folder("locks") / f"{name}.lock")

    def manifest(self) -> Manifest:
        """The manifest of the current release."""
        if not self.manifest_path.exists():
            return Manifest()
        text = self.manifest_path.read_bytes()
        try:
            found = msgspec.json.decode(text, type=_Versioned).format
            if found > FORMAT:
                raise AlmanacError(
                    f"{self.path} has format {found}, and this Almanac reads up to format "
                    f"{FORMAT}. It was left untouched: upgrade Almanac, or use another home."
                )
            return msgspec.json.decode(text, type=Manifest)
        except msgspec.DecodeError as error:
            raise AlmanacError(
                f"{self.manifest_path} is damaged ({error}). Restore the home from a backup, "
                "or load the inputs into a new one."
            ) from error
