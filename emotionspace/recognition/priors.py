"""What an image's pixels, and the other images' ratings, say of its own."""

from dataclasses import replace

import numpy as np

from emotionspace.stats.answers import Answers
from emotionspace.stats.arrays import Floats, Integers
from emotionspace.stats.correction import Means, corrected_means
from emotionspace.stats.norms import centre_and_sd, standardise
from emotionspace.stats.poolable import poolable
from emotionspace.stats.pooling import Prior
from jobs.progress import Progress, silent

from .cascade import Cascade
from .duplicates import folds
from .kernels import Features
from .predictor import RANK, TUNING, Predictor
from .ratings import FEWEST, Ratings
from .words import Words

FOLDS = 5


def pixel_prior(
    X: Features,
    answers: Answers,
    *,
    views: dict[str, slice],
    words: Words | None,
    groups: Integers | None = None,
    rank: int = RANK,
    tuning: int = TUNING,
    progress: Progress = silent,
    seed: int = 0,
) -> Prior:
    """Each image's predicted means, with its own ratings and its group's left out. `X` has a row for each stimulus.

    Two predictors learn the rater-corrected means, and are averaged. One takes the scales as they are, and the other
    their principal axes, on which scales that agree pool their evidence.
    """
    prior = Prior(*np.full((2, answers.stimuli, answers.scales), np.nan))
    part = poolable(answers, answers.norms())
    rated, unrated = part.stimuli, np.setdiff1d(np.arange(len(X)), part.stimuli)
    groups = np.unique(rated if groups is None else groups[rated], return_inverse=True)[1]
    if len(rated) < FEWEST or groups.max() + 1 < FOLDS:
        return prior
    means = corrected_means(part.answers, corrected_means(part.answers).mean)

    def predict(ratings: Ratings, turn: Floats) -> tuple[Floats, Floats]:
        """For the rated images and then the rest, from ratings of the scales times `turn`."""
        turned = words and replace(words, scales=(turn.T @ _unit(words.scales[part.scales])).astype(np.float32))
        predictor = Predictor(views, turned, rank=rank, tuning=tuning, seed=seed).fit(
            X[rated], ratings, groups, progress
        )
        estimate, doubt = map(np.concatenate, zip(predictor.left_out_, predictor.first_stage(X[unrated]), strict=True))
        return estimate @ np.linalg.inv(turn), doubt

    first, doubt = predict(_ratings(means.mean, means.own), np.eye(len(part.scales)))
    if len(part.scales) > 1:
        first = (first + predict(*_on_axes(means, first[: len(rated)]))[0]) / 2
    progress("Letting the scales correct each other", 0, 1)
    fold = np.append(folds(groups, FOLDS, seed), np.zeros(len(unrated), np.intp))
    cells = np.ix_(np.append(rated, unrated), part.scales)
    prior.mean[cells] = part.centre + part.sd * _cascaded(first, means.mean, fold, seed)
    prior.doubt[cells] = np.outer(doubt, (part.sd * centre_and_sd(means.mean)[1]) ** 2)
    return prior


def _ratings(mean: Floats, variance: Floats) -> Ratings:
    """A known variance is that of one draw with this SD, from so many that it is not moderated."""
    many = 10**6
    return Ratings(mean, np.full(mean.shape, many), np.sqrt(variance * many), [("", "")] * mean.shape[1])


def _on_axes(means: Means, predicted: Floats) -> tuple[Ratings, Floats]:
    """The means on the signal's principal axes once the noise is whitened, and the matrix that turns them so."""
    gaps = np.isnan(means.mean)
    filled = np.where(gaps, predicted, means.mean)
    variance = np.where(gaps, np.nanmean((means.mean - predicted) ** 2, axis=0), means.own)
    typical = variance.mean(axis=0) + 1e-6
    turn = np.linalg.inv(np.sqrt(typical)[:, None] * np.linalg.cholesky(means.correlation)).T
    turn = turn @ np.linalg.eigh(np.cov((filled @ turn).T))[1]
    shares = turn**2 * typical
    return _ratings(filled @ turn, variance / typical @ (shares / shares.sum(axis=0))), turn


def _cascaded(first: Floats, mean: Floats, fold: Integers, seed: int) -> Floats:
    """The predictor's second stage, fitted without the fold that it corrects. `mean` is for the first rows."""
    centre, sd = like = centre_and_sd(mean)
    z, second = standardise(first, like), np.empty_like(first)
    for held in range(FOLDS):
        train = np.flatnonzero(fold[: len(mean)] != held)
        cascade = Cascade(seed=seed).fit(z[train], standardise(mean[train], like))
        second[fold == held] = cascade.predict(z[fold == held])
    return centre + sd * second


def _unit(rows: Features) -> Features:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
