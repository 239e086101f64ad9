"""The button that makes a backup."""

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from jobs.tasks import start
from surveys.access import Request

from . import tasks


@require_POST
def backup(request: Request) -> HttpResponse:
    user, title, back = request.user, "Backing up the site", reverse("people")
    if not user.is_superuser:
        raise PermissionDenied
    if "download" not in request.POST:
        return redirect(start(tasks.save_on_server, title=title, owner=user, back=back))
    if not tasks.may_download(user):
        raise PermissionDenied
    return redirect(start(tasks.download_backup, title=title, owner=user, back=back, user_id=user.pk))
