"""The one report writer: an HTML page that needs no other file, no script and no network."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Sequence
from importlib import resources
from typing import Any

import jinja2
import joblib
import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib import cbook, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from grammarkit.experiments.tables import Table, printable
from grammarkit.experiments.workers import pool

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
WIDTH = 12.0
WIDE_RANGE = 30  # the ratio of highest to lowest from which an axis is logarithmic

_LABEL_LENGTH = 40
_STYLE: Any = {
    "text.parse_math": False,  # a `$` in a user's name is a dollar sign
    "svg.fonttype": "none",
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888888",
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 6),
    "xtick.color": "#555555",
    "ytick.color": "#555555",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.wspace": 0.05,
}


class Page:
    """A report in the making. Everything given to it is text, never markup.

    `files` gathers each figure as SVG and each table as CSV and LaTeX, by relative path.
    """

    def __init__(self, title: str, subtitle: str = "") -> None:
        self.title, self.subtitle = title, subtitle
        self.files: dict[str, str] = {}
        self._drawings: dict[str, Any] = {}
        self._blocks: list[dict[str, Any]] = []

    def heading(self, text: str, *, level: int = 2) -> None:
        self._add("heading", text=text, level=level)

    def text(self, text: str) -> None:
        self._add("text", text=text)

    def points(self, lines: Sequence[str], *, alarming: bool = False) -> None:
        self._add("points", lines=lines, alarming=alarming)

    def code(self, text: str, *, diff: bool = False) -> None:
        self._add("code", lines=text.splitlines(), diff=diff)

    def table(self, name: str, table: Table, caption: str, *, folded: bool = False) -> None:
        self.files[f"tables/{name}.csv"] = table.csv()
        self.files[f"tables/{name}.tex"] = table.latex()
        self._add("table", name=name, table=table, caption=caption, folded=folded)

    def attach(self, path: str, content: str, caption: str) -> None:
        """A file that is too long to show."""
        self.files[path] = content
        self._add("link", path=path, caption=caption)

    def figure(self, name: str, caption: str, draw: Callable[..., None], *arguments: Any) -> None:
        """A figure that `draw(figure, *arguments)` makes once the page is complete."""
        self._drawings[f"figures/{name}.svg"] = joblib.delayed(_as_svg)(name, draw, arguments)
        self._add("figure", name=name, caption=caption)

    def html(self, *, links: bool = False, n_jobs: int = 1) -> str:
        """The page. With `links`, it points to the `files`, which are to be written beside it."""
        drawn = pool(n_jobs, "list")(self._drawings.values())
        self.files.update(zip(self._drawings, drawn, strict=True))
        source = (resources.files("grammarkit.experiments") / "page.html").read_text("utf-8")
        template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
        return str(template.render(page=self, blocks=self._blocks, links=links))

    def _add(self, kind: str, **content: object) -> None:
        self._blocks.append({"kind": kind, **content})


def _as_svg(name: str, draw: Callable[..., None], arguments: Sequence[Any]) -> str:
    with (
        matplotlib.style.context(["default", _STYLE, {"svg.hashsalt": name}]),
        warnings.catch_warnings(),
    ):
        # The browser sets the text, in fonts that have the glyphs which matplotlib's lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        figure, drawn = Figure(figsize=(WIDTH, 4)), io.StringIO()
        draw(figure, *arguments)
        blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(drawn, format="svg", metadata=blank)
    return drawn.getvalue()


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def label(text: str) -> str:
    """A user's text, cut in the middle if it would crowd a figure."""
    text, half = printable(text), _LABEL_LENGTH // 2
    return text if len(text) <= _LABEL_LENGTH else f"{text[:half]}…{text[-half:]}"


def panels(
    figure: Figure,
    titles: Sequence[str],
    *,
    height: float = 2.2,
    lowest: float = 3.0,
    across: int | None = None,
    **sharing: Any,
) -> list[Axes]:
    """A grid with a titled panel for each title: `height` inches a row, and `lowest` in all."""
    columns = min(across or (4 if len(titles) <= 12 else 5), len(titles))
    rows = math.ceil(len(titles) / columns)
    width = WIDTH if columns > 1 else 0.7 * WIDTH
    figure.set_size_inches(width, max(rows * height, lowest) + 0.7)
    grid = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for axes, title in zip(grid, titles, strict=False):
        axes.set_title(textwrap.fill(label(title), 100 // columns))
        axes.locator_params(nbins=5)
    for spare in grid[len(titles) :]:
        spare.set_visible(False)
    return grid[: len(titles)]


def log_if_wide(axes: Axes) -> None:
    low, high = axes.dataLim.intervaly
    if 0 < low * WIDE_RANGE < high:
        axes.set_yscale("log")
        plain_log(axes.yaxis)


def plain_log(axis: Axis) -> None:
    """The usual labels of a logarithmic axis are maths text, which is turned off."""
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(ticker.NullLocator())


def add_legend(figure: Figure, names: Sequence[str]) -> None:
    """A key above the panels, which gives the nth name the nth colour."""
    patches = [Patch(color=colour(index)) for index in range(len(names))]
    figure.legend(patches, map(label, names), loc="outside upper center", ncols=min(len(names), 6))


def draw_boxes(axes: Axes, samples: Sequence[ArrayLike], colours: Sequence[str]) -> None:
    """Level box plots at heights 0, 1, ...: quartiles, median and Tukey's whiskers.

    Three collections stand for what `Axes.boxplot` draws as six artists a box, many times slower.
    """
    boxes = pd.DataFrame(cbook.boxplot_stats([np.asarray(sample) for sample in samples]))
    heights = np.arange(len(boxes))
    axes.hlines(heights, boxes["whislo"], boxes["whishi"], colors=colours, linewidth=1)
    axes.hlines(heights, boxes["q1"], boxes["q3"], colors=colours, linewidth=7)
    # Where the quartiles meet there is no box, and this dot still shows whose it is.
    axes.scatter(boxes["med"], heights, s=36, c=list(colours), linewidths=0)
    axes.plot(boxes["med"], heights, "|", color="#111111", markersize=10, markeredgewidth=1.4)
