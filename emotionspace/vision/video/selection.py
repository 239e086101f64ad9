"""Keyframes: where a shot begins, and within a shot where the motion changes or the view has become another."""

from typing import IO

import numpy as np
from scipy import ndimage

from emotionspace.stats.arrays import Floats

from .course import Course, follow
from .decoding import RATE
from .shots import blank, shot_starts

THRESHOLD = 0.01  # of the entropy rule, in longer sides a second
LEAST_ENTROPY = 1.0  # bits; steady motion has up to this much by falling near the edge of a bin, and a still has none
FAR = 0.1  # between two layouts, as the root mean square
GAP = 2.0  # seconds, at least, from a keyframe to the next within its shot
MOST = 300


def keyframes(file: IO[bytes]) -> Floats:
    """Times in seconds. The first is the first frame's, unless the clip opens on a blank or fades in."""
    return choose(follow(file))


def choose(course: Course) -> Floats:
    starts = shot_starts(course)
    chosen = []
    for start, end in zip(starts, [*starts[1:], len(course.time)], strict=True):
        shot = Course(*(each[start:end] for each in course))
        # A cut's flow is meaningless, and lasts for one frame.
        entropy, speed = (ndimage.median_filter(each, 5, mode="mirror") for each in (shot.entropy, shot.speed))
        chosen += by_entropy(shot._replace(entropy=entropy, speed=speed), THRESHOLD, GAP, FAR)
    return _thinned(np.array(chosen), course.time[starts])


def by_entropy(course: Course, threshold: float, gap: float, far: float = np.inf) -> list[float]:
    """The first frame, and each at which |H - H_key| / H_key · M > threshold or the layout is `far` from the key's.

    H is the entropy of the flow's magnitude, H_key the last keyframe's, and M the mean speed over a second.
    """
    H, M = np.maximum(course.entropy, LEAST_ENTROPY), ndimage.uniform_filter1d(course.speed, RATE)
    keys = [0]
    # What comes just before the end would stand for little, and may be fading.
    for at in np.flatnonzero(~blank(course) & (course.time <= course.time[-1] - gap / 2)):
        key = keys[-1]
        if course.time[at] - course.time[key] >= gap and (
            abs(H[at] - H[key]) / H[key] * M[at] > threshold
            or np.mean((course.layout[at] - course.layout[key]) ** 2) > far**2
        ):
            keys.append(int(at))
    return list(course.time[keys])


def _thinned(times: Floats, starts: Floats) -> Floats:
    """Drop whichever follows another most closely, until few enough are left. One within a shot goes sooner."""
    worth = np.where(np.isin(times, starts), 1, 0.2)
    while len(times) > MOST:
        least = 1 + np.argmin(np.diff(times) * worth[1:])
        times, worth = np.delete(times, least), np.delete(worth, least)
    return times
