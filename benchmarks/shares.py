"""How well the shares of viewers are predicted: per emotion on abstract paintings, and per grade on OASIS.

Run as `python -m benchmarks.shares DATA_FOLDER`. Paintings are sorted by name, painting i is in fold i mod 10, and
every choice happens inside the training folds. Brackets hold 95% bootstrap intervals over images.

The votes are by Machajdik and Hanbury 2010; the ratings by Kurdi, Lozano and Banaji 2017, and Brielmann and Pelli 2019.
"""

import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.labelled_images import LabelledImages, votes
from benchmarks.options import data_parser
from benchmarks.predicting import FOLDS, show
from benchmarks.printing import header, interval, row
from benchmarks.rated_images import load
from emotionspace.recognition.agreement import correlations
from emotionspace.recognition.contest import Candidate, choose, fitted, hold_contest
from emotionspace.recognition.duplicates import near_duplicates
from emotionspace.recognition.learning import learn
from emotionspace.recognition.polarity import polarities
from emotionspace.recognition.shares import MEASURES, LowRankShares, ProcessShares, grade_shares, shares_question
from emotionspace.recognition.shares.components import SIZES, family
from emotionspace.recognition.shares.measures import kl, observed
from emotionspace.recognition.words import read_words
from emotionspace.stats.arrays import Floats, Mask
from emotionspace.vision import classic
from emotionspace.vision.encoder import TextEncoder


def ablations(views: dict[str, slice]) -> list[Candidate]:
    single = {name: {view: columns for view, columns in views.items() if family(view) == name} for name in SIZES}
    return [
        Candidate("Low-rank: no low rank", LowRankShares(views, low_rank=False)),
        Candidate("Low-rank: no inverse covariance", LowRankShares(views, inverse_covariance=False)),
        *(Candidate(f"Low-rank: {name} alone", LowRankShares(one)) for name, one in single.items()),
        Candidate("Gaussian processes: no text tower", ProcessShares(views, None)),
        Candidate("Gaussian processes: classic features alone", ProcessShares(classic.VIEWS, None)),
    ]


def show_method(name: str, data: LabelledImages, train: Callable[[Mask], Candidate]) -> list[str]:
    """Print a row of the table, and return the name of what was fitted in each fold."""
    shares, names, start = np.empty(data.Y.shape), [], time.perf_counter()
    for test in np.arange(len(shares)) % FOLDS == np.arange(FOLDS)[:, None]:
        model = train(~test)
        shares[test] = model.estimator.predict_proba(data.X[test])
        names.append(model.name)
    seconds = (time.perf_counter() - start) / FOLDS
    clear = np.sum(data.Y.max(axis=1, keepdims=True) == data.Y, axis=1) == 1
    winner, signs = data.Y[clear].argmax(axis=1), polarities(data.labels)
    figures = [measure.of(data.Y, shares) for measure in MEASURES]
    figures += [shares[clear].argmax(axis=1) == winner, np.sign(shares[clear] @ signs) == signs[winner]]
    row(name, *map(interval, figures), f"{seconds:.1f}")
    return names


def paintings(folder: Path, cache: Path) -> None:
    data = votes(folder, cache)
    X, Y = data.X, data.Y
    question = shares_question(data.views, read_words([("", label) for label in data.labels], TextEncoder().encode))

    def contest(rows: Mask) -> Candidate:
        return choose(question, {"features": X[rows]}, Y[rows], near_duplicates(X[rows], data.views))

    def alone(candidate: Candidate, rows: Mask) -> Candidate:
        return fitted(candidate, {"features": X[rows]}, Y[rows])

    print(f"{folder.name}: {len(X)} images; targets: KL .40, and where one emotion wins, top .45 and polarity .82")
    header("Method", *(measure.name for measure in MEASURES), "Top emotion", "Polarity", "Seconds to train")
    winners = show_method("AffectMap", data, contest)
    for candidate in question.candidates + ablations(data.views):
        show_method(candidate.name, data, partial(alone, candidate))
    print(f"\n  winners of the folds: {dict(Counter(winners))}")
    start = time.perf_counter()
    nested = hold_contest(question, {"features": X}, Y, near_duplicates(X, data.views)).nested
    print(f"  the whole contest took {time.perf_counter() - start:.0f} s; its own report: KL {nested[0]:.3f}")


def spread(shares: Floats) -> Floats:
    """The SD of the grades."""
    grades = np.arange(shares.shape[-1])
    return np.sqrt(np.maximum(shares @ grades**2 - (shares @ grades) ** 2, 0))


def beyond(values: Floats, *means: Floats) -> Floats:
    """What is left of each scale's values after quartics in each of its `means`."""
    left = np.empty_like(values)
    for scale, column in enumerate(values.T):
        powers = np.hstack([np.vander(mean[:, scale] - mean[:, scale].mean(), 5) for mean in means])
        left[:, scale] = column - powers @ np.linalg.lstsq(powers, column)[0]
    return left


def grades(folder: Path, cache: Path) -> None:
    """By the contest's own five folds, as a study would report it."""
    data, table = load(folder, cache), pd.read_csv(folder / "ratings.csv", low_memory=False)
    scales = [high for _, high in data.ratings.scales]
    cells = pd.crosstab([table.file, table.scale], table.rating)
    cells = cells.reindex(pd.MultiIndex.from_product([data.names, scales]), fill_value=0)
    counts = cells.to_numpy(float).reshape(len(data.names), len(scales), -1)
    estimates = learn(data.X, data.ratings, views=data.views, embed=TextEncoder().encode).report.held_out
    groups, start = near_duplicates(data.X, data.views), time.perf_counter()
    result = grade_shares(data.X, counts, estimates, views=data.views, groups=groups)
    print(f"\n{folder.name}: {' / '.join(scales)}; the contest took {time.perf_counter() - start:.1f} s")
    for name, scores in zip(result.methods, result.contest.scores, strict=True):
        print(f"  KL {scores[0]:.3f}  {name}")

    counts, shares, images = counts[result.rows], result.contest.held_out, np.arange(len(result.rows))
    means, divergence = (estimates[result.rows], data.ratings.mean[result.rows]), kl(counts, shares)
    rated, predicted = spread(observed(counts)), spread(shares)
    rated_left, predicted_left = beyond(rated, *means), beyond(predicted, *means)
    show("AffectMap, KL", lambda rows: divergence[rows].mean(axis=0), images)
    show("the raters' SD, r", lambda rows: correlations(rated[rows], predicted[rows]), images)
    show(
        "the same beyond the mean, partial r", lambda rows: correlations(rated_left[rows], predicted_left[rows]), images
    )


def main() -> None:
    arguments = data_parser(__doc__, "abstract/ and oasis/").parse_args()
    paintings(arguments.data / "abstract", arguments.cache)
    grades(arguments.data / "oasis", arguments.cache)


if __name__ == "__main__":
    with threadpool_limits(1):  # as in the product
        main()
