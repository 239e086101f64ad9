"""How often anyone may use the routes that need no account.

A whole lab or a recruiter's crowd may share one address, so the limits are far above what people do. Each web process
counts on its own, in memory: no address is ever stored.
"""

import ipaddress
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

REMEMBERED = 100_000


class Limit(NamedTuple):
    name: str
    burst: int
    per_minute: int


SIGNING_IN = Limit("signing in", 60, 30)
ARRIVING = Limit("arriving", 2000, 1000)
ENROLLING = Limit("enrolling", 1000, 300)
RATING = Limit("rating", 10_000, 6000)  # for one participant, who may have a whole run waiting to be sent
LOOKING = Limit("looking", 10_000, 6000)
SEARCHING = Limit("searching", 240, 120)

OF_ACCOUNTS = {"sign-in", "link"}
OF_PARTICIPANTS = {"participate", "participant-image", "withdraw"}
OF_THE_PUBLIC_AND_COSTLY = {"search", "map-data", "keyframe"}


class Buckets:
    """A token bucket for each key, of which the longest unused are forgotten."""

    def __init__(self) -> None:
        self._left: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, limit: Limit, who: str) -> float:
        """Zero, or else the seconds until there is a token to take."""
        now = time.monotonic()
        with self._lock:
            left, then = self._left.pop((limit, who), (limit.burst, now))
            left = min(limit.burst, left + (now - then) * limit.per_minute / 60)
            self._left[limit, who] = left - (left >= 1), now
            if len(self._left) > REMEMBERED:
                self._left.popitem(last=False)
        return max(0, 1 - left) * 60 / limit.per_minute


class RateLimits:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response, self._buckets = get_response, Buckets()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return self.get_response(request)

    def process_view(
        self, request: HttpRequest, view: object, args: object, kwargs: dict[str, Any]
    ) -> HttpResponse | None:
        name, is_post = request.resolver_match and request.resolver_match.url_name, request.method == "POST"
        if name in OF_PARTICIPANTS:
            # Never by address, so that nobody else can keep a participant's answers from being stored.
            wait = self._buckets.take(RATING, kwargs["token"][:64])
        elif name == "welcome":
            wait = self._buckets.take(ENROLLING if is_post else ARRIVING, _address(request))
        elif name in OF_ACCOUNTS:
            wait = self._buckets.take(SIGNING_IN if is_post or name == "link" else ARRIVING, _address(request))
        elif isinstance(kwargs.get("study_id"), str):
            wait = self._buckets.take(SEARCHING if name in OF_THE_PUBLIC_AND_COSTLY else LOOKING, _address(request))
        else:
            return None
        if not wait:
            return None
        response = render(request, "429.html", status=429)
        response["Retry-After"], response["Cache-Control"] = math.ceil(wait), "no-store"
        return response


def _address(request: HttpRequest) -> str:
    """One IPv6 subscriber has a whole /64."""
    address = request.META.get("REMOTE_ADDR", "")
    if ":" not in address:
        return address
    parsed = ipaddress.IPv6Address(address)
    return str(parsed.ipv4_mapped or int(parsed) >> 64)
