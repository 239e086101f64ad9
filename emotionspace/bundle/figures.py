"""Vector figures at a journal's column widths, in colours that colour-blind readers can tell apart."""

import io
import warnings
from collections.abc import Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from emotionspace.models import Precision, Space
from emotionspace.reports.factors import SCREE_POINTS, scale_order
from emotionspace.reports.precision import of_means
from emotionspace.reports.wheel import Drawing, drawing
from emotionspace.selectors.placed import placed_stimuli
from emotionspace.selectors.spaces import coordinates
from emotionspace.services.results import Results
from emotionspace.stats.arrays import Floats
from emotionspace.stats.solution import SCALES_AS_AXES
from emotionspace.stats.spacing import apart
from surveys.templatetags.pages import dashed

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#777777"
COLUMN, PAGE, ROW = 3.4, 7.0, 0.17  # inches
MOST_PANELS = 6
WHEEL_UNITS = 115  # of its drawing, to the inch
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in an adjective is just that
    "svg.fonttype": "none",  # text stays text, to be edited and searched
    "pdf.fonttype": 42,
}


def draw(results: Results) -> Iterator[tuple[str, Figure, str]]:
    """Each figure that the study has the results for, with its name and caption. Save each before taking the next."""
    with matplotlib.rc_context(STYLE):
        for name, figure, caption in _figures(results):
            if results.study.simulated:
                figure.suptitle("Simulated data", x=0.99, ha="right", color=ORANGE, size=7)
            yield name, figure, caption


def files(figure: Figure) -> dict[str, bytes]:
    """By suffix. A PDF embeds its font, so there is none if a letter is missing from it; an SVG uses the reader's."""
    saved = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for suffix in ("svg", "pdf"):
            figure.savefig(content := io.BytesIO(), format=suffix, bbox_inches="tight")
            saved[suffix] = content.getvalue()
    return {"svg": saved["svg"]} if any("Glyph" in str(each.message) for each in caught) else saved


def _figures(results: Results) -> Iterator[tuple[str, Figure, str]]:
    if results.has("precision") and not np.isnan(of_means(results.precision)[0]).all():
        yield "reliability", _reliability(results.precision), "the ICC of each scale's means, with its 95% interval"
    if results.has("wheel"):
        caption = f"each word's direction in the best-fitting plane, which holds {results.wheel.held:.0%} of them"
        yield "wheel", _wheel(drawing(results.wheel)), caption
    if not results.has("space") or len(results.space.scales) < 2:
        return
    space = results.space
    yield "scree", _scree(space), "eigenvalues, and the 95th percentile of random data's"
    yield "correlations", _correlations(space), "Pearson's r between the scales' means"
    if space.solution.method != SCALES_AS_AXES:
        yield "loadings", _loadings(results), "loadings, with 95% Procrustes-aligned bootstrap intervals over images"
    for second in range(1, min(3, space.solution.factors)):
        caption = "the rated images' scores, from their plain means; arrows are loadings, stretched alike"
        yield f"space-1-{second + 1}", _biplot(space, [0, second]), caption


