"""What an image's pixels, and the other images' ratings, say of its own."""

import numpy as np

from emotionspace.stats.answers import Answers
from emotionspace.stats.arrays import Integers
from emotionspace.stats.pooling import Prior
from jobs.progress import Progress, silent

from .kernels import Features
from .words import Words


def pixel_prior(
    X: Features,
    answers: Answers,
    *,
    views: dict[str, slice],
    words: Words | None,
    groups: Integers | None = None,
    progress: Progress = silent,
    seed: int = 0,
) -> Prior:
    return Prior(*np.full((2, answers.stimuli, answers.scales), np.nan))
