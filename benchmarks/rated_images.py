"""The benchmarks' data sets as the predictor takes them: features from the image files, and the ratings' norms."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from emotionspace.recognition.kernels import Features, chunks
from emotionspace.recognition.ratings import Ratings
from emotionspace.vision import classic, encoder, weights


@dataclass(frozen=True)
class RatedImages:
    """The images are sorted by file name."""

    names: list[str]
    X: Features
    views: dict[str, slice]
    ratings: Ratings


def load(folder: Path, cache: Path) -> RatedImages:
    """Read `images/` and `ratings.csv`, which is long (file, scale, rating) or a wide table of means."""
    names, ratings = _read_ratings(pd.read_csv(folder / "ratings.csv", low_memory=False))
    return RatedImages(names, *describe(folder, names, cache), ratings)


def describe(folder: Path, names: list[str], cache: Path) -> tuple[Features, dict[str, slice]]:
    """The features of these files in `images/`, and the columns of each view."""
    files = [folder / "images" / name for name in names]
    weights.prepare()
    stem = f"{folder.name}-{len(files)}"
    plain = _cached(
        cache / f"{stem}-{classic.VERSION}.npy", files, lambda batch: np.array([*map(classic.describe, batch)])
    )
    encoded = _cached(cache / f"{stem}-{encoder.VERSION}.npy", files, encoder.ImageEncoder().encode)
    after = plain.shape[1]
    views = classic.VIEWS | {name: slice(after + view.start, after + view.stop) for name, view in encoder.VIEWS.items()}
    return np.hstack([plain, encoded]).astype(np.float16), views


def _read_ratings(table: pd.DataFrame) -> tuple[list[str], Ratings]:
    if "rating" in table:
        cells = table.groupby(["file", "scale"])["rating"]
        means = cells.mean().unstack()[table["scale"].unique()]
        n, sd = (column.unstack().reindex_like(means) for column in (cells.count(), cells.std()))
        counts, spread = n.fillna(0).to_numpy(np.intp), sd.to_numpy(float)
    else:
        means = table.set_index("file").sort_index()
        counts, spread = None, np.full(means.shape, np.nan)
    return list(means.index), Ratings(means.to_numpy(float), counts, spread, [("", scale) for scale in means.columns])


def _cached(path: Path, files: list[Path], compute: Callable[[list[bytes]], Features]) -> Features:
    if not path.exists():
        rows = [compute([file.read_bytes() for file in files[batch]]) for batch in chunks(len(files), 32)]
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, np.vstack(rows))
    return np.load(path)
