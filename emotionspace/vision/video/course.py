"""A few numbers for each tenth of a second of a clip, from which its keyframes are chosen."""

from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np
from scipy.special import entr

from emotionspace.stats.arrays import Floats

from .decoding import Sample, Singles, samples
from .flow import moved, size, steps

SPEEDS = 0.01 * 2 ** np.arange(0, 7.5, 0.5)  # edges of the histogram, in longer sides a second
MEMORY = 0.93  # of the drift, from one frame to the next
NEW = 0.25  # the drift at which the picture is another one
CELLS = 3  # along each side of the layout


class Course(NamedTuple):
    """A row for each frame. The last four describe the step from the frame before."""

    time: Floats
    spread: Floats  # the standard deviation of all its values: none for black, white or grey
    layout: Floats  # the mean colour of each cell
    entropy: Floats  # of the histogram of the flow's magnitude
    speed: Floats  # its mean
    change: Floats  # the size of what the flow does not explain
    drift: Floats  # the same, summed with its signs along the flow, so that noise cancels and a dissolve adds up


def follow(file: IO[bytes]) -> Course:
    columns = [(name, float, (3 * CELLS**2,) if name == "layout" else ()) for name in Course._fields]
    rows = np.fromiter(_rows(file), np.dtype(columns))
    return Course(*(rows[name] for name in Course._fields))


def entropy(speeds: Singles) -> float:
    """H = -Σ p log₂ p."""
    return float(entr(np.bincount(np.searchsorted(SPEEDS, speeds.ravel())) / speeds.size).sum() / np.log(2))


def _rows(file: IO[bytes]) -> Iterator[tuple[Any, ...]]:
    frames = samples(file)
    first = next(frames)
    yield *_look(first), 0, 0, 0, 0
    total = np.zeros_like(first.colours)
    for step in steps(first, frames):
        total = MEMORY * moved(total, step.flow) + step.residual
        speeds, drift = np.hypot(*step.velocity), size(total)
        yield *_look(step.after), entropy(speeds), speeds.mean(), size(step.residual), drift
        if drift > NEW:
            total[:] = 0


def _look(frame: Sample) -> tuple[float, float, Singles]:
    rows, columns = (side // CELLS for side in frame.colours.shape[1:])
    cells = frame.colours[:, : rows * CELLS, : columns * CELLS].reshape(3, CELLS, rows, CELLS, columns)
    return frame.time, float(frame.colours.std()), cells.mean(axis=(2, 4)).ravel()
