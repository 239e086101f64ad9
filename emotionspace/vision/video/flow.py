"""Dense optical flow between a clip's frames, and the change that it leaves unexplained."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from emotionspace.stats.arrays import Mask

from .decoding import SIDE, Sample, Singles

LEVELS = 4
WINDOW = 7  # pixels that are taken to move together
DAMPING = 2e-5  # a squared gradient; where there is less texture, the coarser level's flow stands
FAINTEST = 0.04  # the least contrast by which a change is divided, or noise in the dark would be a cut


class Step(NamedTuple):
    before: Sample
    after: Sample
    flow: Singles  # 2 x rows x columns: pixels down and right that each pixel of `after` has come
    residual: Singles  # `after` less `before` moved along the flow, in units of their contrast

    @property
    def velocity(self) -> Singles:
        """In longer sides a second."""
        return self.flow / np.float32(SIDE * (self.after.time - self.before.time))


def steps(first: Sample, rest: Iterator[Sample]) -> Iterator[Step]:
    before, earlier = first, _pyramid(first.colours)
    for after in rest:
        later = _pyramid(after.colours)
        flow = _lucas_kanade(earlier, later)
        scale = max(FAINTEST, contrast(before.colours), contrast(after.colours))
        residual = after.colours - moved(before.colours, flow)
        residual *= _was_in_view(flow) / np.float32(scale)
        yield Step(before, after, flow, residual)
        before, earlier = after, later


def contrast(colours: Singles) -> float:
    return float(np.sqrt(colours.var(axis=(1, 2)).mean()))


def size(residual: Singles) -> float:
    """The mean absolute value, after a blur that forgives a flow that is out by part of a pixel."""
    return float(np.abs(ndimage.uniform_filter(residual, (1, 3, 3))).mean())


def moved(planes: Singles, flow: Singles) -> Singles:
    """Each plane at x - flow(x), interpolated linearly; the edge stands for what lay outside."""
    rows, columns = flow.shape[1:]
    y = np.clip(np.arange(rows, dtype=np.float32)[:, None] - flow[0], 0, rows - 1.001)
    x = np.clip(np.arange(columns, dtype=np.float32) - flow[1], 0, columns - 1.001)
    top, left = np.floor(y), np.floor(x)
    at, flat = (top * columns + left).astype(np.intp), planes.reshape(*planes.shape[:-2], -1)
    a, b, c, d = (flat.take(at + offset, axis=-1) for offset in (0, 1, columns, columns + 1))
    upper, lower = a + (x - left) * (b - a), c + (x - left) * (d - c)
    return upper + (y - top) * (lower - upper)


def _was_in_view(flow: Singles) -> Mask:
    rows, columns = flow.shape[1:]
    y, x = np.indices((rows, columns), np.float32) - flow
    return (y > -0.5) & (y < rows - 0.5) & (x > -0.5) & (x < columns - 0.5)


def _pyramid(colours: Singles) -> list[Singles]:
    """Coarsest first. Each level loses its local mean, so that a change of light is not taken for motion."""
    levels = [ndimage.gaussian_filter(colours.mean(axis=0), 0.7)]
    while len(levels) < LEVELS:
        levels.append(ndimage.gaussian_filter(levels[-1], 1)[::2, ::2])
    return [level - ndimage.uniform_filter(level, 9) for level in reversed(levels)]


def _lucas_kanade(earlier: list[Singles], later: list[Singles]) -> Singles:
    """From coarse to fine, add the d that minimises the window's mean of (∇I · d + I_t)² + DAMPING |d|²."""
    flow = np.zeros((2, *later[0].shape), np.float32)
    for before, after in zip(earlier, later, strict=True):
        flow = 2 * flow.repeat(2, axis=1).repeat(2, axis=2)[:, : after.shape[0], : after.shape[1]]
        flow = ndimage.uniform_filter(flow, (1, 5, 5))
        guess = moved(before, flow)
        (y, x), t = np.gradient((guess + after) / 2), after - guess
        yy, xx, xy, yt, xt = ndimage.uniform_filter(np.array([y * y, x * x, x * y, y * t, x * t]), (1, WINDOW, WINDOW))
        yy, xx = yy + DAMPING, xx + DAMPING
        flow += np.clip(np.array([xy * xt - xx * yt, xy * yt - yy * xt]) / (xx * yy - xy * xy), -1.5, 1.5)
    return flow
