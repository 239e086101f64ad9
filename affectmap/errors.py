"""What a request gets when it fails."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from jobs.outages import outage
from surveys.views.participant import ask_to_retry


def server_error(request: HttpRequest) -> HttpResponse:
    """An outage is named, with no help from the database."""
    if not (sentence := outage(sys.exception())):
        return defaults.server_error(request)
    response: HttpResponse
    view = request.resolver_match and request.resolver_match.func
    if request.headers.get("Accept") == "application/json" or request.path.startswith("/api/"):
        response = JsonResponse({"detail": sentence})
    elif "HX-Request" in request.headers:
        response = HttpResponse(sentence, content_type="text/plain; charset=utf-8")
    elif view and view.__module__ == ask_to_retry.__module__:
        response = ask_to_retry(request)
    else:
        response = HttpResponse(render_to_string("503.html", {"sentence": sentence}))
    response.status_code, response["Retry-After"], response["Cache-Control"] = 503, "5", "no-store"
    return response
