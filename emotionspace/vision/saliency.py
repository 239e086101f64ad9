"""What catches the eye before it knows what it sees: contrast of lightness and colour, at several scales."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter

from .classic.picture import cielab

CELL = 12  # pixels across a cell of the grid, in the copy that is measured
CENTRES = (0.5, 1.5, 4.0)  # standard deviations of the blur, in those pixels
SURROUND = 6  # times the centre's
FLOOR = 0.5  # of CIELAB distance, below what the eye can see, so that a flat image's noise is not made salient


def saliency(image: Image.Image, grid: int) -> NDArray[np.float32]:
    """A grid x grid map of an RGB image, which sums to one: the mean over scales s of c_s / sum(c_s).

    c_s = |G(s) * Lab - G(6 s) * Lab| + floor is the difference of centre and surround, with G a Gaussian blur.
    """
    side = grid * CELL
    pixels = np.asarray(image.resize((side, side), Image.Resampling.BILINEAR))
    lab = cielab(pixels.reshape(-1, 3)).reshape(3, side, side)
    maps = []
    for scale in CENTRES:
        centre, surround = (gaussian_filter(lab, (0, blur, blur)) for blur in (scale, SURROUND * scale))
        contrast = np.linalg.norm(centre - surround, axis=0) + FLOOR
        maps.append(contrast.reshape(grid, CELL, grid, CELL).sum(axis=(1, 3)) / contrast.sum())
    return np.mean(maps, axis=0, dtype=np.float32)
