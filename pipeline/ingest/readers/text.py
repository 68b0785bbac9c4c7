"""Text files as UTF-8, in blocks of whole lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from pipeline.errors import InputError

# Fifty times a row with a vector of 1,024 numbers.
MAX_LINE_BYTES = 1 << 20
# For formats that are parsed in one piece. Spotify cuts its exports at about 13 MB.
MAX_DOCUMENT_BYTES = 512 << 20

_HEAD_BYTES = 1 << 18
# What Windows and spreadsheets write. With more to choose from, short files are misjudged.
_ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1250",
    "cp1251", "cp932", "cp949", "gb18030", "big5",
)  # fmt: skip


@dataclass(frozen=True)
class Text:
    """A text file. Bytes that its encoding does not allow reach the reader as invalid UTF-8."""

    path: Path
    encoding: str
    head: str

    @classmethod
    def open(cls, path: Path, encoding: str | None) -> "Text":
        encoding = encoding or _detect(path)
        with path.open(encoding=encoding, errors="replace") as stream:
            return cls(path, encoding, stream.read(_HEAD_BYTES).lstrip("\ufeff"))

    def blocks(self, size: int) -> Iterator[bytes]:
        """Blocks of about that size. A cell in quotes that spans lines stays in one block."""
        with self._stream() as stream:
            is_first = True
            while block := _bytes(stream.read(size)):
                block += _bytes(stream.readline(MAX_LINE_BYTES))
                if b'"' in block and block.count(b'"') % 2:
                    block += _rest_of_quote(stream)
                _check_lines(block)
                yield block.removeprefix(b"\xef\xbb\xbf") if is_first else block
                is_first = False

    def whole(self) -> bytes:
        if self.path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise InputError(
                f"it is one document of over {MAX_DOCUMENT_BYTES >> 20} MB, which is past the "
                "limit. Save it as JSON Lines, CSV or Parquet, which may have any size."
            )
        with self._stream() as stream:
            return _bytes(stream.read()).removeprefix(b"\xef\xbb\xbf")

    def _stream(self) -> IO[Any]:
        """The bytes themselves where they need no translation, which is much quicker."""
        with self.path.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
        if self.encoding.startswith("utf-8") and not re.search(rb"\r[^\r\n]", head):
            return self.path.open("rb")
        return self.path.open(encoding=self.encoding, errors="surrogateescape")


def _detect(path: Path) -> str:
    """Only a stretch that is not plain ASCII can tell the encoding."""
    with path.open("rb") as stream:
        while sample := stream.read(_HEAD_BYTES):
            if not sample.isascii() or b"\0" in sample[:2]:
                import chardet

                found = chardet.detect(
                    sample, max_bytes=_HEAD_BYTES, include_encodings=_ENCODINGS, compat_names=False
                )
                return found["encoding"] or "utf-8"
    return "utf-8"


def _bytes(data: str | bytes) -> bytes:
    return data if isinstance(data, bytes) else data.encode(errors="surrogatepass")


def _rest_of_quote(stream: IO[Any]) -> bytes:
    rest = bytearray()
    while len(rest) < MAX_LINE_BYTES and (line := _bytes(stream.readline(MAX_LINE_BYTES))):
        rest += line
        if line.count(b'"') % 2:
            break
    return bytes(rest)


def _check_lines(block: bytes) -> None:
    start = 0
    while len(block) - start >= MAX_LINE_BYTES:
        start = block.rfind(b"\n", start, start + MAX_LINE_BYTES) + 1
        if not start:
            raise InputError(
                f"it has a line of over {MAX_LINE_BYTES >> 20} MB, which is past the limit. "
                "Check that it is a table with one row a line."
            )
