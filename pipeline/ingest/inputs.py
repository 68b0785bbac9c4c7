"""From what the user typed to local files: folders, globs, archives and compression."""

import bz2
import glob
import gzip
import json
import lzma
import os
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO, Any

from pipeline.errors import InputError

# A service's download is at most a zip in a zip, or compressed files in a compressed tar.
MAX_NESTING = 4
MAX_MEMBERS = 100_000
# Logs shrink about tenfold and JSON thirtyfold. Any archive may unpack to the allowance.
MAX_RATIO = 100
ALLOWANCE_BYTES = 256 << 20

AUDIO_SUFFIXES = frozenset({".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav"})
AUDIO_LISTING = b"#Audio files\n"

_HIDDEN = re.compile(
    r"\..+|~\$.*|__MACOSX|_temporary|_SUCCESS|.*(~|\.(tmp|temp|part|partial|crdownload|download))",
    re.IGNORECASE,
)
_WORKBOOK_PARTS = frozenset({"xl/workbook.xml", "xl/workbook.bin"})
_DAMAGE = (
    zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, EOFError, OSError,
    RuntimeError, ValueError,
)  # fmt: skip


@dataclass(frozen=True)
class InputFile:
    """A file to read."""

    name: str  # Where the user knows it to be, with its path inside any archive.
    path: Path  # Where its bytes are.
    is_named: bool  # Whether the user named it outright.
    fault: str | None = None  # Why it cannot be unpacked, for `read` to refuse it alone.


def find_inputs(arguments: Sequence[str | Path], scratch: Path) -> Iterator[InputFile]:
    """Every file that the arguments stand for, in order, unpacked into `scratch` if need be.

    The audio files of one argument come last, as one file that lists them.
    """
    for argument in arguments:
        location = Path(os.path.abspath(Path(argument).expanduser()))  # noqa: PTH100
        paths, audio = list(files_in(location)), []
        if not paths and not location.is_dir():
            what = "is a pipe or a device" if location.exists() else "does not exist"
            raise InputError(f"{location} {what}. Name a file, a folder or a glob that matches.")
        for path in paths:
            if path.suffix.lower() in AUDIO_SUFFIXES:
                audio.append(path)
            else:
                yield from _unpacked(InputFile(_printable(path), path, path == location), scratch)
        if audio:
            yield InputFile(_printable(location), _list_audio(audio, scratch), is_named=True)


def files_in(location: Path) -> Iterator[Path]:
    """The files that a file, folder or glob stands for, in order, but none hidden or in a home."""
    if location.exists():
        yield from _walk(location)
        return
    files: set[Path] = set()
    for match in map(Path, glob.glob(str(location), recursive=True)):  # noqa: PTH207
        below = [path for path in (match, *match.parents) if path not in location.parents]
        if not any(_HIDDEN.fullmatch(path.name) or _is_home(path) for path in below):
            files.update(_walk(match))
    yield from sorted(files)


def listed_audio(listing: InputFile) -> list[Path]:
    """The audio files that `find_inputs` gathered into one."""
    entries = json.loads(listing.path.read_bytes().removeprefix(AUDIO_LISTING))
    return [Path(path) for path, _, _ in entries]


def _unpacked(file: InputFile, scratch: Path) -> list[InputFile]:
    """All of an archive or none of it. A bad one in a folder does not hold up its neighbours."""
    try:
        return list(_Unpacker(file, scratch).unpack(file))
    except InputError as error:
        if file.is_named:
            raise
        return [replace(file, fault=str(error))]


def _walk(path: Path, ancestors: tuple[Path, ...] = ()) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and not _is_home(path) and path.resolve() not in ancestors:
        for child in sorted(path.iterdir()):
            if not _HIDDEN.fullmatch(child.name):
                yield from _walk(child, (*ancestors, path.resolve()))


def _is_home(path: Path) -> bool:
    return (path / "release.json").exists()


def _printable(name: str | Path) -> str:
    """A file's name need not be valid Unicode, but a table's text must be."""
    return str(name).encode(errors="backslashreplace").decode()


def _list_audio(paths: list[Path], scratch: Path) -> Path:
    """Sizes and times are listed too, so that a changed library is a changed source."""
    entries = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    with _new_file(scratch) as listing:
        listing.write(AUDIO_LISTING + json.dumps(entries).encode())
    return Path(listing.name)


