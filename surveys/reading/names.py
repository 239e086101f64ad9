"""Columns of names, as indexes into their distinct values."""

import numpy as np
import pandas as pd

from jobs.errors import Refusal

from . import limits
from .numbers import MISSING
from .table import Table, recode

SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average"}


def read_names(table: Table, index: int, needed: np.ndarray, any_case: bool = True) -> tuple[np.ndarray, list[str]]:
    """Each row's index (-1 if blank) among the column's names as first spelt. `needed` rows cannot be blank."""
    column = _first_spelling(table.column(index)) if any_case else table.column(index)
    texts, heading = column.cat.categories.tolist(), table.header[index]
    if (blank := (column == "") & needed).any():
        raise Refusal(f"Row {blank.idxmax()} has an answer but nothing in column “{heading}”.")
    if len(longest := max(texts, key=len)) > limits.NAME_LENGTH:
        row = (column == longest).idxmax()
        raise Refusal(f"Row {row}: the name in column “{heading}” is over {limits.NAME_LENGTH} characters long.")
    texts = [text for text in texts if text]
    return column.cat.set_categories(texts).cat.codes.to_numpy(dtype=np.int32), texts


def read_attributes(
    table: Table, columns: dict[str, int], rater: np.ndarray, labels: list[str], verbatim: bool = False
) -> list[dict[str, str]]:
    """Each participant's one answer in each of these columns. Unless `verbatim`, NA is none, and case is evened."""
    attributes: list[dict[str, str]] = [{} for _ in labels]
    missing = {""} if verbatim else MISSING
    for name, index in columns.items():
        column = table.column(index) if verbatim else _first_spelling(table.column(index))
        pairs = pd.Series(rater * np.int64(len(column.cat.categories)) + column.cat.codes.to_numpy())
        firsts = np.flatnonzero(~pairs.duplicated() & (rater >= 0))
        for (row, answer), who in zip(column.iloc[firsts].items(), rater[firsts], strict=True):
            if answer.lower() not in missing and attributes[who].setdefault(name, answer) != answer:
                raise Refusal(
                    f"Row {row}: participant “{labels[who]}” has the {name} “{answer}” here and "
                    f"“{attributes[who][name]}” above; two people may share an id, or if the column is not "
                    f"about participants, leave it out (--ignore)."
                )
    return attributes


def refuse_summary_row(table: Table, index: int) -> None:
    column = table.column(index)
    for row, text in column.tail(3).items():
        if text.casefold().rstrip(":") in SUMMARIES and (column == text).sum() == 1:
            raise Refusal(f"Row {row} (“{text}”) looks like a summary of the rows above; delete it.")


def _first_spelling(column: pd.Series) -> pd.Series:
    spellings: dict[str, str] = {}
    return recode(column, lambda text: spellings.setdefault(text.casefold(), text))
