"""The one error that users are meant to read."""

from collections.abc import Iterable, Sequence


class Refusal(Exception):
    """Work that cannot be done as asked. The message is a plain sentence that names the cause."""


def listing(names: Iterable[object], most: int = 5) -> str:
    """Quote names for a sentence: “a”, “b” and 12 more."""
    quoted = [f"“{name}”" for name in names]
    if len(quoted) > most + 1:
        quoted[most:] = [f"{len(quoted) - most:,} more"]
    return joined(quoted)


def joined(words: Sequence[str]) -> str:
    """a, b and c."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, noun: str) -> str:
    """Count things for a sentence: 1 image, 1,200 images."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
