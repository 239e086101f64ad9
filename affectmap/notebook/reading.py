"""A DataFrame as the answers that importing it into a new study would count."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from emotionspace.stats.answers import Answers
from jobs.errors import Refusal, counted, listing
from surveys.reading import exported
from surveys.reading.columns import Choices, Role, assign_roles
from surveys.reading.layouts import read_layout
from surveys.reading.merging import CELL, occurrence, refuse_repeated_means
from surveys.reading.pairs import Poles, align
from surveys.reading.ranges import Range
from surveys.reading.ratings import KINDS, Ratings, Source
from surveys.reading.table import table_of
from surveys.reading.turning import turn


@dataclass(frozen=True)
class Sample:
    answers: Answers
    images: pd.Series  # in the order of their names, as in a study
    scales: list[str]
    range: Range
    published_means: bool
    simulated: bool
    notes: list[str]


def read_frame(frame: pd.DataFrame, columns: dict[str, str], ends: Range | None) -> Sample:
    if unknown := set(columns.values()) - set(Role):
        raise Refusal(f"A column cannot be {listing(unknown)}; the roles are {listing(Role, 20)}.")
    ratings = _ratings(frame, Choices({str(name): role for name, role in columns.items()}))
    aligned = align(ratings.scales, [])
    cells, ends, notes = turn(ratings, aligned, None, ends)
    first = _counted(ratings, cells, aligned[0])
    if not ends or first.empty:
        raise Refusal("The table holds no ratings on scales that count.")
    if len(first) < len(cells):
        others = counted(len(cells) - len(first), "rating")
        notes.append(f"Left out {others}: norms count the first of each participant who is not excluded.")

    image, images = pd.factorize(np.array(ratings.images, object)[first.image], sort=True)
    responses, response = np.unique(first.rater.to_numpy(np.int64) * len(images) + image, return_inverse=True)
    rater, stimulus = np.divmod(responses, len(images))
    grades = np.full((len(responses), len(aligned[0])), np.nan)
    grades[response, first.scale] = first.value
    people = pd.Index([at for at, each in enumerate(ratings.raters) if "origin" not in each], dtype=np.int64)
    people = people[people.isin(rater)]
    known = people.get_indexer(pd.Index(rater))  # UNKNOWN for a rater who stands for nobody
    answers, scales = Answers(stimulus, known, grades, len(images), len(people)), [each.name for each in aligned[0]]
    is_published = ratings.source == Source.MEANS
    return Sample(answers, pd.Series(images), scales, ends, is_published, ratings.simulated, ratings.notes + notes)


def _ratings(frame: pd.DataFrame, choices: Choices) -> Ratings:
    """The named levels of the index are columns like any other. Failing an image column, the index is that."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    table = table_of(frame.reset_index(named) if named else frame)
    if exported.is_exported(table):
        return exported.read_exported(table)
    roles = assign_roles(table, choices)
    if Role.IMAGE not in roles and frame.index.nlevels == 1 and not (named and roles[0] == Role.RATER):
        # Numbers may be mere row numbers, so they name images only beside nothing but means.
        is_plain = set(roles[len(named) :]) == {Role.GRADES}
        if is_plain or not pd.api.types.is_numeric_dtype(frame.index):
            table = table_of(frame.rename_axis("image").reset_index())
            roles = assign_roles(table, choices)
    return read_layout(table, roles)


def _counted(ratings: Ratings, cells: pd.DataFrame, scales: list[Poles]) -> pd.DataFrame:
    """An export of AffectMap says which of its ratings count. In any other table, each rater's first does."""
    if ratings.responses is not None:
        is_rating = ratings.responses.kind.to_numpy()[cells.response] == KINDS.index("rating")
        return cells[is_rating & np.array([not each["excluded"] for each in ratings.raters])[cells.rater]]
    if ratings.source == Source.ANONYMOUS:
        cells = cells.assign(rater=occurrence(cells, ["image", "scale"]))
    is_repeat = occurrence(cells, CELL) > 0
    if ratings.source == Source.MEANS:
        refuse_repeated_means(cells[is_repeat], ratings.images, scales)
    return cells[~is_repeat]
