"""What sets can differ or match on, and finding it by name."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from jobs.errors import Refusal, listing
from surveys.reading.pairs import Poles
from surveys.reading.text import fold

PREFIX = "image:"  # tells a property or the category from a scale that has the same name


@dataclass(frozen=True)
class Variable:
    kind: Literal["scale", "property", "category"]
    name: str  # in links, commands and tables
    label: str  # in sentences
    source: str  # the name without a prefix
    spellings: tuple[str, ...]


def catalogue(scales: Sequence[Poles], properties: Mapping[str, str]) -> list[Variable]:
    """The scales, the visual properties (given with their labels), then the category."""
    variables = []
    for poles in scales:
        low, high = poles
        spellings = (low, high, f"{high}|{low}", f"{low}-{high}", f"{high}-{low}") if low else (high,)
        variables.append(Variable("scale", poles.name, poles.name.replace("|", "–"), poles.name, spellings))
    taken = {_key(spelling) for each in variables for spelling in each.spellings}
    for source, label in {**properties, "category": "category"}.items():
        free = [each for each in (source, label) if _key(each) not in taken]
        name = source if source in free else PREFIX + source
        kind: Literal["property", "category"] = "property" if source in properties else "category"
        label = label if label in free else f"{label} of the image"
        variables.append(Variable(kind, name, label, source, (PREFIX + source, label, *free)))
    return variables


def find(name: str, variables: Sequence[Variable]) -> Variable:
    """By its name in any letter case, or by either word of a pair."""
    key = _key(name)
    found = (
        [each for each in variables if each.name == name]
        or [each for each in variables if _key(each.name) == key]
        or [each for each in variables if key in map(_key, each.spellings)]
    )
    if len(found) == 1:
        return found[0]
    if found:
        raise Refusal(f"“{name}” is on more than one scale; name the pair: {listing(each.name for each in found)}.")
    known = {_key(spelling): spelling for each in variables for spelling in (*each.spellings, each.name)}
    close = difflib.get_close_matches(key[:100], known, 1) or [each for each in known if key and key in each.split()]
    hint = f"did you mean “{known[close[0]]}”?" if close else f"there are {listing((v.name for v in variables), 40)}."
    raise Refusal(f"There is no scale or visual property “{name[:100]}”; {hint}")


def _key(text: str) -> str:
    return re.sub(r" ?[|–] ?", "|", fold(text.replace("_", " ")))
