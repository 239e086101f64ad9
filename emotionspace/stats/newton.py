"""Newton's method within bounds, for many small problems at once."""

from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dposv

from .arrays import Floats, Integers, Mask

MOST_STEPS = 500
FLAT = 1e-7
FIRST_DAMPING, LEAST_DAMPING = 0.03, 1e-9

# From which problems, and a point for each: their values, gradients and Hessians.
Objective = Callable[[Integers, Floats], tuple[Floats, Floats, Floats]]


def minimise(objective: Objective, start: Floats, low: float, high: float) -> tuple[Floats, Mask]:
    """A local minimum for each row of `start`, and whether it was reached. No row affects another.

    Steps are damped (Levenberg and Marquardt): less after one that went downhill, more after one that did not.
    """
    x, damping = start.copy(), np.full(len(start), FIRST_DAMPING)
    value, gradient, hessian = objective(np.arange(len(x)), x)
    for _ in range(MOST_STEPS):
        free = ~((x <= low) & (gradient > 0) | (x >= high) & (gradient < 0))
        settled = np.abs(gradient * free).max(axis=1) < FLAT
        if settled.all():
            break
        at = np.flatnonzero(~settled)
        curvature = hessian[at] * (free[at, :, None] & free[at, None, :])
        step, damping[at] = _steps(curvature, (gradient * free)[at], damping[at])
        trial = np.clip(x[at] - step, low, high)
        new = objective(at, trial)
        # The last step gains less than the rounding error of the value.
        better = new[0] <= value[at] + 1e-12 * (1 + np.abs(value[at]))
        for kept, tried in zip((x, value, gradient, hessian), (trial, *new), strict=True):
            kept[at[better]] = tried[better]
        damping[at] = np.where(better, np.maximum(damping[at] / 10, LEAST_DAMPING), np.maximum(damping[at] * 10, 1e-3))
    return x, settled


def _steps(hessian: Floats, gradient: Floats, damping: Floats) -> tuple[Floats, Floats]:
    """(H + λI)⁻¹g and λ, which is raised where the sum is not positive definite: such a step may seek a saddle."""
    identity = np.eye(gradient.shape[1])
    steps, damping = np.empty_like(gradient), damping.copy()
    # One at a time, because NumPy's Cholesky factorisation of a stack does not say which matrix failed.
    for index, damped in enumerate(hessian + damping[:, None, None] * identity):
        _, steps[index], failed = dposv(damped, gradient[index])
        if failed:
            damping[index] += 2 * abs(np.linalg.eigvalsh(hessian[index])[0])
            steps[index] = np.linalg.solve(hessian[index] + damping[index] * identity, gradient[index])
    return steps, damping
