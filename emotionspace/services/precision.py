"""Measuring how precise a study's ratings are, and stopping when they are precise enough."""

from collections.abc import Callable

import numpy as np
from django.db import transaction

from emotionspace.models import SEED, Precision, StoppingRule
from emotionspace.selectors.annotations import annotation_of, results_version
from emotionspace.selectors.estimates import pooled_estimates
from emotionspace.selectors.norms import have_files, study_answers
from emotionspace.selectors.precision import enough_ratings, precision_of
from emotionspace.stats.answers import Answers
from emotionspace.stats.forecast import margins
from emotionspace.stats.pooling import Prior
from emotionspace.stats.reliability import reliability
from emotionspace.stats.saving import measure_saving
from jobs.errors import Refusal
from jobs.progress import Progress, silent
from surveys.models import Study
from surveys.services.studies import set_enough

MANY_STIMULI = 3000


def current_precision(study: Study, progress: Progress = silent) -> Precision:
    """It is measured again if the ratings or the annotation have changed, and the stopping rule then applied."""
    version = results_version(study)
    if (known := precision_of(study)) and known.options["version"] == version:
        return known
    progress("Measuring reliability", 0, 0)
    given, annotation = study_answers(study), annotation_of(study)
    answers, norms = given.answers, given.norms
    if study.published_means:
        raise Refusal(f"“{study.name}” holds published means, which do not say how far raters agreed.")
    if not answers.stimuli:
        raise Refusal(f"“{study.name}” has no ratings on scales yet.")
    result = vars(reliability(answers, seed=SEED)) | {
        "margins": margins(norms, pooled_estimates(study, given, annotation))
    }
    # With pixels it takes several fits of the predictor, so it is measured when the study is annotated.
    is_current = annotation and annotation.input_hash == norms.input_hash
    with_pixels = getattr(annotation.content, "savings", None) if annotation and is_current else None
    result["savings"] = with_pixels or savings(answers)
    result["pixels"] = annotation is not None
    named = answers.rater >= 0
    grades = np.bincount(answers.rater[named], np.isfinite(answers.grades[named]).sum(axis=1))
    result |= {
        "scales": norms.scale_names,
        "n": norms.n,
        "waiting": int(have_files(norms.unrated).sum()),
        "people": answers.raters,
        "grades_each": float(np.median(grades)) if len(grades) else float(norms.n.size),
    }
    precision = Precision.holding(result, study=study, options={"version": version}, input_hash=norms.input_hash)
    with transaction.atomic():
        Study.objects.select_for_update().get(pk=study.pk)
        Precision.objects.filter(study=study).delete()
        precision.save()
        _apply_rule(study)
    return precision


def savings(
    answers: Answers, prior_for: Callable[[Answers], Prior] | None = None, progress: Progress = silent
) -> list[dict]:
    """As JSON: with raters taken whole, as in this study, and with each image's ratings spread over all the raters."""
    described = []
    # Which few raters are drawn sways the first a great deal, so it gets more splits where they are cheap.
    usual = 4 if answers.stimuli <= MANY_STIMULI else 2
    for same_raters, splits in ((True, int(np.clip(MANY_STIMULI // answers.stimuli, usual, 12))), (False, usual)):
        if saving := measure_saving(
            answers, prior_for, same_raters=same_raters, splits=splits, seed=SEED, progress=progress
        ):
            plain = {name: np.ma.masked_invalid(value).tolist() for name, value in vars(saving).items()}
            described.append(plain | {"same_raters": same_raters, "pixels": bool(prior_for)})
    return described


@transaction.atomic
def stop_at(study: Study, margin: float | None, pooled: bool = False) -> None:
    """With no margin, go on to the researcher's own target."""
    StoppingRule.objects.filter(study=study).delete()
    if margin:
        StoppingRule.objects.create(study=study, margin=margin, pooled=pooled)
    _apply_rule(study)


def _apply_rule(study: Study) -> None:
    rule, precision = StoppingRule.objects.filter(study=study).first(), precision_of(study)
    set_enough(study, enough_ratings(precision, rule) if rule and precision else None)
