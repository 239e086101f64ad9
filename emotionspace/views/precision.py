"""Reliability, and "Do I have enough raters?". A chore measures them, so no page waits for that."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render

from emotionspace import tasks
from emotionspace.forms import MarginForm
from emotionspace.reports import precision as report
from emotionspace.selectors.annotations import results_version
from emotionspace.selectors.precision import forecast, precision_of, stopping_rule, usual_margin
from emotionspace.services.precision import stop_at
from emotionspace.stats.reliability import FORMS
from jobs.errors import Refusal
from surveys.access import Request, member
from surveys.models import Study
from surveys.selectors.participants import participants


@member()
def reliability(request: Request, study: Study) -> HttpResponse:
    context = _measured(study)
    if precision := context["precision"]:
        people = participants(study)
        agreement = people.agreement[people.excluded == ""].dropna()
        context |= {
            "rows": report.scale_rows(precision),
            "forms": FORMS,
            "bars": report.agreement_bars(agreement.to_numpy()) if len(agreement) else [],
            "median_agreement": agreement.median() if len(agreement) else None,
        }
    return render(request, "emotionspace/reliability.html", context)


@member()
def summary(request: Request, study: Study) -> HttpResponse:
    """Two sentences for the top of the report."""
    return render(request, "emotionspace/precision_summary.html", _measured(study))


@member()
def enough(request: Request, study: Study) -> HttpResponse:
    """The forecast, for the Collect and Reliability pages. A POST sets the stopping rule."""
    if request.method == "POST":
        form, stop = MarginForm(request.POST), request.POST.get("stop", "")
        if stop and not form.is_valid():
            raise Refusal("Give a margin above zero.")
        stop_at(study, form.cleaned_data["margin"] if stop else None, pooled=stop == "pooled")
        return redirect("collect", study.pk)
    form = MarginForm(request.GET)
    margin = form.cleaned_data["margin"] if form.is_valid() else usual_margin(study)
    context: dict[str, Any] = _measured(study) | {"margin": margin, "rule": stopping_rule(study)}
    if precision := context["precision"]:
        plain, pooled = (forecast(precision, margin, each) for each in (False, True))
        columns = (plain.margin_now, pooled.margin_now, plain.needed, pooled.needed)
        context |= {
            "outlooks": [report.outlook(plain), report.outlook(pooled)],
            "rows": list(zip(report.scale_rows(precision), *columns, strict=True)),
        }
    is_part = request.headers.get("HX-Target") == "forecast"
    return render(request, "emotionspace/enough.html" + "#forecast" * is_part, context)


def _measured(study: Study) -> dict[str, Any]:
    """The latest measurement, and the `job` that is bringing it up to date or that could not."""
    precision, job = precision_of(study), None
    if not precision or precision.options["version"] != results_version(study):
        job = tasks.request_precision(study)
        precision = None if job.status == job.Status.FAILED else precision_of(study)
    context = {"study": study, "precision": precision, "job": job}
    return context | (
        {"headline": report.headline(precision), "saving": report.saving(precision.content.savings)}
        if precision
        else {}
    )
