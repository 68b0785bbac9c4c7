"""JSON and JSON Lines. Nested objects become columns such as `track.name`."""

import re
from collections.abc import Iterator, Set
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from pipeline.errors import InputError
from pipeline.ingest.readers.table import FAULT, PLACE, Chunk, Table, from_records
from pipeline.ingest.readers.text import Text

# Python objects take some twenty times the room of their text.
_BLOCK_BYTES = 8 << 20
_CHUNK_RECORDS = 50_000
_SAMPLE_RECORDS = 200
_MAX_DEPTH = 3
_INVALID = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_DOCUMENT = re.compile(r'\{\s*["}]|\[\s*[\[\]{]')
# A first line that ends in a bracket, a comma or a colon goes on in the next, as one document.
_LINES = re.compile(r'\{\s*".*[^\s\[,:][^\S\n]*\n\s*\{|\{.*\}[ \t]*\n\s*\S')

Record = dict[str, Any]


def read_records(text: Text, name: Path, is_named: bool) -> Table | None:
    """The records, if the file is JSON. `name` is where the user has it."""
    head = text.head.lstrip()
    has_lines = bool({".jsonl", ".ndjson"} & set(name.suffixes)) or _LINES.match(head)
    is_lines = has_lines and not head.startswith("[")
    if not (is_lines or _DOCUMENT.match(head) or (".json" in name.suffixes and '":' in head)):
        return None
    try:
        items = None if is_lines else _items(text.whole())
    except _INVALID as error:
        refusal = InputError(f"it is not valid JSON ({error}). Export or download it again.")
        if is_named:
            raise refusal from error
        return _broken(text, refusal)

    def records() -> Iterator[Record]:
        numbered = _lines(text) if items is None else enumerate(items, start=1)
        return (_record(place, item) for place, item in numbered)

    sample = islice(records(), _SAMPLE_RECORDS)
    names = [name for name in {n: 0 for row in sample for n in row} if name not in (PLACE, FAULT)]
    format = "JSON Lines" if is_lines else "JSON"
    return Table(format, names, lambda wanted: _chunks(records(), wanted), is_empty=items == [])


def _items(document: bytes | msgspec.Raw, depth: int = 0) -> list[Any]:
    """The records, still undecoded: of a list, of the one list in an object, or the object."""
    value = msgspec.json.decode(document, type=list[msgspec.Raw] | dict[str, msgspec.Raw])
    if isinstance(value, list):
        return value
    lists = [raw for raw in value.values() if re.match(rb"\[\s*[{\]]", memoryview(raw))]
    objects = [raw for raw in value.values() if re.match(rb"\{", memoryview(raw))]
    if len(lists) == 1:
        return _items(lists[0])
    if len(value) == len(objects) == 1 and depth < _MAX_DEPTH:
        return _items(objects[0], depth + 1)
    return [document]


def _broken(text: Text, refusal: InputError) -> Table:
    """Has the names in the file's first lines, since only listening data is worth a refusal."""

    def refuse(_: Set[str]) -> Iterator[Chunk]:
        raise refusal

    names = re.findall(r'"([\w ]{1,60})"\s*:', text.head)
    return Table("JSON", list(dict.fromkeys(names)), refuse)


def _lines(text: Text) -> Iterator[tuple[int, bytes]]:
    first = 1
    for block in text.blocks(_BLOCK_BYTES):
        lines = block.split(b"\n")
        yield from ((place, line) for place, line in enumerate(lines, first) if line.strip())
        first += len(lines) - 1
        if lines[-1].lstrip().startswith(b"{") and FAULT in _record(first, lines[-1]):
            raise InputError(
                f"it ends in the middle of line {first}, so it seems to be cut short. "
                "Copy or download it again."
            )


def _record(place: int, item: bytes | msgspec.Raw) -> Record:
    try:
        record = _flat(msgspec.json.decode(item, type=dict))
    except _INVALID:
        return {PLACE: place, FAULT: "not a JSON object"}
    record.pop(FAULT, None)
    record[PLACE] = place
    return record


def _flat(record: Record, depth: int = 1) -> Record:
    if depth < _MAX_DEPTH and dict in map(type, record.values()):
        for name in [name for name, value in record.items() if type(value) is dict]:
            inner = _flat(record.pop(name), depth + 1)
            record.update({f"{name}.{part}": value for part, value in inner.items()})
    return record


def _chunks(records: Iterator[Record], wanted: Set[str]) -> Iterator[Chunk]:
    while some := list(islice(records, _CHUNK_RECORDS)):
        yield Chunk(from_records(some, wanted))
