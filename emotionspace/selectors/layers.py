"""A study's layered model and its check of robustness, which are stored alike and apart from annotating."""

import hashlib

from emotionspace.models import Recognition
from jobs.errors import Refusal
from surveys.models import Study

from .norms import StudyNorms, have_files, study_norms

LAYERS = {"seen": "What is seen", "judged": "How it is judged", "felt": "What is felt"}
MISSING = {"layers": "layered model yet; sort its scales into layers", "robustness": "check of robustness yet; run one"}


def stored(study: Study, question: str) -> Recognition | None:
    return Recognition.objects.filter(study=study, question=question).first()


def required(study: Study, question: str) -> Recognition:
    if result := stored(study, question):
        return result
    raise Refusal(f"“{study.name}” has no {MISSING[question]} first.")


def fingerprint(norms: StudyNorms) -> str:
    """Of the ratings and of which rated stimuli have a file, since files can come later."""
    return hashlib.sha256(norms.input_hash.encode() + have_files(norms.stimuli).tobytes()).hexdigest()


def is_stale(result: Recognition) -> bool:
    return result.input_hash != fingerprint(study_norms(result.study))
