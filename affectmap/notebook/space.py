"""Fitting a space to a DataFrame, and its tables."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from emotionspace import frames
from emotionspace.reports.factors import adequacy, headline
from emotionspace.stats.factors import analyse
from emotionspace.stats.pooling import pool
from emotionspace.stats.reliability import reliability
from emotionspace.stats.solution import METHODS, ROTATIONS, Solution
from jobs.errors import Refusal, listing
from surveys.reading.ranges import Range

from .reading import Sample, read_frame

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Space:
    """A fitted emotion space. Its tables are those that `affectmap table` prints."""

    def __init__(self, sample: Sample, solution: Solution) -> None:
        self._sample, self.solution = sample, solution
        self._scales = [sample.scales[column] for column in solution.columns]

    def __repr__(self) -> str:
        findings = [headline(self.solution), *adequacy(self.solution)]
        return "\n".join([*["These ratings are simulated."] * self._sample.simulated, *findings, *self.notes])

    @property
    def notes(self) -> list[str]:
        """How the table was understood, and any reasons to doubt the fit."""
        return self._sample.notes + self.solution.notes

    @cached_property
    def norms(self) -> pd.DataFrame:
        """By image and scale: n, mean and SD, then the pooled estimate with its 95% interval."""
        sample, pooled = self._sample, pool(self._sample.answers)
        bounded = np.clip([pooled.estimate, pooled.low, pooled.high], *sample.range.bounds)
        table = frames.norms(sample.images, sample.scales, sample.answers.norms(), sample.published_means, *bounded)
        return self._marked(table.astype({"image": str, "scale": str}))

    @cached_property
    def loadings(self) -> pd.DataFrame:
        """By scale: F1 to Fk, and the communality."""
        return self._marked(frames.loadings(self._scales, self.solution))

    @cached_property
    def coordinates(self) -> pd.DataFrame:
        """By image: the factor scores of its plain means."""
        scores = self.solution.place(self._sample.answers.norms().mean)
        scores[self.solution.rows] = self.solution.scores
        table = frames.by_factor("image", self._sample.images.tolist(), scores, self.solution)
        return self._marked(table.assign(rated=True).dropna(subset="F1").reset_index(drop=True))

    @cached_property
    def reliability(self) -> pd.DataFrame:
        """By scale: variance components, ICCs and split halves, with their intervals."""
        if self._sample.published_means:
            raise Refusal("The table holds means, which do not say how far raters agreed.")
        return self._marked(frames.reliability(self._sample.scales, reliability(self._sample.answers)))

    def plot(self, *factors: str) -> "Figure":
        """The images among their adjectives, on up to three factors such as "F1"; by default, the first ones."""
        from .plotting import MOST_AXES, biplot

        labels = self.solution.labels
        chosen = list(factors) or labels[:MOST_AXES]
        if len(set(chosen) & set(labels)) != len(chosen) or len(chosen) > MOST_AXES:
            raise Refusal(f"Name up to three different factors of {listing(labels)}.")
        return biplot(self.solution, self._scales, self.coordinates, chosen, self._sample.simulated)

    def _marked(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(simulated=True) if self._sample.simulated else table


def fit(
    frame: pd.DataFrame,
    factors: int | None = None,
    *,
    method: str = "minres",
    rotation: str = "varimax",
    range: tuple[float, float] | None = None,
    columns: dict[str, str] | None = None,
) -> Space:
    """Fit an emotion space, as `affectmap import` and `affectmap analyse` would.

    `frame` is long (image, scale, rating and perhaps rater), wide (image, rater and a column for each scale), or a
    table of means with images as its index. Without `factors`, parallel analysis chooses. `range` is the lowest and
    highest possible rating. `columns` gives roles that their names do not, as in {"pic": "image", "id": "ignored"}.
    A table that cannot be used raises a Refusal, which says why.
    """
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"fit takes a pandas DataFrame, not {type(frame).__name__}")
    for kind, given, known in (("method", method, [*METHODS]), ("rotation", rotation, ROTATIONS)):
        if given not in known:
            raise Refusal(f"There is no {kind} “{given}”; there are {listing(known)}.")
    if range is not None and len(range) != 2:
        raise Refusal("A range is the lowest and the highest possible rating, as in (1, 5).")
    sample = read_frame(frame, columns or {}, None if range is None else Range(*range))
    means = sample.answers.norms().mean
    return Space(sample, analyse(means, sample.scales, factors=factors, method=method, rotation=rotation))
