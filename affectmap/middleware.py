"""What every response needs."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import MiddlewareNotUsed
from django.db import DataError, connection
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.middleware.gzip import GZipMiddleware
from django.utils.deprecation import MiddlewareMixin

from jobs.outages import DatabaseLost

from .database_file import DatabaseFile


class CompressText(GZipMiddleware):
    """Compress pages, scripts and data, and spend no time on images and zips."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        is_text = response.get("Content-Type", "").startswith(("text/", "application/json"))
        return super().process_response(request, response) if is_text and response.status_code == 200 else response


class SameDatabase(MiddlewareMixin):
    """SQLite goes on writing to a file that has been deleted, so answers would be acknowledged and then lost."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        super().__init__(get_response)
        if connection.vendor != "sqlite":
            raise MiddlewareNotUsed
        self.file = DatabaseFile()

    def process_view(self, *arguments: Any) -> None:
        if self.file.is_lost():
            raise DatabaseLost(f"{self.file.path} has been removed or replaced")


class RefuseNul(MiddlewareMixin):
    """PostgreSQL cannot even look for a text with a NUL character. No form of ours sends one."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponseBase | None:
        if isinstance(error, DataError) and "NUL" in str(error):
            return JsonResponse({"detail": "Text cannot contain a NUL character."}, status=400)
        return None


class RedirectWholePage:
    """A redirect moves the whole page, so that the sign-in form never lands inside an htmx fragment."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if response.status_code == 302 and "HX-Request" in request.headers:
            response.status_code, response["HX-Redirect"] = 200, response["Location"]
            del response["Location"]
        return response
