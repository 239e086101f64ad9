"""The emotion regions and the wheel."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from emotionspace.forms import AnalysisForm
from emotionspace.models import Space
from emotionspace.reports import regions, wheel
from emotionspace.selectors.norms import is_out_of_date, study_norms
from emotionspace.selectors.regions import has_current_regions, stored_members
from emotionspace.selectors.spaces import latest_space
from emotionspace.selectors.wheel import wheel_of
from emotionspace.tasks import request_regions
from jobs.errors import Refusal
from surveys.access import Request, member
from surveys.models import Study


@member()
def report(request: Request, study: Study) -> HttpResponse:
    """While the regions are being fitted, the page asks for itself again."""
    space = latest_space(study)
    context = {
        "study": study,
        "space": space,
        "norms": study_norms(study),
        "out_of_date": space and is_out_of_date(space),
        "form": AnalysisForm(initial=space.options if space else None),
    }
    context |= _regions(space) if space else {}
    if "HX-Request" in request.headers:
        return render(request, "emotionspace/regions.html#regions", context)
    return render(request, "emotionspace/regions.html", context | _wheel(study, space))


def _wheel(study: Study, space: Space | None) -> dict[str, Any]:
    try:
        laid = wheel_of(study, space)
    except Refusal as refusal:
        return {"no_wheel": str(refusal) if space or study.emotions else ""}
    parts = wheel.headline, wheel.method, wheel.cautions, wheel.drawing, wheel.angle_rows
    return {"wheel": {part.__name__: part(laid) for part in parts} | {"source": laid.source}}


def _regions(space: Space) -> dict[str, Any]:
    job = None if has_current_regions(space) else request_regions(space)
    if (job and not has_current_regions(space)) or not (members := stored_members(space.study)):
        return {"job": job}
    found = members.regions
    return {
        "regions": {
            "headline": regions.headline(found),
            "details": [regions.method(found), *regions.evidence(members)],
            "notes": found.content.notes,
            "of_votes": len(found.zones.emotions) > 0,
            "cards": regions.cards(members),
        }
    }
