"""The work that the browser starts as jobs, and the chores that keep results up to date."""

from typing import Any

from django.urls import reverse

from jobs.files import keep
from jobs.models import Job
from jobs.progress import Progress
from jobs.tasks import Outcome, keep_up
from surveys.models import Study
from surveys.selectors.studies import live_study
from surveys.spreadsheets import file_name

from .extractors import classic
from .models import Space
from .selectors.annotations import results_version
from .services import annotations, comparisons, layers, robustness, spaces
from .services.features import describe_images
from .services.precision import current_precision
from .services.regions import current_regions


def analyse(progress: Progress, study_id: int, options: dict[str, Any], then: str) -> Outcome:
    space = spaces.analyse(live_study(study_id), **options, progress=progress)
    request_regions(space)
    request_bootstrap(space)
    return Outcome(then)


def annotate(progress: Progress, study_id: int, features: str) -> Outcome:
    problems = annotations.annotate(live_study(study_id), features, progress=progress)
    return Outcome(notes=problems)


def measure(progress: Progress, study_id: int) -> Outcome:
    return Outcome(notes=describe_images(live_study(study_id), [classic()], progress))


def compare(progress: Progress, study_id: int, groups: dict[str, str]) -> Outcome:
    comparison = comparisons.compare(live_study(study_id), **groups, progress=progress)
    return Outcome(reverse("comparison", args=[study_id, comparison.pk]))


def fit_layers(progress: Progress, study_id: int, scales: dict[str, list[str]], features: str) -> Outcome:
    return Outcome(notes=layers.fit_layers(live_study(study_id), scales, features, progress))


def check_robustness(progress: Progress, study_id: int, features: str) -> Outcome:
    return Outcome(notes=robustness.check_robustness(live_study(study_id), features, progress))


def export_bundle(progress: Progress, study_id: int) -> Outcome:
    from .bundle.archive import write_bundle  # it loads matplotlib

    study = live_study(study_id)
    with keep(file_name(study, "for-reviewers.zip")) as (file, path):
        notes = write_bundle(study, file, progress=progress)
    return Outcome(notes=notes, file=path)


def bootstrap(progress: Progress, space_id: int, version: str) -> Outcome:
    if space := Space.objects.filter(pk=space_id).first():
        spaces.bootstrapped(space, progress)
    return Outcome()


def find_regions(progress: Progress, space_id: int, version: str) -> Outcome:
    if space := Space.objects.filter(pk=space_id).first():
        current_regions(space, progress)
    return Outcome()


def measure_precision(progress: Progress, study_id: int, version: str) -> Outcome:
    current_precision(live_study(study_id), progress)
    return Outcome()


def request_bootstrap(space: Space) -> Job:
    """One that was refused is tried again if the researcher changes who counts."""
    version = str(space.study.revision)
    return keep_up(f"bootstrap {space.pk}", bootstrap, space_id=space.pk, version=version)


def request_regions(space: Space) -> Job:
    return keep_up(f"regions {space.pk}", find_regions, space_id=space.pk, version=results_version(space.study))


def request_precision(study: Study) -> Job:
    return keep_up(f"precision {study.pk}", measure_precision, study_id=study.pk, version=results_version(study))


def watch_stopping_rules() -> None:
    for study in Study.objects.filter(status=Study.Status.OPEN, stopping_rule__isnull=False):
        request_precision(study)
