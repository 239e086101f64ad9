"""What every response needs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.core.exceptions import MiddlewareNotUsed
from django.db import connection
from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from django.utils.deprecation import MiddlewareMixin

from jobs.outages import DatabaseLost


class CompressText(GZipMiddleware):
    """Compress pages, scripts and data, and spend no time on images and zips."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        is_text = response.get("Content-Type", "").startswith(("text/", "application/json"))
        return super().process_response(request, response) if is_text and response.status_code == 200 else response


class SameDatabase(MiddlewareMixin):
    """SQLite goes on writing to a file that has been deleted, so answers would be acknowledged and then lost.

    Once the file has been away, its journal cannot be trusted, and every view fails until the server is restarted.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        super().__init__(get_response)
        if connection.vendor != "sqlite":
            raise MiddlewareNotUsed
        self.file = Path(connection.settings_dict["NAME"])
        self.opened, self.is_lost = self._identity(), False

    def process_view(self, *arguments: Any) -> None:
        if self.is_lost or self._identity() != self.opened:
            self.is_lost = True
            raise DatabaseLost(f"{self.file} has been removed or replaced")

    def _identity(self) -> int | None:
        try:
            return self.file.stat().st_ino
        except FileNotFoundError:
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
