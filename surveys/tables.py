"""A study's raw data as flat tables. surveys.reading.exported describes the columns, and reads them back."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from .models import Participant, Response, Study
from .reading.exported import CLASH, FIXED, MARKER
from .reading.ratings import KINDS, Source
from .reading.text import squeeze
from .selectors import coverage as coverage_selectors
from .selectors import participants as participant_selectors
from .selectors import responses
from .selectors.studies import poles_of, real_participants


def wide(study: Study, recruiter_ids: bool = False) -> pd.DataFrame:
    """A row per response, and a column per scale."""
    before, grades, after = _responses(study, recruiter_ids)
    names = _free_names((poles.name for poles in poles_of(study)), taken=before.columns)
    return pd.concat([before, pd.DataFrame(grades, columns=names), after], axis=1)


def long(study: Study, recruiter_ids: bool = False) -> pd.DataFrame:
    """A row per grade. A response with none, such as a skipped image, still has its row."""
    before, grades, after = _responses(study, recruiter_ids)
    names, given = [poles.name for poles in poles_of(study)], ~np.isnan(grades)
    has_row = np.column_stack([given, ~given.any(axis=1)])
    scale = np.broadcast_to(np.array([*range(len(names)), -1], np.int16), has_row.shape)[has_row]
    response, rating = np.repeat(np.arange(len(grades)), has_row.sum(axis=1)), np.full(len(scale), np.nan)
    rating[scale >= 0] = grades[given]
    del grades
    middle = {
        "scale": pd.Categorical.from_codes(scale, pd.Index(names)),
        "scale_number": pd.arrays.IntegerArray(scale + 1, scale < 0),
        "rating": rating,
    }
    if "layout" in after:
        # By layout and scale: the line that it was shown on, negative if it was swapped.
        shown = np.zeros((len(after.layout.cat.categories), len(names) + 1), np.int16)
        for code, layout in enumerate(after.layout.cat.categories):
            for line, number in enumerate(map(int, layout.split()), 1):
                shown[code, abs(number) - 1] = line * np.sign(number)
        lines = shown[after.layout.cat.codes.to_numpy()[response], scale]
        line_of = pd.Series(pd.arrays.IntegerArray(lines, lines == 0))
        middle |= {"shown_line": line_of.abs(), "shown_swapped": line_of < 0}

    def by_grade(part: pd.DataFrame) -> dict[str, Any]:
        return {name: part.pop(name).array.take(response) for name in list(part.columns)}

    return pd.DataFrame(by_grade(before) | middle | by_grade(after), copy=False)


def participants(study: Study, recruiter_ids: bool = False) -> pd.DataFrame:
    people = participant_selectors.participants(study).reset_index(drop=True)
    who = people[["label", "outside_id"][: 1 + recruiter_ids]].rename(
        columns={"label": "participant", "outside_id": "recruiter_id"}
    )
    names = [
        "status",
        "excluded",
        "responses",
        "skipped",
        "minutes",
        "seconds",
        "agreement",
        "checks",
        "failed_checks",
        "repeat_change",
    ]
    measures = people[names].assign(flags=people["flags"].map("; ".join))
    return pd.concat([who, _attributes(people.attributes, taken=measures.columns), measures], axis=1)


def exclusions(study: Study) -> pd.DataFrame:
    people = participants(study)
    return people.loc[people.excluded != "", ["participant", "excluded", "responses", "flags"]]


def votes(study: Study) -> pd.DataFrame:
    """In the layout that `import --votes` reads."""
    rows = responses.vote_counts(study).values_list("stimulus__name", "emotion", "votes")
    counts = pd.DataFrame(rows, columns=["image", "emotion", "votes"]).pivot_table("votes", "image", "emotion", "sum")
    counts = counts.reindex(columns=range(len(study.emotions))).fillna(0).astype(int).set_axis(study.emotions, axis=1)
    return counts.rename(columns={"image": "image" + CLASH}).reset_index()


def coverage(study: Study) -> pd.DataFrame:
    images = coverage_selectors.coverage(study).sort_values("name").rename(columns={"name": "image"})
    return images[["image", "category", "rated", "skipped", "held"]]


def _responses(study: Study, recruiter_ids: bool) -> tuple[pd.DataFrame, np.ndarray, pd.DataFrame]:
    """Every response's grades, with the columns that go before and after them. Unused ones are left out."""
    fields = ["participant", "stimulus", "kind", "emotion", "skipped", "position", "milliseconds", "asked"]
    loaded = responses.load(responses.all_responses(study).order_by("participant", "pk"), study.scales.count(), *fields)
    fields = ["id", "label", "outside_id", "attributes", "excluded", "layout", "origin"]
    people = pd.DataFrame(real_participants(study).order_by("pk").values_list(*fields), columns=fields).set_index("id")
    stimuli = pd.DataFrame(
        study.stimuli.values_list("pk", "name", "category"), columns=["id", "name", "category"]
    ).set_index("id")
    facts, grades = loaded.facts, loaded.grades
    if not (present := facts.participant.isin(people.index)).all():  # someone withdrew between the reads
        facts, grades = facts[present].reset_index(drop=True), grades[present]
    rows = {
        key: table.index.get_indexer(pd.Index(facts.pop(key))).astype(np.int32)
        for key, table in (("participant", people), ("stimulus", stimuli))
    }
    del loaded

    def of(values: pd.Series, key: str = "participant") -> pd.Series:
        return pd.Series(pd.Categorical(values).take(rows[key], allow_fill=True))

    def numbers(name: str) -> pd.Series | None:
        column = facts.pop(name)
        return column.astype("Int64") if column.count() else None

    anonymous = Source.MEANS if study.published_means else Source.ANONYMOUS
    sources = people.origin.map(
        lambda origin: str(anonymous if origin == Participant.Origin.ANONYMOUS else Source.RATERS)
    )
    layouts = people.layout.map(lambda lines: " ".join(f"{'-' * swapped}{scale + 1}" for scale, swapped in lines))
    before = {"participant": of(people.label)} | ({"recruiter_id": of(people.outside_id)} if recruiter_ids else {})
    before |= {str(name): of(column) for name, column in _attributes(people.attributes).items()}
    before["image"] = of(stimuli.name, "stimulus")
    position, ends = numbers("position"), {"lowest": study.low, "highest": study.high} if study.range_fixed else {}
    after = {
        "emotion": pd.Series(pd.Categorical.from_codes(facts.emotion.fillna(-1).astype(np.int16), study.emotions)),
        "counts": (facts.kind == Response.Kind.RATING) & (of(people.excluded) == ""),
        MARKER: pd.Series(pd.Categorical.from_codes(facts.kind, pd.Index(KINDS))),
        "skipped": facts.skipped,
        "excluded": of(people.excluded),
        "response_id": pd.Series(np.arange(1, len(facts) + 1, dtype=np.int32)),
        "position": None if position is None else position + 1,
        "milliseconds": numbers("milliseconds"),
        "asked": numbers("asked"),
        "layout": of(layouts),
        "category": of(stimuli.category, "stimulus"),
        "source": of(sources),
    }
    always = {"counts", MARKER, "excluded", "response_id"}
    used = {
        name: column
        for name, column in after.items()
        if column is not None and (name in always or any(column.dropna().unique()))
    }
    return pd.DataFrame(before, copy=False), grades, pd.DataFrame(used, copy=False).assign(**ends)


def _attributes(answers: pd.Series, taken: Iterable[str] = ()) -> pd.DataFrame:
    table = pd.DataFrame(answers.tolist(), answers.index, dtype=object).sort_index(axis=1)
    return table.set_axis(_free_names(table.columns, taken), axis=1)


def _free_names(names: Iterable[str], taken: Iterable[str]) -> list[str]:
    # Psych-DS reserves row_id for values that are unique.
    used = {*FIXED, "rowid", *map(squeeze, taken)} - {""}
    return [name + CLASH if squeeze(name) in used else name for name in names]
