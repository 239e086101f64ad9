"""Where a clip's shots begin. The entropy of the flow says so only roughly, since two shots may move alike."""

import numpy as np
from scipy import ndimage

from emotionspace.stats.arrays import Floats, Mask

from .course import NEW, Course

CUT = 0.1  # a change that is a cut, if the frames around it are calm
JUMP = 0.2  # and a speed: the flow explains a jump cut as one sudden move
BLANK = 0.02  # the spread of a frame with nothing in it
FADING = 0.02  # the share of its spread that a fading frame gains or loses
SETTLING = 1.6  # seconds within which a transition is expected to end
CALM, BUSY = 0.01, 1.3  # a frame has settled if it changes by less than CALM + BUSY times the least that follows
SHORTEST = 0.3  # seconds


def shot_starts(course: Course) -> list[int]:
    """The first settled frame of the clip, and the first after each cut, dissolve or fade."""
    time, empty = course.time, blank(course)
    is_cut = _stands_out(course.change, CUT) | _stands_out(course.speed, JUMP)
    unrest = np.maximum(np.where(is_cut, 0, course.change), np.append(course.change[1:], course.change[-1]))
    unrest[empty] = np.inf
    cuts_so_far, starts = np.cumsum(is_cut), list[int]()
    for at in np.flatnonzero((is_cut | (course.drift > NEW) | np.append(True, empty[:-1])) & ~empty):
        end = min(np.searchsorted(time, time[at] + SETTLING), np.searchsorted(cuts_so_far, cuts_so_far[at] + 1))
        start = int(at + np.argmax(unrest[at:end] < CALM + BUSY * unrest[at:end].min()))
        if not starts or time[start] - time[starts[-1]] >= SHORTEST:
            starts.append(start)
    return starts or [0]


def blank(course: Course) -> Mask:
    """Black, white and grey frames, and those that fade to or from one."""
    is_blank = course.spread < BLANK
    differs = np.pad(np.abs(np.diff(course.spread)) > FADING * course.spread[1:], 1, constant_values=True)
    return ndimage.binary_propagation(is_blank, mask=is_blank | (differs[:-1] & differs[1:]))


def _stands_out(values: Floats, least: float) -> Mask:
    return values > least + 2 * ndimage.median_filter(values, 5, mode="mirror")
