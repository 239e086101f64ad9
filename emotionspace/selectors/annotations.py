"""A study's annotation."""

import pandas as pd
from django.db.models import QuerySet

from emotionspace.models import Annotation, Recognition
from jobs.errors import Refusal
from surveys.models import Study
from surveys.selectors.studies import data_version

from .norms import study_norms


def annotation_of(study: Study) -> Annotation | None:
    return Annotation.objects.filter(study=study).first()


def required_annotation(study: Study) -> Annotation:
    if annotation := annotation_of(study):
        return annotation
    raise Refusal(f"“{study.name}” has no predictions yet; annotate it first.")


def results_version(study: Study) -> str:
    """A value that changes whenever any estimate does."""
    return " ".join(map(str, [*data_version(study), last_annotated(study)[0]]))


def last_annotated(study: Study) -> tuple[str, str]:
    """A name for the last time that the study was annotated, and the features used; both blank if it never was."""
    for results in (Annotation.objects.filter(study=study), recognitions_of(study)):
        if found := results.values_list("pk", "options").first():
            return f"{results.model.__name__}{found[0]}", found[1]["features"]
    return "", ""


def recognitions_of(study: Study) -> QuerySet[Recognition]:
    """Those that annotating gives."""
    return Recognition.objects.filter(study=study, question__in=Recognition.Question).order_by("pk")


def suggested_stimuli(annotation: Annotation) -> pd.DataFrame:
    """What to rate next, best first, less those that have been rated or removed since."""
    unrated = study_norms(annotation.study).unrated
    rows = pd.Index(unrated.id).get_indexer(pd.Index(annotation.content.suggested))
    return unrated.iloc[rows[rows >= 0]]
