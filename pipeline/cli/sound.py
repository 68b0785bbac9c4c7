"""`expand`, `rate`, `describe`, `search`, `order` and `attributes`, and their evaluations."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli import evaluate
from pipeline.cli.exports import export_options, show
from pipeline.cli.terminal import print_table, with_home

if TYPE_CHECKING:
    from pipeline.store.home import Home
    from pipeline.store.release import Release

_ORDERS = click.Choice(["smooth", "arc"])
_occasion = click.option(
    "--occasion", "occasions", multiple=True, help="Let this occasion's seasonal tracks in."
)


@click.command()
@click.argument("file")
@click.option("--size", type=click.IntRange(min=1), default=20, help="For each playlist: 20.")
@click.option(
    "--method",
    type=click.Choice(["joined", "poster"]),
    default="joined",
    help="The poster's goes by attributes alone. The default joins it with co-listening.",
)
@_occasion
@export_options
@with_home
def expand(
    home: "Home", file: str, size: int, method: str, occasions: tuple[str, ...], **options: Any
) -> None:
    """Suggests more tracks for each playlist in FILE, or for the loaded playlist of that name."""
    from pipeline.stages.sound.expand import expand

    release = _published(home)
    listing = expand(
        release, file, size, by_attributes=method == "poster", occasions=_slugs(release, occasions)
    )
    show(home, listing, ["playlist", "position", "track_id", "title", "artist"], **options)


@click.command()
@click.argument("playlist", metavar="PLAYLIST|FILE")
@click.argument("rating", required=False, metavar="[good|borderline|bad|undo]")
@click.argument("tracks", nargs=-1)
@click.option("--by", help="Who is rating. Default: the system's user.")
@with_home
def rate(
    home: "Home", playlist: str, rating: str | None, tracks: tuple[str, ...], by: str | None
) -> None:
    """Rates suggestions for a playlist, or loads `expand`'s CSV with its ratings filled in."""
    from pipeline.stages.sound import ratings

    if rating and tracks:
        count = ratings.rate(home, playlist, rating, tracks, by)
    elif rating is None and Path(playlist).is_file():
        count = ratings.load_ratings(home, Path(playlist), by)
    else:
        raise click.UsageError("Give a playlist, a rating and tracks, or one file of ratings.")
    click.echo(f"Ratings recorded: {count}. `almanac evaluate ratings` sums them up.")


@click.command()
@click.argument("file")
@with_home
def describe(home: "Home", file: str) -> None:
    """Describes each playlist in FILE, or the loaded playlist of that name, as a recipe."""
    from pipeline.stages.sound.recipes import describe

    table = describe(_published(home), file)
    print_table(table.columns, table.rows())


@click.command()
@click.argument("recipe", nargs=-1)
@click.option("--like", metavar="TRACK", help="The most similar to this id, or to these words.")
@click.option("--size", type=click.IntRange(min=1), default=20, help="At most this many: 20.")
@click.option("--order", type=_ORDERS, help="Order by sound, not by fit.")
@_occasion
@export_options
@with_home
def search(
    home: "Home",
    recipe: tuple[str, ...],
    like: str | None,
    size: int,
    order: str | None,
    occasions: tuple[str, ...],
    **options: Any,
) -> None:
    """Builds a playlist from a RECIPE such as "calm instrumental jazz", or around a track."""
    if not recipe and like is None:
        raise click.UsageError("Give a recipe, --like TRACK, or both.")
    from pipeline.stages.sound.search import search

    release, words = _published(home), " ".join(recipe) if recipe else None
    listing = search(release, words, like, size, order=order, occasions=_slugs(release, occasions))
    show(home, listing, listing.columns, **options)


@click.command()
@click.argument("file")
@click.option("--by", type=_ORDERS, default="smooth", help="Smooth steps, or an arc of energy.")
@export_options
@with_home
def order(home: "Home", file: str, by: str, **options: Any) -> None:
    """Orders each playlist in FILE, or the loaded playlist of that name, by its sound."""
    from pipeline.stages.sound.recipes import reordered

    listing = reordered(_published(home), file, by)
    show(home, listing, listing.columns, **options)


@click.command()
@click.argument("track", nargs=-1)
@with_home
def attributes(home: "Home", track: tuple[str, ...]) -> None:
    """Lists the attributes that recipes can use, or those of one TRACK."""
    from pipeline.stages.sound import recipes

    release = _published(home)
    table = recipes.of_track(release, " ".join(track)) if track else recipes.vocabulary(release)
    print_table(table.columns, table.rows())


@evaluate.evaluate.command("expansion")
@with_home
def _expansion(home: "Home") -> None:
    """Suggestions for held-out playlists, beside popularity, ALS and EASE."""
    from pipeline.stages.evaluation.expansion import evaluate_expansion

    evaluate.show(home, evaluate_expansion(_published(home)))


@evaluate.evaluate.command("ratings")
@with_home
def _ratings(home: "Home") -> None:
    """Curators' ratings of suggestions, by playlist."""
    from pipeline.stages.evaluation.expansion import evaluate_ratings

    evaluate.show(home, evaluate_ratings(_published(home)))


@evaluate.evaluate.command("attributes")
@with_home
def _attributes(home: "Home") -> None:
    """The attribute models on held-out artists, beside their baselines."""
    from pipeline.stages.evaluation.attributes import evaluate_attributes

    evaluate.show(home, evaluate_attributes(_published(home)))


@evaluate.evaluate.command("placement")
@with_home
def _placement(home: "Home") -> None:
    """How near audio alone places a song to its co-listen embedding."""
    from pipeline.stages.evaluation.attributes import evaluate_placement

    evaluate.show(home, evaluate_placement(_published(home)))


@evaluate.evaluate.command("separation")
@with_home
def _separation(home: "Home") -> None:
    """How well the attribute space and the raw embeddings keep playlists apart."""
    from pipeline.stages.evaluation.separation import evaluate_separation

    evaluate.show(home, evaluate_separation(_published(home)))


def _published(home: "Home") -> "Release":
    from pipeline.store.release import Release

    return Release.published(home)


def _slugs(release: "Release", occasions: tuple[str, ...]) -> list[str]:
    from pipeline.stages.sound.seasonal import find_slugs

    return find_slugs(release, occasions)


COMMANDS: list[click.Command] = [expand, rate, describe, search, order, attributes]
