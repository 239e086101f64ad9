"""Deleting a study. It is hidden at once, and erased once the time for undoing that has passed."""

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from jobs.errors import Refusal
from jobs.models import ACTIVE, Job
from jobs.tasks import cancel
from surveys import media
from surveys.models import Response, Study
from surveys.models.studies import UNDO_TIME


def delete_study(study: Study) -> None:
    Study.objects.filter(pk=study.pk).update(deleted=timezone.now())
    jobs = Job.objects.filter(arguments__study_id=study.pk)
    jobs.exclude(chore=None).delete()  # so that they start anew if the study comes back
    for job in jobs.filter(status__in=ACTIVE):
        cancel(job)
    for job in jobs.exclude(file=""):
        default_storage.delete(job.file)
        jobs.filter(pk=job.pk).update(file="", notes=[])


def undo_deletion(study: Study) -> None:
    if not Study.even_deleted.filter(pk=study.pk).update(deleted=None):
        raise Refusal(f"“{study.name}” has been erased; only a backup can bring it back.")


def erase_study(study: Study) -> None:
    """For good, unless somebody has brought it back meanwhile."""
    with transaction.atomic():
        if not Study.even_deleted.select_for_update().filter(pk=study.pk).exclude(deleted=None).first():
            return
        digests = set(study.stimuli.values_list("digest", flat=True))
        Response.objects.filter(participant__study=study).delete()
        study.delete()
    media.delete_unused(digests)


def purge_deleted_studies() -> None:
    for study in Study.even_deleted.filter(deleted__lt=timezone.now() - UNDO_TIME):
        erase_study(study)
