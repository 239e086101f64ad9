"""What the pixels say: predictions with their accuracy, what to rate next, and visual properties."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from emotionspace import tasks
from emotionspace.extractors import classic
from emotionspace.forms import AnnotationForm
from emotionspace.recognition.ratings import FEWEST
from emotionspace.reports import predictions as report
from emotionspace.reports.numbers import shade
from emotionspace.selectors.annotations import annotation_of, last_annotated, required_annotation, suggested_stimuli
from emotionspace.selectors.correlates import correlates
from emotionspace.selectors.features import undescribed
from emotionspace.selectors.norms import have_files, is_out_of_date
from emotionspace.selectors.placed import placed_stimuli
from emotionspace.selectors.spaces import latest_space
from emotionspace.tables import annotations as tables
from emotionspace.vision import weights
from jobs.errors import Refusal
from jobs.models import Job
from jobs.tasks import start
from surveys.access import Request, member
from surveys.models import Study
from surveys.selectors.studies import ratable
from surveys.services.studies import copy_study

SHOWN = 12


def start_annotating(request: Request, study: Study) -> Job | None:
    if not (form := AnnotationForm(request.POST or None)).is_valid():
        return None
    arguments = {"study_id": study.pk, "features": form.cleaned_data["features"]}
    return start(tasks.annotate, title=f"Annotating “{study.name}”", owner=request.user, back=request.path, **arguments)


def annotation_choices(study: Study) -> dict[str, Any]:
    download = None if weights.is_ready() else weights.DOWNLOAD_BYTES / 1e9
    return {"features": last_annotated(study)[1], "download_gb": download}


@member()
def predictions(request: Request, study: Study) -> HttpResponse:
    if job := start_annotating(request, study):
        return redirect(job)
    annotation, placed = annotation_of(study), placed_stimuli(study)
    context: dict[str, Any] = {
        "study": study,
        "annotation": annotation,
        "rated": int(have_files(placed.norms.stimuli).sum()),
        "fewest": FEWEST,
        "waiting": int(have_files(placed.norms.unrated).sum()) - placed.predicted,
    } | annotation_choices(study)
    if annotation:
        scales, suggested = tables.accuracy(annotation).to_dict("records"), suggested_stimuli(annotation)
        context |= {
            "headline": report.headline(annotation),
            "details": report.details(annotation, placed.norms.scales),
            "out_of_date": is_out_of_date(annotation),
            "scales": [
                each | {"dots": report.scatter(annotation, at), "predictable": placed.predictable[at]}
                for at, each in enumerate(scales)
            ],
            "curve": report.learning_curve(annotation),
            "candidates": tables.candidates(annotation).to_dict("records"),
            "unlike": placed.stimuli[placed.stimuli.unlike].head(SHOWN).to_dict("records"),
            "suggested": suggested.head(SHOWN).to_dict("records"),
            "suggestions": len(suggested),
        }
    return render(request, "emotionspace/predictions.html", context)


@require_POST
@member()
def follow_up(request: Request, study: Study) -> HttpResponse:
    if not (chosen := suggested_stimuli(required_annotation(study)).id.tolist()):
        raise Refusal("There are no unrated images to suggest; add some, and annotate again.")
    follow_up = copy_study(study, request.user, name=f"Follow-up to {study.name}", only=chosen)
    messages.info(request, f"When it has its ratings, export them and import them into “{study.name}”.")
    return redirect("collect", follow_up.pk)


@member()
def properties(request: Request, study: Study) -> HttpResponse:
    from emotionspace.vision.classic import PROPERTIES

    if request.method == "POST":
        title = f"Measuring the images of “{study.name}”"
        return redirect(start(tasks.measure, title=title, owner=request.user, back=request.path, study_id=study.pk))
    space, table, rows = latest_space(study), correlates(study), []
    names = dict(zip(space.labels, space.titles, strict=True)) if space else {}
    for feeling in table.feeling[table.r.notna()].unique():
        each = table[table.feeling == feeling]
        strongest = each[each.reliable].sort_values("r", key=abs, ascending=False).head(3)
        rows += [
            {
                "name": f"{feeling}: {names[feeling]}" if feeling in names else feeling.replace("|", " – "),
                "strongest": [
                    (PROPERTIES[key].label, r) for key, r in zip(strongest.property, strongest.r, strict=True)
                ],
                "cells": [(r, shade(r) * reliable) for r, reliable in zip(each.r, each.reliable, strict=True)],
            }
        ]
    counts = {"images": ratable(study).count(), "waiting": undescribed(study, classic()).count()}
    context = {"study": study, "rows": rows, "properties": PROPERTIES.values()} | counts
    return render(request, "emotionspace/properties.html", context)
