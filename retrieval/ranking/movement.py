"""What the marks have done to a query, said in a few scales."""

import numpy as np

from emotionspace.stats.arrays import Floats

from .arrays import Singles

MOST = 3  # scales named
NOTICEABLE = 0.12  # how far a scale must move the scores, in SDs of the query's, beyond what is already explained
DISTINCT = 0.1  # the share of a scale's variance that the query and the scales already named must leave over


def movement(profiles: Singles, before: Singles, after: Singles) -> Floats:
    """Weights on the few scales that best explain the new scores, given the old: a forward stepwise regression."""
    weights = np.zeros(profiles.shape[1])
    if not len(profiles):
        return weights
    design = np.column_stack([np.ones(len(before)), before])
    table = np.column_stack([profiles, after]).astype(float)
    named: list[int] = []
    for _ in range(MOST):
        left = table - design @ np.linalg.lstsq(design, table)[0]
        variances = np.mean(left[:, :-1] ** 2, axis=0)
        effects = (
            np.abs(left[:, -1] @ left[:, :-1]) / len(left) / np.sqrt(np.where(variances > DISTINCT, variances, np.inf))
        )
        if effects.max(initial=0) < NOTICEABLE:
            break
        named.append(int(effects.argmax()))
        design = np.column_stack([design, profiles[:, named[-1]]])
    weights[named] = np.linalg.lstsq(design, table[:, -1])[0][2:]
    return weights
