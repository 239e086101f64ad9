"""Searching a study."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from emotionspace.selectors.regions import in_region
from emotionspace.stats.arrays import Floats, Integers, Mask
from jobs.errors import Refusal, counted, listing
from retrieval.models import Example
from retrieval.query import Term
from retrieval.ranking import rank
from retrieval.wishes import Wish
from surveys.models import Study
from surveys.reading.image_names import NameIndex
from surveys.reading.text import fold

from .catalogue import Catalogue
from .scoring import Scoring, Senses, score

NOTICEABLE = 0.05  # of a weight, in SDs


@dataclass(frozen=True)
class Reason:
    """One part of a wish, and how far each hit meets it."""

    label: str
    z: Floats
    values: Floats | None = None  # in the study's units, or else shares
    is_share: bool = False


@dataclass(frozen=True)
class Results:
    hits: dict[str, Any]  # by column, best first: the stimuli's fields, `score`, and the `n` behind the words asked for
    reasons: list[Reason]
    terms: list[Term]
    moved: dict[int, float]  # the weights that feedback has added, by a word's position
    total: int
    unranked: int  # stimuli with no value on something that was asked for
    notes: list[str]

    def table(self) -> pd.DataFrame:
        hits = self.hits
        columns = {"image": hits["name"], "score": hits["score"].round(10), "rated": hits["rated"]}
        return pd.DataFrame(
            {"rank": range(1, len(hits["id"]) + 1)}
            | columns
            | ({"seconds": hits["seconds"]} if "seconds" in hits else {})
        )


def search(
    study: Study,
    catalogue: Catalogue,
    wish: Wish,
    top: int,
    senses: Senses | None = None,
    example: Example | None = None,
) -> Results:
    """`example` is the uploaded image that the wish names.

    If the wish begins with one of the study's words, scores are in its units: with one adjective and no feedback, a
    score is the stimulus's estimate, mirrored if the low end was asked for. Otherwise they are z-scores, or cosines.
    """
    holdings, label = catalogue.holdings, catalogue.vocabulary.label
    if not len(holdings.stimuli):
        raise Refusal(f"“{study.name}” has no ratings to search yet.")
    if wish.unrated and not catalogue.looks:
        raise Refusal(f"“{study.name}” has no predictions yet; annotate it first.")
    if wish.group and study.is_public_view:
        raise Refusal("Only the study's researchers can search as a group.")
    scoring, allowed = score(study, catalogue, wish, senses or {}, example), _allowed(study, catalogue, wish)
    is_unscored = np.isnan(scoring.scores)
    if is_unscored.all():
        raise Refusal(f"No image has a value on {listing(map(label, scoring.terms)) or 'that'}.")
    liked, disliked = (holdings.rows(wish.marked(mark)).tolist() for mark in ("more", "less"))
    asked = {word: weight for word, weight in scoring.weights.items() if word < holdings.profile}
    ranking = rank(scoring.collection, scoring.scores, top, liked, disliked, allowed, asked or None)
    rows, lift = ranking.rows, ranking.scores.astype(float) - scoring.scores[ranking.rows]

    features = {word: catalogue.feature(word, wish.group) for word in scoring.weights}
    moments, at = holdings.placed.moments, None if scoring.moments is None else scoring.moments[rows]
    values = {word: each.values[rows] if at is None else moments.values[at, word] for word, each in features.items()}
    z = {word: (values[word] - each.centre) / (each.sd or np.inf) for word, each in features.items()}
    words = [(term, term.meaning) for term in scoring.terms if isinstance(term.meaning, int)]
    reasons = [
        Reason(_beside_value(catalogue, term), np.sign(term.weight) * z[word], values[word], holdings.is_share(word))
        for term, word in words
    ]
    reasons += [Reason(name, part[rows].astype(float)) for name, part in scoring.others.items()]
    reasons += [Reason("your feedback", lift)] * bool(wish.marks)
    n = [features[word].answers(rows) for _, word in words]
    hits = catalogue.fields(rows) | {"n": np.min(n, axis=0) if n else np.full(len(rows), None)}
    if at is not None:  # nobody rated a moment
        keyframes = pd.Series(moments.rows).groupby(moments.rows).cumcount().to_numpy()
        hits |= {"seconds": moments.seconds[at].round(2), "keyframe": keyframes[at], "n": np.zeros(len(rows), int)}
    hits["score"] = _in_units(study, catalogue, scoring, rows, z, lift)

    pool = len(is_unscored) if allowed is None else np.count_nonzero(allowed)
    unscored = np.count_nonzero(is_unscored if allowed is None else is_unscored & allowed)
    unranked = unscored + (0 if wish.among or wish.category or wish.tag or wish.region else holdings.unplaced)
    unranked *= not wish.moments
    moved = {word: float(weight) for word, weight in enumerate(ranking.moved) if abs(weight) >= NOTICEABLE}
    notes = _notes(catalogue, wish, scoring)
    return Results(hits, reasons, scoring.terms, moved, int(pool - unscored), int(unranked), notes)


def wish_by_names(
    catalogue: Catalogue, more_like: Sequence[str], less_like: Sequence[str], like: Sequence[str], **others: Any
) -> Wish:
    """A wish whose feedback and examples name their images as imported."""
    liked, disliked, examples = (stimulus_ids(catalogue, names) for names in (more_like, less_like, like))
    if set(liked) & set(disliked):
        raise Refusal("An image cannot be marked as both more and less like what you want.")
    return Wish(like=tuple(examples), marks=dict.fromkeys(liked, "more") | dict.fromkeys(disliked, "less"), **others)


def stimulus_ids(catalogue: Catalogue, names: Sequence[str]) -> list[int]:
    """The ids of the stimuli that were imported under these names."""
    stimuli = catalogue.holdings.stimuli
    found = NameIndex(stimuli.name).match(names) if names else {}
    if unknown := [name for name in names if name not in found]:
        raise Refusal(f"The study has no rated or predicted image named {listing(unknown)}.")
    return [int(stimuli.id[index]) for index in found.values()]


def _allowed(study: Study, catalogue: Catalogue, wish: Wish) -> Mask | None:
    masks = [catalogue.unrated] if wish.unrated else []
    if wish.among:
        masks.append(np.zeros(len(catalogue.unrated), bool))
        masks[-1][catalogue.holdings.rows(wish.among)] = True
    if wish.category:
        masks.append(catalogue.categories.isin(_named(wish.category, catalogue.categories.categories, "category")))
    if wish.tag:
        masks.append(catalogue.tags[_named(wish.tag, catalogue.tags, "emotion tag")[0]])
    if wish.region:
        masks.append(in_region(study, wish.region, catalogue.holdings.stimuli.id))
    return np.logical_and.reduce(masks) if masks else None


def _named(wanted: str, names: Iterable[str], kind: str) -> list[str]:
    if found := [name for name in names if fold(name) == fold(wanted)]:
        return found
    known = f"there are {listing(filter(None, names))}" if any(names) else "it has none"
    raise Refusal(f"The study has no {kind} “{wanted}”; {known}.")


def _beside_value(catalogue: Catalogue, term: Term) -> str:
    """Beside a value of 2, “not beauty” would read as two points of ugliness."""
    assert isinstance(term.meaning, int)
    low, high = catalogue.holdings.words[term.meaning]
    return catalogue.vocabulary.label(term) if low or term.weight > 0 else f"low {high}"


def _in_units(
    study: Study, catalogue: Catalogue, scoring: Scoring, rows: Integers, z: dict[int, Floats], lift: Floats
) -> Floats:
    scores = scoring.scores[rows].astype(float)
    if scoring.cosine_unit:
        return ((scores + lift) / scoring.cosine_unit).round(6)
    if not scoring.terms or not isinstance(word := scoring.terms[0].meaning, int):
        return (scores + lift).round(6)
    if not scoring.others:  # ranking is in single precision, and a score should equal its estimate to the last digit
        scores = np.sum([weight * z[each] for each, weight in scoring.weights.items()], axis=0)
    holdings, first = catalogue.holdings, catalogue.holdings.feature(word)
    ends = (study.low or 0) + (study.high or 0) if word < holdings.scales else holdings.is_share(word)
    return (first.centre if scoring.terms[0].weight > 0 else ends - first.centre) + first.sd * (scores + lift)


def _notes(catalogue: Catalogue, wish: Wish, scoring: Scoring) -> list[str]:
    holdings, notes = catalogue.holdings, []
    for phrase in (term.meaning for term in scoring.terms if isinstance(term.meaning, str)):
        close = catalogue.vocabulary.close_to(phrase)
        notes.append(
            f"Nobody rated “{phrase}”, so it is matched to the pixels by the text encoder, which is rougher."
            + f" People did rate “{close}”." * bool(close)
        )
    names = {word: holdings.words[word].name for word in scoring.weights}
    if catalogue.has_unrated and (doubtful := [names[at] for at in names if not holdings.feature(at).is_predictable]):
        notes.append(f"Predictions on {listing(doubtful)} are no better than chance.")
    if wish.category and holdings.readings.beats_chance("category"):
        notes.append("An image that was given no category goes by the one recognised in it.")
    if wish.group:
        group = catalogue.judged_by(wish.group)
        notes.append(
            f"As judged by the {counted(group.members, 'participant')} with {wish.group.replace('=', ' ', 1)}."
        )
        if lacking := [names[at] for at in names if at < holdings.scales and group.unrated_scales[at]]:
            notes.append(f"None of them rated {listing(lacking)}, so everybody's values are used there.")
        if others := [names[at] for at in names if at >= holdings.scales]:
            notes.append(f"Groups are told apart on scales only, so {listing(others)} goes by everybody.")
    return notes
