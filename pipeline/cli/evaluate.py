"""`almanac evaluate`: the papers' experiments, on the user's data."""

from typing import TYPE_CHECKING

import click

from pipeline.cli.terminal import print_table

if TYPE_CHECKING:
    from pipeline.report.evaluations import Evaluation
    from pipeline.store.home import Home


@click.group(invoke_without_command=True)
def evaluate() -> None:
    """Runs the papers' experiments on your data."""


def show(home: "Home", evaluation: "Evaluation") -> None:
    """Prints an evaluation, and saves it with its charts."""
    from pipeline.report.evaluations import save

    click.secho(evaluation.title, bold=True)
    for note in evaluation.notes:
        click.echo(note)
    click.echo()
    for result in evaluation.results:
        print_table(result.columns, result.rows, result.title)
        if result.note:
            click.echo(f"{result.note}\n")
    click.echo(f"Saved in {save(home, evaluation)}", err=True)


COMMANDS: list[click.Command] = [evaluate]
