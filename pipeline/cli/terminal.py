"""What all commands share: the home option, progress, tables and errors."""

import functools
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from pipeline import progress
from pipeline.errors import AlmanacError

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_HOME_HELP = "The folder for all data. Default: $ALMANAC_HOME, else ./almanac-home."


class Almanac(click.Group):
    """Takes `--home` before the command too, and turns failures into plain messages."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(
            click.Option(["--home"], expose_value=False, callback=_keep_home, help=_HOME_HELP)
        )

    def invoke(self, ctx: click.Context) -> Any:
        progress.log.handlers = [_Messages()]
        progress.log.propagate = False
        progress.log.setLevel(logging.INFO)
        if sys.stderr.isatty():
            progress.display.set(_bar)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except Exception as error:
            if isinstance(error, AlmanacError | OSError) or _is_out_of_room(error):
                raise click.ClickException(str(error)) from error
            raise


def with_home(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `--home`, and passes the opened home, its catalog in good repair, as `home`."""

    @click.option("--home", type=click.Path(file_okay=False, path_type=Path), help=_HOME_HELP)
    @functools.wraps(command)
    def opened(home: Path | None, **options: Any) -> None:
        from pipeline.store import catalog
        from pipeline.store.home import Home

        found = Home.open(home or click.get_current_context().meta.get("home"))
        catalog.repair(found)
        command(home=found, **options)

    return opened


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[Any]], title: str | None = None
) -> None:
    """Prints rows for a person. Their text is never read as markup or as terminal codes."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(columns):
        is_number = any(isinstance(row[index], int | float) for row in rows)
        table.add_column(
            Text(_cell(name)), justify="right" if is_number else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    if title:
        console.print(Text(_cell(title), style="bold"))
    console.print(table)
    if title:
        console.print()


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
    return "" if value is None else _CONTROL.sub(" ", str(value))


def _keep_home(context: click.Context, _: click.Parameter, value: str | None) -> None:
    context.meta["home"] = value


def _is_out_of_room(error: Exception) -> bool:
    """DuckDB and Polars report a full disk with errors of their own."""
    return "No space left on device" in str(error)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def _bar(items: Iterable[Any], label: str, total: int | None) -> Iterator[Any]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    yield from track(items, f"{escape(label):<28}", total, console=Console(stderr=True))
