"""The whole collection: its images, and columns of numbers about them that serve as axes, colours and filters."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from emotionspace.models import Comparison, Space
from emotionspace.selectors.placed import Placed
from emotionspace.selectors.readings import readings_of
from emotionspace.stats.arrays import Floats, Integers
from emotionspace.stats.solution import SCALES_AS_AXES

# With more numbers than this, the browser asks for each column when it needs it.
MOST_VALUES = 200_000


@dataclass(frozen=True)
class Column:
    """A number for each image. `about` is whatever else the browser should know of it."""

    key: str
    title: str
    values: Callable[[], Floats]
    about: dict[str, Any]


@dataclass(frozen=True)
class Collection:
    """A `public` one knows nothing of participants: no groups, and no plain means."""

    space: Space
    placed: Placed
    public: bool

    @property
    def factors(self) -> list[str]:
        return [] if self.space.solution.method == SCALES_AS_AXES else self.space.labels

    @property
    def edition(self) -> str:
        """Columns go by row, so one fits a scene only if both are of the same images in the same space."""
        return f"{self.space.pk}-{zlib.crc32(self.placed.stimuli.id.to_numpy(np.int64).tobytes())}"

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [] if self.public else list(self.space.study.comparisons.order_by("pk"))

    @cached_property
    def axes(self) -> list[Column]:
        """In their default order: the factors, then the scales that they explain least.

        An adjective's direction is its loading on a factor, and its correlation with a scale.
        """
        solution, axes = self.space.solution, []
        for index, label in enumerate(self.factors):
            title = f"{label}: {self.space.titles[index]} ({solution.explained[index]:.0%})"
            about = {"factor": True, "directions": listed(solution.loadings[:, index])}
            axes.append(Column(label, title, partial(self._scores_on, index), about))
        for index in np.argsort(solution.communalities.round(9), kind="stable"):
            scale = solution.columns[index]
            about = {"factor": False, "directions": listed(solution.correlations[:, index])}
            axes.append(Column(scale_key(scale), self._title(scale), partial(self._values_on, scale), about))
        return axes

    def differences(self, comparison: Comparison) -> list[Column]:
        """How far apart two groups' plain means put each image, then the first's less the second's on each scale."""
        key, scales = group_key(comparison), self.space.solution.columns
        columns = [Column(key, "Distance between the groups", partial(self._distance, comparison), {})]
        for scale in scales:
            values = partial(self._difference, comparison, scale)
            about = {"towards": self.placed.norms.scales[scale].high}
            columns.append(Column(key + scale_key(scale), self._title(scale), values, about))
        return columns

    def group_means(self, comparison: Comparison) -> Floats:
        """Groups × rated images × scales, as they are numbered now; NaN unless both groups gave a rating."""
        content, norms = comparison.content, self.placed.norms
        rows = pd.Index(content.stimuli).get_indexer(pd.Index(norms.stimuli.id))
        columns = pd.Index(content.scales).get_indexer(pd.Index(norms.scale_names))
        # What the comparison lacks has the index -1, which is this padding.
        means = np.pad(content.mean, [(0, 0), (0, 1), (0, 1)], constant_values=np.nan)[:, rows][:, :, columns]
        return np.where(np.isnan(means).any(axis=0), np.nan, means)

    def column(self, key: str) -> list[float | None] | None:
        columns = self.axes + [column for each in self.comparisons for column in self.differences(each)]
        return next((listed(column.values(), digits=4) for column in columns if column.key == key), None)

    def scene(self, rows: Integers | None = None) -> dict[str, Any]:
        """Every image, or else just those `rows` with all their values. The rated come first."""
        placed, study = self.placed, self.space.study
        has_values = rows is not None or len(placed.stimuli) * len(self.axes) <= MOST_VALUES
        rows = np.arange(len(placed.stimuli)) if rows is None else rows
        images, readings = placed.stimuli.iloc[rows], readings_of(study)
        images = images.assign(category=readings.categories(images)[0])
        categories = images.category[images.category != ""].value_counts().sort_index()
        names = categories.sort_values(ascending=False, kind="stable").index
        return {
            "study": {"name": study.name, "simulated": study.simulated, "places": study.places},
            "edition": self.edition,
            "total": len(placed.stimuli),
            "rated": int(np.count_nonzero(rows < placed.rated)),
            "images": {name: images[name].tolist() for name in ("id", "name", "colour")}
            | {"category": names.get_indexer(pd.Index(images.category)).tolist()},
            "categories": names.tolist(),  # the commonest first; an image without one has -1
            "has_recognised": readings.beats_chance("category"),
            "tags": [
                {"name": name, "rows": np.flatnonzero(has).tolist()} for name, has in readings.tags(images.id).items()
            ],
            "adjectives": [placed.norms.scales[scale]._asdict() for scale in self.space.solution.columns],
            "axes": [
                _described(axis) | ({"values": listed(axis.values()[rows])} if has_values else {}) for axis in self.axes
            ],
            "comparisons": [self._comparison(each) for each in self.comparisons],
        }

    def _comparison(self, comparison: Comparison) -> dict[str, Any]:
        is_old = comparison.input_hash != self.placed.norms.input_hash
        return {
            "key": group_key(comparison),
            "title": str(comparison) + (" (from earlier ratings)" if is_old else ""),
            "groups": [comparison.options["first"], comparison.options["second"]],
            "columns": [_described(column) for column in self.differences(comparison)],
        }

    @cached_property
    def _scores(self) -> Floats:
        return self.space.solution.place(self.placed.values)

    def _scores_on(self, factor: int) -> Floats:
        return self._scores[:, factor]

    def _values_on(self, scale: int) -> Floats:
        return self.placed.values[:, scale]

    def _title(self, scale: int) -> str:
        return " – ".join(filter(None, self.placed.norms.scales[scale]))

    def _distance(self, comparison: Comparison) -> Floats:
        first, second = map(self.space.solution.place, self.group_means(comparison))
        squares = pd.DataFrame((first - second) ** 2).sum(axis=1, min_count=1)  # on the axes that both groups have
        return self._of_rated(np.sqrt(squares.to_numpy()))

    def _difference(self, comparison: Comparison, scale: int) -> Floats:
        first, second = self.group_means(comparison)[:, :, scale]
        return self._of_rated(first - second)

    def _of_rated(self, values: Floats) -> Floats:
        return np.pad(values, (0, self.placed.predicted), constant_values=np.nan)


def scale_key(scale: int) -> str:
    return f"S{scale + 1}"


def group_key(comparison: Comparison) -> str:
    return f"G{comparison.pk}"


def listed(values: Floats, digits: int = 6) -> list[Any]:
    """For JSON: null in place of NaN, and as many decimals as leave the largest value its `digits`."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
    rounded = values.round(digits - int(np.ceil(np.log10(largest)))).astype(object)
    rounded[~np.isfinite(values)] = None
    return list(rounded.tolist())


def _described(column: Column) -> dict[str, Any]:
    return {"key": column.key, "title": column.title} | column.about
