"""What is taken from a clip: its keyframes, their pictures, and the points at which it moves.

Each function takes a seekable binary file, holds a few frames at a time, and raises OSError if it cannot decode it.
Their results are stored, so a change to any needs a new version in `selectors.keyframes`.
"""

from .decoding import stills
from .harris import MOTION_WIDTH, motion_points
from .selection import keyframes

__all__ = ["MOTION_WIDTH", "keyframes", "motion_points", "stills"]
