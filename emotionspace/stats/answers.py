"""The responses that count, as arrays."""

from dataclasses import dataclass
from typing import Self

from .arrays import Floats, Integers, Mask
from .norms import Norms, norms

UNKNOWN = -1


@dataclass(frozen=True)
class Answers:
    """A row per response. A rater has at most one grade for a stimulus and scale, though perhaps in several rows."""

    stimulus: Integers  # below `stimuli`
    rater: Integers  # below `raters`, or UNKNOWN for ratings from a file that named no raters
    grades: Floats  # a column per scale, with NaN for no answer
    stimuli: int  # a stimulus or a rater may have no rows
    raters: int

    @property
    def scales(self) -> int:
        return int(self.grades.shape[1])

    def of(self, rows: Integers | Mask) -> Self:
        return type(self)(self.stimulus[rows], self.rater[rows], self.grades[rows], self.stimuli, self.raters)

    def norms(self) -> Norms:
        return norms(self.stimulus, self.grades, self.stimuli)
