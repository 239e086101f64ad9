"""Dense patch descriptors on a fixed grid, from which visual words are made. No encoder is involved."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .classic.picture import Array, cielab, decode

VERSION = "patches-1"  # rows are stored under it, so change it whenever a column changes

GRID = 16  # patches along each side
STEP = 16  # pixels from one patch to the next
ORIENTATIONS = 8
SCALES = (1, 2)  # a patch's side, in steps
DEPTH = len(SCALES) * (4 * ORIENTATIONS + 1) + 6  # numbers for each patch
WIDTH = GRID * GRID * DEPTH

FAINT = 0.5  # L* a pixel; weaker gradients are mostly noise, and are not scaled up to look like texture


def describe(file: bytes) -> NDArray[np.float32]:
    """GRID x GRID x DEPTH numbers, flattened. Raises OSError if the file cannot be decoded.

    The image is stretched to a square, so that a patch's place means the same in every image.
    """
    side = GRID * STEP
    image = decode(file).resize((side, side), Image.Resampling.BICUBIC, reducing_gap=2)
    lab = cielab(np.asarray(image).reshape(-1, 3)).reshape(3, side, side)
    parts = [*(_gradients(_means(lab[0], scale), scale) for scale in SCALES), _colour(lab)]
    return np.concatenate(parts, dtype=np.float32).transpose(1, 2, 0).ravel()


def _gradients(lightness: Array, scale: int) -> Array:
    """As in RootSIFT: the roots of 2 x 2 cells' orientation histograms over their sum. Then the patch's contrast."""
    down, across = np.gradient(lightness)
    turn = np.arctan2(down, across) * np.float32(ORIENTATIONS / np.pi) % ORIENTATIONS  # an edge's sign is ignored
    apart = np.abs(turn - np.arange(ORIENTATIONS, dtype=np.float32)[:, None, None])
    energy = np.hypot(down, across) * np.maximum(1 - np.minimum(apart, ORIENTATIONS - apart), 0)
    # Every scale is first pooled to half steps, so that its patches can share their centres.
    halves = np.pad(_means(energy, STEP // 2 // scale), [(0, 0), (scale - 1,) * 2, (scale - 1,) * 2], mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(halves, (2 * scale, 2 * scale), axis=(1, 2))[:, ::2, ::2]
    cells = _means(windows, scale).transpose(0, 3, 4, 1, 2).reshape(-1, GRID, GRID) / 4
    contrast = cells.sum(axis=0, keepdims=True)
    return np.concatenate([np.sqrt(cells / (contrast + FAINT)), np.log1p(contrast) / 4])


def _colour(lab: Array) -> Array:
    """The mean and the spread of L*, a* and b*, scaled to count for less than the gradients."""
    mean = _means(lab, STEP)
    spread = np.sqrt(np.maximum(_means(lab**2, STEP) - mean**2, 0))
    return np.concatenate([mean / np.array([150, 75, 75])[:, None, None], spread / 75])


def _means(planes: Array, size: int) -> Array:
    """Over blocks of size x size in the last two axes."""
    rows = np.add.reduce([planes[..., start::size, :] for start in range(size)])
    return np.add.reduce([rows[..., start::size] for start in range(size)]) / size**2
