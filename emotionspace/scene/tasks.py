"""The job that makes the offline map."""

from jobs.files import keep
from jobs.progress import Progress
from jobs.tasks import Outcome
from surveys.selectors.studies import live_study
from surveys.spreadsheets import file_name

from .offline import write_map


def export_map(progress: Progress, study_id: int) -> Outcome:
    study = live_study(study_id)
    with keep(file_name(study, "map.html")) as (file, path):
        notes = write_map(study, file, progress)
    return Outcome(notes=notes, file=path)
