"""Progress and warnings, on standard error. A step that is quick leaves no line behind."""

import logging
import sys
import threading
from collections.abc import Iterable, Iterator
from typing import Any

from pipeline import progress

# A log file hears of a step once a person would wonder what is going on.
QUIET_SECONDS = 2.0


def show_messages() -> None:
    progress.log.handlers = [_Messages()]
    progress.log.propagate = False
    progress.log.setLevel(logging.INFO)
    progress.display.set(_bar if sys.stderr.isatty() else _line)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def _bar(items: Iterable[Any], label: str, total: int | None) -> Iterator[Any]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    console = Console(stderr=True)
    yield from track(items, f"{escape(label):<28}", total, console=console, transient=True)


def _line(items: Iterable[Any], label: str, total: int | None) -> Iterator[Any]:
    timer = threading.Timer(QUIET_SECONDS, progress.log.info, ("%s...", label))
    timer.daemon = True
    timer.start()
    try:
        yield from items
    finally:
        timer.cancel()
