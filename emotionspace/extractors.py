"""The ways of turning an image into a vector, behind one interface. Each is imported only when it is used."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Extract = Callable[[Sequence[bytes]], NDArray[np.float32]]  # a file that cannot be decoded gets a row of NaN

FEATURES = ["encoder", "classic"]


@dataclass(frozen=True)
class Extractor:
    name: str
    stage: str
    views: dict[str, slice]
    stored_as: str
    load: Callable[[], Extract]
    averages: bool = True  # over a clip's keyframes; a grid of patches cannot be, and takes the longest one

    @property
    def width(self) -> int:
        return max(view.stop for view in self.views.values())


def classic() -> Extractor:
    from .vision import classic

    return _one_by_one(f"classic {classic.VERSION}", "Measuring images", classic.VIEWS, "<f4", classic.describe)


def patches() -> Extractor:
    from .vision import patches

    views = {"patches": slice(0, patches.WIDTH)}
    extractor = _one_by_one(f"patches {patches.VERSION}", "Describing patches", views, "<f2", patches.describe)
    return replace(extractor, averages=False)


def regions() -> Extractor:
    from .vision import regions

    views = {"regions": slice(0, regions.WIDTH)}
    return Extractor(
        f"regions {regions.VERSION}",
        "Encoding regions",
        views,
        "<f2",
        lambda: regions.RegionEncoder().encode,
        averages=False,
    )


def encoder() -> Extractor:
    from .vision import encoder

    name = f"encoder {encoder.VERSION}"
    return Extractor(name, "Encoding images", encoder.VIEWS, "<f2", lambda: encoder.ImageEncoder().encode)


def extractors_for(features: str) -> list[Extractor]:
    """The classic features always come along: they cost little, and they explain themselves."""
    return [classic(), encoder()] if features == "encoder" else [classic()]


def joined_views(extractors: Sequence[Extractor]) -> dict[str, slice]:
    """The columns of each view, with the extractors' vectors side by side."""
    views: dict[str, slice] = {}
    start = 0
    for extractor in extractors:
        views |= {name: slice(start + view.start, start + view.stop) for name, view in extractor.views.items()}
        start += extractor.width
    return views


def _one_by_one(
    name: str, stage: str, views: dict[str, slice], stored_as: str, describe: Callable[[bytes], NDArray[np.float32]]
) -> Extractor:
    def row(file: bytes) -> NDArray[np.float32]:
        with suppress(OSError):
            return describe(file)
        return np.full(extractor.width, np.nan, np.float32)

    def extract(files: Sequence[bytes]) -> NDArray[np.float32]:
        with ThreadPoolExecutor(2) as pool:
            return np.array(list(pool.map(row, files)))

    extractor = Extractor(name, stage, views, stored_as, lambda: extract)
    return extractor
