"""What shares of the viewers will choose each emotion?"""

from ..contest import Candidate, Question
from ..words import Words
from .baselines import MeanShares, RidgeShares
from .latent import ProcessShares
from .low_rank import LowRankShares
from .measures import MEASURES

MEAN = "The same shares for every image"
PAPER = "Low-rank regression with a sparse inverse covariance (a published method)"


def shares_question(views: dict[str, slice], words: Words | None) -> Question:
    """Y is images x emotions, in counts of votes. `words` has a scale for each emotion."""
    candidates = [Candidate(MEAN, MeanShares()), *regressions(views, words), Candidate(PAPER, LowRankShares(views))]
    return Question(candidates, MEASURES)


def regressions(views: dict[str, slice], words: Words | None) -> list[Candidate]:
    """The plain one and our own, which also contest the top emotion."""
    plain, name = ({"pooled": views["pooled"]}, "the encoder") if "pooled" in views else (views, "classic features")
    return [
        Candidate(f"Ridge regression on {name}", RidgeShares(plain)),
        Candidate("Gaussian processes on the votes' axes", ProcessShares(views, words)),
    ]
