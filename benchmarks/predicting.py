"""How well the predictor reads ratings from pixels, on the OASIS photographs and on materials.

Run as `python -m benchmarks.predicting DATA_FOLDER`. Images are sorted by name, image i is in fold i mod 10, and all
tuning happens inside the training folds. Brackets hold 95% bootstrap intervals over images, or over themes.

The ratings are by Kurdi, Lozano and Banaji 2017, Brielmann and Pelli 2019 (beauty), and Filip et al. 2025.
"""

import re
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.options import data_parser
from benchmarks.rated_images import RatedImages, load
from emotionspace.recognition.agreement import TOP, coincidence, correlations, coverage, profiles
from emotionspace.recognition.duplicates import near_duplicates
from emotionspace.recognition.learning import learn
from emotionspace.recognition.paper import FactorSVR
from emotionspace.recognition.predictor import Predictor
from emotionspace.recognition.suggestions import most_informative
from emotionspace.recognition.words import Words
from emotionspace.stats.arrays import Floats, Integers
from emotionspace.vision import classic
from emotionspace.vision.encoder import TextEncoder

FOLDS, RESAMPLES = 10, 1000
FEW, DRAWS = 60, 5  # a small study's rated images, and how many such studies are drawn from each training set
FIRST, NEXT = 30, 30  # images rated at random, and then by suggestion

# Given the training rows, the rows that get rated.
Choice = Callable[[Integers], Integers]


def fit(data: RatedImages, words: Words | None, rows: Integers) -> Predictor:
    """What `learn` fits, without the report's own cross-validation."""
    X = data.X[rows]
    return Predictor(data.views, words).fit(X, data.ratings.of(rows), near_duplicates(X, data.views))


def held_out(data: RatedImages, words: Words | None, units: Integers, choose: Choice = np.asarray) -> Floats:
    """Estimate, low and high, each images x scales. Images of one unit share a fold."""
    tables = np.empty((3, *data.ratings.mean.shape))
    for fold in range(FOLDS):
        test = units % FOLDS == fold
        prediction = fit(data, words, choose(np.flatnonzero(~test))).predict(data.X[test])
        tables[:, test] = prediction.estimate, prediction.low, prediction.high
    return tables


def by_the_paper(data: RatedImages, units: Integers) -> Floats:
    estimate = np.empty(data.ratings.mean.shape)
    for fold in range(FOLDS):
        test = units % FOLDS == fold
        estimate[test] = FactorSVR(data.views).fit(data.X[~test], data.ratings.of(~test)).predict(data.X[test])
    return estimate


def show(label: str, measure: Callable[[Integers], Floats | float], units: Integers, target: str = "") -> None:
    """Print a measure of some rows, with its interval from resampling the units."""
    rng, rows, count = np.random.default_rng(0), np.arange(len(units)), units.max() + 1
    times = rng.multinomial(count, np.full(count, 1 / count), RESAMPLES)
    low, high = np.quantile([np.atleast_1d(measure(np.repeat(rows, t[units]))) for t in times], [0.025, 0.975], axis=0)
    figures = (f"{x:.3f} [{a:.3f}, {b:.3f}]" for x, a, b in zip(np.atleast_1d(measure(rows)), low, high, strict=True))
    print(f"  {label:<42}{' / '.join(figures)}{f'   target {target}' if target else ''}", flush=True)


def mean_r(rated: Floats, estimates: list[Floats]) -> Callable[[Integers], float]:
    return lambda rows: float(np.mean([correlations(rated[rows], estimate[rows]) for estimate in estimates]))


def show_coverage(label: str, rated: Floats, runs: list[Floats], units: Integers) -> None:
    def covered(rows: Integers) -> float:
        return float(np.mean([coverage(rated[rows], low[rows], high[rows]) for _, low, high in runs]))

    show(f"{label}, coverage", covered, units, ".93 to .97")


