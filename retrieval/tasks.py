"""The work that the Search tab starts as jobs."""

from typing import Any

from jobs.files import keep
from jobs.progress import Progress
from jobs.tasks import Outcome
from surveys.exporting import open_zip
from surveys.image_files import add_images
from surveys.selectors.studies import live_study
from surveys.spreadsheets import file_name

from .selectors.sets import matched_sets, plan_for
from .set_archive import write_sets
from .sets.matched import Criteria


def zip_images(progress: Progress, study_id: int, ids: list[int]) -> Outcome:
    study = live_study(study_id)
    with keep(file_name(study, "images.zip")) as (file, path), open_zip(file) as archive:
        packed = add_images(archive, study.stimuli.in_bulk(ids).values(), "images", progress)
    return Outcome(notes=["Images that have no file are left out."] * (len(packed) < len(ids)), file=path)


def zip_sets(progress: Progress, study_id: int, criteria: dict[str, Any], fingerprint: str) -> Outcome:
    progress("Choosing the sets", 0, 0)
    study = live_study(study_id)
    matched = matched_sets(study, plan_for(study, Criteria(**criteria)), fingerprint)
    with keep(file_name(study, "simulated-" * study.simulated + "sets.zip")) as (file, path):
        write_sets(study, matched, file, progress)
    return Outcome(file=path)
