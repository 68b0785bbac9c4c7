"""Unpacks archives and compressed files, told by their content, within limits."""

import bz2
import gzip
import lzma
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from pipeline.errors import InputError

# A service's download is at most a zip in a zip, or compressed files in a compressed tar.
MAX_NESTING = 4
MAX_MEMBERS = 100_000
# Logs shrink about tenfold and JSON thirtyfold. Any archive may unpack to the allowance.
MAX_RATIO = 100
ALLOWANCE_BYTES = 256 << 20

_WORKBOOK_PARTS = frozenset({"xl/workbook.xml", "xl/workbook.bin"})
_DAMAGE = (
    zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, EOFError, OSError,
    RuntimeError, ValueError,
)  # fmt: skip


def _open_zstd(path: Path) -> Any:
    import pyarrow as pa

    return pa.input_stream(path.open("rb"), compression="zstd")


_COMPRESSIONS: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd": _open_zstd,
}


class File(NamedTuple):
    """What the user knows a file as, with its path inside any archive, and where its bytes are."""

    name: str
    path: Path


def unpack(file: File, scratch: Path, is_wanted: Callable[[str], bool]) -> list[File]:
    """The wanted files in it, or the file itself. One that is only compressed keeps its name."""
    return list(_Unpacker(file.path.stat().st_size, scratch, is_wanted).unpack(file))


def new_file(scratch: Path) -> IO[bytes]:
    """An open file of any name, which lasts as long as the folder."""
    scratch.mkdir(parents=True, exist_ok=True)
    return tempfile.NamedTemporaryFile(dir=scratch, delete=False)


def printable(name: str | Path) -> str:
    """A file's name need not be valid Unicode, but a table's text must be."""
    return str(name).encode(errors="backslashreplace").decode()


class _Unpacker:
    """Counts what one file unpacks to. A member's name never becomes a path on disk."""

    def __init__(self, size: int, scratch: Path, is_wanted: Callable[[str], bool]) -> None:
        self.scratch, self.is_wanted = scratch, is_wanted
        self.bytes_left = max(ALLOWANCE_BYTES, MAX_RATIO * size)
        self.members_left = MAX_MEMBERS

    def unpack(self, file: File, depth: int = 0) -> Iterator[File]:
        try:
            contents = self._contents(file)
            if contents is None:
                yield file
                return
            if depth == MAX_NESTING:
                raise _past_limit(file, f"is packed more than {MAX_NESTING} layers deep")
            for member in contents:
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

    def _contents(self, file: File) -> Iterator[File] | None:
        with file.path.open("rb") as stream:
            head = stream.read(512)
        for magic, opener in _COMPRESSIONS.items():
            if re.match(magic, head):
                return self._decompress(file, opener)
        if head[257:263] in (b"ustar\0", b"ustar "):
            return self._untar(file)
        if head.startswith((b"PK\3\4", b"PK\5\6")) and not _is_workbook(file.path):
            return self._unzip(file)
        return None

    def _decompress(self, file: File, opener: Callable[[Path], Any]) -> Iterator[File]:
        yield File(file.name, self._copy(file, opener(file.path)))

    def _unzip(self, file: File) -> Iterator[File]:
        with zipfile.ZipFile(file.path) as archive:
            members = sorted(archive.infolist(), key=lambda member: member.filename)
            self._admit(file, len(members), sum(member.file_size for member in members))
            for member in members:
                if not member.is_dir() and self.is_wanted(member.filename):
                    yield self._member(file, member.filename, archive.open(member))

    def _untar(self, file: File) -> Iterator[File]:
        with tarfile.open(file.path, "r:") as archive:
            for member in archive:
                self._admit(file, 1, member.size)
            # `tarfile` takes a cut between two members for the end, which is blocks of zeros.
            if archive.offset + tarfile.BLOCKSIZE > file.path.stat().st_size:
                raise EOFError
            for member in sorted(archive, key=lambda member: member.name):
                if member.isfile() and self.is_wanted(member.name):
                    yield self._member(file, member.name, archive.extractfile(member))

    def _member(self, archive: File, name: str, stream: Any) -> File:
        name = printable(name).removeprefix("./")
        return File(f"{archive.name}/{name}", self._copy(archive, stream))

    def _admit(self, file: File, members: int, size: int) -> None:
        self.members_left -= members
        if self.members_left < 0:
            raise _past_limit(file, f"holds more than {MAX_MEMBERS:,} files")
        if size > self.bytes_left:
            raise _past_limit(file, f"unpacks to more than {MAX_RATIO} times its size")

    def _copy(self, file: File, stream: IO[bytes]) -> Path:
        with stream, new_file(self.scratch) as copy:
            while block := stream.read(1 << 20):
                self._admit(file, 0, len(block))
                self.bytes_left -= copy.write(block)
        return Path(copy.name)


def _is_workbook(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())


def _past_limit(file: File, what: str) -> InputError:
    return InputError(f"{file.name} {what}, which is past the limit. Unpack it yourself.")
