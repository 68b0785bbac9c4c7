"""Commands that have no peer."""

from pathlib import Path

from benchmarks.bench import Bench, within
from benchmarks.measure import Usage, almanac


def real(bench: Bench) -> None:
    """Each `--real` file, from an empty home to playlists."""

    def run(*arguments: object) -> Usage:
        return almanac(bench.fresh("real"), "run", *arguments)

    for given in bench.real:
        name, _, region = given.partition("=")
        path = Path(name).resolve()
        within(
            f"`almanac run {path.name}`",
            bench.repeat(run, path, "--region", region or "global"),
            20,
        )


def demo(bench: Bench) -> None:
    """`almanac demo` in an empty home."""
    within("`almanac demo`", bench.repeat(lambda: almanac(bench.fresh("demo"), "demo")), 60)
