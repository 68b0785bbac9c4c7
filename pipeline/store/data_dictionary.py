"""Prints `docs/data-dictionary.md` from the tables' definitions."""

from pipeline.store.catalog import PUBLISHED

_INTRODUCTION = """# Data dictionary

The tables and views of `almanac.duckdb`. The same descriptions are their comments in the
database. This page is written by `make docs` from `pipeline/store/tables/`.
"""


def markdown() -> str:
    lines = [_INTRODUCTION]
    for table in sorted(PUBLISHED, key=lambda table: table.name):
        lines += [f"## {table.name}\n", f"{table.description}\n"]
        lines += ["| Column | Type | Meaning |", "|---|---|---|"]
        lines += [
            f"| `{each.name}` | {each.type}{', or null' if each.is_nullable else ''} "
            f"| {each.description} |"
            for each in table.columns
        ]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(markdown(), end="")
