"""Who may see and change a study."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import register_converter

from jobs.errors import Refusal

from .models import Membership, Study
from .selectors.public import exposed_images

VIEW, EDIT, OWNER = Membership.Role.VIEW, Membership.Role.EDIT, Membership.Role.OWNER

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request from a researcher who is signed in; under `member`, it also says what they may do."""

    user: User
    can_edit: bool
    is_owner: bool


class StudyReference:
    """In a URL: a study's id, or its public code."""

    regex = r"[0-9]{1,18}|public-[\w-]+"

    def to_python(self, value: str) -> int | str:
        return int(value) if value.isdecimal() else value

    def to_url(self, value: int | str) -> str:
        return str(value)


register_converter(StudyReference, "study")


def go_back(request: HttpRequest, study: Study) -> HttpResponse:
    """To the page that the user came from, if that is one of ours and another than this."""
    came_from = request.headers.get("Referer", "")
    is_ours = came_from.startswith(request.build_absolute_uri("/"))
    loops = request.method == "GET" and came_from == request.build_absolute_uri()
    return redirect(came_from if is_ours and not loops else study)


def membership_of(user: User, study_id: int) -> Membership:
    """How the pages and the API both reach a study. To an outsider, it does not exist."""
    return get_object_or_404(Membership.objects.select_related("study__design"), study=study_id, user=user)


def member(
    read: int = VIEW, write: int = EDIT, public: bool = False, has_values: bool = True
) -> Callable[[View], View]:
    """Give the view its study, if the user's role suffices. To an outsider, the study does not exist.

    Anybody may read a `public` view by the study's public code; it must then show nothing of any participant.
    One that `has_values` is paused for the public while any value rests on too few answers.
    A refusal that the view does not handle is shown as a message, on the page that the user came from.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: Request, study_id: int | str, **arguments: Any) -> HttpResponseBase:
            is_reading = request.method in {"GET", "HEAD"}
            if isinstance(study_id, str):
                if not public:
                    raise Http404
                study, role = get_object_or_404(Study, public_code=study_id), int(VIEW) * is_reading
                study.is_public_view = True
                if has_values and exposed_images(study):
                    return render(request, "surveys/paused.html", status=403)
            elif not request.user.is_authenticated:
                return redirect_to_login(request.get_full_path())
            else:
                membership = membership_of(request.user, study_id)
                study, role = membership.study, membership.role
            if role < (read if is_reading else max(read, write)):
                raise PermissionDenied
            request.can_edit, request.is_owner = role >= EDIT, role == OWNER
            try:
                return view(request, study, **arguments)
            except Refusal as refusal:
                messages.error(request, str(refusal))
                return go_back(request, study)

        return login_not_required(guarded) if public else guarded

    return decorate
