"""A study's raw data as flat tables. surveys.reading.exported describes the columns, and reads them back."""

from collections.abc import Iterable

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
    missing = np.isnan(grades)
    response, scale = np.nonzero(np.column_stack([~missing, missing.all(axis=1)]))
    names = [poles.name for poles in poles_of(study)]
    graded = scale < len(names)
    middle = {
        "scale": pd.Categorical.from_codes(np.where(graded, scale, -1), pd.Index(names)),
        "scale_number": pd.Series(scale + 1, dtype="Int64").where(graded),
        "rating": np.column_stack([grades, np.full(len(grades), np.nan)])[response, scale],
    }
    if "layout" in after:
        # By layout and scale: the line that it was shown on, negative if it was swapped.
        shown = np.zeros((len(after.layout.cat.categories), len(names) + 1), int)
        for code, layout in enumerate(after.layout.cat.categories):
            for line, number in enumerate(map(int, layout.split()), 1):
                shown[code, abs(number) - 1] = line * np.sign(number)
        line_of = pd.Series(shown[after.layout.cat.codes.to_numpy()[response], scale], dtype="Int64").replace(0, pd.NA)
        middle |= {"shown_line": line_of.abs(), "shown_swapped": line_of < 0}
    before, after = (part.iloc[response].reset_index(drop=True) for part in (before, after))
    return pd.concat([before, pd.DataFrame(middle), after], axis=1)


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
    present = loaded.facts.participant.isin(people.index).to_numpy()  # someone may have withdrawn between the reads
    facts, grades = loaded.facts[present].reset_index(drop=True), loaded.grades[present]

    def of(values: pd.Series, key: str = "participant") -> pd.Series:
        return values.astype("category").reindex(facts[key]).reset_index(drop=True)

    anonymous = Source.MEANS if study.published_means else Source.ANONYMOUS
    sources = people.origin.map(
        lambda origin: str(anonymous if origin == Participant.Origin.ANONYMOUS else Source.RATERS)
    )
    layouts = people.layout.map(lambda lines: " ".join(f"{'-' * swapped}{scale + 1}" for scale, swapped in lines))
    before = {"participant": of(people.label)} | ({"recruiter_id": of(people.outside_id)} if recruiter_ids else {})
    before |= {str(name): of(column) for name, column in _attributes(people.attributes).items()}
    before["image"] = of(stimuli.name, "stimulus")
    after = {
        "emotion": pd.Series(pd.Categorical.from_codes(facts.emotion.fillna(-1).astype(int), study.emotions)),
        "counts": (facts.kind == Response.Kind.RATING) & (of(people.excluded) == ""),
        MARKER: pd.Series(pd.Categorical.from_codes(facts.kind.astype(int), pd.Index(KINDS))),
        "skipped": facts.skipped == 1,
        "excluded": of(people.excluded),
        "response_id": facts.index.to_series() + 1,
        "position": facts.position.astype("Int64") + 1,
        "milliseconds": facts.milliseconds.astype("Int64"),
        "asked": facts.asked.astype("Int64"),
        "layout": of(layouts),
        "category": of(stimuli.category, "stimulus"),
        "source": of(sources),
        "lowest": pd.Series(study.low if study.range_fixed else None, facts.index, dtype=float),
        "highest": pd.Series(study.high if study.range_fixed else None, facts.index, dtype=float),
    }
    always = {"counts", MARKER, "excluded", "response_id"}
    used = {
        name: column
        for name, column in after.items()
        if name in always or any(column.dropna().unique()) or (name in {"lowest", "highest"} and study.range_fixed)
    }
    return pd.DataFrame(before), grades, pd.DataFrame(used)


def _attributes(answers: pd.Series, taken: Iterable[str] = ()) -> pd.DataFrame:
    table = pd.DataFrame(answers.tolist(), answers.index, dtype=object).sort_index(axis=1)
    return table.set_axis(_free_names(table.columns, taken), axis=1)


def _free_names(names: Iterable[str], taken: Iterable[str]) -> list[str]:
    # Psych-DS reserves row_id for values that are unique.
    used = {*FIXED, "rowid", *map(squeeze, taken)} - {""}
    return [name + CLASH if squeeze(name) in used else name for name in names]
