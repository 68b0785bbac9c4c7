"""The options and the printing of every command that gives a list of tracks."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipeline.cli.terminal import print_table
from pipeline.playlists.exports import FORMATS, Listing

if TYPE_CHECKING:
    from pipeline.store.home import Home

_BY_SUFFIX = {form.suffix: name for name, form in FORMATS.items()} | {".m3u": "m3u8"}


def export_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `--format`, `--output` and `--library`, to be passed on to `show`."""
    command = click.option(
        "--library",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="The music folder in which to find each track's file.",
    )(command)
    command = click.option(
        "--output",
        "-o",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Write to this file. Its suffix is the default format.",
    )(command)
    return click.option(
        "--format",
        "form",
        type=click.Choice(list(FORMATS), case_sensitive=False),
        help="Default: a table to read.",
    )(command)


def show(
    home: "Home",
    listing: Listing,
    columns: Sequence[str],
    form: str | None,
    output: Path | None,
    library: Path | None,
) -> None:
    """Writes or prints the list as the options ask. `columns` are those of the readable table."""
    from pipeline.stages.programming.exports import exported, located

    if output and not form and not (form := _BY_SUFFIX.get(output.suffix.lower())):
        raise click.UsageError(f"The name {output.name} tells no format. Add --format.")
    if form is None:
        if library:
            [listing], columns = located(home, [listing], library), [*columns, "path"]
        rows = ([entry.get(name) for name in columns] for entry in listing.entries)
        print_table(columns, rows, listing.title)
        return
    text = exported(home, listing, form, library).encode()
    if output is None or str(output) == "-":
        click.echo(text, nl=False)
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(text)
    click.echo(f"Wrote {output}", err=True)
