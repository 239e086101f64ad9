"""jsPsych: a row per trial. A survey-likert trial's response is JSON, counted from zero."""

import functools
import json
from typing import Any

import pandas as pd

from jobs.errors import Refusal, counted, listing
from surveys.reading.background import USUAL, pseudonym, safe_ids
from surveys.reading.columns import NAMES, Choices, Role
from surveys.reading.image_names import file_name_in
from surveys.reading.table import Table
from surveys.reading.text import fold, squeeze, tidy

from .survey import Survey, named_column

RESPONSES = ["response", "responses"]  # the second until version 6.2
RATERS = [*map(squeeze, NAMES[Role.RATER]), "prolificpid", "workerid", "runid"]


def recognises(table: Table, choices: Choices) -> bool:
    names = [squeeze(name) for name in table.header]
    return "trialtype" in names and any(table.column(names.index("trialtype")).str.contains("survey-likert"))


def read(table: Table, name: str, choices: Choices) -> Survey:
    cells = table.cells.astype(str)
    names = [fold(heading) for heading in table.header]
    is_likert = cells[list(map(squeeze, names)).index("trialtype")].str.contains("survey-likert")
    sources = [names.index(each) for each in reversed(RESPONSES) if each in names]
    if not sources:
        raise Refusal("This jsPsych export has no response column.")
    raters, notes = _raters(table, cells, choices), []
    if (images := _images(table, cells[is_likert], choices)) is None:
        # Many experiments show the image in one trial, and ask about it in the next.
        before = cells[~is_likert].reindex(cells.index).groupby(raters).shift().fillna("")
        images = _images(table, before[is_likert], choices, files_only=True)
        notes.append("Each survey-likert trial was taken to be about the image of the trial before it.")
    if images is None:
        raise _which_image(table.header)

    answers, attributes = [], pd.DataFrame(index=raters.unique())
    for index, heading in enumerate(names):
        if heading in USUAL or choices.role_of(heading) == Role.ATTRIBUTE:
            attributes[heading] = cells[index][cells[index] != ""].groupby(raters).first()
    for row, text in zip(cells.index, cells[sources[0]], strict=True):
        if images.get(row):
            answers += [
                (row, raters[row], images[row], tidy(item), _text(value)) for item, value in _likert(row, text).items()
            ]
        elif text.startswith("{"):
            for item, value in _object(text).items():
                if fold(item) in USUAL or choices.role_of(item) == Role.ATTRIBUTE:
                    attributes.loc[raters[row], fold(item)] = _text(value)
    frame = pd.DataFrame(answers, columns=["row", "rater", "block", "item", "text"]).set_index("row")
    others = int((images == "").sum())
    notes += [f"Left out {counted(others, 'survey-likert trial')} with no image."] * bool(others)
    unnamed = {block for block in frame.block if "<" in block}
    return Survey("jsPsych", frame, attributes.fillna(""), unnamed, counts_from_zero=True, notes=notes)


def _raters(table: Table, cells: pd.DataFrame, choices: Choices) -> pd.Series:
    names = [squeeze(heading) for heading in table.header]
    index = named_column(table.header, choices, Role.RATER)
    index = next((names.index(each) for each in RATERS if each in names), None) if index is None else index
    if index is not None:
        return safe_ids(names[index], cells[index])
    # With no id, a file is one participant's, or several such files joined, each counting its trials anew.
    trial = (
        pd.to_numeric(cells[names.index("trialindex")], errors="coerce")
        if "trialindex" in names
        else cells.index.to_series()
    )
    run = (trial.diff() <= 0).cumsum()
    # Their times make each run's rows its own, so it is known again under any file name.
    return run.map({number: pseudonym(repr(rows.to_numpy().tolist())) for number, rows in cells.groupby(run)})


def _images(table: Table, trials: pd.DataFrame, choices: Choices, files_only: bool = False) -> pd.Series | None:
    """The author added the column, so it is known by the file names in it, or else by its heading."""
    chosen = named_column(table.header, choices, Role.IMAGE)
    every = range(len(table.header)) if chosen is None else [chosen]
    every = [index for index in every if fold(table.header[index]) not in RESPONSES and any(trials[index])]
    files = {index: trials[index].map(functools.cache(file_name_in)) for index in every}
    found = [index for index in every if any(files[index])]
    named = [index for index in every if fold(table.header[index]) in choices.landmarks and not files_only]
    candidates = [index for index in found if index in named] or found or named
    if len({tuple(files[index] if found else trials[index]) for index in candidates}) > 1:
        raise _which_image([table.header[index] for index in candidates])
    if not candidates:
        return None
    return trials[candidates[0]].where(files[candidates[0]] != "", "") if files_only else trials[candidates[0]]


def _which_image(headings: list[str]) -> Refusal:
    return Refusal(
        f"Say which of the columns {listing(headings, 12)} names the image of each jsPsych trial (--image-column)."
    )


def _object(text: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        return {}


def _likert(row: object, text: str) -> dict[str, Any]:
    if not (response := _object(text)):
        raise Refusal(f"Row {row}: the response “{text[:40]}” is not the JSON that survey-likert writes.")
    return response


def _text(value: object) -> str:
    return "" if value is None else tidy(str(value))
