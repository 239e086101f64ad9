"""Keyframes: where a shot begins, and within a shot where the motion changes or the view has moved on."""

from typing import IO

import numpy as np
from scipy import ndimage

from emotionspace.stats.arrays import Floats

from .course import NEW, Course, follow
from .decoding import RATE

THRESHOLD = 0.05  # of the entropy rule, in longer sides a second
GAP = 1.5  # seconds, at least, between a keyframe within a shot and any other
SHORTEST_SHOT = 0.35  # seconds
LEAST_ENTROPY = 0.5  # bits; a still frame has none, and could not be divided by
TRAVEL = 0.7  # of the frame, after which a pan shows something else
BLANK = 0.02  # the contrast of a frame with nothing in it
CALM = 0.02  # a change that is too small to be part of a transition
MOST = 300


def keyframes(file: IO[bytes]) -> Floats:
    """Times in seconds. The first is the first frame's, unless the clip opens on a blank or fades in."""
    return choose(follow(file))


def choose(course: Course) -> Floats:
    starts = shot_starts(course)
    # A cut's flow is meaningless, and lasts for one frame.
    entropy, speed, down, right = (
        ndimage.median_filter(each, 5, mode="mirror")
        for each in (course.entropy, course.speed, course.down, course.right)
    )
    steady = course._replace(entropy=entropy, speed=speed, down=down, right=right)
    chosen = []
    for start, end in zip(starts, [*starts[1:], len(course.time)], strict=True):
        chosen += within_shot(Course(*(each[start:end] for each in steady)))
    return _thinned(np.array(chosen), course.time[starts])


def within_shot(shot: Course, threshold: float = THRESHOLD, gap: float = GAP, travel: float = TRAVEL) -> list[float]:
    """The first frame, and each at which |H - H_key| / H_key · M > threshold or the view has travelled far enough.

    H is the entropy of the flow's magnitude, H_key the last keyframe's, and M the mean speed over a second.
    """
    H, M = np.maximum(shot.entropy, LEAST_ENTROPY), ndimage.uniform_filter1d(shot.speed, RATE)
    place, keys = np.cumsum(shot.right + 1j * shot.down), [0]
    for at in np.flatnonzero((shot.contrast > BLANK) & (shot.time <= shot.time[-1] - gap / 2)):
        key = keys[-1]
        differs = abs(H[at] - H[key]) / H[key] * M[at] > threshold or abs(place[at] - place[key]) > travel
        if differs and shot.time[at] - shot.time[key] >= gap:
            keys.append(int(at))
    return list(shot.time[keys])


def shot_starts(course: Course) -> list[int]:
    """The first settled frame of the clip, and the first after each cut, dissolve or fade."""
    usual = ndimage.percentile_filter(course.change, 30, 3 * RATE + 1, mode="mirror")
    coming = np.append(course.change[1:], 0)
    settled = np.flatnonzero((course.contrast > BLANK) & (coming < CALM + 1.5 * usual))
    found = np.searchsorted(settled, [0, *np.flatnonzero(course.drift > NEW + 3 * usual * 0)])
    starts: list[int] = []
    for start in settled[found[found < len(settled)]]:
        if not starts or course.time[start] - course.time[starts[-1]] >= SHORTEST_SHOT:
            starts.append(int(start))
    return starts or [0]


def _thinned(times: Floats, starts: Floats) -> Floats:
    """Drop the keyframe that stands for the least time, until few enough are left. One within a shot counts for less."""
    worth = np.where(np.isin(times, starts), 1, 0.2)
    while len(times) > MOST:
        least = 1 + np.argmin((np.diff(times) * worth[1:]))
        times, worth = np.delete(times, least), np.delete(worth, least)
    return times
