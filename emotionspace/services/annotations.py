"""Annotating a study: learning from the pixels whatever its ratings, votes and categories can teach."""

from collections.abc import Callable
from pathlib import Path

from django.db import transaction

from emotionspace.models import Annotation, Computed
from emotionspace.selectors.annotations import recognitions_of
from emotionspace.selectors.lessons import lessons_of
from jobs.errors import Refusal
from jobs.locks import exclusively
from jobs.progress import Progress, silent
from surveys.models import Study

from .pixels import Pixels
from .predictions import predict_scales
from .recognitions import recognise_categories, recognise_emotions

Learner = Callable[[Pixels], list[Computed]]
LEARNERS: dict[str, Learner] = {
    "scales": predict_scales,
    "votes": recognise_emotions,
    "categories": recognise_categories,
}


def annotate(
    study: Study, features: str = "encoder", model: Path | None = None, progress: Progress = silent
) -> list[str]:
    """Replace all that was learned before, and give any problems in sentences. `model` is a folder of weights."""
    lessons = lessons_of(study)
    if not lessons.possible:
        raise Refusal(lessons.obstacle)
    pixels = Pixels(study, features, model, progress)
    results: list[Computed] = []
    refusals = []
    for lesson in lessons.possible:
        try:
            results += LEARNERS[lesson](pixels)
        except Refusal as refusal:
            refusals.append(str(refusal))
    if not results:
        raise Refusal(refusals[0])
    progress("Saving", 0, 0)
    with transaction.atomic(), exclusively(f"results {study.pk}"):
        Annotation.objects.filter(study=study).delete()
        recognitions_of(study).delete()
        for result in results:
            result.save()
    return [*pixels.problems, *lessons.notes, *refusals]
