"""Each stimulus's score for a wish, before any feedback: a weighted mean of parts that are all z-scores."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from emotionspace.selectors.spaces import required_space
from emotionspace.stats.arrays import Integers
from jobs.errors import Refusal, listing
from retrieval.models import Example
from retrieval.query import Term
from retrieval.ranking import Collection
from retrieval.wishes import Wish
from surveys.models import Study

from .catalogue import Catalogue
from .looks import phrase_direction

Singles = NDArray[np.float32]
Senses = Mapping[str, Mapping[str, float]]  # by a term's key, then by a word's name


@dataclass(frozen=True)
class Scoring:
    collection: Collection
    terms: list[Term]
    weights: dict[int, float]  # on the study's words, with the user's senses, as shares of the whole wish
    others: dict[str, Singles]  # the parts that come from the pixels, by label
    scores: Singles
    cosine_unit: float  # what a cosine of 1 scores, or 0 if the scores are no cosines
    moments: Integers | None = None  # each clip's best, among the study's; -1 for another stimulus


def score(study: Study, catalogue: Catalogue, wish: Wish, senses: Senses, example: Example | None) -> Scoring:
    holdings, vocabulary = catalogue.holdings, catalogue.vocabulary
    terms = vocabulary.parse(wish.query) if wish.query or not wish else []
    phrases = [(term, term.meaning) for term in terms if isinstance(term.meaning, str)]
    collection = catalogue.collection(wish.group, bool(phrases or wish.like or wish.example or wish.marks))
    scored = catalogue.moments if wish.moments else collection
    if wish.moments and (
        wish.like
        or wish.group
        or wish.cosine
        or any(isinstance(word, int) and word >= holdings.scales for word, _ in terms)
    ):
        raise Refusal("Moments are found by scales, phrases and an uploaded image, as everybody judges them.")
    parts = {
        vocabulary.label(term): (
            abs(term.weight),
            scored.resemblance(np.sign(term.weight) * phrase_direction(text)),
        )
        for term, text in phrases
    }
    if wish.like:
        if not len(rows := holdings.rows(wish.like)):
            raise Refusal("The example image has been removed, or has no ratings or predictions to search by.")
        parts["like the example"] = 1.0, collection.like(rows.tolist())
    if wish.example:
        parts["like your image"] = 1.0, scored.like_vector(_look_of(catalogue, example))

    total = sum(abs(term.weight) for term in terms) + bool(wish.like) + bool(wish.example)
    weights: dict[int, float] = defaultdict(float)
    for term in terms:
        if isinstance(term.meaning, int):
            weights[term.meaning] += term.weight / total
        for word, weight in vocabulary.positions(senses.get(vocabulary.key(term), {})).items():
            weights[word] += weight * abs(term.weight) / total
    if wish.cosine and total:
        if parts:
            raise Refusal("The cosine in the factor space takes only words that were rated, and no example.")
        return Scoring(collection, terms, weights, {}, *_cosines(study, catalogue, wish.group, weights))
    if wish.moments:  # a kept sense may name an emotion, which moments lack
        weights = {word: weight for word, weight in weights.items() if word < holdings.scales}
    scores = scored.match({word: weight for word, weight in weights.items() if word < holdings.profile})
    for word in weights.keys() - range(holdings.profile):
        scores += np.float32(weights[word]) * holdings.z_on(word)
    for weight, z in parts.values():
        scores += np.float32(weight / total) * z
    others = {label: z for label, (_, z) in parts.items()}
    if not wish.moments:
        return Scoring(collection, terms, weights, others, scores, 0)
    best, order = np.full(len(holdings.stimuli), -1), np.argsort(-scores, kind="stable")
    clips, first = np.unique(holdings.placed.moments.rows[order], return_index=True)
    best[clips] = order[first]
    others = {label: _at(z, best) for label, z in others.items()}
    return Scoring(collection, terms, weights, others, _at(scores, best), 0, best)


def _at(of_moments: Singles, best: Integers) -> Singles:
    return np.append(of_moments, np.float32("nan"))[best]


def _cosines(study: Study, catalogue: Catalogue, group: str, weights: dict[int, float]) -> tuple[Singles, float]:
    """The paper's f·a / (|f| |a|) in the orthogonal space, where |a|² = aᵀ Φ a, times √k for an SD of 1."""
    space = required_space(study)
    solution = space.solution
    if missing := [catalogue.holdings.words[word].name for word in weights if word not in solution.columns]:
        raise Refusal(f"The analysis does not hold {listing(missing)}, which has no direction in the factor space.")
    direction = np.array([weights.get(column, 0) for column in solution.columns]) @ solution.loadings
    unit = float(np.sqrt(solution.factors))
    direction *= unit / (np.sqrt(direction @ solution.phi @ direction) or np.inf)
    return catalogue.directions(space, group) @ direction.astype(np.float32), unit


def _look_of(catalogue: Catalogue, example: Example | None) -> Singles:
    looks = catalogue.looks
    if not example or not looks or example.extractor != looks.extractor.name:
        raise Refusal("That example image is no longer kept; upload it again.")
    return looks.reader()(np.frombuffer(example.vector, np.float32)[None])[0]
