"""How alike sets are on one variable."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from emotionspace.stats.arrays import Floats, Integers

MOST_DIFFERENCE = 0.1
MOST_RATIO = 1.25


@dataclass(frozen=True)
class Balance:
    """Each set's count, mean and sample SD (R's `sd`). What too few values leave undefined is NaN."""

    n: Integers
    mean: Floats
    sd: Floats

    @classmethod
    def of(cls, sets: Sequence[Floats]) -> "Balance":
        known = [values[~np.isnan(values)] for values in sets]
        # About the first value, so that equal values have exactly that mean and no spread.
        mean = [each[0] + (each - each[0]).mean() if len(each) else np.nan for each in known]
        sd = [(each - each[0]).std(ddof=1) if len(each) > 1 else np.nan for each in known]
        return cls(np.array([len(each) for each in known]), np.array(mean), np.array(sd))

    def between(self, first: int, second: int) -> float:
        """(m2 − m1) / sqrt((s1² + s2²) / 2), which is Cohen's d for sets of one size."""
        gap, spread = self.mean[second] - self.mean[first], np.sqrt(np.mean(self.sd[[first, second]] ** 2))
        with np.errstate(divide="ignore"):
            return 0.0 if gap == spread == 0 else float(gap / spread)

    @property
    def difference(self) -> float:
        """The largest standardised difference between any two sets."""
        return float(np.abs([self.between(*pair) for pair in combinations(range(len(self.n)), 2)]).max())

    @property
    def ratio(self) -> float:
        """The largest variance over the smallest."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return float((self.sd.max() / self.sd.min()) ** 2)

    @property
    def is_matched(self) -> bool:
        return self.difference <= MOST_DIFFERENCE and not self.ratio > MOST_RATIO
