"""The Map tab."""

from csp.constants import SELF, UNSAFE_INLINE
from csp.decorators import csp_replace
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import render

from emotionspace.forms import AnalysisForm
from emotionspace.scene import MOST_PREDICTED, scene
from emotionspace.selectors.norms import is_out_of_date
from emotionspace.selectors.placed import placed_stimuli
from emotionspace.selectors.spaces import latest_space
from surveys.access import Request, member
from surveys.models import Study


# Plotly styles its own elements inline. Scripts stay restricted to our own files.
@csp_replace({"style-src": [SELF, UNSAFE_INLINE]})
@member(public=True)
def emotion_map(request: Request, study: Study) -> HttpResponse:
    space, placed = latest_space(study), placed_stimuli(study)
    context = {
        "study": study,
        "space": space,
        "norms": placed.norms,
        "placed": placed,
        "most_predicted": MOST_PREDICTED,
        "out_of_date": space and is_out_of_date(space),
        "form": AnalysisForm(initial=space.options if space else None),
    }
    return render(request, "emotionspace/map.html", context)


@member(public=True)
def map_data(request: Request, study: Study) -> HttpResponse:
    if not (space := latest_space(study)):
        raise Http404
    return JsonResponse(scene(space, placed_stimuli(study)))
