"""Factor scores: the coordinates of stimuli."""

from collections.abc import Iterator

import numpy as np

from .arrays import Floats, Integers, Mask
from .correlation import NEGLIGIBLE


def regression_scores(z: Floats, r: Floats, structure: Floats) -> Floats:
    """Thurstone's scores, z r⁻¹ L Φ (psych's default), where `structure` is L Φ.

    A row with gaps is regressed on the scales that it has, so nothing is filled in.
    All three may be stacks, if their tables have the same gaps.
    """
    scores = np.full((*z.shape[:-1], structure.shape[-1]), np.nan)
    observed = np.asarray(~np.isnan(z).any(axis=tuple(range(z.ndim - 2))))
    for rows, has, weights in score_weights(observed, r, structure):
        scores[..., rows, :] = z[..., rows[:, None], has] @ weights
    return scores


def score_weights(observed: Mask, r: Floats, structure: Floats) -> Iterator[tuple[Integers, Integers, Floats]]:
    """For each pattern of gaps: its rows, the scales that they have, and those scales' weights."""
    packed = np.ascontiguousarray(np.packbits(observed, axis=1))  # one value a row, which sorts far faster than rows do
    _, examples, pattern_of = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
    for index, has in enumerate(map(np.flatnonzero, observed[examples])):
        if has.size:
            inverse = np.linalg.pinv(r[..., has[:, None], has], rtol=NEGLIGIBLE / r.shape[-1], hermitian=True)
            yield np.flatnonzero(pattern_of == index), has, inverse @ structure[..., has, :]