def _new_file(scratch: Path) -> IO[bytes]:
    scratch.mkdir(parents=True, exist_ok=True)
    return tempfile.NamedTemporaryFile(dir=scratch, delete=False)


def _open_zstd(path: Path) -> Any:
    import pyarrow as pa

    return pa.input_stream(path.open("rb"), compression="zstd")


_COMPRESSIONS: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd": _open_zstd,
}


class _Unpacker:
    """Unpacks one file within the limits. A member's name never becomes a path on disk."""

    def __init__(self, file: InputFile, scratch: Path) -> None:
        self.scratch = scratch
        self.bytes_left = max(ALLOWANCE_BYTES, MAX_RATIO * file.path.stat().st_size)
        self.members_left = MAX_MEMBERS

    def unpack(self, file: InputFile, depth: int = 0) -> Iterator[InputFile]:
        contents = self._contents(file)
        if contents is None:
            yield file
            return
        if depth == MAX_NESTING:
            raise _past_limit(file, f"is packed more than {MAX_NESTING} layers deep")
        try:
            for member in contents:
                if member is file:
                    yield file
                    return
                yield from self.unpack(member, depth + 1)
        except _DAMAGE as error:
            if isinstance(error, OSError) and error.errno:
                raise
            raise InputError(
                f"{file.name} cannot be unpacked: it is cut short, damaged or locked with a "
                "password. Download it again, or unpack it yourself."
            ) from error
        if depth:
            file.path.unlink()

    def _contents(self, file: InputFile) -> Iterator[InputFile] | None:
        with file.path.open("rb") as stream:
            head = stream.read(512)
        for magic, opener in _COMPRESSIONS.items():
            if re.match(magic, head):
                return self._decompress(file, opener)
        if head[257:263] in (b"ustar\0", b"ustar "):
            return self._untar(file)
        if head.startswith((b"PK\3\4", b"PK\5\6")):
            return self._unzip(file)
        return None

    def _decompress(self, file: InputFile, opener: Callable[[Path], Any]) -> Iterator[InputFile]:
        yield replace(file, path=self._copy(file, opener(file.path)))

    def _unzip(self, file: InputFile) -> Iterator[InputFile]:
        with zipfile.ZipFile(file.path) as archive:
            members = sorted(archive.infolist(), key=lambda member: member.filename)
            self._admit(file, len(members), sum(member.file_size for member in members))
            if _WORKBOOK_PARTS.intersection(archive.namelist()):
                yield file
                return
            for member in members:
                if not member.is_dir() and _is_wanted(member.filename):
                    yield self._member(file, member.filename, archive.open(member))

    def _untar(self, file: InputFile) -> Iterator[InputFile]:
        with tarfile.open(file.path, "r:") as archive:
            for member in archive:
                self._admit(file, 1, member.size)
            # `tarfile` takes a cut between two members for the end, which is blocks of zeros.
            if archive.offset + tarfile.BLOCKSIZE > file.path.stat().st_size:
                raise EOFError
            for member in sorted(archive, key=lambda member: member.name):
                if member.isfile() and _is_wanted(member.name):
                    yield self._member(file, member.name, archive.extractfile(member))

    def _member(self, archive: InputFile, name: str, stream: Any) -> InputFile:
        name = _printable(name).removeprefix("./")
        return InputFile(f"{archive.name}/{name}", self._copy(archive, stream), is_named=False)

    def _admit(self, file: InputFile, members: int, size: int) -> None:
        self.members_left -= members
        if self.members_left < 0:
            raise _past_limit(file, f"holds more than {MAX_MEMBERS:,} files")
        if size > self.bytes_left:
            raise _past_limit(file, f"unpacks to more than {MAX_RATIO} times its size")

    def _copy(self, file: InputFile, stream: IO[bytes]) -> Path:
        with stream, _new_file(self.scratch) as copy:
            while block := stream.read(1 << 20):
                self._admit(file, 0, len(block))
                self.bytes_left -= copy.write(block)
        return Path(copy.name)


def _is_wanted(member: str) -> bool:
    """Audio is left packed: a track's `path` must outlast the run."""
    path = PurePosixPath(member)
    is_hidden = any(_HIDDEN.fullmatch(part) for part in path.parts if part != "..")
    return not is_hidden and path.suffix.lower() not in AUDIO_SUFFIXES


def _past_limit(file: InputFile, what: str) -> InputError:
    return InputError(f"{file.name} {what}, which is past the limit. Unpack it yourself.")
