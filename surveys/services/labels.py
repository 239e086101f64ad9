"""Giving images their categories from a table."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from django.db import transaction

from jobs.errors import Refusal, counted
from jobs.progress import Progress, silent
from surveys.models import Stimulus, Study
from surveys.reading import limits
from surveys.reading.columns import Choices
from surveys.reading.folders import open_images
from surveys.reading.layouts import read_labels
from surveys.reading.table import read_table
from surveys.reading.text import first_spellings, tidy

from .import_plan import match_stimuli
from .importing import NewStudy, check_images, current, saving
from .stimuli import Additions


@transaction.atomic
def set_category(study: Study, ids: Sequence[int], category: str) -> None:
    """A blank one takes theirs away. One that differs only in letter case from a known category is that category."""
    if len(category := tidy(category)) > limits.NAME_LENGTH:
        raise Refusal(f"A category can have at most {limits.NAME_LENGTH} characters.")
    known = study.stimuli.exclude(pk__in=ids).values_list("category", flat=True).distinct()
    study.touch()
    study.stimuli.filter(pk__in=ids).update(category=first_spellings(known)(category))


def import_labels(
    target: Study | NewStudy,
    path: Path,
    column: str = "",
    choices: Choices | None = None,
    images: Sequence[Path] = (),
    progress: Progress = silent,
) -> str:
    """Set categories from `column`. The images must be the study's or come with the file, unless the study is new."""
    study, choices = current(target), choices or Choices()
    table = read_table(path, choices.landmarks, sheet=choices.sheet, encoding=choices.encoding)
    labels = read_labels(table, choices, column)
    named, others = match_stimuli(study, list(labels.image), {})
    additions = Additions()
    if images:
        with open_images(images) as files:
            additions = check_images(files, named, others, pd.Series(range(len(named)), labels.index), progress)
    elif study and (unknown := [at for at, stimulus in enumerate(named) if not stimulus.pk]):
        raise Refusal(f"Row {labels.index[unknown[0]]}: the study has no image “{named[unknown[0]]}”.")
    with saving(study or target, additions) as study:
        spelt = first_spellings(each.category for each in others)
        for stimulus, category in zip(named, labels.category, strict=True):
            stimulus.study, stimulus.category = study, spelt(category)
        Stimulus.objects.bulk_update([each for each in named if each.pk], ["category"], batch_size=500)
        Stimulus.objects.bulk_create([each for each in named if not each.pk])
    return " ".join([*additions.notes(), f"Set the category of {counted(len(named), 'image')}."])
