"""Many two-sample permutation tests at once, far into their tails, without drawing a permutation."""

import numpy as np

from .arrays import Floats, Integers, Mask
from .layout import ratio, renumber, totals

AT_ONCE = 500_000  # values; it bounds the memory


def permutation_p(test: Integers, values: Floats, first: Mask, tests: int) -> Floats:
    """For each test, twice the chance that a random choice of as many values has a sum as far out as `first` has.

    It is NaN where a group is empty or all values are equal. Thousands of tests need tails of one in a million, which
    drawing cannot reach, so the tail is a double saddlepoint approximation.
    """
    from scipy.special import gammaln

    if len(test) > AT_ONCE and tests > 1:
        half = tests // 2
        parts = (test < half, 0, half), (test >= half, half, tests - half)
        return np.concatenate([permutation_p(test[at] - start, values[at], first[at], n) for at, start, n in parts])

    n, chosen = np.bincount(test, minlength=tests), np.bincount(test[first], minlength=tests)
    p = np.full(tests, np.nan)
    values = values - ratio(totals(test, values, tests), n)[test]
    values = values / (np.abs(values).max(initial=0) or 1)
    # A test whose sum is low is mirrored, so that every tail is an upper one.
    side = np.where(totals(test[first], values[first], tests) < 0, -1, 1)
    values *= side[test]
    order = np.lexsort((-values, test))
    test, values, first = test[order], values[order], first[order]
    starts = np.flatnonzero((np.diff(test, prepend=-1) > 0) | (np.diff(values, prepend=np.inf) < -1e-9))
    testable = (chosen > 0) & (chosen < n) & (np.bincount(test[starts], minlength=tests) > 1)
    if not testable.any():
        return p

    # From here on there is a row for each distinct value of a test, the highest first.
    kept = testable[test[starts]]
    ties, taken = np.diff(starts, append=len(test))[kept], np.add.reduceat(first, starts, dtype=np.intp)[kept]
    higher = (starts - (np.cumsum(n) - n)[test[starts]])[kept]
    test, values = renumber(test[starts][kept]), values[starts][kept]
    n, chosen = n[testable], chosen[testable]
    values = values / np.sqrt(totals(test, ties * values**2) / n)[test]
    gaps = np.where(higher > 0, -np.diff(values, prepend=0), np.inf)
    step = np.minimum.reduceat(gaps, np.flatnonzero(higher == 0))

    def log_choose(n: Integers, k: Integers) -> Floats:
        return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)

    # The chance of the highest possible sum is known exactly, and no tail is smaller.
    top = np.clip(chosen[test] - higher, 0, ties)
    tail = np.exp(totals(test, log_choose(ties, top)) - log_choose(n, chosen))
    inside = np.bincount(test, top != taken) > 0
    rows = inside[test]
    if inside.any():
        observed = totals(test, taken * values)[inside]
        approximate = _tail(renumber(test[rows]), values[rows], ties[rows], chosen[inside], observed, step[inside])
        tail[inside] = np.maximum(tail[inside], approximate)
    p[testable] = np.minimum(2 * tail, 1)
    return p


def _tail(test: Integers, values: Floats, ties: Integers, chosen: Integers, observed: Floats, step: Floats) -> Floats:
    """P(sum ≥ observed) for standardised values, with a continuity correction for sums that lie `step` apart.

    Each value is chosen independently with log odds s + t · value, and (s, t) is fitted so that the expected count
    and sum are those observed. The tail is Φ(−w − log(u / w) / w), with w the root of the likelihood ratio for t = 0
    and u its Wald statistic.
    """
    from scipy.special import expit, ndtr

    n, target = totals(test, ties), np.maximum(observed - step / 2, 0)

    def loss(s: Floats, t: Floats) -> Floats:
        return totals(test, ties * np.logaddexp(0, s[test] + t[test] * values)) - s * chosen - t * target

    s, t = np.log(chosen / (n - chosen)), np.zeros(len(n))
    null = current = loss(s, t)
    for _ in range(100):
        chance = expit(s[test] + t[test] * values)
        weights = ties * chance * (1 - chance)
        weight = totals(test, weights)
        centre = totals(test, weights * values) / weight
        spread = totals(test, weights * (values - centre[test]) ** 2)
        lacking = chosen - totals(test, ties * chance)
        off = target - totals(test, ties * chance * values) - centre * lacking
        if np.max(lacking**2 / weight + off**2 / spread) < 1e-14:
            break
        move_t = off / spread
        move_s = lacking / weight - centre * move_t
        # Newton's step is shortened where it could saturate the chances, and halved where it overshoots.
        size = 1 / np.maximum(1, np.abs(move_s) / 4 + np.abs(move_t) / (4 + np.abs(t)))
        while np.any(worse := (tried := loss(s + size * move_s, t + size * move_t)) > current + 1e-9 * n):
            size[worse] /= 2
        s, t, current = s + size * move_s, t + size * move_t, tried
    w = np.sqrt(2 * np.maximum(null - current, 0))
    u = 2 * np.sinh(t * step / 2) / step * np.sqrt(weight * spread / n) / (chosen / n * (1 - chosen / n)) ** 0.5
    away = w > 1e-3  # at the centre the formula is 0 / 0
    tail = np.full(len(n), 0.5)
    tail[away] = ndtr(-w[away] - np.log(u[away] / w[away]) / w[away])
    return tail