def _scree(space: Space) -> Figure:
    figure = Figure((COLUMN, 2.5))
    axes, values = figure.subplots(), space.solution.eigenvalues[:SCREE_POINTS]
    numbers = np.arange(1, len(values) + 1)
    axes.plot(numbers, values, "o-", color=BLUE, markersize=3.5, linewidth=1, label="Observed")
    axes.plot(
        numbers,
        space.solution.chance[:SCREE_POINTS],
        "--",
        color=ORANGE,
        linewidth=1,
        label="Random data, 95th percentile",
    )
    axes.set(xlabel="Component", ylabel="Eigenvalue", ylim=(0, None), xticks=numbers[:: 1 + len(numbers) // 13])
    axes.legend()
    return figure


def _loadings(results: Results) -> Figure:
    space, solution = results.space, results.space.solution
    order, shown = scale_order(solution.loadings), min(solution.factors, MOST_PANELS)
    figure, rows = Figure((min(PAGE, 1.8 + 1.6 * shown), 1 + ROW * len(order))), np.arange(len(order))
    panels = figure.subplots(1, shown, sharex=True, sharey=True, squeeze=False)[0]
    for factor, axes in enumerate(panels):
        axes.axvline(0, color=GREY, linewidth=0.6)
        axes.grid(axis="y", color="#eeeeee", linewidth=0.5)
        if results.has("bootstrap"):
            intervals = results.bootstrap.content
            axes.hlines(rows, intervals.low[order, factor], intervals.high[order, factor], color=BLUE, linewidth=1)
        axes.plot(solution.loadings[order, factor], rows, "o", color=BLUE, markersize=3.2)
        axes.set(
            title=_title(space, factor).replace(": ", "\n").replace(", ", ",\n"), xticks=[-1, 0, 1], xlabel="Loading"
        )
    panels[0].set_yticks(rows, [dashed(space.scales[at]) for at in order])
    panels[0].set_ylim(len(rows) - 0.4, -0.6)
    return figure


def _correlations(space: Space) -> Figure:
    order = scale_order(space.solution.loadings)
    side = min(2 * PAGE, 2.2 + 0.27 * len(order))
    figure, r = Figure((side + 0.5, side)), space.solution.correlations[np.ix_(order, order)]
    axes, names = figure.subplots(), [dashed(space.scales[at]) for at in order]
    bar = figure.colorbar(
        axes.pcolormesh(r, cmap=matplotlib.colormaps["PuOr"].resampled(20), vmin=-1, vmax=1), shrink=0.5, label="r"
    )
    bar.solids.set_rasterized(False)  # type: ignore[union-attr]
    if len(order) <= 24:
        for (row, column), value in np.ndenumerate(r):
            text = f"{value:z.2f}".replace("0.", ".").replace("-", "−") * (row != column)
            axes.text(
                column + 0.5,
                row + 0.5,
                text,
                ha="center",
                va="center",
                size=6,
                color="white" if abs(value) > 0.6 else "black",
            )
    axes.set_xticks(np.arange(len(order)) + 0.5, names, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(np.arange(len(order)) + 0.5, names)
    axes.set(aspect="equal", ylim=(len(order), 0), frame_on=False)
    return figure


def _biplot(space: Space, factors: list[int]) -> Figure:
    placed, solution, figure = placed_stimuli(space.study), space.solution, Figure((PAGE, 4.8))
    axes, scores = figure.subplots(), coordinates(space, placed)[: placed.rated, factors]
    reach = 1.05 * np.nanmax(np.abs(scores))
    axes.scatter(scores[:, 0], scores[:, 1], s=np.clip(2000 / len(scores), 2, 14), color="#aaaaaa", linewidths=0)
    if solution.method != SCALES_AS_AXES:
        loadings = solution.loadings[:, factors]
        _arrows(axes, space.scales, loadings * 0.8 * reach / np.abs(loadings).max(), reach)
    axes.set(
        xlabel=_title(space, factors[0]),
        ylabel=_title(space, factors[1]),
        xlim=(-1.5 * reach, 1.5 * reach),
        ylim=(-reach, reach),
        aspect="equal",
    )
    return figure


def _arrows(axes: Axes, scales: list[str], tips: Floats, reach: float) -> None:
    """One to each tip, tethered to its scale's high adjective."""
    arrow = {"arrowstyle": "-|>", "color": BLUE, "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0, "mutation_scale": 6}
    tether = {"arrowstyle": "-", "color": GREY, "linewidth": 0.3, "shrinkA": 0, "shrinkB": 0}
    for (x, y), height, scale in zip(tips, apart(tips, gap=0.055 * reach, width=0.5 * reach), scales, strict=True):
        axes.annotate("", (x, y), (0, 0), arrowprops=arrow)
        axes.annotate(
            scale.rpartition("|")[2],
            (x, y),
            (x + np.sign(x) * 0.05 * reach, height),
            ha="left" if x >= 0 else "right",
            va="center",
            arrowprops=tether | {"relpos": (x < 0, 0.5)},
            bbox={"boxstyle": "square,pad=0.05", "facecolor": "white", "alpha": 0.75, "linewidth": 0},
            zorder=4,
        )


def _wheel(wheel: Drawing) -> Figure:
    figure = Figure((wheel.width / WHEEL_UNITS, wheel.height / WHEEL_UNITS))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-wheel.width / 2, wheel.width / 2), aspect="equal")
    axes.set_ylim(wheel.height / 2, -wheel.height / 2)
    axes.set_axis_off()
    axes.add_patch(Circle((0, 0), wheel.radius, fill=False, color=GREY, linewidth=0.6))
    for spoke in wheel.spokes:
        tip, is_low = spoke["tip"], spoke["is_low"]
        axes.plot(*np.transpose([tip, spoke["rim"], spoke["tail"]]), ":", color=GREY, linewidth=0.5)
        axes.plot(*np.transpose([(0, 0), tip]), color=BLUE, linewidth=0.4 if is_low else 0.8)
        axes.plot(*tip, "o", color=BLUE, markersize=3.2, markerfacecolor="white" if is_low else BLUE, zorder=3)
        x, y = spoke["text"]
        axes.text(x, y, spoke["word"], ha="left" if spoke["is_right"] else "right", va="center")
    return figure


def _reliability(precision: Precision) -> Figure:
    (value, low, high), scales = of_means(precision), precision.content.scales
    figure, rows = Figure((COLUMN, 0.8 + ROW * len(scales))), np.arange(len(scales))
    axes = figure.subplots()
    axes.grid(axis="y", color="#eeeeee", linewidth=0.5)
    axes.hlines(rows, low, high, color=BLUE, linewidth=1)
    axes.plot(value, rows, "o", color=BLUE, markersize=3.2, clip_on=False)
    axes.set_yticks(rows, [*map(dashed, scales)])
    axes.set(xlabel="ICC of the means", xlim=(None, 1), ylim=(len(rows) - 0.4, -0.6))
    return figure


def _title(space: Space, factor: int) -> str:
    if space.solution.method == SCALES_AS_AXES:
        return f"{dashed(space.scales[factor])} (z)"
    return f"{space.labels[factor]} ({space.solution.explained[factor]:.0%}): {space.titles[factor]}"
