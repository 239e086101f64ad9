"""The agglomerative information bottleneck: merge words, and keep what they say about the class."""

import numpy as np
from scipy.special import entr

from emotionspace.stats.arrays import Floats, Integers


def agglomerate(joint: Floats, size: int) -> tuple[Integers, Floats]:
    """From p(word, class), each word's group among at most `size`, and what each merge cost, in nats.

    Merging a and b lowers I(word; class) by (p(a) + p(b)) JS(p(class | a), p(class | b)), where the Jensen–Shannon
    divergence is weighted by p(a) and p(b). That is h(a + b) - h(a) - h(b), with h(a) = p(a) H(class | a).
    """
    joint, group, paid = joint.copy(), np.arange(len(joint)), []
    own = _uncertainty(joint)

    def costs_with(word: int) -> Floats:
        others = (group == np.arange(len(joint))) & (group != word)
        return np.where(others, _uncertainty(joint + joint[word]) - own - own[word], np.inf)

    costs = np.array([costs_with(word) for word in range(len(joint))])
    for _ in range(len(joint) - size):
        kept, gone = divmod(int(costs.argmin()), len(joint))
        paid.append(costs[kept, gone])
        joint[kept] += joint[gone]
        own[kept] = _uncertainty(joint[kept])
        group[group == gone] = kept
        costs[gone] = costs[:, gone] = np.inf
        costs[kept] = costs[:, kept] = costs_with(kept)
    return np.unique(group, return_inverse=True)[1], np.array(paid)


def _uncertainty(joint: Floats) -> Floats:
    return entr(joint).sum(axis=-1) - entr(joint.sum(axis=-1))
