"""How stages report progress: the log by default, bars when the CLI asks for them."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Display = Callable[[Iterable[Any], str, int | None], Iterator[Any]]

log = logging.getLogger("almanac")


def _logged(items: Iterable[T], label: str, total: int | None) -> Iterator[T]:
    log.info("%s", label if total is None else f"{label} ({total:,})")
    yield from items


display: ContextVar[Display] = ContextVar("display", default=_logged)


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yields the items while showing how far along they are."""
    if total is None and isinstance(items, list | tuple | range | dict):
        total = len(items)
    return iter(items) if total == 0 else display.get()(items, label, total)
