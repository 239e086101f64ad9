"""The Collect tab: the link, live progress, and who counts."""

from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from jobs.errors import Refusal
from surveys import links, recruiters
from surveys.access import VIEW, Request, member
from surveys.models import Study
from surveys.reading.text import tidy
from surveys.selectors.coverage import coverage
from surveys.selectors.participants import participants
from surveys.selectors.studies import obstacles
from surveys.services import participation, studies

LEAST_RATED = 12
MOST_BARS = 240
PAGE = 50


@member()
def collect(request: Request, study: Study) -> HttpResponse:
    if request.method == "POST":
        studies.set_status(study, request.POST.get("status", ""))
        return redirect("collect", study.pk)
    context = {"study": study} | _progress(study)
    if "HX-Request" in request.headers:
        return render(request, "surveys/collect.html#progress", context)
    link = recruiters.entry_link(study.design, links.absolute(request, reverse("welcome", args=[study.code])))
    is_local = urlsplit(link).hostname in {"127.0.0.1", "localhost", "::1"}
    return render(
        request, "surveys/collect.html", context | {"link": link, "is_local": is_local, "obstacles": obstacles(study)}
    )


def _progress(study: Study) -> dict[str, Any]:
    images, people, target = (coverage(study).sort_values(["rated", "name"]), participants(study), study.design.goal)
    bars = images.iloc[:: max(1, -(-len(images) // MOST_BARS))]
    tallest = max(target, (images.rated + images.held).max()) if len(images) else target
    return {
        "images": len(images),
        "complete": int((images.rated >= target).sum()),
        "given_up": int(((images.settled >= target) & (images.rated < target)).sum()),
        "is_settled": bool((images.settled >= target).all()),
        "collected": int(images.rated.clip(upper=target).sum()),
        "needed": len(images) * target,
        "bars": (100 * bars[["rated", "held"]] / tallest).assign(name=bars.name, n=bars.rated).to_dict("records"),
        "target_height": 100 * target / tallest,
        "least_rated": images.head(LEAST_RATED).reset_index().to_dict("records"),
        "people": len(people),
        "statuses": {status.replace(" ", "_"): n for status, n in people.status.value_counts().items()},  # type: ignore[attr-defined]
        "excluded": int((people.excluded != "").sum()),
        "flagged": int((people["flags"].map(bool) & (people.excluded == "")).sum()),
        "minutes": float(people.minutes.median()) if people.minutes.count() else None,
    }


@member()
def people(request: Request, study: Study) -> HttpResponse:
    if request.method == "POST":
        chosen = [int(pk) for pk in request.POST.getlist("participant") if pk.isdecimal() and len(pk) < 19]
        reason = "" if "include" in request.POST else tidy(request.POST.get("reason", ""))[:500]
        if not chosen:
            raise Refusal("Tick the participants first.")
        if "erase" in request.POST:
            return _erase(request, study, chosen)
        if not reason and "include" not in request.POST:
            raise Refusal("Give a reason for excluding them: a reviewer will ask.")
        participation.exclude(study, chosen, reason)
        return redirect(request.get_full_path())
    table = participants(study)
    table = table.iloc[table["flags"].map(lambda flags: -len(flags)).argsort(kind="stable")]
    page = Paginator(table.reset_index().to_dict("records"), PAGE).get_page(request.GET.get("page"))
    has = {name: bool(table[name].count()) for name in ("seconds", "repeat_change")} | {"checks": table.checks.any()}
    return render(request, "surveys/people.html", {"study": study, "page": page, "has": has})


def _erase(request: Request, study: Study, chosen: list[int]) -> HttpResponse:
    """For a participant who asks the researcher to withdraw them. It asks first."""
    if not request.is_owner:
        raise PermissionDenied
    people = study.participants.filter(pk__in=chosen)
    if "confirmed" not in request.POST:
        return render(request, "surveys/erase.html", {"study": study, "people": people})
    for participant in people:
        participation.withdraw(participant)
    return redirect("participants", study.pk)


@member(write=VIEW)
def preview(request: Request, study: Study) -> HttpResponse:
    """The participant's first page, leading into a run that counts for nothing."""
    if reasons := obstacles(study):
        raise Refusal(reasons[0])
    if request.method == "POST":
        return redirect(study if "disagree" in request.POST else participation.start_preview(study))
    context = {"study": study, "design": study.design, "words": study.design.words, "is_preview": True}
    return render(request, "participant/welcome.html", context)
