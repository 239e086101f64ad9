"""The paper's method, as we reconstruct it: low-rank multi-view regression with a sparse inverse covariance."""

import warnings
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import ConvergenceWarning

from emotionspace.stats.arrays import Floats, Integers

from ..agreement import average
from ..kernels import Features
from .admm import Precision, Weights
from .baselines import departures, floored, mean_shares
from .components import Components
from .measures import kl

ROUNDS, TOLERANCE = 50, 1e-3
EPSILON = 0.1  # of the shares' mean variance; without it S is singular, because shares sum to one
STRENGTHS, AGREEMENTS, INNER_FOLDS = (0.125, 0.25, 0.5, 1.0), (0.03, 0.3, 1.0), 3


class LowRankRegression(BaseEstimator):
    """With R = P - X W for the centred shares P, and S = RᵀR / n + agreement · WᵀMW + εI, minimises

        tr(S Ω) - log|Ω| + λ₁ |W|_* + λ₂ |W|_2,1 + λ₃ |Ω|_1,off-diagonal

    in W and Ω by turns. WᵀMW is the scatter of the views' own predictions about their mean, and `family` numbers the
    view of each column of X. Each λ is a multiple of the size that noise alone would give its term's gradient:
    `strength` is shared between λ₁ and λ₂, and λ₃ has a multiple of one.

    Y may also be images x scales x grades, which is a separate problem for each scale.
    """

    def __init__(
        self,
        family: Integers,
        *,
        strength: float = 0.5,
        agreement: float = 0.1,
        low_rank: bool = True,
        inverse_covariance: bool = True,
    ) -> None:
        self.family = family
        self.strength = strength
        self.agreement = agreement
        self.low_rank = low_rank
        self.inverse_covariance = inverse_covariance

    def fit(self, X: Floats, Y: Floats) -> Self:
        self.mean_, self._centre = mean_shares(Y), X.mean(axis=0)
        X, labels = X - self._centre, Y.shape[-1]
        P = departures(Y, self.mean_).reshape(len(Y), -1, labels).swapaxes(0, 1)
        voted = Y.sum(axis=-1).reshape(len(Y), -1).T > 0
        n = np.maximum(voted.sum(axis=1), 1)
        gram = np.array([X[rows].T @ X[rows] for rows in voted]) / n[:, None, None]
        C, scatter = X.T @ P / n[:, None, None], P.mT @ P / n[:, None, None]
        same_view = self.family[:, None] == self.family
        A = gram * (1 + self.agreement * (same_view - 1 / len(np.unique(self.family))))
        variance = np.maximum(np.einsum("pjj->p", scatter) / labels, 1e-8)
        scatter += EPSILON * variance[:, None, None] * np.eye(labels)

        noise = 2 * self.strength * np.sqrt(np.einsum("pjj->p", gram) / X.shape[1] / variance / n)
        share = 0.8 if self.low_rank else 0
        nuclear = share * noise * (np.sqrt(X.shape[1]) + np.sqrt(labels))
        rows, links = (1 - share) * noise * 2 * np.sqrt(labels), variance / np.sqrt(n)

        def S(W: Floats) -> Floats:
            return scatter + W.mT @ A @ W - W.mT @ C - C.mT @ W

        def objective(W: Floats, precision: Floats) -> Floats:
            values = np.linalg.eigvalsh(precision)
            fit = np.sum(S(W) * precision, axis=(1, 2)) - np.log(np.maximum(values, 1e-300)).sum(axis=1)
            sizes = nuclear * np.linalg.norm(W, "nuc", axis=(1, 2)) + rows * np.linalg.norm(W, axis=2).sum(axis=1)
            return fit + sizes + links * np.sum(np.abs(precision) * (1 - np.eye(labels)), axis=(1, 2))

        W, precision = np.zeros_like(C), np.eye(labels) / variance[:, None, None]
        weights, lasso = Weights(A, C, nuclear, rows), Precision(links, precision)
        self.objective_ = [objective(W, precision)]
        for _ in range(ROUNDS):
            # ADMM stops short of the minimum, so a step that would raise the objective is not taken.
            proposed = weights.solve(precision)
            W = np.where((objective(proposed, precision) <= self.objective_[-1])[:, None, None], proposed, W)
            if self.inverse_covariance:
                proposed = lasso.solve(S(W))
                better = objective(W, proposed) <= objective(W, precision)
                precision = np.where(better[:, None, None], proposed, precision)
            self.objective_.append(objective(W, precision))
            if np.max(self.objective_[-2] - self.objective_[-1]) < TOLERANCE * labels:
                break
        else:
            warnings.warn(f"The low-rank model did not converge in {ROUNDS} rounds.", ConvergenceWarning, stacklevel=2)
        self.weights_ = W
        return self

    def predict_proba(self, X: Floats) -> Floats:
        change = ((X - self._centre) @ self.weights_).swapaxes(0, 1).reshape(len(X), *self.mean_.shape)
        return floored(self.mean_ + change, self.mean_)


class LowRankShares(BaseEstimator):
    """`LowRankRegression` on the colour, texture, shape and encoder views, tuned by three-fold cross-validation."""

    def __init__(self, views: dict[str, slice], *, low_rank: bool = True, inverse_covariance: bool = True) -> None:
        self.views = views
        self.low_rank = low_rank
        self.inverse_covariance = inverse_covariance

    def fit(self, X: Features, Y: Floats) -> Self:
        self._components = Components(self.views).fit(X)
        points, fold_of = self._components.transform(X), np.arange(len(X)) % INNER_FOLDS
        model = LowRankRegression(
            self._components.family_, low_rank=self.low_rank, inverse_covariance=self.inverse_covariance
        )

        def loss(setting: LowRankRegression) -> float:
            predicted = np.empty(Y.shape)
            for test in fold_of == np.arange(INNER_FOLDS)[:, None]:
                predicted[test] = setting.fit(points[~test], Y[~test]).predict_proba(points[test])
            return float(average(kl(Y, predicted)))

        settings = [clone(model).set_params(strength=s, agreement=a) for s in STRENGTHS for a in AGREEMENTS]
        self.model_ = min(settings, key=loss).fit(points, Y)
        return self

    def predict_proba(self, X: Features) -> Floats:
        return self.model_.predict_proba(self._components.transform(X))
