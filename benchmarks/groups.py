"""How often shuffled genders differ, and what the true ones do. `python -m benchmarks.groups DATA_FOLDER`"""

import sys
import time
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from emotionspace.stats.groups import compare

from .human_ratings import HumanRatings, read

SHUFFLES = 2000
SUBSAMPLES = [(5, 5), (20, 20), (60, 60), (10, 200)]


def false_alarms(data: HumanRatings, sizes: tuple[int, int], raters: np.ndarray) -> str:
    """The share of random groups of these sizes that differ on any image or scale, with its 95% interval."""
    random, found = np.random.default_rng(0), 0
    answers, everybody = data.answers.of(np.isin(data.answers.rater, raters)), np.arange(data.answers.raters)
    for _ in range(SHUFFLES):
        first, second, _ = np.split(random.permutation(raters), np.cumsum(sizes))
        differences = compare(answers, np.isin(everybody, first), np.isin(everybody, second))
        found += bool(differences.differs.any() or differences.scale_differs.any())
    low, high = binomtest(found, SHUFFLES).proportion_ci()
    return f"{found / SHUFFLES:.1%} ({low:.1%} to {high:.1%})"


def report(folder: Path, subsamples: list[tuple[int, int]]) -> None:
    data = read(folder)
    women, men = data.genders == "f", data.genders == "m"
    for sizes in [(int(women.sum()), int(men.sum())), *subsamples]:
        share = false_alarms(data, sizes, np.flatnonzero(women | men))
        print(f"{folder.name}, {sizes[0]} against {sizes[1]}: {share} of {SHUFFLES} shuffles find anything")
    started = time.perf_counter()
    found = compare(data.answers, women, men)
    print(f"{folder.name}, women minus men, in {time.perf_counter() - started:.2f} s:")
    for scale in np.flatnonzero(~np.isnan(found.scale_p)):
        print(
            f"  {'|'.join(filter(None, data.scales[scale]))}: {found.differs[:, scale].sum()} of "
            f"{np.sum(~np.isnan(found.p[:, scale]))} images differ; overall {found.scale_difference[scale]:+.2f} "
            f"({found.scale_low[scale]:+.2f} to {found.scale_high[scale]:+.2f}), q = {found.scale_q[scale]:.2f}"
        )


if __name__ == "__main__":
    report(Path(sys.argv[1]) / "oasis", SUBSAMPLES)
    report(Path(sys.argv[1]) / "textures", [(3, 55)])
