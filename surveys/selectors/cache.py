"""Keeping what is slow to read, until the study changes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from surveys.models import Study

Value = TypeVar("Value")


class Latest(Generic[Value]):
    """One value for each of the last few studies. It can be large, so an outdated one goes before the next is made."""

    def __init__(self, studies: int) -> None:
        self._most = studies
        self._held: OrderedDict[str, tuple[Hashable, Value]] = OrderedDict()
        self._locks: dict[str, threading.Lock] = {}

    def get(self, study: Study, version: Hashable, make: Callable[[], Value]) -> Value:
        # Requests that arrive together wait for one of them to do the work.
        with self._locks.setdefault(study.code, threading.Lock()):
            held = self._held.pop(study.code, None)
            if not held or held[0] != version:
                del held
                held = version, make()
            self._held[study.code] = held
        while len(self._held) > self._most:
            self._held.popitem(last=False)
        return held[1]

    def forget(self, study: Study) -> None:
        self._held.pop(study.code, None)
