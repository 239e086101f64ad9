"""What a searcher wants beyond the query, learnt from the images that they liked and disliked.

A searcher likes an image if it fits the query and also a wish that they did not type. Each guess at that wish is a
Gaussian process classifier. Its prior mean is the lesser of the query's score and one end of one scale, or the query's
score alone. Its kernel, on profiles and on looks, takes up what the guess leaves out: a mixture of scales, or a
subject. The guesses are averaged by how well they explain the marks.
"""

import numpy as np

from emotionspace.stats.arrays import Floats, Integers, Mask

from .arrays import Singles, Vectors
from .collection import Collection

# Scores, bars and the kernel's parts are in SDs of the query's score.
BAR = 1.0  # what a liked image is expected to reach
SLACK = 0.5  # in a large collection all that is shown is far above that, so the bar follows this far below the marks
LENIENCE = (-0.3, 0.7)  # how much less a wish may demand than the query does
SOFTNESS = 0.3  # of the corner where the wish takes over from the query
FUSSINESS, FEELING, LOOK = 0.7, 0.4, 0.7  # the kernel's parts: a shift of the bar, profiles and looks
REACH = 3.0  # of the kernel on profiles, as a mean squared difference: two images at random differ by 2
NO_WISH = 0.25  # the prior chance that no scale is wished for
LIFT = 1.25  # the anchor: no marks can make an image seem more than this much better than the query finds it
RELIABILITY = 2.5  # log odds of a like for each SD: low enough that a wrong mark does little harm
SHARPNESS = 4.0  # the same when ranking, where it favours images that are safe under every likely guess
STEPS = 30
CHUNK = 512  # rows judged at once, whose tables then stay in the processor's cache


class Taste:
    """Fitted to the `marked` rows, of which some were `liked`. No wish may oppose a scale that was `asked` for."""

    def __init__(
        self, collection: Collection, scores: Singles, marked: Integers, liked: Mask, asked: dict[int, float]
    ) -> None:
        self._collection, self._scores = collection, scores
        self._wishes = _wishes(collection.varied, asked)
        self._profiles = collection.profiles[marked]
        self._looks = None if collection.looks is None else collection.looks.of(marked)

        guesses = self._guesses(marked)
        self._bars = np.maximum(guesses.mean(axis=0) - SLACK, BAR)
        kernel = RELIABILITY**2 * self._kernel(marked).astype(float)
        duals, evidence = _classify(kernel, RELIABILITY * (guesses - self._bars), liked)
        self._duals = (RELIABILITY * duals).astype(np.float32)

        prior = np.full(len(evidence), (1 - NO_WISH) / max(len(evidence) - 1, 1))
        prior[0] = NO_WISH
        # The floor keeps float32 clear of subnormal numbers, which are slow.
        odds = prior * np.exp(np.maximum(evidence - evidence.max(), -25))
        self._chances = (odds / odds.sum()).astype(np.float32)

    def scores(self, rows: Integers) -> Singles:
        """The log odds that each image would be liked, in the units of the query's scores."""
        return np.concatenate([self._judge(part) for part in np.split(rows, range(CHUNK, len(rows), CHUNK))])

    def _judge(self, rows: Integers) -> Singles:
        margins = self._guesses(rows) - self._bars + self._kernel(rows) @ self._duals
        margins = _lesser(margins, self._scores[rows, None] - self._bars[0] + LIFT)
        odds = np.exp(np.clip(SHARPNESS * margins, -50, 50))
        against = 1 / (1 + odds)
        return np.log((odds * against) @ self._chances / (against @ self._chances)) / SHARPNESS + self._bars[0]

    def _guesses(self, rows: Integers) -> Singles:
        """Rows x guesses: how good each image is with no wish, and then with each wish at each lenience."""
        query = np.nan_to_num(self._scores[rows, None], nan=BAR)
        wished = self._collection.profiles[rows] @ self._wishes
        return np.hstack([query, *(_lesser(query, wished + lenience) for lenience in LENIENCE)])

    def _kernel(self, rows: Integers) -> Singles:
        """Rows x marks."""
        a, b = self._collection.profiles[rows], self._profiles
        squares = np.sum(a**2, axis=1)[:, None] + np.sum(b**2, axis=1) - 2 * a @ b.T
        kernel = FUSSINESS**2 + FEELING**2 * np.exp(-squares / (REACH * max(a.shape[1], 1)))
        if self._collection.looks is not None and self._looks is not None:
            kernel += LOOK**2 * self._collection.looks.similarity(rows, self._looks)
        return kernel


def _wishes(varied: Mask, asked: dict[int, float]) -> Singles:
    """Scales x wishes, each of which picks one end of one scale. Of several scales asked for, one may matter most."""
    stressed = {(scale, np.sign(weight)) for scale, weight in asked.items() if len(asked) > 1}
    ends = [(scale, sign) for scale in np.flatnonzero(varied) for sign in (1, -1)]
    ends = [end for end in ends if end[0] not in asked or end in stressed]
    wishes = np.zeros((len(varied), len(ends)), np.float32)
    for column, (scale, sign) in enumerate(ends):
        wishes[scale, column] = sign
    return wishes


def _lesser(a: Singles, b: Singles) -> Singles:
    """A minimum with a rounded corner, so that of two images that fail one demand alike, the other decides."""
    return (a + b - np.sqrt((a - b) ** 2 + (2 * SOFTNESS) ** 2)) / 2


def _classify(kernel: Floats, means: Vectors, liked: Mask) -> tuple[Floats, Floats]:
    """For each column of prior means, a logistic classifier's dual weights and its log posterior at the mode.

    Newton's method, with the curvature fixed at its bound of 1/4, so that every column shares one inverse.
    """
    step, duals = np.linalg.inv(np.eye(len(kernel)) + kernel / 4), np.zeros(means.shape)
    signs = np.where(liked, 1, -1)[:, None]
    for _ in range(STEPS):
        duals += step @ ((signs - np.tanh((means + kernel @ duals) / 2)) / 2 - duals)
    shifts = kernel @ duals
    return duals, -np.sum(np.logaddexp(0, -signs * (means + shifts)) + duals * shifts / 2, axis=0)
