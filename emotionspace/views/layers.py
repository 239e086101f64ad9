"""The layered model's page, and the page on robustness."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render

from emotionspace import tasks
from emotionspace.forms import AnnotationForm
from emotionspace.models import Recognition
from emotionspace.recognition.ratings import FEWEST
from emotionspace.reports import layers as report
from emotionspace.reports import robustness as robustness_report
from emotionspace.selectors.layers import LAYERS, is_stale, stored
from emotionspace.selectors.norms import have_files, study_norms
from emotionspace.services.layers import sort_scales
from jobs.errors import Refusal
from jobs.tasks import start
from surveys.access import Request, member
from surveys.models import Study

from .pixels import annotation_choices


@member()
def layers(request: Request, study: Study) -> HttpResponse:
    result, norms, error = stored(study, "layers"), study_norms(study), ""
    chosen, context = result.options if result else {}, _context(study, result)
    if request.method == "POST":
        sent = {name: request.POST.get(f"layer of {name}") for name in norms.scale_names}
        chosen = {layer: [name for name in sent if sent[name] == layer] for layer in LAYERS}
        context["features"] = _features(request)
        try:
            sort_scales(norms.scales, chosen)
        except Refusal as refusal:
            error = str(refusal)
        else:
            arguments = {"study_id": study.pk, "scales": chosen, "features": context["features"]}
            title = f"Fitting the layers of “{study.name}”"
            return redirect(start(tasks.fit_layers, title=title, owner=request.user, back=request.path, **arguments))
    layer_of = {name: layer for layer in LAYERS for name in chosen.get(layer, [])}
    context |= {"error": error, "layers": LAYERS, "scales": [(name, layer_of.get(name)) for name in norms.scale_names]}
    if result:
        context |= {"basis": report.basis(result), "meaning": report.MEANING}
        context["feelings"] = [
            {"name": name, "predictable": result.content.predictable[at], "r": result.content.r[at]}
            | {
                part.__name__: part(result, at)
                for part in (report.headline, report.details, report.routes, report.totals, report.carriers)
            }
            for at, name in enumerate(result.options["felt"])
        ]
    return render(request, "emotionspace/layers.html", context)


@member()
def robustness(request: Request, study: Study) -> HttpResponse:
    if request.method == "POST":
        arguments = {"study_id": study.pk, "features": _features(request)}
        title = f"Checking the robustness of “{study.name}”"
        return redirect(start(tasks.check_robustness, title=title, owner=request.user, back=request.path, **arguments))
    context = _context(study, result := stored(study, "robustness"))
    if result:
        context["findings"] = robustness_report.findings(result)
        context["predictors"] = [
            (robustness_report.NAMES[name], robustness_report.rows(result, at))
            for at, name in enumerate(result.content.predictors)
        ]
    return render(request, "emotionspace/robustness.html", context)


def _features(request: Request) -> str:
    if not (form := AnnotationForm(request.POST)).is_valid():
        raise Refusal("Choose the encoder or the classic features.")
    return form.cleaned_data["features"]


def _context(study: Study, result: Recognition | None) -> dict[str, Any]:
    rated = int(have_files(study_norms(study).stimuli).sum())
    context = {"study": study, "result": result, "rated": rated, "fewest": FEWEST} | annotation_choices(study)
    return context | ({"out_of_date": is_stale(result), "features": result.options["features"]} if result else {})
