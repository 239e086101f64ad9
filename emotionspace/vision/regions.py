"""An image as a grid of regions: the encoder's vector of each, and how salient it is."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from emotionspace.vision import encoder, weights

GRID = 7
REGIONS = GRID * GRID
WIDTH = REGIONS * (encoder.WIDTH + 1)
VERSION = f"{weights.BUILD}-regions{GRID}-1"


class RegionEncoder:
    """A region's vector is the encoder's own pooling of its patches alone, so it too can be compared with texts."""

    def __init__(self) -> None:
        from emotionspace.vision.graphs import pooled_by_region

        across = encoder.SIDE // encoder.PATCH // GRID
        region_of = np.arange(REGIONS).reshape(GRID, GRID).repeat(across, axis=0).repeat(across, axis=1)
        members = region_of.ravel() == np.arange(REGIONS)[:, None]
        self._session = encoder.load(weights.location() / "image.onnx", lambda graph: pooled_by_region(graph, members))

    def encode(self, files: Sequence[bytes]) -> NDArray[np.float32]:
        """A row for each file: a unit vector for each region in reading order, and then the saliency of each.

        A file that cannot be decoded gets a row of NaN.
        """
        return encoder.image_rows(self._row, files, WIDTH)

    def _row(self, square: Image.Image) -> NDArray[np.float32]:
        from emotionspace.vision.saliency import saliency

        (vectors,), _ = self._session.run(None, {"input": encoder.flattened(square)})
        return np.append(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), saliency(square, GRID))


def split(rows: NDArray[np.floating]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The vectors, images x regions x channels, and the saliency, images x regions. An unreadable image is blank."""
    rows = rows.astype(np.float32)
    rows[np.isnan(rows[:, -1])] = np.append(np.zeros(rows.shape[1] - REGIONS), np.full(REGIONS, 1 / REGIONS))
    vectors = rows[:, :-REGIONS].reshape(len(rows), REGIONS, rows.shape[1] // REGIONS - 1)
    return vectors, rows[:, -REGIONS:].copy()  # a view would keep all the vectors in memory
