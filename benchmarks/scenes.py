"""How well scenes are classed and paintings are tagged with emotions, by every method and ablation.

Run as `python -m benchmarks.scenes DATA_FOLDER`. The scenes have their own split. The paintings are sorted by name,
and painting i is in fold i mod 10. "AffectMap" is whichever method wins the contest within the training images.
Brackets hold 95% bootstrap intervals over images. Times are processor seconds, with no work shared between methods.

The scenes are by Oliva and Torralba 2001, and the paintings' votes by Machajdik and Hanbury 2010.
"""

import time
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.labelled_images import LabelledImages, scenes, votes
from benchmarks.options import data_parser
from benchmarks.printing import header, interval, row
from emotionspace.recognition.contest import Candidate, Contest, Inputs, Question, choose, fitted, hold_contest
from emotionspace.recognition.duplicates import near_duplicates
from emotionspace.recognition.scenes import applies, category_question, tag_question, tags_of
from emotionspace.recognition.scenes.bags import BagOfTopics, BagOfWords
from emotionspace.recognition.scenes.baselines import FeatureMachine
from emotionspace.recognition.scenes.categories import accuracy, brier
from emotionspace.recognition.words import Words, read_words
from emotionspace.stats.arrays import Floats, Mask
from emotionspace.vision import classic, patches
from emotionspace.vision.encoder import TextEncoder

FOLDS = 10
_interval = partial(interval, resamples=2000)

ABLATIONS = [
    Candidate("Classic features and SVM", FeatureMachine(classic.VIEWS)),
    Candidate("k-means visual words, 16 words", BagOfWords(words=16), "patches"),
    Candidate("Semantic visual words, 16 words", BagOfWords(semantic=True, words=16), "patches"),
    Candidate("k-means visual words, no bands", BagOfWords(bands=1), "patches"),
    Candidate("Semantic visual words, no bands", BagOfWords(semantic=True, bands=1), "patches"),
    Candidate("pLSA topics, no bands", BagOfTopics(beta=0, bands=1), "patches"),
    Candidate("Contextual topics, no bands", BagOfTopics(bands=1), "patches"),
]
COMPARED = [
    ("Semantic visual words", "k-means visual words"),
    ("Semantic visual words, 16 words", "k-means visual words, 16 words"),
    ("Contextual topics", "pLSA topics"),
]


def categories(data: LabelledImages) -> None:
    inputs, words = _read(data)
    question, train, truth = category_question(data.views, words), data.train, data.Y[~data.train]
    contest = _timed_contest(question, inputs, data, train)
    # The target for visual words is held to the one that cross-validation prefers, not to the best on the test.
    briers = {each.name: scores[0] for each, scores in zip(question.candidates, contest.scores, strict=True)}
    visual = min((each for each in question.candidates if each.source == "patches"), key=lambda each: briers[each.name])
    rows = [
        contest.winner._replace(name=f"AffectMap ({contest.winner.name}); target .96"),
        visual._replace(name=f"Visual words alone ({visual.name}); target .80"),
    ]
    header("Method", "Accuracy", "Brier score", "Mean confidence", "Training, s")
    right = {}
    for candidate in rows + question.candidates + ABLATIONS:
        predicted, seconds = _predicted(candidate, inputs, data.Y, train)
        right[candidate.name] = accuracy(truth, predicted)
        figures = _interval(right[candidate.name]), _interval(brier(truth, predicted))
        row(candidate.name, *figures, f"{predicted.max(axis=1).mean():.3f}", f"{seconds:.1f}")
    print()
    for first, second in COMPARED:
        print(f"{first} less {second}: accuracy {_interval(right[first] - right[second])}")


def tags(data: LabelledImages) -> None:
    inputs, words = _read(data)
    question, Y = tag_question(data.views, words), data.Y
    _timed_contest(question, inputs, data, data.train)
    names = ["AffectMap", *(candidate.name for candidate in question.candidates)]
    predicted, seconds = np.empty((len(names), *Y.shape)), np.zeros(len(names))
    for test in np.arange(len(Y)) % FOLDS == np.arange(FOLDS)[:, None]:
        winner = choose(question, _rows(inputs, ~test), Y[~test], near_duplicates(data.X[~test], data.views))
        for index, candidate in enumerate([winner, *question.candidates]):
            predicted[index, test], taken = _predicted(candidate, inputs, Y, ~test)
            seconds[index] += taken / FOLDS
    header("Method", *(measure.name for measure in question.measures), "Training, s")
    for name, each, taken in zip(names, predicted, seconds, strict=True):
        row(name, *(_interval(measure.of(Y, each)) for measure in question.measures), f"{taken:.2f}")
    precision = {name: question.measures[0].of(Y, each) for name, each in zip(names, predicted, strict=True)}
    gain = precision["Affective-pLSA and ML-KNN"] - precision["pLSA and ML-KNN"]
    print(f"\nPairs of words less single words: average precision {_interval(gain)}")
    print(f"Tags an image: {tags_of(Y).sum() / len(Y):.1f} by votes, {applies(predicted[0]).sum() / len(Y):.1f} given")


def _read(data: LabelledImages) -> tuple[Inputs, Words]:
    start = time.process_time()
    described = np.array([patches.describe(file.read_bytes()) for file in data.files], np.float16)
    each = (time.process_time() - start) / len(described)
    print(f"\n{len(described)} images; describing the patches of one takes {1000 * each:.0f} ms")
    words = read_words([("", label) for label in data.labels], TextEncoder().encode)
    return {"features": data.X, "patches": described}, words


def _timed_contest(question: Question, inputs: Inputs, data: LabelledImages, train: Mask) -> Contest:
    start = time.process_time()
    contest = hold_contest(question, _rows(inputs, train), data.Y[train], near_duplicates(data.X[train], data.views))
    nested = ", ".join(f"{m.name} {x:.3f}" for m, x in zip(question.measures, contest.nested, strict=True))
    print(f"The contest on {train.sum()} took {time.process_time() - start:.0f} s; {contest.winner.name} won; {nested}")
    return contest


def _predicted(candidate: Candidate, inputs: Inputs, Y: Floats, train: Mask) -> tuple[Floats, float]:
    """For the other images, and the time that training took."""
    seen, start = _rows(inputs, train), time.process_time()
    estimator = fitted(candidate, seen, Y[train]).estimator
    seconds = time.process_time() - start
    return estimator.predict_proba(inputs[candidate.source][~train]), seconds


def _rows(inputs: Inputs, rows: Mask) -> Inputs:
    return {source: X[rows] for source, X in inputs.items()}


def main() -> None:
    arguments = data_parser(__doc__, "scenes/ and abstract/").parse_args()
    categories(scenes(arguments.data / "scenes", arguments.cache))
    tags(votes(arguments.data / "abstract", arguments.cache))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
