"""Backups that the site's owner asks for in the browser."""

from django.contrib.auth.models import User

from jobs.errors import Refusal
from jobs.files import keep
from jobs.progress import Progress
from jobs.tasks import Outcome
from surveys.models import Membership, Study

from . import shelf
from .writing import write_backup


def may_download(user: User) -> bool:
    """Only if it shows them no study, and no recruiter's id, that they cannot already see."""
    theirs = Study.even_deleted.filter(memberships__user=user, memberships__role__gte=Membership.Role.EDIT)
    return user.is_superuser and not Study.even_deleted.exclude(pk__in=theirs).exists()


def download_backup(progress: Progress, user_id: int) -> Outcome:
    with keep(shelf.file_name("affectmap")) as (file, path):
        notes = write_backup(file, progress)
        if not may_download(User.objects.get(pk=user_id)):
            raise Refusal("There is now a study that you cannot edit, so save the backup on the server instead.")
    return Outcome(notes=notes, file=path)


def save_on_server(progress: Progress) -> Outcome:
    file = shelf.save(shelf.BY_OWNER, progress)
    return Outcome(notes=[f"Saved a backup on the server, as {file}. Have it copied to another computer."])
