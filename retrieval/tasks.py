"""The work that the Search tab starts as jobs."""

from jobs.files import keep
from jobs.progress import Progress
from jobs.tasks import Outcome
from surveys.exporting import open_zip
from surveys.image_files import add_images
from surveys.models import Study
from surveys.spreadsheets import file_name


def zip_images(progress: Progress, study_id: int, ids: list[int]) -> Outcome:
    study = Study.objects.get(pk=study_id)
    with keep(file_name(study, "images.zip")) as (file, path), open_zip(file) as archive:
        packed = add_images(archive, study.stimuli.in_bulk(ids).values(), "images", progress)
    return Outcome(notes=["Images that have no file are left out."] * (len(packed) < len(ids)), file=path)
