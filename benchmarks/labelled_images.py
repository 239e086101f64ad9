"""The benchmarks' data sets with categories: features from the image files, and votes or a class for each image."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.rated_images import describe
from emotionspace.recognition.kernels import Features
from emotionspace.stats.arrays import Floats, Mask


@dataclass(frozen=True)
class LabelledImages:
    """The images are sorted by file name."""

    names: list[str]
    files: list[Path]
    X: Features
    views: dict[str, slice]
    labels: list[str]
    Y: Floats  # images x labels: counts of votes, or a single one for the image's class
    train: Mask  # the data set's own split; all true if it has none


def votes(folder: Path, cache: Path) -> LabelledImages:
    """Read `images/` and `votes.csv`: the file's name, and then a column of counts for each emotion."""
    counts = pd.read_csv(folder / "votes.csv", index_col=0).sort_index()
    return _described(folder, cache, counts, np.ones(len(counts), bool))


def scenes(folder: Path, cache: Path) -> LabelledImages:
    """Read `images/` and `labels.csv`: the file's name, its class, and "train" or "test" under `split`."""
    table = pd.read_csv(folder / "labels.csv", index_col=0).sort_index()
    train = (table.pop("split") == "train").to_numpy()
    return _described(folder, cache, pd.get_dummies(table.iloc[:, 0]), train)


def _described(folder: Path, cache: Path, counts: pd.DataFrame, train: Mask) -> LabelledImages:
    names = list(counts.index)
    files = [folder / "images" / name for name in names]
    X, views = describe(folder, names, cache)
    return LabelledImages(names, files, X, views, list(counts.columns), counts.to_numpy(float), train)