def photographs(data: RatedImages, words: Words) -> None:
    rated, images = data.ratings.mean, np.arange(len(data.names))
    themes = np.unique([re.sub(r"\s*\d*\.\w+$", "", name) for name in data.names], return_inverse=True)[1]

    def show_r(label: str, estimate: Floats, units: Integers, target: str = "") -> None:
        show(label, lambda rows: correlations(rated[rows], estimate[rows]), units, target)

    for label, units, target in [("plain", images, ".92 / .89 / .93"), ("by theme", themes, ".87 / .85 / .90")]:
        ours = held_out(data, words, units)
        show_r(f"{label}, r", ours[0], units, target)
        show_r(f"{label}, the paper's SVR", by_the_paper(data, units), units)
        show_coverage(label, rated, [ours], units)
    show_r("classic features alone, r", held_out(replace(data, views=classic.VIEWS), None, images)[0], images)

    runs = [held_out(data, words, images, at_random(FEW, seed)) for seed in range(DRAWS)]
    wordless = [held_out(data, None, images, at_random(FEW, seed))[0] for seed in range(DRAWS)]
    show(f"from {FEW} images, mean r", mean_r(rated, [run[0] for run in runs]), images, ".81")
    show(f"from {FEW} images, without the text tower", mean_r(rated, wordless), images)
    show_coverage(f"from {FEW} images", rated, runs, images)


def materials(data: RatedImages, words: Words) -> None:
    rated, images = data.ratings.mean, np.arange(len(data.names))

    def show_both(label: str, estimate: Floats, r_target: str = "", rate_target: str = "") -> None:
        rates = coincidence(*profiles(rated, estimate), TOP)
        show(f"{label}, mean r", mean_r(rated, [estimate]), images, r_target)
        show(f"{label}, coincidence at {TOP}", lambda rows: rates[rows].mean(), images, rate_target)

    for label, ours, targets in [
        ("encoder", held_out(data, words, images), (".90", ".83")),
        ("classic features alone", held_out(replace(data, views=classic.VIEWS), None, images), (".75", "")),
    ]:
        show_both(label, ours[0], *targets)
        show_coverage(label, rated, [ours], images)
    show_both("the paper's SVR", by_the_paper(data, images))


def at_random(count: int, seed: int) -> Choice:
    rng = np.random.default_rng(seed)
    return lambda train: rng.permutation(train)[:count]


def suggestions(data: RatedImages, words: Words) -> None:
    """From the same random start, rate the suggested images next, or random ones."""
    rated, images = data.ratings.mean, np.arange(len(data.names))

    def suggested(seed: int) -> Choice:
        shuffle = at_random(len(images), seed)

        def choose(train: Integers) -> Integers:
            first, pool = np.split(shuffle(train), [FIRST])
            return np.append(first, pool[most_informative(*fit(data, words, first).covariance(data.X[pool]), NEXT)])

        return choose

    ours = mean_r(rated, [held_out(data, words, images, suggested(seed))[0] for seed in range(3)])
    chance = mean_r(rated, [held_out(data, words, images, at_random(FIRST + NEXT, seed))[0] for seed in range(3)])
    label = f"{FIRST} + {NEXT} suggested / random / gain"
    show(label, lambda rows: np.array([a := ours(rows), b := chance(rows), a - b]), images)


def main() -> None:
    arguments = data_parser(__doc__, "oasis/ and materials/").parse_args()
    for name, measure in [("oasis", photographs), ("materials", materials)]:
        data = load(arguments.data / name, arguments.cache)
        scales = [high for _, high in data.ratings.scales]
        print(f"{name}: {len(data.names)} images; {' / '.join(scales) if len(scales) < 5 else f'{len(scales)} scales'}")
        start = time.perf_counter()
        learned = learn(data.X, data.ratings, views=data.views, embed=TextEncoder().encode)
        report, words = learned.report, learned.predictor.words
        print(
            f"  learn() took {time.perf_counter() - start:.0f} s; its own report: mean r {report.r.mean():.3f}, "
            f"{report.predictable.sum()} scales predictable, {report.duplicates} near-duplicates"
        )
        assert words
        measure(data, words)
        suggestions(data, words)


if __name__ == "__main__":
    with threadpool_limits(1):  # as in the product
        main()
