"""Harris3D points, the corners of a clip in space and time, each described by the flow around it."""

from collections import deque
from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np
from scipy import ndimage

from .decoding import RATE, Singles, samples
from .flow import Step, size, steps

SPAN = 5  # ticks in a point's neighbourhood
IN_TIME = np.array([1, 4, 6, 4, 1], np.float32) / 16
IN_SPACE = 2  # pixels: the standard deviation of the neighbourhood
K = 0.0005
STEADY = 0.5  # how much a corner counts for moving at all, beside changing its motion
NOISE, SLOWEST = 0.006, 0.1  # what compression alone can do in a tick: in brightness, and in pixels moved
CUT = 0.15  # a change that is a cut if it stands alone
EACH_TICK, MOST = 12, 1200  # points
FEWEST = 5  # in a whole clip; fewer are specks of noise
MOTION_WIDTH = SPAN * 8 + 1


class Moment(NamedTuple):
    tensor: Singles  # the six distinct products of the gradient (y, x, t), smoothed in space
    velocity: Singles
    change: float


def motion_points(file: IO[bytes]) -> Singles:
    """A row for each point, or for a random MOST of them: its descriptor, and last its weight.

    The weights' mean is the clip's mean speed, in hundredths of the longer side a second, whatever its length.
    """
    rng, window = np.random.default_rng(0), deque[Moment](maxlen=SPAN)
    kept, lots, ticks, total = np.empty((0, MOTION_WIDTH), np.float32), np.empty(0), 0, 0.0
    for moment in _moments(file):
        window.append(moment)
        if len(window) < SPAN or _has_cut(window):
            continue
        ticks += 1
        if len(points := _points(window)):
            total += float(points[:, -1].sum())
            kept, lots = np.vstack([kept, points]), np.append(lots, rng.random(len(points)))
            drawn = np.argsort(lots)[:MOST]
            kept, lots = kept[drawn], lots[drawn]
    if len(kept) < FEWEST:
        return kept[:0]
    kept[:, -1] *= 100 * total / ticks / kept[:, -1].mean()
    return kept


def response(tensor: Singles) -> Singles:
    """det μ - K trace³ μ, with μ_tt raised by STEADY times itself.

    Under steady motion the gradients lie in a plane and det μ = 0, so the plain form has no points in a pan.
    """
    yy, xx, tt, xy, yt, xt = tensor
    tt = (1 + STEADY) * tt
    determinant = tt * (xx * yy - xy**2) + 2 * xy * xt * yt - xx * yt**2 - yy * xt**2
    return determinant - K * (xx + yy + tt) ** 3


def _moments(file: IO[bytes]) -> Iterator[Moment]:
    """One for each tick: a step that lasts for several is spread over them."""
    frames = samples(file)
    for step in steps(next(frames), frames):
        ticks, change = step.after.tick - step.before.tick, size(step.residual)
        moment = Moment(_tensor(step), step.velocity, change)
        if ticks >= SPAN:  # a picture that was held for so long has not moved
            moment = Moment(0 * moment.tensor, 0 * moment.velocity, 0)
        yield from [moment] * ticks


def _tensor(step: Step) -> Singles:
    before, after = (ndimage.gaussian_filter(each.colours.mean(axis=0), 1) for each in (step.before, step.after))
    (y, x), t = np.gradient((before + after) / 2), (after - before) / (RATE * (step.after.time - step.before.time))
    return ndimage.gaussian_filter(np.array([y * y, x * x, t * t, x * y, y * t, x * t]), (0, IN_SPACE, IN_SPACE))


def _has_cut(window: deque[Moment]) -> bool:
    changes = [moment.change for moment in window]
    return max(changes) > CUT + 3 * min(changes)


def _points(window: deque[Moment]) -> Singles:
    """The strongest maxima of the middle tick. They share its mean speed as their weight."""
    tensor = np.einsum("t,t...", IN_TIME, np.array([moment.tensor for moment in window]))
    velocities = np.array([moment.velocity for moment in window])
    strength, speed = response(tensor), np.hypot(*velocities[SPAN // 2])
    moves = (tensor[2] > NOISE**2 + SLOWEST**2 * (tensor[0] + tensor[1])) & (strength > 0)
    rows, columns = np.nonzero(moves & (strength == ndimage.maximum_filter(strength, 5)))
    strongest = np.argsort(-strength[rows, columns])[:EACH_TICK]
    if not len(strongest):
        return np.empty((0, MOTION_WIDTH), np.float32)
    descriptors = _described(velocities, rows[strongest], columns[strongest])
    return np.column_stack([descriptors, np.full(len(strongest), speed.mean() / len(strongest), np.float32)])


def _described(velocities: Singles, rows: np.ndarray, columns: np.ndarray) -> Singles:
    """For each tick, the roots of eight mean speeds in the 7 x 7 pixels around a point.

    They are down, right, outwards, their three opposites, against the rest of the patch, and against the whole frame.
    """
    height, width = velocities.shape[2:]
    y, x = np.mgrid[-3:4, -3:4].reshape(2, 1, -1) + np.array([rows, columns])[..., None]
    patches = velocities[:, :, y.clip(0, height - 1), x.clip(0, width - 1)].swapaxes(0, 1)  # 2, ticks, points, pixels
    down, right = patches
    angle = np.arctan2(y - (height - 1) / 2, x - (width - 1) / 2)
    directed = np.array([down, right, down * np.sin(angle) + right * np.cos(angle)])
    camera = np.median(velocities[:, :, ::4, ::4], axis=(2, 3)).T[..., None, None]
    relative = [np.hypot(*(patches - other)) for other in (patches.mean(axis=-1, keepdims=True), camera)]
    speeds = np.maximum([*directed, *-directed, *relative], 0).mean(axis=-1)
    return np.sqrt(speeds).T.reshape(len(rows), -1).astype(np.float32)
