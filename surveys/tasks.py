"""The work that the browser starts as jobs."""

from typing import Any

from django.contrib.auth.models import User
from django.urls import reverse

from jobs.errors import Refusal
from jobs.progress import Progress
from jobs.tasks import Outcome

from .selectors.studies import live_study
from .services import importing, stimuli
from .services.import_file import Options
from .uploads import Upload


def add_images(progress: Progress, study_id: int, user_id: int, key: str) -> Outcome:
    study, upload = live_study(study_id), Upload(user_id, key)
    notes = stimuli.add_images(study, upload.images, progress)
    upload.discard()
    return Outcome(reverse("images", args=[study.pk]), notes)


def import_ratings(
    progress: Progress, study_id: int | None, name: str, user_id: int, key: str, options: dict[str, Any]
) -> Outcome:
    upload = Upload(user_id, key)
    if not upload.table:
        raise Refusal("This upload has been imported already, or has expired.")
    target = live_study(study_id) if study_id else importing.NewStudy(name, User.objects.get(pk=user_id))
    study, notes = importing.import_ratings(target, upload.table, upload.images, Options(**options), progress)
    upload.discard()
    return Outcome(study.get_absolute_url(), notes)
