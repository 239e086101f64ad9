"""The job that makes the offline map."""

from jobs.errors import Refusal
from jobs.files import keep
from jobs.progress import Progress
from jobs.tasks import Outcome
from surveys.models import Study
from surveys.spreadsheets import file_name

from .offline import write_map


def export_map(progress: Progress, study_id: int) -> Outcome:
    if not (study := Study.objects.filter(pk=study_id).first()):
        raise Refusal("The study has been deleted.")
    with keep(file_name(study, "map.html")) as (file, path):
        notes = write_map(study, file, progress)
    return Outcome(notes=notes, file=path)
