"""What shares of the viewers will choose each emotion, and which emotions go together?"""

import numpy as np

from emotionspace.stats.arrays import Floats

from ..contest import Candidate, Question
from ..kernels import Features
from ..words import Words
from .baselines import MeanShares, RidgeShares
from .latent import ProcessShares
from .low_rank import LowRankShares
from .measures import MEASURES

MEAN = "The same shares for every image"
PAPER = "Low-rank regression with a sparse inverse covariance (a published method)"


def best_estimator(views: dict[str, slice], words: Words | None) -> ProcessShares:
    return ProcessShares(views, words)


def shares_question(views: dict[str, slice], words: Words | None) -> Question:
    """Y is images x emotions, in counts of votes. `words` has a scale for each emotion."""
    plain = {"pooled": views["pooled"]} if "pooled" in views else views
    candidates = [
        Candidate(MEAN, MeanShares()),
        Candidate(
            f"Ridge regression on {'the encoder' if 'pooled' in views else 'classic features'}", RidgeShares(plain)
        ),
        Candidate("Gaussian processes on the votes' axes", best_estimator(views, words)),
        Candidate(PAPER, LowRankShares(views)),
    ]
    return Question(candidates, MEASURES)


def emotion_links(X: Features, Y: Floats, views: dict[str, slice]) -> Floats:
    """The partial correlations -Ω_jk / √(Ω_jj Ω_kk) of what the pixels leave unexplained, with a zero diagonal."""
    precision = LowRankShares(views).fit(X, Y).model_.precision_[0]
    root = np.sqrt(precision.diagonal())
    return (np.diag(precision.diagonal()) - precision) / np.outer(root, root)
