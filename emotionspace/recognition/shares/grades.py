"""What shares of the raters will give each grade of each scale?"""

from dataclasses import dataclass

import numpy as np

from emotionspace.stats.arrays import Floats, Integers
from jobs.progress import Progress, silent

from ..contest import MOST_COMPARED, Candidate, Contest, Inputs, Question, hold_contest
from ..kernels import Features, sample
from .baselines import MeanShares
from .components import Components
from .emotions import MEAN, PAPER
from .low_rank import LowRankRegression
from .measures import MEASURES
from .ordered import GivenMean

GIVEN_MEAN = "The usual shares at the predicted mean"
WITH_SPREAD = "The predicted mean, and the spread from the pixels"
FEW = 80  # images, beyond which the low-rank penalty eases; tuning it would cost ten times the whole contest


@dataclass(frozen=True)
class GradeShares:
    contest: Contest  # its scores are means over images and scales, and its `held_out` is rows x scales x grades
    methods: list[str]  # a name for each row of those scores
    rows: Integers  # the rated images that it learnt from
    components: Components

    def predict(self, X: Features, estimates: Floats) -> Floats:
        """Images x scales x grades, from the features and the predictor's estimates (images x scales)."""
        winner = self.contest.winner
        return winner.estimator.predict_proba(_inputs(self.components, X, estimates)[winner.source])


def grade_shares(
    X: Features,
    counts: Floats,
    estimates: Floats,
    *,
    views: dict[str, slice],
    groups: Integers,
    progress: Progress = silent,
    seed: int = 0,
) -> GradeShares:
    """One contest for all the scales. `counts` is images x scales x grades, with zeros for a gap.

    `estimates` (images x scales) are the predictor's held-out means, in any units. Images that have none are left
    out, and so are all beyond MOST_COMPARED: the estimates already carry what the others teach.
    """
    usable = np.flatnonzero(counts.any(axis=(1, 2)) & ~np.isnan(estimates).all(axis=1))
    rows = usable[sample(len(usable), MOST_COMPARED, seed)]
    components = Components(views).fit(X[rows])
    candidates = [
        Candidate(MEAN, MeanShares()),
        Candidate(GIVEN_MEAN, GivenMean(), "estimates"),
        Candidate(WITH_SPREAD, GivenMean(spread=True), "both"),
        Candidate(PAPER, LowRankRegression(components.family_, strength=min(1, FEW / len(rows)))),
    ]
    inputs, Y = _inputs(components, X[rows], estimates[rows]), counts[rows].astype(float)
    contest = hold_contest(Question(candidates, MEASURES), inputs, Y, groups[rows], progress, seed)
    return GradeShares(contest, [each.name for each in candidates], rows, components)


def _inputs(components: Components, X: Features, estimates: Floats) -> Inputs:
    points = components.transform(X)
    return {"features": points, "estimates": estimates, "both": np.hstack([estimates, points])}
