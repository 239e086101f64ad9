"""What people have said of a study's images, from which the rest can be learned."""

import hashlib
import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
from django.db.models import Count

from emotionspace.recognition.ratings import FEWEST, Ratings
from emotionspace.stats.arrays import Integers, Mask
from jobs.errors import Refusal, counted, listing
from surveys.models import Study
from surveys.selectors.responses import vote_counts
from surveys.selectors.studies import ratable

from .norms import StudyNorms, have_files, study_norms

FEWEST_EXAMPLES = 5  # of a category, so that each fold can test one
MOST_CATEGORIES = 100


@dataclass(frozen=True)
class Lessons:
    possible: list[str]  # of "scales", "votes" and "categories"
    notes: list[str]  # on what the study has, but too little of

    @property
    def obstacle(self) -> str:
        return " ".join(self.notes) or too_few("ratings", 0)


def lessons_of(study: Study) -> Lessons:
    """Categories are learned only if some image lacks one, or there is nothing else to learn."""
    possible, notes, norms = [], [], study_norms(study)
    with_files = ratable(study)
    counts = {"scales": int(have_files(norms.stimuli).sum()), "votes": len(votes_of(study, with_files=True))}
    for lesson, what, exists in (("scales", "ratings", norms.scales), ("votes", "votes", study.emotions)):
        if counts[lesson] >= FEWEST:
            possible.append(lesson)
        elif exists:
            notes.append(too_few(what, counts[lesson]))
    sizes = dict(with_files.values_list("category").annotate(Count("pk")))
    if (sizes.pop("", 0) or not possible) and sizes:
        usable, problem = usable_categories(pd.Series(sizes))
        possible += ["categories"] * bool(usable)
        notes += [problem] * bool(problem)
    return Lessons(possible, notes)


def ratings_of(study: Study, norms: StudyNorms, rows: Mask) -> tuple[Integers, Ratings]:
    """The ids and ratings of these rated stimuli, if they are enough to learn from."""
    if rows.sum() < FEWEST:
        raise Refusal(too_few("ratings", int(rows.sum())))
    ratings = Ratings(norms.mean, None if study.published_means else norms.n, norms.sd, list(norms.scales))
    return norms.stimuli.id.to_numpy(np.int64)[rows], ratings.of(rows)


def too_few(what: str, count: int) -> str:
    return (
        f"Predicting needs at least {FEWEST} images that have both {what} and a readable file, and this study has "
        f"{counted(count, 'such image')}."
    )


def usable_categories(sizes: pd.Series) -> tuple[list[str], str]:
    """From the number of images in each: those that can be learned, and why any cannot."""
    usable, rare = sorted(sizes.index[sizes >= FEWEST_EXAMPLES]), sizes[sizes < FEWEST_EXAMPLES].sort_index()
    lacking = f"{listing(rare.index)} {'has' if len(rare) == 1 else 'have'} fewer"
    if len(usable) < 2:
        cause = lacking if len(rare) else "there is only one"
        return [], f"Tagging takes two categories with {FEWEST_EXAMPLES} labelled images each, and {cause}."
    if len(usable) > MOST_CATEGORIES:
        return [], f"Tagging takes at most {MOST_CATEGORIES} categories, and this study has {len(usable):,}."
    return (
        usable,
        f"No image is tagged with a category of under {FEWEST_EXAMPLES} labelled images: {listing(rare.index)}."
        * bool(len(rare)),
    )


def votes_of(study: Study, with_files: bool = False) -> pd.DataFrame:
    """Counts by stimulus id, with a column for each emotion."""
    rows = vote_counts(study).exclude(stimulus__digest="") if with_files else vote_counts(study)
    table = pd.DataFrame(
        rows.values_list("stimulus", "emotion", "votes") if study.emotions else [], columns=["id", "emotion", "votes"]
    )
    table = table.astype(np.int64).pivot(index="id", columns="emotion", values="votes")
    return table.reindex(columns=range(len(study.emotions))).fillna(0).astype(float).set_axis(study.emotions, axis=1)


def categories_of(study: Study) -> pd.Series:
    """By stimulus id, of the images that have both a category and a file."""
    return pd.Series(
        dict(ratable(study).exclude(category="").order_by("pk").values_list("pk", "category")), dtype=object
    )


def fingerprint(lesson: pd.DataFrame | pd.Series) -> str:
    return hashlib.sha256(json.dumps([lesson.index.tolist(), lesson.to_numpy().tolist()]).encode()).hexdigest()
