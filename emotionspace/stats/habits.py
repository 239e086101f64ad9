"""Raters' habits on one scale: each one's offset, and their slopes on a few traits of the stimuli."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import Floats, Integers

ROUNDS, STEPS = 3, 6  # solutions for the habits, and EM steps on their covariance after each
LEAST_NOISE = 1e-8  # of the variance among a stimulus's ratings, so that noise-free data stay solvable


@dataclass(frozen=True)
class Habits:
    coefficients: Floats  # raters x traits
    freedom: Floats  # by rater: the degrees of freedom that their coefficients use up
    own: Floats  # by stimulus: the variance that doubt about its raters' habits adds to its mean
    shared: Floats  # by stimulus: the variance of its panel's mean habit, which no comparison of raters reveals
    panel: Integers  # by stimulus: the raters in its panel


def fit_habits(stimulus: Integers, rater: Integers, deviation: Floats, traits: Floats) -> Habits:
    """The best linear unbiased predictions of θ_r in

        rating = μ_i + traits_i · θ_r + noise,    θ_r ~ N(0, Σ),    noise ~ N(0, σ²),

    from each rating's `deviation` from its stimulus's mean. The first trait is 1. No rater or stimulus is unused.

    The μ_i are fixed effects, so a habit shows only against other raters of the same stimuli, and the raters who
    were given the sad images are not taken for gloomy. A panel is a set of raters that such comparisons connect.
    """
    from scipy.sparse import csr_array  # slow to import, and most requests never pool
    from scipy.sparse.linalg import LinearOperator, cg

    raters, (stimuli, width) = int(rater.max()) + 1, traits.shape
    design: Any = csr_array((np.ones(len(rater)), (rater, stimulus)), (raters, stimuli))
    n = np.bincount(stimulus, minlength=stimuli)
    share, within = 1 / n, len(rater) - stimuli
    squares = _outer(traits).reshape(stimuli, -1)
    gram, information = (
        (design @ each).reshape(-1, width, width) for each in (squares, squares * (1 - share[:, None]))
    )
    score = np.column_stack([np.bincount(rater, deviation * trait[stimulus]) for trait in traits.T])
    panel_of_rater, panel_of_stimulus = _panels(stimulus, rater, stimuli)
    size = np.bincount(panel_of_rater)

    def explained(theta: Floats) -> Floats:
        """Zᵀ (I - H) Z θ, where H takes each stimulus's mean."""
        means = share * np.sum(traits * (design.T @ theta), axis=1)
        return _times(gram, theta) - design @ (traits * means[:, None])

    def solve(penalty: Floats, start: Floats) -> Floats:
        inverse, shape = np.linalg.inv(information + penalty), (start.size, start.size)
        system = LinearOperator(shape, lambda x: explained(t := x.reshape(-1, width)) + t @ penalty, dtype=float)
        guess = LinearOperator(shape, lambda x: _times(inverse, x.reshape(-1, width)), dtype=float)
        return cg(system, score.ravel(), start.ravel(), rtol=1e-7, maxiter=200, M=guess)[0].reshape(-1, width)

    total = deviation @ deviation
    noise, theta = 0.7 * total / within, np.zeros((raters, width))
    spread = start = np.diag([0.2, *[0.03] * (width - 1)]) * total / within
    for _ in range(ROUNDS):
        theta = solve(penalty := noise * np.linalg.inv(spread), theta)
        # What the ratings say of each rater, with the others' habits held where they are.
        evidence = _times(information + penalty, theta)
        used = np.einsum("rjk,rkj->r", np.linalg.inv(information + penalty), information)
        freedom = used * (1 - 1 / size[panel_of_rater])
        left = total - np.sum(theta * (2 * score - explained(theta)))
        noise = max(left / max(within - freedom.sum(), 1), LEAST_NOISE * total / within)
        for _ in range(STEPS):
            doubt = np.linalg.inv(information / noise + np.linalg.inv(spread))
            level = _level(spread, doubt, panel_of_rater)
            moments = _outer(_times(doubt, evidence) / noise) + doubt + level[panel_of_rater]
            spread = moments.mean(axis=0) + LEAST_NOISE * start

    theta = solve(noise * np.linalg.inv(spread), theta)
    own = share**2 * np.sum(squares * (design.T @ doubt.reshape(raters, -1)), axis=1)
    level = level.reshape(len(level), -1)[panel_of_stimulus]
    return Habits(theta, freedom, own, np.sum(squares * level, axis=1), size[panel_of_stimulus])


def sums(group: Integers, values: Floats) -> Floats:
    return np.asarray(np.bincount(group, values), float)


def _panels(stimulus: Integers, rater: Integers, stimuli: int) -> list[Integers]:
    """The connected part of the design that each rater, and each stimulus, is in."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    raters = int(rater.max()) + 1
    links = coo_array((np.ones(len(rater)), (rater, raters + stimulus)), (raters + stimuli, raters + stimuli))
    return np.split(connected_components(links, directed=False)[1].astype(np.intp), [raters])


def _level(spread: Floats, doubt: Floats, panel: Integers) -> Floats:
    """The covariance of each panel's mean habit, in which a rater counts as far as their offset is known."""
    known = np.maximum(1 - doubt[:, 0, 0] / spread[0, 0], 1e-9)
    weight = known / np.bincount(panel, known)[panel]
    parts = weight[:, None] ** 2 * (spread - doubt).reshape(len(panel), -1)
    return np.column_stack([sums(panel, part) for part in parts.T]).reshape(-1, *spread.shape)


def _outer(rows: Floats) -> Floats:
    return rows[:, :, None] * rows[:, None, :]


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return np.einsum("rjk,rk->rj", matrices, vectors)
