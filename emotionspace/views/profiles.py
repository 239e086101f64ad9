"""One image's profile, and every image's a page at a time."""

import re
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from emotionspace.reports.clips import timeline
from emotionspace.reports.profiles import profiles
from emotionspace.reports.recognitions import about_image
from emotionspace.selectors.attention import has_attention
from emotionspace.selectors.placed import placed_stimuli
from emotionspace.selectors.readings import readings_of
from emotionspace.selectors.regions import about_regions
from surveys.access import Request, member
from surveys.models import Study
from surveys.reading.text import fold

PAGE = 6
NEIGHBOURS = 6


@member(public=True)
def profile(request: Request, study: Study, stimulus_id: int) -> HttpResponse:
    stimulus, placed = get_object_or_404(study.stimuli, pk=stimulus_id), placed_stimuli(study)
    rows = placed.rows([stimulus.pk])
    if study.is_public_view and stimulus.practice:
        raise Http404
    readings = readings_of(study)
    context: dict[str, Any] = {"study": study, "stimulus": stimulus}
    context["about"] = about_image(readings, {"id": stimulus.pk, "category": stimulus.category}, study.is_public_view)
    context["has_attention"] = (
        stimulus.digest and not stimulus.is_clip and not study.is_public_view and has_attention(readings)
    )
    context["regions"] = about_regions(study, stimulus.pk)
    if stimulus.is_clip:
        at = re.fullmatch(r"\d{1,5}(\.\d{1,3})?", request.GET.get("at", ""), re.ASCII)
        context |= {"timeline": timeline(study, stimulus), "at": at and at[0]}
    for image in profiles(study, placed, rows.tolist()):
        neighbours = placed.stimuli.iloc[placed.nearest(rows[0], NEIGHBOURS)]
        context |= {"image": image, "neighbours": neighbours.to_dict("records")}
    template = "emotionspace/profile.html"
    return render(request, f"{template}#profile" if "HX-Request" in request.headers else template, context)


@member()
def every_profile(request: Request, study: Study) -> HttpResponse:
    placed, wanted = placed_stimuli(study), request.GET.get("name", "")
    rows = [row for row, name in enumerate(placed.norms.stimuli.name) if not wanted or fold(wanted) in fold(name)]
    page = Paginator(rows, PAGE).get_page(request.GET.get("page"))
    context = {"study": study, "page": page, "wanted": wanted, "images": profiles(study, placed, list(page))}
    template = "emotionspace/profiles.html"
    return render(request, f"{template}#profiles" if "HX-Request" in request.headers else template, context)
