"""Choosing two groups of participants, and reading their comparison."""

from contextlib import suppress
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from emotionspace import tasks
from emotionspace.forms import ComparisonForm
from emotionspace.models import Comparison
from emotionspace.reports import groups as report
from emotionspace.selectors.groups import backgrounds, common_answers, natural_split
from emotionspace.selectors.norms import is_out_of_date, study_answers
from jobs.errors import Refusal
from jobs.tasks import start
from surveys.access import Request, member
from surveys.models import Study

SHOWN_ANSWERS = 12


@member()
def choose(request: Request, study: Study) -> HttpResponse:
    if request.method == "POST":
        if not (form := ComparisonForm(request.POST)).is_valid():
            raise Refusal("Say who is in each of the two groups.")
        arguments = {"study_id": study.pk, "groups": form.cleaned_data}
        return redirect(
            start(tasks.compare, title="Comparing two groups", owner=request.user, back=request.path, **arguments)
        )
    questions: list[dict[str, Any]] = []
    for name, answers in backgrounds(study, study_answers(study)).items():
        with suppress(Refusal):
            questions.append(
                {"name": name, "split": natural_split(answers), "answers": common_answers(answers)[:SHOWN_ANSWERS]}
            )
    compared = [(each, report.headline(each)) for each in Comparison.objects.filter(study=study).order_by("-pk")]
    return render(request, "emotionspace/groups.html", {"study": study, "questions": questions, "compared": compared})


@member()
def comparison(request: Request, study: Study, comparison_id: int) -> HttpResponse:
    """A POST removes it."""
    found = get_object_or_404(Comparison, study=study, pk=comparison_id)
    if request.method == "POST":
        found.delete()
        return redirect("groups", study.pk)
    context = {
        "study": study,
        "comparison": found,
        "out_of_date": is_out_of_date(found),
        "headline": report.headline(found),
        "details": report.details(found),
        "scales": report.scale_rows(found),
        "cells": report.largest_differences(found),
        "spaces": report.spaces(found),
    }
    return render(request, "emotionspace/comparison.html", context | found.options)
