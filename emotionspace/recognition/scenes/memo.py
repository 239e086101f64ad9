"""Work that several candidates need from one array, done once."""

import weakref
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

_done: dict[int, dict[Hashable, Any]] = {}


def shared(X: np.ndarray, key: Hashable, compute: Callable[[], T]) -> T:
    """What `compute` gave for this very array and key before. The array must not change in the meantime.

    Results go when the array does, so they must not refer to it.
    """
    if id(X) not in _done:
        _done[id(X)] = {}
        weakref.finalize(X, _done.pop, id(X), None)
    results = _done[id(X)]
    if key not in results:
        results[key] = compute()
    return results[key]
