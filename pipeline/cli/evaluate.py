"""`almanac evaluate`: the papers' experiments, on the user's data."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.terminal import print_table, with_home
from pipeline.errors import AlmanacError
from pipeline.settings.model import MODELS

if TYPE_CHECKING:
    from pipeline.report.evaluations import Evaluation
    from pipeline.stages.ranking.schedule import Schedule
    from pipeline.store.home import Home

_region = click.option("--region", help="Default: the only region, or the main one.")
_year = click.option("--year", type=click.IntRange(1900, 2999), help="Default: the newest.")


def _question(command: Callable[..., None]) -> Callable[..., None]:
    """The options that make a `Question`."""
    options = [
        click.argument("occasion", default="christmas"),
        _year,
        click.option(
            "--truth",
            type=click.Choice(["keywords", "labels"]),
            help="Default: labels if the occasion has some, else keywords.",
        ),
        click.option(
            "--keyword",
            "keywords",
            multiple=True,
            help="Text in a title or an album. Default: the occasion's keywords, else its name.",
        ),
        click.option(
            "--within",
            type=click.IntRange(0, 366),
            metavar="DAYS",
            help="Only the tracks that were played this near the day.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.group(invoke_without_command=True)
@click.option("--home", type=click.Path(file_okay=False), help="The folder for all data.")
@_region
@click.pass_context
def evaluate(context: click.Context, home: str | None, region: str | None) -> None:
    """Run the papers' experiments on your data.

    With no command it runs paper, precision, compare and backtest, as far as the data allows.
    """
    context.meta["home"] = home or context.meta.get("home")
    context.meta["region"] = region
    if context.invoked_subcommand is None:
        with_home(_run_all)(home=None)


@evaluate.command()
@_question
@_region
@with_home
def paper(home: "Home", region: str | None, **question: Any) -> None:
    """Summers and Popp's Tables 2 and 3 and Figures 1 to 3. OCCASION defaults to christmas."""
    from pipeline.stages.evaluation.paper import reproduce
    from pipeline.stages.evaluation.study import Question, Study

    show(home, reproduce(Study(_schedule(home, region), Question(**question))))


@evaluate.command()
@click.argument("occasions", nargs=-1)
@click.option("-k", type=click.IntRange(1), default=50, show_default=True, help="Tracks a list.")
@click.option("--model", type=click.Choice(MODELS), default="gaussian", show_default=True)
@_year
@_region
@with_home
def precision(
    home: "Home",
    occasions: tuple[str, ...],
    k: int,
    model: str,
    year: int | None,
    region: str | None,
) -> None:
    """Precision@k from raters' labels: Summers and Popp's Table 4 and Figure 4."""
    from pipeline.stages.evaluation import lists as evaluate_lists

    show(home, evaluate_lists.precision(_schedule(home, region), occasions, year, k, model))


@evaluate.command()
@_question
@click.option("--splits", type=click.IntRange(1, 100), default=1, help="Average this many splits.")
@click.option("--hide-titles", is_flag=True, help="Hide every title and album from the default.")
@click.option("--hide-labels", is_flag=True, help="Hide every label from the default.")
@_region
@with_home
def compare(
    home: "Home",
    region: str | None,
    splits: int,
    hide_titles: bool,
    hide_labels: bool,
    **question: Any,
) -> None:
    """The default model, the paper's and a keyword search. OCCASION defaults to christmas."""
    from pipeline.stages.evaluation import models as evaluate_models
    from pipeline.stages.evaluation.study import Question, Study

    study = Study(_schedule(home, region), Question(**question))
    trial = evaluate_models.Trial(splits, hide_titles, hide_labels)
    show(home, evaluate_models.compare(study, trial))


@evaluate.command()
@_region
@with_home
def backtest(home: "Home", region: str | None) -> None:
    """Last year's playlists against this year's listening."""
    from pipeline.stages.evaluation import backtest as evaluate_backtest

    show(home, evaluate_backtest.backtest(_schedule(home, region)))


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
    click.echo(f"Saved in {save(home, evaluation)}\n", err=True)


def _run_all(home: "Home") -> None:
    from pipeline.stages.evaluation import backtest as evaluate_backtest
    from pipeline.stages.evaluation import lists as evaluate_lists
    from pipeline.stages.evaluation import models as evaluate_models
    from pipeline.stages.evaluation import paper as evaluate_paper
    from pipeline.stages.evaluation.study import Question, Study

    schedule = _schedule(home, None)
    study = cache(lambda: Study(schedule, Question()))
    experiments: dict[str, Callable[[], Evaluation]] = {
        "paper": lambda: evaluate_paper.reproduce(study()),
        "precision": lambda: evaluate_lists.precision(schedule, (), None, 50, "gaussian"),
        "compare": lambda: evaluate_models.compare(study(), evaluate_models.Trial()),
        "backtest": lambda: evaluate_backtest.backtest(schedule),
    }
    skipped = 0
    for name, experiment in experiments.items():
        try:
            show(home, experiment())
        except AlmanacError as error:
            skipped += 1
            click.echo(f"Skipped {name}. {error}\n", err=True)
    if skipped == len(experiments):
        raise AlmanacError("The data allows none of these experiments, for the reasons above.")


def _schedule(home: "Home", region: str | None) -> "Schedule":
    from pipeline.stages.evaluation.study import schedule_of
    from pipeline.store.release import Release

    return schedule_of(
        Release.published(home), region or click.get_current_context().meta["region"]
    )


COMMANDS: list[click.Command] = [evaluate]
