"""Restricted maximum likelihood for two crossed random effects."""

import numpy as np

from .arrays import Floats
from .layout import Layout


def affordable(layout: Layout) -> bool:
    """Whether a fit takes a few seconds at most: each step handles the whole table as a dense matrix."""
    few, many = sorted(layout.shape)
    return few * many <= 1e7 and few**2 * (few + many) <= 4e9


def reml(layout: Layout, start: Floats) -> Floats:
    """The variances of image, rater and residual. R: `lme4::lmer(rating ~ (1 | image) + (1 | rater))`.

    With V = I + γa ZaZa' + γb ZbZb', it minimises log|V| + log(1'V⁻¹1) + (N − 1) log(y'Py) over the two ratios γ ≥ 0
    of a variance to the residual's. The factor with more levels, a, is absorbed in closed form.
    """
    from scipy.linalg import cho_solve, cholesky, solve_triangular
    from scipy.linalg.lapack import dpotri
    from scipy.optimize import minimize

    turned = layout.shape[0] < layout.shape[1]
    order = slice(None, None, -1 if turned else 1)
    table = (layout.counts.T if turned else layout.counts).toarray()
    n_a, n_b = (layout.per_image, layout.per_rater)[order]
    unit = layout.values.std()
    sum_a, sum_b = (sums / unit for sums in layout.sums[order])
    ratings = len(layout.values)

    def deviance(a: float, b: float) -> tuple[float, Floats, float]:
        """With its gradient, and the residual variance."""
        kept = 1 / (1 + a * n_a)
        weight, linked = n_a * kept, kept @ table
        total = weight.sum()
        mean = kept @ sum_a / total
        absorbed = table * np.sqrt(a * kept)[:, None]
        information = np.diag(n_b) - absorbed.T @ absorbed - np.outer(linked, linked / total)
        root = cholesky(np.eye(len(n_b)) + b * information, lower=True, check_finite=False)
        target = sum_b - a * (kept * sum_a) @ table - linked * mean
        score_b = cho_solve((root, True), target, check_finite=False)
        residual = (ratings - a * kept @ sum_a**2 - total * mean**2 - b * target @ score_b) / (ratings - 1)
        value = np.log(total) - np.log(kept).sum() + 2 * np.log(root.diagonal()).sum()

        cross = kept[:, None] * table - np.outer(weight, linked / total)
        score_a = kept * sum_a - weight * mean - b * (cross @ score_b)
        whitened = solve_triangular(root, cross.T, lower=True, check_finite=False)
        trace_a = total - weight @ weight / total - b * np.einsum("ij,ij", whitened, whitened)
        half_inverse = dpotri(root, lower=1)[0]
        trace_b = 2 * np.einsum("ij,ji", half_inverse, information) - half_inverse.diagonal() @ information.diagonal()
        gradient = np.array([trace_a - score_a @ score_a / residual, trace_b - score_b @ score_b / residual])
        return value + (ratings - 1) * np.log(residual), gradient, residual

    # In these coordinates the Hessian of a balanced table is about the identity, so that a few steps suffice.
    levels = np.array(table.shape)
    each, stretch = ratings / levels, np.sqrt(levels)
    residuals = {}

    def objective(at: Floats) -> tuple[float, Floats]:
        ratios = np.expm1(at / stretch) / each
        value, gradient, residuals[tuple(at)] = deviance(*ratios)
        return value, gradient * (ratios + 1 / each) / stretch

    first = np.maximum(start[:2][order], 0) / start[2]
    # The ceiling is far above any optimum, and keeps a wild step from losing all precision.
    bounds = [(0, top) for top in stretch * np.log1p(each * max(1e6, 100 * first.max()))]
    options = {"gtol": 1e-5, "ftol": 1e-13}
    best = minimize(objective, stretch * np.log1p(each * first), jac=True, bounds=bounds, options=options).x  # type: ignore[call-overload]
    return np.append((np.expm1(best / stretch) / each)[order], 1) * residuals[tuple(best)] * unit**2
