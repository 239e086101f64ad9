"""A study's annotation."""

import pandas as pd

from emotionspace.models import Annotation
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
    annotation = Annotation.objects.filter(study=study).values_list("pk", flat=True).first()
    return " ".join(map(str, [*data_version(study), annotation]))


def suggested_stimuli(annotation: Annotation) -> pd.DataFrame:
    """What to rate next, best first, less those that have been rated or removed since."""
    unrated = study_norms(annotation.study).unrated
    rows = pd.Index(unrated.id).get_indexer(pd.Index(annotation.content.suggested))
    return unrated.iloc[rows[rows >= 0]]
