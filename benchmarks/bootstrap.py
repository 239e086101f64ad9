"""The bootstrap and parallel analysis against R's psych, and the coverage of the intervals and regions.

Run as `OMP_NUM_THREADS=1 python -m benchmarks.bootstrap DATA_FOLDER`, so that each side has one core.
The target is ten times psych's speed.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from emotionspace.stats.arrays import Floats
from emotionspace.stats.bootstrap import over_images, over_raters
from emotionspace.stats.retention import DRAWS, chance_eigenvalues

from . import human_ratings, psych_peer
from .bootstrap_coverage import fit, loadings_held, positions_held
from .psych_peer import Seconds

T = TypeVar("T")
FITS = [("minres", "varimax"), ("ml", "oblimin")]
STUDIES = 100


def timed(work: Callable[..., T], *arguments: object) -> tuple[Seconds, T]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work(*arguments)
    return Seconds(time.perf_counter() - wall, time.process_time() - cpu), result


def report(label: str, ours: Seconds, theirs: Seconds) -> None:
    print(
        f"  {label}: {ours.wall:.3f} s against {theirs.wall:.1f} s, {theirs.wall / ours.wall:.0f}x"
        f" (CPU {ours.cpu:.3f} s against {theirs.cpu:.1f} s, {theirs.cpu / ours.cpu:.0f}x)",
        flush=True,
    )


def race(name: str, means: Floats, factors: int) -> None:
    print(f"{name}, {len(means)} x {means.shape[1]}, {factors} factors, {DRAWS:,} draws, against psych on one core")
    our_chance, _ = timed(chance_eigenvalues, ~np.isnan(means), 0)
    their_chance = psych_peer.parallel_analysis(means, DRAWS)
    report("parallel analysis", our_chance, their_chance)
    for method, rotation in FITS:
        ours, found = timed(over_images, means, fit(means, factors=factors, method=method, rotation=rotation))
        theirs, limits = psych_peer.bootstrap(means, factors, method, rotation, DRAWS)
        report(f"{method} {rotation}, bootstrap", ours, theirs)
        report(f"{method} {rotation}, both", ours + our_chance, theirs + their_chance)
        apart = np.abs([found.low, found.high] - limits)
        width = np.median((found.high - found.low) / (limits[1] - limits[0]))
        print(f"    limits from psych's: median {np.median(apart):.3f}, most {apart.max():.3f}; {width:.2f} as wide")


def intervals(name: str, means: Floats, factors: int) -> None:
    for images in sorted({60, len(means)} if len(means) > 100 else {30, len(means)}):
        for method, rotation in FITS:
            held = loadings_held(means, images, STUDIES, 200, factors=factors, method=method, rotation=rotation)
            phi = "" if np.isnan(held[1]) else f", factor correlations {held[1]:.1%}"
            print(f"  {name}, {images} images, {method} {rotation}: {held[0]:.1%}{phi}; unaligned {held[2]:.1%}")


def main(folder: Path) -> None:
    textures, oasis = (human_ratings.read(folder / name).answers for name in ("textures", "oasis"))
    materials = pd.read_csv(folder / "materials/ratings.csv", index_col="file").to_numpy(float)
    tables = [("Materials", materials, 4), ("Textures", textures.norms().mean, 2)]
    for table in tables:
        race(*table)

    print(f"Intervals that hold the whole table's aligned loadings, in {STUDIES} studies drawn from it")
    for table in tables:
        intervals(*table)

    print("Regions that hold the position from the other raters (and if that position is taken as exact)")
    for name, answers, factors, splits in ("OASIS", oasis, None, 10), ("Textures", textures, 2, 50):
        for ratings in 3, 5, 10:
            held = positions_held(answers, ratings, splits, factors=factors)
            print(f"  {name}, {ratings} ratings an image: {held[0]:.1%} ({held[1]:.1%})")
        seconds, _ = timed(over_raters, answers, fit(answers.norms().mean))
        print(f"  {name}, all ratings: {seconds.wall:.2f} s (CPU {seconds.cpu:.2f} s)")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
