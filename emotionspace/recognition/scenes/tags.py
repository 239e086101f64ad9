"""Which emotions apply? The candidates for several tags an image."""

from emotionspace.recognition.contest import Candidate, Question
from emotionspace.recognition.words import Words

from .multilabel import MEASURES
from .taggers import FeatureNeighbours, TagFrequencies, TopicNeighbours, VoteRegression


def tag_question(views: dict[str, slice], words: Words | None) -> Question:
    """Y holds counts of votes. The sources are "features", with these views, and "patches"."""
    compared = {"pooled": views["pooled"]} if "pooled" in views else views
    candidates = [
        Candidate("The commonest tags", TagFrequencies()),
        Candidate("Kernel regression on the votes", VoteRegression(views, words)),
        Candidate("Features and ML-KNN", FeatureNeighbours(compared)),
        Candidate("pLSA and ML-KNN", TopicNeighbours(pairs=False), "patches"),
        Candidate("Affective-pLSA and ML-KNN", TopicNeighbours(), "patches"),
    ]
    return Question(candidates, MEASURES)
