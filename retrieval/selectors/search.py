"""Searching a study."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from emotionspace.selectors.annotations import required_annotation
from emotionspace.selectors.placed import placed_stimuli
from emotionspace.stats.arrays import Floats, Integers, Mask
from emotionspace.stats.norms import standardise
from jobs.errors import Refusal, counted, listing
from retrieval.models import Example
from retrieval.query import Term
from retrieval.ranking import rank
from retrieval.wishes import Wish
from surveys.models import Study
from surveys.reading.folders import NameIndex
from surveys.reading.text import fold

from .catalogue import Catalogue
from .scoring import Scoring, Senses, score

NOTICEABLE = 0.05  # of a weight or a score, in SDs


@dataclass(frozen=True)
class Reason:
    """One part of a wish, and how far each hit meets it."""

    label: str
    z: Floats
    values: Floats | None = None  # on a scale, in the study's units


@dataclass(frozen=True)
class Results:
    hits: dict[
        str, Any
    ]  # best first, by column: the stimuli's fields, `score`, and the `n` behind the scales asked for
    reasons: list[Reason]
    terms: list[Term]
    moved: dict[int, float]  # the weights that feedback has added, by scale position
    total: int
    unranked: int  # stimuli with no value on something that was asked for
    notes: list[str]

    def table(self) -> pd.DataFrame:
        hits = self.hits
        columns = {"image": hits["name"], "score": hits["score"].round(10), "rated": hits["rated"]}
        return pd.DataFrame({"rank": range(1, len(hits["id"]) + 1)} | columns)


def search(
    study: Study,
    catalogue: Catalogue,
    wish: Wish,
    top: int,
    senses: Senses | None = None,
    example: Example | None = None,
) -> Results:
    """`example` is the uploaded image that the wish names.

    If the wish begins with a scale, scores are in its units: with one adjective and no feedback, a score is the
    stimulus's estimate, mirrored if the low end was asked for. Otherwise they are z-scores, or cosines.
    """
    placed = catalogue.placed
    if not placed.rated:
        raise Refusal(f"“{study.name}” has no ratings to search yet.")
    if wish.unrated and not placed.predicted:
        required_annotation(study)
    if wish.group and study.is_public_view:
        raise Refusal("Only the study's researchers can search as a group.")
    scoring, allowed = score(study, catalogue, wish, senses or {}, example), _allowed(catalogue, wish)
    is_unscored = np.isnan(scoring.scores)
    if is_unscored.all():
        raise Refusal(f"No image has a value on {listing(map(catalogue.vocabulary.label, scoring.terms))}.")
    liked, disliked = (placed.rows(wish.marked(mark)).tolist() for mark in ("more", "less"))
    ranking = rank(scoring.collection, scoring.scores, top, liked, disliked, allowed, scoring.weights or None)
    rows, lift = ranking.rows, ranking.scores.astype(float) - scoring.scores[ranking.rows]

    group = catalogue.judged_by(wish.group) if wish.group else None
    values = (group.values if group else placed.values)[rows]
    z = standardise(values, like=placed.centre_and_sd)
    scales = [term for term in scoring.terms if isinstance(term.meaning, int)]
    reasons = [
        Reason(
            catalogue.vocabulary.label(term),
            np.sign(term.weight) * z[:, int(term.meaning)],
            values[:, int(term.meaning)],
        )
        for term in scales
    ]
    reasons += [Reason(label, part[rows].astype(float)) for label, part in scoring.others.items()]
    reasons += [Reason("your feedback", lift)] * bool(wish.marks)

    n, counts = np.zeros(len(rows), int), (group.n if group else placed.norms.n)[rows[rows < placed.rated]]
    n[rows < placed.rated] = (counts[:, [int(term.meaning) for term in scales]] if scales else counts).min(axis=1)
    hits = catalogue.fields(rows) | {"score": _in_units(study, catalogue, scoring, rows, z, lift), "n": n}
    pool = len(is_unscored) if allowed is None else np.count_nonzero(allowed)
    unscored = np.count_nonzero(is_unscored if allowed is None else is_unscored & allowed)
    unranked = unscored + (0 if wish.among or wish.category else placed.unplaced)
    moved = {scale: float(weight) for scale, weight in enumerate(ranking.moved) if abs(weight) >= NOTICEABLE}
    return Results(
        hits, reasons, scoring.terms, moved, int(pool - unscored), int(unranked), _notes(catalogue, wish, scoring)
    )


def stimulus_ids(study: Study, names: Sequence[str]) -> list[int]:
    """The ids of the stimuli that were imported under these names."""
    stimuli = placed_stimuli(study).stimuli
    found = NameIndex(stimuli.name).match(names) if names else {}
    if unknown := [name for name in names if name not in found]:
        raise Refusal(f"The study has no rated or predicted image named {listing(unknown)}.")
    return [int(stimuli.id[index]) for index in found.values()]


def _allowed(catalogue: Catalogue, wish: Wish) -> Mask | None:
    if not (wish.among or wish.unrated or wish.category):
        return None
    placed = catalogue.placed
    allowed = np.full(len(placed.stimuli), not wish.among)
    allowed[placed.rows(wish.among)] = True
    allowed[: placed.rated * wish.unrated] = False
    if wish.category:
        names = catalogue.categories.categories
        if not (codes := [code for code, name in enumerate(names) if fold(name) == fold(wish.category)]):
            known = f"there are {listing(filter(None, names))}" if any(names) else "it has none"
            raise Refusal(f"The study has no category “{wish.category}”; {known}.")
        allowed &= np.isin(catalogue.categories.codes, codes)
    return allowed


def _in_units(study: Study, catalogue: Catalogue, scoring: Scoring, rows: Integers, z: Floats, lift: Floats) -> Floats:
    scores = scoring.scores[rows].astype(float)
    if scoring.cosine_unit:
        return ((scores + lift) / scoring.cosine_unit).round(6)
    if not scoring.terms or not isinstance((first := scoring.terms[0]).meaning, int):
        return (scores + lift).round(6)
    if not scoring.others:  # ranking is in single precision, and a score should equal its estimate to the last digit
        scores = z[:, list(scoring.weights)] @ list(scoring.weights.values())
    centre, sd = (each[first.meaning] for each in catalogue.placed.centre_and_sd)
    return (centre if first.weight > 0 else (study.low or 0) + (study.high or 0) - centre) + sd * (scores + lift)


def _notes(catalogue: Catalogue, wish: Wish, scoring: Scoring) -> list[str]:
    placed, names, notes = catalogue.placed, catalogue.placed.norms.scale_names, []
    for phrase in (term.meaning for term in scoring.terms if isinstance(term.meaning, str)):
        close = catalogue.vocabulary.close_to(phrase)
        notes.append(
            f"Nobody rated “{phrase}”, so it is matched to the pixels by the text encoder, which is rougher."
            + f" People did rate “{close}”." * bool(close)
        )
    if placed.predicted and (doubtful := [names[scale] for scale in scoring.weights if not placed.predictable[scale]]):
        notes.append(f"Predictions on {listing(doubtful)} are no better than chance.")
    if wish.group:
        group = catalogue.judged_by(wish.group)
        notes.append(
            f"As judged by the {counted(group.members, 'participant')} with {wish.group.replace('=', ' ', 1)}."
        )
        if lacking := [names[scale] for scale in scoring.weights if group.unrated_scales[scale]]:
            notes.append(f"None of them rated {listing(lacking)}, so everybody's values are used there.")
    return notes
