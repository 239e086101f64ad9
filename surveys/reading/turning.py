"""Putting a file's ratings on a study's scales and range."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from jobs.errors import counted, listing

from .pairs import Poles
from .ranges import Range, settle_range
from .ratings import KINDS, Ratings


class Turned(NamedTuple):
    cells: pd.DataFrame
    range: Range | None  # the study's, once it has them
    notes: list[str]


def turn(
    ratings: Ratings, aligned: tuple[list[Poles], list[int], list[bool]], before: Range | None, given: Range | None
) -> Turned:
    """Put each rating on its scale as `pairs.align` found it, mirrored if its pair is the other way round."""
    (scales, places, turned), cells, responses = aligned, ratings.cells, ratings.responses
    given, notes = given or (Range(*ratings.range) if ratings.range else None), []
    # An attention check's answer is a point on the line, not a grade.
    is_grade = (
        np.ones(len(cells), bool)
        if responses is None
        else responses.kind.to_numpy()[cells.response] != KINDS.index("check")
    )
    names = [scales[place].name for place, is_turned in zip(places, turned, strict=True) if is_turned]
    ends = settle_range(cells[is_grade], before, given, turning=names[0] if names else "")
    placed = cells.assign(scale=np.array(places, dtype=np.int32)[cells.scale])
    if not given and ends != before:
        notes.append(f"No range was given; the ratings run from {ends}.")
    if ends and (mirrored := np.array(turned, dtype=bool)[cells.scale] & is_grade).any():
        placed["value"] = np.where(mirrored, ends.low + ends.high - cells.value, cells.value)
        notes.append(f"Turned {counted(mirrored.sum(), 'rating')} met the other way round, on {listing(names)}.")
    return Turned(placed, ends, notes)
