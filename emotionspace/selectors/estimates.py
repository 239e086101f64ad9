"""Pooling a study's latest ratings with what its annotation learned from the pixels."""

import hashlib
import tempfile
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from django.conf import settings

from emotionspace import stats
from emotionspace.models import Annotation
from emotionspace.stats.answers import Answers
from emotionspace.stats.pooling import Outlook, Pooled, Prior, pool
from surveys.models import Study

from .norms import StudyAnswers

KEPT_FROM = 200_000  # grades and gaps; fewer are pooled in a moment


def pooled_estimates(study: Study, given: StudyAnswers, annotation: Annotation | None) -> Pooled:
    """A large study's are kept on disk, so that each command and process need not spend seconds on them."""
    answers, prior = given.answers, _prior(given, annotation) if annotation else None
    if answers.grades.size < KEPT_FROM:
        return pool(answers, prior)
    path, digest = settings.CACHE / f"pooled-{study.code}.npz", _digest(answers, prior)
    with suppress(OSError, EOFError, BadZipFile), np.load(path) as kept:
        if kept["digest"] == digest:
            outlook = Outlook(kept["parts"], kept["worth"], kept["freedom"])
            return Pooled(kept["estimate"], kept["low"], kept["high"], outlook)
    pooled = pool(answers, prior)
    with suppress(OSError):  # a full disk must not hide the results
        settings.CACHE.mkdir(mode=0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=settings.CACHE) as scratch:
            arrays = vars(pooled) | vars(pooled.outlook)
            del arrays["outlook"]
            np.savez(new := Path(scratch, path.name), digest=digest, **arrays)
            new.replace(path)
    return pooled


def delete_unused_estimates() -> None:
    for file in settings.CACHE.glob("pooled-*"):
        if not Study.objects.filter(code=file.stem.removeprefix("pooled-")).exists():
            file.unlink(missing_ok=True)


def _digest(answers: Answers, prior: Prior | None) -> str:
    """Of all that the estimates depend on, code included, so that no restore or upgrade leaves old ones in use."""
    digest = hashlib.sha256(str([answers.stimuli, answers.raters, answers.grades.shape]).encode())
    for array in (answers.stimulus, answers.rater, answers.grades, *(vars(prior).values() if prior else ())):
        digest.update(np.ascontiguousarray(array).data)
    for source in sorted(Path(stats.__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()


def _prior(given: StudyAnswers, annotation: Annotation) -> Prior | None:
    """A stimulus or a scale that was first rated after the annotation has none."""
    content = annotation.content
    if not hasattr(content, "prior"):
        return None
    rows = pd.Index(content.rated).get_indexer(pd.Index(given.norms.stimuli.id))
    prior = np.full((2, *given.norms.mean.shape), np.nan)
    prior[:, rows >= 0, : content.prior.shape[2]] = content.prior[:, rows[rows >= 0]]
    return Prior(*prior)
