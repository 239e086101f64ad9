"""Who is calling, and what they may do."""

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from surveys.access import VIEW, membership_of
from surveys.models import Study

from .tokens import bearer_of


class Call(HttpRequest):
    auth: User


class Bearer(HttpBearer):
    """The only way in. A session counts for nothing here, so no other site can make a browser call the API."""

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return bearer_of(token)


def study_for(request: Call, study_id: int, role: int = VIEW) -> Study:
    membership = membership_of(request.auth, study_id)
    if membership.role < role:
        raise HttpError(403, "Your role in this study does not allow that.")
    return membership.study
