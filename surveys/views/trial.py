"""What the rating page shows."""

import time
from functools import lru_cache
from typing import Any, NamedTuple

from django.template.loader import render_to_string

from surveys.models import Response
from surveys.selectors.runs import Run
from surveys.services.participation import Answer


class Line(NamedTuple):
    heading: str  # a single adjective; a pair has none
    first: str
    last: str
    chosen: str


def trial_context(run: Run, position: int, shunned: set[int], so_far: Answer | None = None) -> dict[str, Any]:
    """The present trial for the plain form, and all of them for the script. `so_far` keeps its ticks."""
    words, lines = run.study.design.words, []
    for index, (scale, swapped) in enumerate(run.layout):
        low, high = run.scales[scale]
        chosen = str(so_far.choices[index]) if so_far else ""
        if low:
            lines.append(Line("", high, low, chosen) if swapped else Line("", low, high, chosen))
        else:
            lines.append(Line(high, words["not_at_all"], words["very"], chosen))
    trials = _describe(run, shunned, words)
    return {
        "token": run.token,
        "is_preview": run.is_preview,
        "position": position,
        "lines": _render_lines(tuple(lines), len(run.grades)),
        "emotion": so_far.emotion if so_far else None,
        "trials": trials,
        "trial": trials[position],
        "made": int(time.time() * 1000),
    }


def _describe(run: Run, shunned: set[int], words: dict[str, str]) -> list[dict[str, Any]]:
    """Where images can be skipped, a repeat names its first showing, so that the script can skip it too."""
    trials: list[dict[str, Any]] = []
    first_at = {}
    for position, (kind, value) in enumerate(run.plan):
        trial: dict[str, Any] = {}
        trials.append(trial)
        if position in run.images and run.images[position].is_clip:
            trial["clip"] = True
        if kind == Response.Kind.CHECK:
            trial["check"] = words["check"].replace("{number}", str(value))
        elif kind == Response.Kind.PRACTICE:
            trial["practice"] = True
        elif kind == Response.Kind.RATING:
            first_at[value] = position
        elif run.study.design.allow_skip:
            trial |= {"repeats": first_at[value], "shunned": position in shunned}
    return trials


@lru_cache(maxsize=512)
def _render_lines(lines: tuple[Line, ...], grades: int) -> str:
    """They are most of the page, and the same on all of one participant's."""
    return render_to_string("participant/lines.html", {"lines": lines, "points": [str(n + 1) for n in range(grades)]})
