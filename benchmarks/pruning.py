"""How much of the exact top 20 survives when feedback re-scores only a shortlist.

Run as `python -m benchmarks.pruning`. The images are synthetic: clusters of unequal size in a latent space, from
which both the looks and the correlated, partly skewed scales derive. Marked images are left out of the top 20.
"""

import argparse

import numpy as np

from benchmarks import searchers
from benchmarks.predicting import show
from benchmarks.searchers import PAGE, Searcher
from emotionspace.recognition.kernels import chunks
from emotionspace.stats.arrays import Integers
from emotionspace.stats.norms import standardise
from emotionspace.vision.encoder import WIDTH
from retrieval.ranking import Collection, quantise, rank

TOP, SCALES, FACTORS, LATENT, CLUSTERS = 20, 18, 4, 48, 300


def synthetic(count: int, rng: np.random.Generator) -> tuple[Collection, Integers]:
    """A collection, and each image's cluster."""
    sizes = 1 / np.arange(5, CLUSTERS + 5)
    clusters = rng.choice(CLUSTERS, count, p=sizes / sizes.sum())
    centres, shared = rng.normal(0, 0.8, (CLUSTERS, LATENT)), rng.normal(0, 2, WIDTH)
    to_looks = rng.normal(size=(LATENT, WIDTH)) / np.sqrt(np.arange(2, LATENT + 2))[:, None]
    to_scales = rng.normal(size=(LATENT, FACTORS)) @ rng.normal(size=(FACTORS, SCALES))
    to_scales += rng.normal(0, 0.9, to_scales.shape)
    to_scales /= np.linalg.norm(to_scales, axis=0)
    z, looks = np.empty((count, SCALES)), np.empty((count, WIDTH), np.int8)
    for rows in chunks(count, 2000):
        latent = rng.normal(centres[clusters[rows]], 0.6)
        z[rows] = rng.normal(latent @ to_scales, 0.2)
        looks[rows] = quantise(rng.normal(latent @ to_looks + shared))
    z[:, ::3] = np.exp(0.4 * z[:, ::3])
    return Collection(standardise(z), looks), clusters


def kinds_of_searcher(images: Collection, clusters: Integers, rng: np.random.Generator) -> dict[str, Searcher]:
    a, b, c = rng.permutation(SCALES)[:3]
    z, end = images.z, rng.choice([-1, 1])
    asked, r = {int(a): float(end)}, end * z[:, a] @ z / len(z)
    opposed = np.abs(np.abs(r) - 0.5).argmin()
    example = rng.choice(rank(images, images.match(asked), PAGE).rows)
    return {
        "another scale": Searcher(asked, z[:, b] > 0.8),
        "a scale at r = -.5 with the query": Searcher(asked, r[opposed] * z[:, opposed] < 0),
        "a mixture": Searcher(asked, z[:, b] - z[:, c] > 1),
        "a subject": Searcher(asked, clusters == clusters[example]),
        "a fifth of the marks wrong": Searcher(asked, z[:, c] > 0.5, wrong=0.2),
        "only dislikes": Searcher(asked, np.zeros(len(z), bool)),
    }


def kept(images: Collection, searcher: Searcher, seed: int) -> float:
    _, liked, disliked = searchers.search(images, searcher, searchers.ours, seed, rounds=1 + seed % 4)
    scores, unseen = images.match(searcher.asked), np.ones(len(images), bool)
    unseen[liked + disliked] = False
    pruned, exact = (
        rank(images, scores, TOP, liked, disliked, unseen, searcher.asked, prune=prune).rows for prune in (True, False)
    )
    return float(np.isin(exact, pruned).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=1_000_000)
    parser.add_argument("--queries", type=int, default=4)
    arguments, rng = parser.parse_args(), np.random.default_rng(1)
    images, clusters = synthetic(arguments.images, rng)
    shares: dict[str, list[float]] = {}
    for seed in range(arguments.queries):
        for kind, searcher in kinds_of_searcher(images, clusters, rng).items():
            shares.setdefault(kind, []).append(kept(images, searcher, seed))
    table = np.transpose(list(shares.values()))
    print(f"Share of the exact top {TOP} kept, among {len(images):,} images, after 10 to 40 marks")
    for kind, column in zip(shares, table.T, strict=True):
        print(f"  {kind:<42}{column.mean():.3f}, at worst {column.min():.2f}")
    show("all", lambda rows: table[rows].mean(), np.arange(len(table)), ".95")


if __name__ == "__main__":
    main()
