"""Simulated searchers, who type one adjective, want something more, and mark what they are shown."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from emotionspace.stats.arrays import Floats, Integers, Mask
from retrieval.ranking import Collection, rank

PAGE, ROUNDS = 10, 4
UNRELATED, HITS = 0.4, 0.15  # the largest |r| of a pair of scales, and the share of images that suit both


@dataclass(frozen=True)
class Searcher:
    """Marks `marks` images of each page, and gets the share `wrong` of them wrong."""

    asked: dict[int, float]
    hits: Mask
    marks: int = PAGE
    wrong: float = 0


# Given a query, the liked and the disliked rows, and the rows not yet seen: the next page.
Learner = Callable[[Collection, dict[int, float], list[int], list[int], Mask], Integers]


def no_feedback(images: Collection, asked: dict[int, float], _: list[int], __: list[int], unseen: Mask) -> Integers:
    return rank(images, images.match(asked), PAGE, allowed=unseen).rows


def rocchio(images: Collection, asked: dict[int, float], up: list[int], down: list[int], unseen: Mask) -> Integers:
    """The query, plus half the mean liked profile, less a quarter of the mean disliked one."""
    scores = images.match(asked)
    for rows, weight in [(up, 0.5), (down, -0.25)]:
        if rows:
            scores += weight * images.profiles @ images.profiles[rows].mean(axis=0)
    return rank(images, scores, PAGE, allowed=unseen).rows


def ours(images: Collection, asked: dict[int, float], up: list[int], down: list[int], unseen: Mask) -> Integers:
    return rank(images, images.match(asked), PAGE, up, down, unseen, asked).rows


def moved_query(images: Collection, asked: dict[int, float], up: list[int], down: list[int], unseen: Mask) -> Integers:
    """Only the few weights that the searcher is shown and may keep."""
    scores = images.match(asked)
    moved = rank(images, scores, PAGE, up, down, unseen, asked).moved
    return rank(images, scores + images.match(dict(enumerate(moved))), PAGE, allowed=unseen).rows


def search(
    images: Collection, searcher: Searcher, learner: Learner, seed: int, rounds: int = ROUNDS
) -> tuple[Floats, list[int], list[int]]:
    """The precision of each round's page, and the rows that were liked and disliked."""
    rng, unseen, precision = np.random.default_rng(seed), np.ones(len(images), bool), np.empty(rounds)
    liked: list[int] = []
    disliked: list[int] = []
    for turn in range(rounds):
        page = learner(images, searcher.asked, liked, disliked, unseen)
        unseen[page], precision[turn] = False, searcher.hits[page].mean()
        for row in rng.permutation(page)[: searcher.marks]:
            (liked if searcher.hits[row] != (rng.random() < searcher.wrong) else disliked).append(int(row))
    return precision, liked, disliked


def highest(values: Floats, share: float) -> Mask:
    return values >= np.quantile(values, 1 - share)


def wanting_a_scale(z: Floats) -> list[Searcher]:
    """Types A, and wants "A and B" or "A and not B", for every ordered pair of unrelated scales."""
    r = np.atleast_2d(np.corrcoef(z.T))
    pairs = [(a, b) for a, b in permutations(range(len(r)), 2) if abs(r[a, b]) <= UNRELATED]
    return [Searcher({a: 1}, highest(np.minimum(z[:, a], end * z[:, b]), HITS)) for a, b in pairs for end in (1, -1)]


def wanting_a_mixture(z: Floats, count: int = 200) -> list[Searcher]:
    """Types A, and also wants a random mixture of three other scales."""
    rng, searchers = np.random.default_rng(0), []
    for _ in range(count):
        a, *others = rng.permutation(z.shape[1])[:4]
        wish = z[:, others] @ rng.normal(size=len(others))
        searchers.append(Searcher({int(a): 1}, highest(np.minimum(z[:, a], wish / wish.std()), HITS)))
    return searchers


def wanting_a_subject(z: Floats, subjects: list[Mask]) -> list[Searcher]:
    """Types either end of a scale, and wants one subject from the third of the images at that end, if it has a page."""
    searchers = [
        Searcher({scale: end}, subject & highest(end * z[:, scale], 1 / 3))
        for scale in range(z.shape[1])
        for end in (1, -1)
        for subject in subjects
    ]
    return [searcher for searcher in searchers if searcher.hits.sum() >= PAGE]
