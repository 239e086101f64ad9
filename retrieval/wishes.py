"""Everything that a search asks for, and its form as a URL's query string."""

from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Self
from urllib.parse import parse_qsl, urlencode

import numpy as np

from jobs.errors import Refusal

MOST_MARKS, MOST_AMONG = 200, 2000
LARGEST_ID = 10**18


@dataclass(frozen=True)
class Wish:
    """Stimuli are named by their ids."""

    query: str = ""
    like: tuple[int, ...] = ()  # examples from the study
    example: str = ""  # the key of an uploaded one
    marks: dict[int, str] = field(default_factory=dict)  # "more" or "less", the latest last
    group: str = ""  # a background question and a group, with "=" between them
    cosine: bool = False
    unrated: bool = False
    category: str = ""
    among: tuple[int, ...] = ()
    tag: str = ""  # an emotion that must apply
    moments: bool = False  # whether clips go by their best keyframe
    region: str = ""

    def __post_init__(self) -> None:
        if len(self.marks) + len(self.like) > MOST_MARKS:
            raise Refusal(f"At most {MOST_MARKS} images can be marked in one search.")
        if len(self.among) > MOST_AMONG:
            raise Refusal(f"A selection can have at most {MOST_AMONG:,} images.")

    def __bool__(self) -> bool:
        return bool(self.query or self.like or self.example or self.among or self.category or self.tag or self.region)

    def marked(self, mark: str) -> list[int]:
        return [pk for pk, each in self.marks.items() if each == mark]

    def without(self, *ids: int) -> Self:
        return replace(self, marks={pk: mark for pk, mark in self.marks.items() if pk not in ids})

    @classmethod
    def from_address(cls, address: str) -> Self:
        """Whatever is no id is ignored, since links get cut short."""
        pairs = parse_qsl(address, keep_blank_values=True)
        given = dict(pairs)
        marks: dict[int, str] = {}
        ids = [(name, int(text)) for name, text in pairs if text.isdecimal() and len(text) < 19]
        for name, pk in ids:
            if name in {"more", "less"}:
                marks.pop(pk, None)
                marks[pk] = name
        return cls(
            query=given.get("q", "").strip(),
            like=tuple(dict.fromkeys(pk for name, pk in ids if name == "like")),
            marks=marks,
            among=_unpack(given.get("among", "")),
            example=given.get("example", ""),
            group=given.get("group", ""),
            category=given.get("category", ""),
            tag=given.get("tag", ""),
            region=given.get("region", ""),
            moments="moments" in given,
            cosine="cosine" in given,
            unrated="unrated" in given,
        )

    def parameters(self) -> list[tuple[str, str]]:
        """All but the marks."""
        texts = {"q": self.query, "example": self.example, "group": self.group, "category": self.category}
        texts |= {
            "tag": self.tag,
            "among": _pack(self.among),
            "cosine": "on" * self.cosine,
            "unrated": "on" * self.unrated,
        }
        texts |= {"region": self.region, "moments": "on" * self.moments}
        return [*((name, text) for name, text in texts.items() if text), *(("like", str(pk)) for pk in self.like)]

    def address(self) -> str:
        return urlencode(self.parameters()) + "".join(f"&{mark}={pk}" for pk, mark in self.marks.items())


def _pack(ids: tuple[int, ...]) -> str:
    """Sorted, as base-36 differences, so that thousands fit in a URL."""
    return ".".join(np.base_repr(after - before, 36).lower() for before, after in pairwise([0, *sorted(ids)]))


def _unpack(text: str) -> tuple[int, ...]:
    steps = [int(step, 36) for step in text.split(".") if step.isascii() and step.isalnum() and len(step) < 12]
    return tuple(pk for pk in dict.fromkeys(accumulate(steps)) if pk < LARGEST_ID)
