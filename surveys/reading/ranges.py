"""The range of a study's ratings, which a turned pair is mirrored about."""

from typing import NamedTuple

import pandas as pd

from jobs.errors import Refusal

from .limits import RATING_SIZE

MISSING_CODES = [-9999, -999, -99, -9, 99, 999, 9999]
# This many ratings, none of them above 5, are unlikely to come from a scale of 7.
TELLING = 20


class Range(NamedTuple):
    low: float
    high: float
    fixed: bool = True  # otherwise it is only what has been seen so far

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    @property
    def is_usual(self) -> bool:
        """Whether ratings that span it show where their scale ends."""
        return self.low == -self.high or (self.low == 1 and self.high in {5, 7, 9})

    @property
    def bounds(self) -> tuple[float | None, float | None]:
        """What no estimate may pass: the range, unless that is merely what has been seen so far."""
        return (self.low, self.high) if self.fixed or self.is_usual else (None, None)


def settle_range(cells: pd.DataFrame, study: Range | None, given: Range | None, turning: str) -> Range | None:
    """The study's range once it has these ratings. `turning` names a pair that must be turned, if any."""
    if given and not -RATING_SIZE <= given.low < given.high <= RATING_SIZE:
        raise Refusal(f"The range {given} must run from a lower number to a higher one.")
    if given and study and study.fixed and given != study:
        raise Refusal(f"The study's ratings run from {study}, so a file from {given} cannot join them.")
    if given and study and not given.low <= study.low <= study.high <= given.high:
        raise Refusal(f"The study already has ratings from {study}, which the range {given} does not hold.")

    if not given and len(cells):
        _check_not_mistaken(cells, study)

    if declared := given or (study if study and study.fixed else None):
        outside = cells[(cells.value < declared.low) | (cells.value > declared.high)]
        if len(outside):
            others = f", as are {len(outside) - 1:,} more" if len(outside) > 1 else ""
            row, value = outside.row.iloc[0], outside.value.iloc[0]
            raise Refusal(f"Row {row}: the rating {value:.10g} is outside the range {declared}{others}.")
        return declared

    if not len(cells):
        return study
    ends = [float(cells.value.min()), float(cells.value.max()), *(study[:2] if study else [])]
    seen = Range(min(ends), max(ends), fixed=bool(turning))
    if turning and not seen.is_usual:
        raise Refusal(
            f"The pair “{turning}” is also met the other way round, and turning it needs the ends of the rating "
            f"scale, which ratings from {seen} do not settle; give the range (--range LOW HIGH)."
        )
    return seen


def _check_not_mistaken(cells: pd.DataFrame, study: Range | None) -> None:
    """With no range to go by, a code for "missing" or a file on another scale would pass for ratings."""
    is_code, is_fixed = cells.value.isin(MISSING_CODES), bool(study and study.fixed)
    rest = cells.value[~is_code]
    if not is_fixed and is_code.any() and rest.nunique() > 1 and rest.between(-3, 10).all():
        raise Refusal(
            f"Row {cells.row[is_code].iloc[0]}: {cells.value[is_code].iloc[0]:g} looks like a code for a missing "
            f"answer, since the other ratings run from {Range(rest.min(), rest.max())}; blank it, or give the "
            "range that holds it (--range LOW HIGH)."
        )
    own = Range(cells.value.min(), cells.value.max())
    if not study or len(cells) < TELLING or (is_fixed and own.high > study.high):  # that is refused by its row
        return
    if own.is_usual and study.is_usual and own[:2] != study[:2]:
        raise Refusal(
            f"The file's ratings run from {own} and the study's from {study}; import the file into a new study, "
            "or if both are on one scale, give its range (--range LOW HIGH)."
        )
