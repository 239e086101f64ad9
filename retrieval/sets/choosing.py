"""Choosing disjoint sets that are far apart on one variable, and alike in the mean and spread of others.

Simulated annealing lowers the sum of two costs: each member's squared distance from its set's target, and the
imbalance, whose weight rises until it comes first. The sets are the rows of a matrix in which each column holds one
category, so no move can unbalance the categories.
"""

import numpy as np
import pandas as pd

from emotionspace.stats.arrays import Floats, Integers

# The standardised difference and the variance ratio below which nothing more is given up for balance.
AIM, AIM_OF_LISTS = (0.05, 1.1), (0.01, 1.02)
STEPS = 10_000  # a count and not a time, so that a seed gives the same sets on a busy machine
MOVES = 192  # compared at each step
SHORTLIST = 600
FREE = -1


def largest_size(category: Integers, sets: int) -> int:
    """The most members that each set can have, with the same number from each category."""
    return int((np.bincount(category) // sets).sum())


def choose(differ: Floats | None, match: Floats, category: Integers, sets: int, size: int, seed: int) -> Integers:
    """The pool's rows for each set, from low to high. `match` has a column per variable, and nothing is missing."""
    rng = np.random.default_rng(seed)
    match = match[:, np.ptp(match, axis=0) > 0]
    match = (match - match.mean(axis=0)) / match.std(axis=0)
    level = rng.random(len(match)) if differ is None else differ
    distance = np.zeros((sets, len(match))) if differ is None else _distances(differ, sets, size)
    start = _start(level, distance, category, size, rng)
    if not match.size:
        return start
    rows = _shortlist(start, level, match, category, rng)
    search = _Search(np.searchsorted(rows, start), level[rows], distance[:, rows], match[rows], category[rows], rng)
    chosen = rows[search.run(max(STEPS, 3 * start.size))]
    # Where balance leaves little room, a set can end up beyond its neighbour.
    return chosen if differ is None else chosen[np.argsort(differ[chosen].mean(axis=1), kind="stable")]


def _distances(level: Floats, sets: int, size: int) -> Floats:
    """From each set's target: the pool's two ends, and even steps between the means of its extremes."""
    ordered = np.sort(level)
    targets = np.linspace(ordered[:size].mean(), ordered[-size:].mean(), sets)
    targets[[0, -1]] = ordered[[0, -1]]
    return ((level - targets[:, None]) / np.ptp(level)) ** 2


def _start(level: Floats, distance: Floats, category: Integers, size: int, rng: np.random.Generator) -> Integers:
    """The extremes within each category; or, with nothing to differ on, a sample with the pool's mix of them."""
    sets, pool = len(distance), pd.DataFrame({"level": level, "category": category})
    pool = pool.iloc[rng.permutation(len(pool))]  # so that ties do not go by name
    levels = pool.groupby("category")["level"]
    count = levels.transform("size")
    pool["band"] = (levels.rank(method="first").astype(int) - 1) * sets // count
    pool["distance"] = distance[pool.band, pool.index]
    pool["turn"] = pool.groupby(["category", "band"]).distance.rank(method="first")
    whole = pool[pool.turn <= count // sets].assign(share=(pool.turn - 0.5) / (count // sets))
    whole = whole.sort_values(["category", "turn", "band"])
    columns = whole.index.to_numpy().reshape(-1, sets)
    cost = whole["distance" if distance.any() else "share"].to_numpy().reshape(-1, sets).sum(axis=1)
    columns = columns[np.lexsort([rng.random(len(cost)), cost])[:size]]
    return (columns if distance.any() else rng.permuted(columns, axis=1)).T


def _shortlist(start: Integers, level: Floats, match: Floats, category: Integers, rng: np.random.Generator) -> Integers:
    """Of a large pool: those near each set's level, those extreme for what is matched, and some of the rest."""
    most = max(SHORTLIST, 3 * start.shape[1])
    if len(level) <= 5 * most:
        return np.arange(len(level))
    rows = rng.permutation(np.flatnonzero(np.isin(category, category[start[0]])))
    unexplained = level[rows] - match[rows] @ np.linalg.lstsq(match, level - level.mean(), rcond=None)[0]
    orders = [abs(level[rows] - level[members].mean()) for members in start] + [unexplained, -unexplained]
    best = [rows[np.argsort(order, kind="stable")[:most]] for order in orders]
    return np.unique(np.concatenate([start.ravel(), rows[:most], *best]))


class _Search:
    """Each step lists other ways to fill one member of each set, and draws one: the cheaper, the likelier."""

    def __init__(
        self,
        start: Integers,
        level: Floats,
        distance: Floats,
        match: Floats,
        category: Integers,
        rng: np.random.Generator,
    ) -> None:
        self.chosen, self.level, self.distance, self.category, self.rng = start, level, distance, category, rng
        self.differs = bool(distance.any())
        self.sets = np.arange(len(start))[:, None]
        self.moments = np.vstack([match.T, match.T**2]) / start.shape[1]
        self.place = np.full(len(level), FREE)  # in `chosen`, flattened
        self.place[start.ravel()] = np.arange(start.size)
        self.by_category, self.counts = np.argsort(category, kind="stable"), np.bincount(category)
        self.firsts = self.counts.cumsum() - self.counts
        self.moves = int(np.clip(MOVES * 12 // (len(start) * match.shape[1]), 32, MOVES))

    def run(self, steps: int) -> Integers:
        totals = self.moments[:, self.chosen].sum(axis=2)
        weights = np.geomspace(0.03, 3000, steps)
        heats = np.geomspace(0.02, 0.0002, steps) * self.differs / self.chosen.size
        mixes = self.differs and np.count_nonzero(self.counts) > 1
        for step, (weight, heat) in enumerate(zip(weights, heats, strict=True)):
            old, new = self._other_columns() if mixes and step % 5 == 0 else self._other_members()
            after = totals[..., None] + self.moments.take(new, axis=1) - self.moments.take(old, axis=1)
            farther = (self.distance[self.sets, new] - self.distance[self.sets, old]).sum(axis=0) / self.chosen.size
            cost = farther + weight * self._imbalance(after)
            best = np.argmin(cost - heat * self.rng.gumbel(size=len(cost)))
            self._replace(old[:, best], new[:, best])
            totals = after[..., best]
            if not self.differs and cost[best] == 0:
                break
        return self.chosen

    def _imbalance(self, totals: Floats) -> Floats:
        """For each move. `totals` is by variable (means, then mean squares), set and move."""
        difference, ratio = AIM if self.differs else AIM_OF_LISTS
        mean, square = totals[: len(totals) // 2], totals[len(totals) // 2 :]
        variance = np.maximum(square - mean**2, 1e-9)
        apart = (mean.max(axis=1) - mean.min(axis=1)) / np.sqrt(variance.mean(axis=1)) - difference
        uneven = np.log(variance.max(axis=1) / variance.min(axis=1) / ratio) / 2
        return (np.maximum(apart, 0) ** 2 + np.maximum(uneven, 0) ** 2).sum(axis=0)

    def _other_members(self) -> tuple[Integers, Integers]:
        """One member gives way to another of its category, and takes that one's place if it has one."""
        sets, size = self.chosen.shape
        one, column = divmod(self.rng.integers(sets * size), size)
        leaving = self.chosen[one, column]
        coming = self._drawn_from(np.full(self.moves, self.category[leaving]))
        coming[0] = leaving
        other = self.place[coming] // size
        coming[other == one] = leaving
        # Where the old and the new are the same, that set is unchanged.
        old = np.where((self.sets == other) & (other != one), coming, leaving)
        new = np.where(self.sets == one, coming, leaving)
        return old, new

    def _other_columns(self) -> tuple[Integers, Integers]:
        """A member of every set gives way at once, which lets the mix of categories change."""
        column = self.chosen[:, self.rng.integers(self.chosen.shape[1])][:, None]
        new = self._drawn_from(np.tile(self.rng.choice(self.category, self.moves), (len(column), 1)))
        new = new[:, (self.place[new] == FREE).all(axis=0) & np.diff(np.sort(new, axis=0), axis=0).all(axis=0)]
        new = np.hstack([column, np.take_along_axis(new, self.level[new].argsort(axis=0, kind="stable"), axis=0)])
        return np.broadcast_to(column, new.shape), new

    def _drawn_from(self, categories: Integers) -> Integers:
        within = (self.rng.random(categories.shape) * self.counts[categories]).astype(int)
        return self.by_category[self.firsts[categories] + within]

    def _replace(self, old: Integers, new: Integers) -> None:
        old, new = old[old != new], new[old != new]
        places = self.place[old]
        self.place[old] = FREE
        self.place[new] = places
        self.chosen.flat[places] = new
