"""Lays rows out for a person. Their text is never read as markup or as terminal codes."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

# A column of sentences may wrap to a quarter of its longest, within these widths.
PROSE_WIDTHS = (10, 20)

_GAP = 3
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def laid_out(
    columns: Sequence[str], rows: Iterable[Sequence[Any]], title: str | None, width: int
) -> str:
    """A table if one fits the width with its ids, dates and numbers whole, else a block a row."""
    rows = list(rows)
    names = [_cell(name) for name in columns]
    cells = [[_cell(value) for value in row] for row in rows]
    if widths := _widths(names, cells, width - _GAP * (len(names) - 1)):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for index, name in enumerate(names):
            is_number = any(isinstance(row[index], int | float) for row in rows)
            table.add_column(
                Text(name),
                justify="right" if is_number else "left",
                overflow="fold",
                width=widths[index],
            )
        for row in cells:
            table.add_row(*map(Text, row))
    else:
        table = _blocks(names, cells)
    console = Console(width=width)
    with console.capture() as captured:
        console.print(*([Text(_cell(title), style="bold"), table, ""] if title else [table]))
    return "\n".join(line.rstrip(" ") for line in captured.get().split("\n"))


def _widths(names: list[str], cells: list[list[str]], room: int) -> list[int] | None:
    """The columns' widths, with the widest wrapped no further than the room demands."""
    ranges = []
    for name, *texts in zip(names, *cells, strict=True):
        longest = max(map(cell_len, texts), default=0)
        wrapped = min(longest, max(longest // 4, PROSE_WIDTHS[0]), PROSE_WIDTHS[1])
        least = wrapped if any(" " in text for text in texts) else longest
        ranges.append((max(least, *map(cell_len, name.split(" "))), max(longest, cell_len(name))))
    for cap in range(min(max((most for _, most in ranges), default=0), room), -1, -1):
        widths = [max(least, min(most, cap)) for least, most in ranges]
        if sum(widths) <= room:
            return widths
    return None


def _blocks(names: list[str], cells: list[list[str]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold")
    grid.add_column(overflow="fold")
    for number, row in enumerate(cells):
        if number:
            grid.add_row()
        for name, text in zip(names, row, strict=True):
            grid.add_row(Text(name), Text(text))
    return grid


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
    return "" if value is None else _CONTROL.sub(" ", str(value))
