"""The backups that are kept in the data folder: the last few of each kind."""

from pathlib import Path

from django.conf import settings
from django.utils import timezone

from jobs.progress import Progress, silent

from .writing import save_backup

BEFORE_UPGRADE, BEFORE_RESTORE, BY_OWNER = "before-upgrade", "before-restore", "whole-site"
KEPT = 3


def file_name(kind: str) -> str:
    # Not .zip, which some browsers unpack as it arrives.
    return f"{kind}-{timezone.now():%Y-%m-%d-%H%M%S}.backup"


def save(kind: str, progress: Progress = silent) -> Path:
    """Neither an upgrade nor a restore removes an image, so their backups are of the database alone."""
    settings.BACKUPS.mkdir(mode=0o700, exist_ok=True)
    file = settings.BACKUPS / file_name(kind)
    save_backup(file, progress, with_files=kind == BY_OWNER)
    for old in sorted(set(settings.BACKUPS.glob(f"{kind}-*.backup")) - {file}, reverse=True)[KEPT - 1 :]:
        old.unlink(missing_ok=True)
    return file
