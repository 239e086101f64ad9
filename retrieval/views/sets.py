"""Matched sets. The address holds the whole request, and nothing is stored."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from emotionspace.extractors import classic
from emotionspace.selectors.features import undescribed
from emotionspace.selectors.norms import have_files, study_norms
from emotionspace.selectors.placed import placed_stimuli
from emotionspace.tasks import measure
from jobs.errors import Refusal
from jobs.tasks import start
from retrieval.selectors.sets import has_categories, matched_sets, needs_properties, plan_for, variables_of
from retrieval.sets import report
from retrieval.sets.matched import MOST_SETS, Criteria, Matched
from retrieval.tasks import zip_sets
from surveys.access import VIEW, Request, member
from surveys.models import Study
from surveys.selectors.studies import ratable
from surveys.spreadsheets import csv_download

SHOWN = 120  # of each set


class CriteriaForm(forms.Form):
    """The names and the limits are checked with the plan, as on the command line."""

    differ = forms.CharField(required=False)
    sets = forms.IntegerField(required=False)
    size = forms.IntegerField(required=False)
    predicted = forms.BooleanField(required=False)
    seed = forms.IntegerField(required=False, min_value=0)


@member(write=VIEW)
def sets(request: Request, study: Study) -> HttpResponse:
    """A POST measures the images, or makes the zip."""
    if request.method == "POST":
        return _start_job(request, study)
    rated, variables = study_norms(study).stimuli, variables_of(study)
    files = int(have_files(rated).sum())
    criteria = Criteria(size=max(2, min(Criteria.size, files // 6)))
    context: dict[str, Any] = {"study": study, "rated": len(rated), "files": ratable(study).exists()}
    context |= {"differ": variables[0].name, "match": []}
    if request.GET and len(rated) and context["files"]:
        context |= {"differ": request.GET.get("differ", ""), "match": request.GET.getlist("match")}
        try:
            plan = plan_for(study, criteria := _criteria(request))
            context["differ"] = plan.differ.name if plan.differ else ""
            context["match"] = [each.name for each in (*plan.match, plan.category) if each]
            context["waiting"] = needs_properties(plan) and undescribed(study, classic()).count()
            if context["waiting"] == ratable(study).count():
                context["unmeasured"] = True
            else:
                matched = matched_sets(study, plan, request.GET.get("shown", ""))
                if (name := request.GET.get("csv")) in {"sets", "balance"}:
                    return csv_download(study, name, matched.members if name == "sets" else matched.balance)
                context |= _results(request, matched)
        except Refusal as refusal:
            context["problem"] = str(refusal)
    properties = [each for each in variables if each.kind == "property"]
    context |= {
        "criteria": criteria,
        "most_sets": MOST_SETS,
        "scales": [each for each in variables if each.kind == "scale"],
        "properties": properties,
        "usual": properties[:2] + variables[-1:] * has_categories(study),
        "more": properties[2:],
        "more_chosen": any(each.name in context["match"] for each in properties[2:]),
        "has_predictions": len(rated) and placed_stimuli(study).predicted,
    }
    return render(request, "retrieval/sets.html", context)


def _criteria(request: Request) -> Criteria:
    if not (form := CriteriaForm(request.GET)).is_valid():
        raise Refusal("The number of sets, their size and the seed must be whole numbers, and not negative.")
    given = {name: value for name, value in form.cleaned_data.items() if value is not None}
    return Criteria(match=request.GET.getlist("match"), **given)


def _start_job(request: Request, study: Study) -> HttpResponse:
    job: dict[str, Any] = {"owner": request.user, "back": request.get_full_path(), "study_id": study.pk}
    if "measure" in request.POST:
        return redirect(start(measure, title=f"Measuring the images of “{study.name}”", **job))
    job |= {
        "criteria": asdict(plan_for(study, _criteria(request)).criteria),
        "fingerprint": request.POST.get("shown", ""),
    }
    return redirect(start(zip_sets, title="Packing the matched sets", **job))


def _results(request: Request, matched: Matched) -> dict[str, Any]:
    query = request.GET.copy()
    for name in ("csv", "shown"):
        query.pop(name, None)
    another = query.copy()
    another["seed"] = str(matched.plan.criteria.seed + 1)
    return {
        "matched": matched,
        "headline": report.headline(matched),
        "details": report.details(matched),
        "warnings": report.warnings(matched),
        "here": f"?{query.urlencode()}",
        "another": f"?{another.urlencode()}",
        "rows": [
            (row, report.places(row), list(zip(row.balance.n, row.balance.mean, row.balance.sd, strict=True)))
            for row in matched.rows
        ],
        "counts": list(matched.counts.items()),
        "galleries": [
            (name.replace("_", " "), members[["image", "rated"]].head(SHOWN).reset_index().to_dict("records"))
            for name, members in matched.sets.items()
        ],
    }
