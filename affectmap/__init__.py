"""Measure how images make people feel.

This package is the site: settings, accounts, the API, the command line, the server and the demo. In a notebook,
`affectmap.fit(frame)` needs none of them.
"""

from typing import TYPE_CHECKING, Any

from jobs.errors import Refusal

if TYPE_CHECKING:
    from .notebook import Space, fit

__all__ = ["Refusal", "Space", "fit"]


def __getattr__(name: str) -> Any:
    """The statistics are loaded on first use, since every command starts by importing this package."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import notebook

    return getattr(notebook, name)


def __dir__() -> list[str]:
    return [*globals(), "Space", "fit"]
