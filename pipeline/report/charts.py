"""Charts as SVG that reads on a light page and on a dark one."""

import io
import warnings
from typing import TYPE_CHECKING, Literal

import msgspec

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The background is transparent, so every colour has a contrast of 3:1 or more on white and black.
INK = "#757b85"
COLOURS = ("#2f7ed8", "#d9640d", "#1a9876", "#c2519c", "#9a8400", "#8667d9", "#d64550", INK)
_DASHES = ("solid", "dashed", "dashdot", "dotted")
_STYLE = {
    "axes.edgecolor": INK,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.sans-serif": ["Helvetica Neue", "Arial", "DejaVu Sans"],
    "font.size": 11,
    "grid.alpha": 0.2,
    "grid.color": INK,
    "legend.frameon": False,
    "svg.fonttype": "none",  # Text stays text, so the browser draws any script.
    "svg.hashsalt": "almanac",  # The same chart gives the same file.
    "text.color": INK,
    "text.parse_math": False,  # A dollar in a name is a dollar.
    "xtick.color": INK,
    "ytick.color": INK,
}


class Series(msgspec.Struct, frozen=True):
    """A line, or one colour of bars. A value of None leaves a gap."""

    name: str
    x: list[float | str]
    y: list[float | None]


class Chart(msgspec.Struct, frozen=True):
    """Bars lie on their side, and all their series have the same names in `x`."""

    title: str
    x_label: str
    y_label: str
    series: list[Series]
    kind: Literal["lines", "bars"] = "lines"


def svg(chart: Chart) -> str:
    """The chart as one `<svg>` element, fit for a file or for a page."""
    import matplotlib
    from matplotlib.figure import Figure

    bars = sum(len(series.x) for series in chart.series) if chart.kind == "bars" else 0
    text = io.StringIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(8, max(4, 1.2 + 0.22 * bars)), layout="constrained")
        axes = figure.subplots()
        (_draw_bars if chart.kind == "bars" else _draw_lines)(axes, chart)
        figure.suptitle(chart.title, x=0.01, ha="left", weight="bold", size=12, wrap=True)
        if len(chart.series) > 1:
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
        figure.savefig(
            text, format="svg", transparent=True, metadata={"Date": None, "Title": chart.title}
        )
    return text.getvalue()[text.getvalue().index("<svg") :]


def _draw_lines(axes: "Axes", chart: Chart) -> None:
    for index, series in enumerate(chart.series):
        axes.plot(
            series.x,
            _values(series),
            label=series.name,
            color=COLOURS[index % len(COLOURS)],
            linestyle=_DASHES[index % len(_DASHES)],
            marker="o" if len(series.x) <= 31 else "",
            markersize=3,
        )
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)


def _draw_bars(axes: "Axes", chart: Chart) -> None:
    height = 0.8 / len(chart.series)
    for index, series in enumerate(chart.series):
        places = [row - 0.4 + (index + 0.5) * height for row in range(len(series.x))]
        colour = COLOURS[index % len(COLOURS)]
        axes.barh(places, _values(series), height, label=series.name, color=colour)
    names = [str(name) for name in chart.series[0].x]
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
    axes.set(xlabel=chart.y_label, ylabel=chart.x_label)


def _values(series: Series) -> list[float]:
    return [float("nan") if value is None else value for value in series.y]
