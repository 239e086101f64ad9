"""What scene is it? The candidates for one category an image, and how they are judged."""

import numpy as np

from emotionspace.recognition.contest import Candidate, Measure, Question
from emotionspace.recognition.words import Words
from emotionspace.stats.arrays import Floats

from .bags import BagOfTopics, BagOfWords
from .baselines import FeatureMachine, Frequencies


def category_question(views: dict[str, slice], words: Words | None) -> Question:
    """Y is one-hot. The sources are "features", with these views, and "patches"."""
    candidates = [Candidate("The commonest category", Frequencies())]
    if "pooled" in views:
        candidates.append(Candidate("Encoder and SVM", FeatureMachine({"pooled": views["pooled"]})))
    candidates.append(Candidate("All features and SVM", FeatureMachine(views)))
    if words:
        candidates.append(Candidate("All features, the categories' names and SVM", FeatureMachine(views, words)))
    candidates += [
        Candidate("k-means visual words", BagOfWords(), "patches"),
        Candidate("Semantic visual words", BagOfWords(semantic=True), "patches"),
        Candidate("pLSA topics", BagOfTopics(beta=0), "patches"),
        Candidate("Contextual topics", BagOfTopics(), "patches"),
    ]
    # Accuracy is too coarse to choose by: on a few dozen images the candidates tie, or differ by luck.
    return Question(candidates, [Measure("Brier score", brier, False), Measure("Accuracy", accuracy, True)])


def brier(Y: Floats, predicted: Floats) -> Floats:
    """The sum over categories of (p - y)²: 0 when sure and right, 2 when sure and wrong."""
    return np.sum((predicted - Y) ** 2, axis=1)


def accuracy(Y: Floats, predicted: Floats) -> Floats:
    return Y[np.arange(len(Y)), predicted.argmax(axis=1)].astype(float)
