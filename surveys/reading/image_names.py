"""Which image a table's cell or a question's title refers to."""

import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from jobs.errors import Refusal, listing

from .folders import SUFFIXES
from .text import fold

_FILE_NAME = re.compile(rf"""(?:^|(?<=["'<>=:(]))[^"'<>=:]+(?:{"|".join(map(re.escape, SUFFIXES))})\b""", re.I)


def file_name_in(text: str) -> str:
    """The image file that a path, a URL, an <img> tag or the end of a title names; blank if there is none."""
    found = _FILE_NAME.search(text[:2000])
    if not found:
        return ""
    return unquote(found[0]).rpartition("/")[2] if found[0].startswith("//") else found[0].strip()


class NameIndex:
    """Finds a path by a name in any letter case, with more or fewer folders, or without its extension."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = list(paths)
        self._parts = [_parts(path) for path in self._paths]
        self._by_stem = defaultdict(list)
        for index, parts in enumerate(self._parts):
            self._by_stem[_stem(parts[-1])].append(index)

    def find(self, name: str) -> list[int]:
        """The indexes of the best matches: one, unless the name is unknown or ambiguous."""
        wanted = _parts(name)
        near = [
            index
            for index in self._by_stem.get(_stem(wanted[-1]), [])
            if all(a == b for a, b in zip(self._parts[index][-2::-1], wanted[-2::-1], strict=False))
        ]
        return (
            [index for index in near if self._parts[index] == wanted]
            or [index for index in near if self._parts[index][-1] == wanted[-1]]
            or [index for index in near if _stem(wanted[-1]) in {wanted[-1], self._parts[index][-1]}]
        )

    def match(self, names: Iterable[str]) -> dict[str, int]:
        """The index of each name that is found. Two names for one path, or two paths for one name, are refused."""
        name_of: dict[int, str] = {}
        for name in names:
            found = self.find(name)
            if len(found) > 1:
                raise Refusal(f"“{name}” could be any of {listing(self._paths[index] for index in found)}.")
            if found and name_of.setdefault(found[0], name) != name:
                raise Refusal(f"“{name_of[found[0]]}” and “{name}” both name the image “{self._paths[found[0]]}”.")
        return {name: index for index, name in name_of.items()}


def _parts(name: str) -> list[str]:
    return [part.strip() for part in fold(name).replace("\\", "/").split("/") if part not in {"", "."}] or [""]


def _stem(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return stem.strip() if dot + suffix in SUFFIXES else name
