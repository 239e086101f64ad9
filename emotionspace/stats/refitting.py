"""A solution's model fitted to many other tables at once, each aligned to the solution."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Mask
from .correlation import NEGLIGIBLE, correlate, smooth
from .extraction import extract
from .matching import procrustes
from .scores import regression_scores
from .solution import SCALES_AS_AXES, Solution


@dataclass(frozen=True)
class Refits:
    """Stacks, with an entry for each table that could be fitted."""

    tables: Floats
    correlations: Floats
    loadings: Floats
    phi: Floats


def refit(tables: Floats, solution: Solution) -> Refits:
    """Fit each table, which has the solution's columns and is roughly standardised.

    A table is left out if a correlation is undefined, the fit does not converge, or an oblique factor vanishes.
    Procrustes undoes any rotation, so none is made first.
    """
    observed = ~np.isnan(tables)
    r = correlate(tables, observed)
    tables, r = _where(~np.isnan(r).any(axis=(1, 2)), tables, r)
    if not observed.all():
        r = smooth(r)
    if solution.method == SCALES_AS_AXES:
        axes = solution.loadings
        return Refits(tables, r, np.tile(axes, (len(r), 1, 1)), axes @ r @ axes)

    fit = extract(r, solution.factors, solution.method)
    turn = procrustes(fit.loadings, solution.loadings, solution.oblique)
    whole = np.sum(fit.loadings[:, :, -1] ** 2, axis=1) > NEGLIGIBLE if solution.oblique else True
    tables, r, unrotated, turn = _where(fit.converged & whole, tables, r, fit.loadings, turn)
    phi = np.tile(solution.phi, (len(r), 1, 1))
    if solution.oblique:
        phi[:] = np.linalg.pinv(turn.mT @ turn, hermitian=True)
    return Refits(tables, r, unrotated @ turn, phi)


def coordinates(tables: Floats, solution: Solution) -> Floats:
    """The rows' scores in each table's own aligned space. The tables must have the same gaps."""
    refits = refit(tables, solution)
    centred = refits.tables - np.nanmean(refits.tables, axis=1, keepdims=True)
    z = centred / np.nanstd(centred, axis=1, ddof=1, keepdims=True)
    if solution.method == SCALES_AS_AXES:
        return z * np.diag(solution.loadings)
    return regression_scores(z, refits.correlations, refits.loadings @ refits.phi)


def _where(usable: Mask | np.bool, *stacks: Floats) -> tuple[Floats, ...]:
    return stacks if usable.all() else tuple(stack[usable] for stack in stacks)
