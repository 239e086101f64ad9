"""How often the bootstraps' 95% intervals and regions hold what they claim to."""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import chdtri

from emotionspace.stats.answers import Answers
from emotionspace.stats.arrays import Floats, Mask
from emotionspace.stats.bootstrap import over_images, over_raters
from emotionspace.stats.factors import analyse
from emotionspace.stats.matching import congruence
from emotionspace.stats.norms import standardise
from emotionspace.stats.refitting import coordinates, refit
from emotionspace.stats.solution import Solution


def fit(means: Floats, **options: Any) -> Solution:
    return analyse(means, list(map(str, range(means.shape[1]))), **options)


def loadings_held(population: Floats, images: int, studies: int, draws: int = 1000, **options: Any) -> Floats:
    """Over studies that each draw `images` rows of the population, the shares of intervals that hold its values.

    They are: its loadings aligned to the study's, their factor correlations, and its own rotated loadings.
    """
    rng, whole, held = np.random.default_rng(0), fit(population, **options), []
    for study in range(studies):
        means = population[rng.integers(len(population), size=images)]
        solution = fit(means, **options)
        found = over_images(means, solution, draws=draws, seed=study)
        aligned = refit(standardise(population)[None], solution)
        own, pairs = _reordered(whole.loadings, solution.loadings), np.triu_indices(solution.factors, 1)
        held.append(
            [
                _within(aligned.loadings[0], found.low, found.high).mean(),
                _within(aligned.phi[0], found.phi_low, found.phi_high)[pairs].mean() if solution.oblique else np.nan,
                _within(own, found.low, found.high).mean(),
            ]
        )
    return np.mean(held, axis=0)


def positions_held(answers: Answers, ratings: int, splits: int, **options: Any) -> Floats:
    """The share of regions from a few ratings an image that hold the position given by all the other raters.

    First with that position's own covariance added, then as if it were exact.
    """
    rng, held = np.random.default_rng(0), []
    for split in range(splits):
        few, many = _split(answers, ratings, rng)
        solution, other = fit(few.norms().mean, **options), fit(many.norms().mean, **options)
        own, doubt = over_raters(few, solution, seed=split), over_raters(many, other, seed=split)[solution.rows]
        truth = coordinates(standardise(many.norms().mean)[None], solution)[0, solution.rows]
        turn = np.linalg.lstsq(other.scores[solution.rows], truth)[0]
        known = np.isfinite(own + doubt).all(axis=(1, 2))
        error = (truth - solution.scores)[known]
        held.append([inside(error, region[known]).mean() for region in (own + turn.T @ doubt @ turn, own)])
    return np.mean(held, axis=0)


def inside(error: Floats, covariance: Floats) -> Mask:
    distance = np.sum(error * np.linalg.solve(covariance, error[:, :, None])[:, :, 0], axis=1)
    return distance <= chdtri(error.shape[1], 0.05)


def _split(answers: Answers, ratings: int, rng: np.random.Generator) -> tuple[Answers, Answers]:
    """Whole raters, taken at random while most of their cells lack `ratings`; and everyone else."""
    n, few = np.zeros((answers.stimuli, answers.scales)), np.zeros(len(answers.rater), bool)
    for rater in rng.permutation(answers.raters):
        rows = np.flatnonzero(answers.rater == rater)
        given = ~np.isnan(answers.grades[rows])
        if np.mean(n[answers.stimulus[rows]][given] < ratings) > 0.5:
            n[answers.stimulus[rows]] += given
            few[rows] = True
    return answers.of(few), answers.of(~few)


def _reordered(loadings: Floats, like: Floats) -> Floats:
    signed = congruence(like, loadings)
    own, other = linear_sum_assignment(np.abs(signed), maximize=True)
    return loadings[:, other] * np.sign(signed[own, other])


def _within(values: Floats, low: Floats, high: Floats) -> Mask:
    return (low <= values) & (values <= high)
