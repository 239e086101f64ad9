"""The factor report."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from emotionspace import tasks
from emotionspace.forms import AnalysisForm
from emotionspace.models import Space
from emotionspace.reports import factors
from emotionspace.selectors.norms import is_out_of_date, study_norms
from emotionspace.selectors.spaces import bootstrap_of, latest_space
from emotionspace.services.spaces import NAME_LENGTH, name_factors
from emotionspace.stats.solution import SCALES_AS_AXES
from jobs.tasks import start
from surveys.access import Request, member
from surveys.models import Study


@member()
def analyse(request: Request, study: Study) -> HttpResponse:
    space = latest_space(study)
    form = AnalysisForm(request.POST or None, initial=space.options if space else None)
    if form.is_valid():
        then = reverse("map" if "to_map" in request.POST else "analyse", args=[study.pk])
        arguments = {"study_id": study.pk, "options": form.cleaned_data, "then": then}
        return redirect(
            start(tasks.analyse, title=f"Analysing “{study.name}”", owner=request.user, back=request.path, **arguments)
        )
    context = {"study": study, "form": form, "space": space, "norms": study_norms(study)}
    if space:
        solution = space.solution
        context |= _loadings(space) | {
            "headline": factors.headline(solution),
            "details": factors.details(space),
            "out_of_date": is_out_of_date(space),
            "is_factored": solution.method != SCALES_AS_AXES,
            "scree": factors.scree(solution),
            "correlations": factors.correlation_rows(space),
            "factors": list(
                zip(
                    space.labels,
                    space.adjectives,
                    map(space.names.get, space.labels),
                    solution.explained,
                    solution.phi,
                    strict=True,
                )
            ),
            "name_length": NAME_LENGTH,
        }
    return render(request, "emotionspace/analyse.html", context)


@member()
def loadings(request: Request, study: Study, space_id: int) -> HttpResponse:
    """The part of the report that waits for the bootstrap."""
    space = get_object_or_404(Space, study=study, pk=space_id)
    return render(request, "emotionspace/analyse.html#loadings", {"study": study, "space": space} | _loadings(space))


@require_POST
@member()
def names(request: Request, study: Study, space_id: int) -> HttpResponse:
    space = get_object_or_404(Space, study=study, pk=space_id)
    name_factors(space, {label: request.POST.get(label, "") for label in space.labels})
    return redirect("analyse", study.pk)


def _loadings(space: Space) -> dict[str, Any]:
    job = None if bootstrap_of(space) else tasks.request_bootstrap(space)
    bootstrap = bootstrap_of(Space.objects.get(pk=space.pk) if job and not job.active else space)
    return {
        "rows": factors.loading_rows(space, bootstrap),
        "is_oblique": space.solution.oblique,
        "stability": bootstrap and factors.stability(bootstrap),
        "job": None if bootstrap else job,
    }
