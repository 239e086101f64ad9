"""The Map tab."""

import numpy as np
from csp.constants import SELF, UNSAFE_INLINE
from csp.decorators import csp_replace
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from emotionspace.forms import AnalysisForm
from emotionspace.scene.collection import Collection
from emotionspace.scene.details import details
from emotionspace.scene.regions import regions
from emotionspace.scene.tasks import export_map
from emotionspace.selectors.norms import is_out_of_date
from emotionspace.selectors.placed import placed_stimuli
from emotionspace.selectors.regions import has_current_regions
from emotionspace.selectors.spaces import bootstrap_of, latest_space
from emotionspace.tasks import request_bootstrap, request_regions
from jobs.tasks import start
from surveys.access import VIEW, Request, member
from surveys.models import Study

COMPACT = {"separators": (",", ":")}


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
        "out_of_date": space and is_out_of_date(space),
        "form": AnalysisForm(initial=space.options if space else None),
    }
    return render(request, "emotionspace/map.html", context)


@member(public=True)
def map_data(request: Request, study: Study) -> HttpResponse:
    """The scene, or the values of one `column` that it left out, or the `regions` that it was waiting for."""
    collection = _collection(study)
    if "column" not in request.GET:
        space, scene = collection.space, {} if "regions" in request.GET else collection.scene()
        pending = not collection.public and not has_current_regions(space) and request_regions(space).active
        return JsonResponse(scene | {"regions": regions(collection), "pending": pending}, json_dumps_params=COMPACT)
    if (values := collection.column(request.GET["column"])) is None:
        raise Http404
    return JsonResponse({"edition": collection.edition, "values": values}, json_dumps_params=COMPACT)


@member(public=True)
def map_image(request: Request, study: Study, stimulus_id: int) -> HttpResponse:
    collection = _collection(study)
    space, rows = collection.space, np.flatnonzero(collection.placed.stimuli.id == stimulus_id)
    if not rows.size:
        raise Http404
    could_have_region = collection.factors and rows[0] < collection.placed.rated and not study.published_means
    pending = False
    if could_have_region and not collection.public and not bootstrap_of(space):
        pending = request_bootstrap(space).active
        space.refresh_from_db()  # the job may have ended already
    return JsonResponse(details(collection, int(rows[0])) | {"pending": pending})


@require_POST
@member(write=VIEW)
def offline_map(request: Request, study: Study) -> HttpResponse:
    title, back = f"Exporting the map of “{study.name}”", reverse("map", args=[study.pk])
    return redirect(start(export_map, title=title, owner=request.user, back=back, study_id=study.pk))


def _collection(study: Study) -> Collection:
    if not (space := latest_space(study)):
        raise Http404
    return Collection(space, placed_stimuli(study), public=study.is_public_view)
