"""Pooled estimates of each stimulus's mean rating."""

from dataclasses import dataclass

import numpy as np

from .answers import Answers
from .arrays import Floats


@dataclass(frozen=True)
class Prior:
    """What the pixels and the other images' ratings say of each stimulus, as stimuli x scales, with NaN for nothing."""

    mean: Floats
    doubt: Floats


@dataclass(frozen=True)
class Pooled:
    """Stimuli x scales, with a 95% interval for the population's mean."""

    estimate: Floats
    low: Floats
    high: Floats
    _noise: Floats

    def margin_with(self, ratings: float) -> Floats:
        return 1.96 * np.sqrt(self._noise / ratings)


def pool(answers: Answers, prior: Prior | None = None) -> Pooled:
    norms = answers.norms()
    margin = 1.96 * norms.sd / np.sqrt(np.maximum(norms.n, 1))
    noise = np.nansum(norms.sd**2, axis=0) / np.maximum((norms.n > 1).sum(axis=0), 1)
    return Pooled(norms.mean, norms.mean - margin, norms.mean + margin, noise)
