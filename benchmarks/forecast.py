"""Whether the forecast of raters comes true, on subsamples of real ratings.

Run as `python -m benchmarks.forecast DATA_FOLDER`. A pilot of a few ratings an image forecasts how many a margin
takes. The study then goes on to that many, and its error is measured against the other half of the raters.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.human_ratings import read
from emotionspace.stats.answers import Answers
from emotionspace.stats.arrays import Floats
from emotionspace.stats.forecast import Z, margins, ratings_needed
from emotionspace.stats.pooling import pool

REPEATS = 40
PILOT = 5
MARGINS = {"oasis": [0.8, 0.6], "textures": [50.0]}


def first(answers: Answers, arrival: np.ndarray, ratings: Floats) -> Answers:
    """Each image's first `ratings` on each scale, when raters come in the order of their `arrival`."""
    answers = answers.of(np.argsort(arrival[answers.rater], kind="stable"))
    rank = pd.DataFrame(~np.isnan(answers.grades)).groupby(answers.stimulus).cumsum().to_numpy()
    grades = np.where(rank <= ratings, answers.grades, np.nan)
    return replace(answers, grades=grades).of(np.flatnonzero(np.isfinite(grades).any(axis=1)))


def check(answers: Answers, margin: float, pooled: bool, rng: np.random.Generator) -> Floats:
    """By scale: the ratings forecast, the squared error reached with them, and how many there were to be had."""
    arrival = rng.permutation(answers.raters)
    is_early = arrival[answers.rater] < answers.raters / 2
    truth, available = answers.of(~is_early).norms(), answers.of(is_early)
    pilot = first(available, arrival, np.full(answers.scales, PILOT))
    needed = ratings_needed(margins(pilot.norms(), pool(pilot))[int(pooled)], margin)
    whole = first(available, arrival, needed)
    error = (pool(whole).estimate if pooled else whole.norms().mean) - truth.mean
    return np.array([needed, np.nanmean(error**2 - truth.sd**2 / truth.n, axis=0), whole.norms().n.mean(axis=0)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds oasis/ and textures/")
    folder, rng = parser.parse_args().data, np.random.default_rng(0)
    for name, asked in MARGINS.items():
        data = read(folder / name)
        print(f"{name}: {' / '.join(high for _, high in data.scales)}")
        for margin in asked:
            for pooled in (False, True):
                needed, squares, got = np.mean(
                    [check(data.answers, margin, pooled, rng) for _ in range(REPEATS)], axis=0
                )
                columns = (
                    " / ".join(f"{each:.{places}f}" for each in row)
                    for row, places in ((needed, 0), (got, 0), (Z * np.sqrt(squares), 2))
                )
                label = f"±{margin:g}, {'estimates' if pooled else 'means'}"
                print("  {:<18}forecast {} ratings, had {}, reached ±{}".format(label, *columns), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
