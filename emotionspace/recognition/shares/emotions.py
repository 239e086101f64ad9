"""What shares of the viewers will choose each emotion?"""

from ..contest import Candidate, Question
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
