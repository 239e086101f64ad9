"""A few numbers for each tenth of a second of a clip, from which its keyframes are chosen."""

from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np
from scipy.special import entr

from emotionspace.stats.arrays import Floats

from .decoding import Singles, samples
from .flow import contrast, moved, size, steps

SPEEDS = 0.01 * 2 ** np.arange(0, 7.5, 0.5)  # edges of the histogram, in longer sides a second
MEMORY = 0.93  # of the drift, from one frame to the next
NEW = 0.3  # the drift at which the picture is another one


class Course(NamedTuple):
    """All but the first two describe the step from the frame before."""

    time: Floats
    contrast: Floats
    entropy: Floats  # in bits, of the histogram of the flow's magnitude
    speed: Floats  # its mean
    down: Floats  # the median flow, in heights
    right: Floats  # and in widths
    change: Floats  # the size of what the flow does not explain
    drift: Floats  # the same, summed with its signs along the flow, so that noise cancels and a dissolve adds up


def follow(file: IO[bytes]) -> Course:
    rows = np.fromiter(_rows(file), np.dtype((float, len(Course._fields))))
    return Course(*rows.T)


def entropy(speeds: Singles) -> float:
    """H = -Σ p log₂ p."""
    return float(entr(np.bincount(np.searchsorted(SPEEDS, speeds.ravel())) / speeds.size).sum() / np.log(2))


def _rows(file: IO[bytes]) -> Iterator[tuple[float, ...]]:
    frames = samples(file)
    first = next(frames)
    yield first.time, contrast(first.colours), 0, 0, 0, 0, 0, 0
    total = np.zeros_like(first.colours)
    for step in steps(first, frames):
        total = MEMORY * moved(total, step.flow) + step.residual
        speeds, drift = np.hypot(*step.velocity), size(total)
        down, right = np.median(step.flow[:, ::4, ::4], axis=(1, 2)) / speeds.shape
        after = step.after
        yield (
            after.time,
            contrast(after.colours),
            entropy(speeds),
            speeds.mean(),
            down,
            right,
            size(step.residual),
            drift,
        )
        if drift > NEW:
            total[:] = 0
