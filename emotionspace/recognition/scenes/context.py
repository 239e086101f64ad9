"""Topics that suit their neighbours: a Markov random field on the grid of patches."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from emotionspace.recognition.kernels import Singles
from emotionspace.stats.arrays import Integers

from .grids import neighbours

SWEEPS = 50


def affinities(labels: Integers, topics: int) -> Singles:
    """psi(z, z') = log P(z, z') / (P(z) P(z')) over neighbouring patches, with one added to each pair's count."""
    first, second = neighbours(labels)
    pairs = np.bincount((first * topics + second).ravel(), minlength=topics**2).reshape(topics, topics)
    joint = (pairs + pairs.T + 1) / (2 * pairs.sum() + topics**2)
    return np.log(joint / np.outer(joint.sum(axis=1), joint.sum(axis=0))).astype(np.float32)


def relabel(evidence: Singles, psi: Singles, beta: float, sweeps: int = SWEEPS) -> Integers:
    """Iterated conditional modes on sum_i evidence_i(z_i) + beta sum_{i ~ j} psi(z_i, z_j).

    `evidence` is images x rows x columns x topics. The squares of one colour on a chessboard have no neighbours of
    that colour, so they can all move at once and the sum still cannot fall.
    """
    if not beta:
        return evidence.argmax(axis=-1)
    # A border of one more label, which has no affinity, gives every patch four neighbours.
    labels = np.pad(evidence.argmax(axis=-1), [(0, 0), (1, 1), (1, 1)], constant_values=len(psi))
    pull = np.pad(np.float32(beta) * psi, [(0, 1), (0, 0)])
    inside, black = labels[:, 1:-1, 1:-1], np.indices(evidence.shape[1:3]).sum(axis=0) % 2 == 0
    around = [np.s_[:, :-2, 1:-1], np.s_[:, 2:, 1:-1], np.s_[:, 1:-1, :-2], np.s_[:, 1:-1, 2:]]
    unsettled = np.ones(inside.shape, bool)
    for _ in range(sweeps):
        for colour in (black, ~black):
            at = np.nonzero(unsettled & colour)
            best = sum((pull[labels[side][at]] for side in around), evidence[at]).argmax(axis=-1)
            moved = np.zeros(labels.shape, bool)
            moved[:, 1:-1, 1:-1][at] = best != inside[at]
            inside[at] = best
            # Only a patch whose neighbour has just moved needs another look.
            unsettled = (unsettled & ~colour) | np.logical_or.reduce([moved[side] for side in around])
        if not unsettled.any():
            return inside
    warnings.warn(f"The topics did not settle in {sweeps} sweeps.", ConvergenceWarning, stacklevel=2)
    return inside
