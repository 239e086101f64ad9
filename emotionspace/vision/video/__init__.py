"""What is taken from a clip: its keyframes, their pictures, and the points at which it moves.

Each function takes a seekable binary file, holds a few frames at a time, and raises OSError if it cannot decode it.
"""

from .decoding import stills
from .harris import MOTION_WIDTH, motion_points
from .selection import keyframes

VERSION = 1  # raise it when any of these would give a different result

__all__ = ["MOTION_WIDTH", "VERSION", "keyframes", "motion_points", "stills"]
