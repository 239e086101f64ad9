"""Importing a file of ratings, with its images: all of it, or nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from django.contrib.auth.models import User
from django.db import connection, transaction

from jobs.errors import Refusal, listing
from jobs.progress import Progress, silent
from surveys.grades import pack
from surveys.models import Import, Participant, Response, Stimulus, Study
from surveys.reading.folders import ImageFile, open_images
from surveys.reading.image_names import NameIndex
from surveys.reading.ratings import Source

from .import_file import Options, Reading
from .import_plan import Plan
from .stimuli import Additions, checked_images, unchanged_since
from .studies import append_scales, clean_name, create_study, restore_design

CHUNK = 100_000
ROWS_PER_INSERT = 100  # within the 999 parameters that Django allows SQLite


@dataclass(frozen=True)
class NewStudy:
    """A study that is created only if the import succeeds."""

    name: str
    owner: User
    simulated: bool = False


def import_ratings(
    target: Study | NewStudy,
    path: Path,
    images: Sequence[Path] = (),
    options: Options | None = None,
    progress: Progress = silent,
) -> tuple[Study, list[str]]:
    """Import the file, and give the study and a report in sentences."""
    study = current(target)
    progress("Reading ratings", 0, 0)
    reading = Reading(study, path, images, options or Options())
    plan, package, additions = reading.plan(), reading.package, Additions()
    if package and package.files:
        with open_images([path]) as files:
            additions = check_images(package.named(files), plan.stimuli, plan.other_stimuli, pd.Series(), progress)
    elif images:
        rated = plan.ratings.cells if plan.ratings.responses is None else plan.ratings.responses
        with open_images(images) as files:
            additions = check_images(files, plan.stimuli, plan.other_stimuli, rated.set_index("row").image, progress)
    progress("Saving", 0, 0)
    with saving(study or target, additions) as study:
        if package and isinstance(target, NewStudy):
            restore_design(study, package.design, package.withdrawn)
        if plan.range:
            study.low, study.high, study.range_fixed = plan.range
            study.save(update_fields=["low", "high", "range_fixed"])
        if plan.is_new:
            _save(study, plan, path.name)
    return study, [f"Imported {plan.summary()}."] * plan.is_new + plan.notes + additions.notes()


def current(target: Study | NewStudy) -> Study | None:
    """The study as it is stored now. A new one's name is checked here, before any long work."""
    clean_name(target.name)
    return Study.objects.get(pk=target.pk) if isinstance(target, Study) else None


@contextmanager
def saving(target: Study | NewStudy, additions: Additions) -> Iterator[Study]:
    """The one transaction of an import, begun by creating the study if it is new, and saving the images."""
    with additions.kept_if_saved(), transaction.atomic():
        if isinstance(target, NewStudy):
            target = create_study(target.name, target.owner, simulated=target.simulated)
        with unchanged_since(target, target.revision):
            additions.save(target)
            yield target


def check_images(
    files: list[ImageFile], named: list[Stimulus], others: list[Stimulus], needed: pd.Series, progress: Progress
) -> Additions:
    """Refuse a damaged file, or a missing one. `needed` has indexes into `named`, by the row that needs each."""
    waiting = {at: stimulus.name for at, stimulus in enumerate(named) if not stimulus.digest}
    found = NameIndex(str(file.path) for file in files).match(waiting.values())
    if len(missing := needed[needed.isin([at for at, name in waiting.items() if name not in found])]):
        first, *rest = (waiting[at] for at in missing.unique())
        also = f", nor {'are' if rest[1:] else 'is'} {listing(rest, 3)}" if rest else ""
        raise Refusal(f"Row {missing.index[0]} names “{first}”, which is not among the images{also}.")
    with checked_images(files, named + others, progress) as additions:
        if problems := additions.problems:
            more = f" ({len(problems) - 1} more cannot be used either)" if problems[1:] else ""
            raise Refusal(f"{problems[0].removesuffix('.')}{more}.")
    return additions


def _save(study: Study, plan: Plan, name: str) -> None:
    study.published_means |= plan.ratings.source == Source.MEANS
    study.simulated |= plan.ratings.simulated
    study.emotions = plan.emotions
    study.save(update_fields=["published_means", "simulated", "emotions", "withdrawn"])
    # Previews were dealt the scales as they were.
    study.participants.filter(origin=Participant.Origin.PREVIEW).delete()
    known = study.scales.count()
    append_scales(study, plan.scales[known:], start=known)
    rows: list[Stimulus | Participant] = [*plan.stimuli, *plan.participants]
    for row in rows:
        row.study_id = study.pk
    Stimulus.objects.bulk_create([each for each in plan.stimuli if not each.pk])
    Participant.objects.bulk_update([each for each in plan.participants if each.pk], ["attributes"], batch_size=500)
    Participant.objects.bulk_create([each for each in plan.participants if not each.pk])
    _insert_responses(plan)
    Import.objects.create(study=study, name=name, digest=plan.digest, ratings=len(plan.cells))


def _insert_responses(plan: Plan) -> None:
    """In plain SQL: making a model instance of each would take ten times as long as storing it."""
    responses = plan.responses
    fields = {
        "participant_id": np.array([each.pk for each in plan.participants])[responses.rater],
        "stimulus_id": np.array([*(each.pk for each in plan.stimuli), None])[responses.image],
    }
    for name in responses.columns.intersection(["kind", "emotion", "skipped", "position", "milliseconds", "asked"]):
        column = responses[name]
        if pd.api.types.is_float_dtype(column):  # whole numbers with gaps
            column = column.astype("Int64").astype(object).where(column.notna(), None)
        fields[name] = column.to_numpy()
    response, scale, value = (plan.cells[name].to_numpy() for name in ("response", "scale", "value"))
    for start in range(0, len(responses), CHUNK):
        inside = (response >= start) & (response < start + CHUNK)
        grades = np.full((min(CHUNK, len(responses) - start), len(plan.scales)), np.nan)
        grades[response[inside] - start, scale[inside]] = value[inside]
        columns = {name: column[start : start + CHUNK].tolist() for name, column in fields.items()}
        _insert(columns | {"grades": pack(grades)})


def _insert(columns: dict[str, list[Any]]) -> None:
    """Many rows a statement take half the time, provided that SQLite keeps no journal to undo each statement by.

    OR FAIL tells it that there is no need: any error rolls back the whole import.
    """
    verb = "INSERT OR FAIL" if connection.vendor == "sqlite" else "INSERT"
    head, row = f"{verb} INTO {Response._meta.db_table} ({', '.join(columns)})", f"({', '.join(['%s'] * len(columns))})"
    values: list[Any] = [None] * sum(map(len, columns.values()))
    for at, column in enumerate(columns.values()):
        values[at :: len(columns)] = column
    size = ROWS_PER_INSERT * len(columns)
    *full, last = (values[start : start + size] for start in range(0, len(values), size))
    with connection.cursor() as cursor:
        for batches, rows in ((full, ROWS_PER_INSERT), ([last], len(last) // len(columns))):
            cursor.executemany(f"{head} VALUES {', '.join([row] * rows)}", batches)
