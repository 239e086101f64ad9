"""How people will disagree: the shares of viewers who choose each emotion, or each grade of a scale."""

from .emotions import shares_question
from .grades import GradeShares, grade_shares
from .latent import ProcessShares
from .links import vote_links
from .low_rank import LowRankShares
from .measures import MEASURES

__all__ = [
    "MEASURES",
    "GradeShares",
    "LowRankShares",
    "ProcessShares",
    "grade_shares",
    "shares_question",
    "vote_links",
]
