"""The Search tab. The URL holds the whole search, so Back undoes a mark and a link shares it."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.vary import vary_on_headers

from emotionspace.selectors.regions import region_names
from jobs.errors import Refusal
from jobs.tasks import start
from retrieval import tasks
from retrieval.models import Sense
from retrieval.query import Misspelt, Term
from retrieval.selectors.catalogue import MOST_CHOICES, Catalogue, catalogue_of
from retrieval.selectors.personal import find_example, saved_searches, senses_of
from retrieval.selectors.search import Reason, Results, search
from retrieval.wishes import MOST_AMONG, Wish
from surveys.access import Request, member
from surveys.models import Study
from surveys.spreadsheets import csv_download
from surveys.templatetags.pages import clock, fixed, percent

PAGE, MOST_SHOWN = 24, 1200
ON_THE_MAP = 50
FULL_BAR = 2.5  # SDs


@vary_on_headers("HX-Request", "HX-Target")
@member(public=True)
def search_page(request: Request, study: Study) -> HttpResponse:
    catalogue, senses, asked = catalogue_of(study), senses_of(study, request.user), request.GET
    top = min(int(asked["top"]), MOST_SHOWN) if asked.get("top", "").isdecimal() and len(asked["top"]) < 9 else PAGE
    context: dict[str, Any] = {
        "study": study,
        "wish": Wish(asked.get("q", "")),
        "has_ratings": len(catalogue.holdings.stimuli),
    }

    def results(top: int) -> Results:
        example = find_example(study, wish.example) if wish.example else None
        return search(study, catalogue, wish, top, {each.term: each.weights for each in senses}, example)

    try:
        context["wish"] = wish = Wish.from_address(request.META.get("QUERY_STRING", ""))
        if "json" in asked:
            found = results(ON_THE_MAP)
            return JsonResponse({"ids": found.hits["id"].tolist(), "note": " ".join(found.notes)})
        if "csv" in asked:
            return csv_download(study, "search", results(len(catalogue.holdings.stimuli)).table())
        if "zip" in asked:
            return _zip(request, study, results(MOST_AMONG if wish.among and "top" not in asked else top))
        if wish:
            found = results(max(1, top))
            used = [each for each in senses if each.term in set(map(catalogue.vocabulary.key, found.terms))]
            context |= _results(study, catalogue, wish, found, top) | {"senses_used": _described(catalogue, used)}
    except Refusal as refusal:
        if "json" in asked:
            return JsonResponse({"problem": str(refusal)})
        context |= {"problem": str(refusal), "spellings": _spellings(catalogue, context["wish"], refusal)}
    if request.headers.get("HX-Target") == "results":
        return render(request, "retrieval/search.html#results", context)
    context |= _choices(study, catalogue) | {
        "adjectives": _adjectives(catalogue, context["wish"]),
        "saved": saved_searches(study, request.user),
        "senses": _described(catalogue, senses),
    }
    return render(request, "retrieval/search.html", context)


def _choices(study: Study, catalogue: Catalogue) -> dict[str, Any]:
    return {
        "ends": catalogue.vocabulary.ends,
        "groups": [] if study.is_public_view else [(each, each.replace("=", ": ", 1)) for each in catalogue.groups],
        "categories": [name for name in catalogue.categories.categories[:MOST_CHOICES] if name],
        "has_predictions": catalogue.has_unrated,
        "has_moments": len(catalogue.holdings.placed.moments.rows),
        "regions": region_names(study),
        "tags": list(catalogue.tags),
        "looks": catalogue.looks,
    }


def _adjectives(catalogue: Catalogue, wish: Wish) -> str:
    ends = tuple(catalogue.vocabulary.ends)
    current = wish.query * any(wish.query in pair for pair in ends)
    return _render_adjectives(ends, current, replace(wish, query="", marks={}).address(), bool(wish))


@lru_cache(maxsize=128)
def _render_adjectives(ends: tuple[tuple[str, str], ...], current: str, options: str, is_compact: bool) -> str:
    """They seldom change from one search to the next, and would take longer than searching a million images."""
    context = {"ends": ends, "current": current, "options": options, "is_compact": is_compact}
    return render_to_string("retrieval/adjectives.html", context)


def _results(study: Study, catalogue: Catalogue, wish: Wish, results: Results, top: int) -> dict[str, Any]:
    size = f"&top={top}" * (top != PAGE)
    here, images = f"?{wish.address()}{size}", reverse("thumbnail", args=[study.ref, 0]).removesuffix("0/thumbnail")

    def cards(fields: dict[str, np.ndarray]) -> list[dict[str, Any]]:
        rows = zip(*(column.tolist() for column in fields.values()), strict=True)
        made = [dict(zip(fields, row, strict=True)) for row in rows]
        for card in made:
            pk, mark = card["id"], wish.marks.get(card["id"], "")
            card |= {"url": f"{images}{pk}/", "mark": mark, "more": f"{here}&more={pk}", "less": f"{here}&less={pk}"}
            if mark:
                card[mark] = card["unmark"] = f"{here}&".replace(f"&{mark}={pk}&", "&").removesuffix("&")
        return made

    hits = cards(results.hits)
    for hit, *reasons in zip(hits, *(_bars(study, each) for each in results.reasons), strict=True):
        hit |= {"reasons": reasons, "id": str(hit["id"])} | _facts(study, hit)
    holdings = catalogue.holdings
    return {
        "results": results,
        "hits": hits,
        "marked": cards(catalogue.fields(holdings.rows(list(wish.marks)))),
        "examples": cards(catalogue.fields(holdings.rows(wish.like))),
        "moved": _weights(catalogue, results.moved),
        "can_keep_sense": len(results.terms) == 1 and not (wish.like or wish.example or study.is_public_view),
        "address": wish.address(),
        "here": here,
        "undo": wish.marks and f"?{wish.without(list(wish.marks)[-1]).address()}{size}",
        "reset": f"?{wish.without(*wish.marks).address()}",
        "no_example": f"?{replace(wish, like=(), example='').address()}",
        "everywhere": f"?{replace(wish, among=()).address()}",
        "further": top < min(results.total, MOST_SHOWN) and f"?{wish.address()}&top={top + 2 * PAGE}",
    }


def _facts(study: Study, hit: dict[str, Any]) -> dict[str, str]:
    """Where a hit leads, and what is said of it. Only a moment has `seconds`."""
    is_rated, url = hit["rated"] and hit["n"] != 0, hit["url"]
    badge = "" if is_rated else "Predicted, unlike the rated" if hit["unlike"] else "Predicted"
    if "seconds" in hit:
        page, picture = f"{url}profile/?at={hit['seconds']}", f"{url}keyframes/{hit['keyframe']}"
        return {"page": page, "picture": picture, "badge": badge, "basis": f"at {clock(hit['seconds'])}"}
    basis = "" if not is_rated else "rated" if study.published_means or not hit["n"] else f"n = {hit['n']}"
    return {"page": f"{url}profile/", "picture": f"{url}thumbnail", "badge": badge, "basis": basis}


def _bars(study: Study, reason: Reason) -> list[dict[str, object]]:
    """For each hit: the label, its value if it has one, and where its bar ends, as a percentage."""
    ends = (50 + 50 * np.nan_to_num(reason.z / FULL_BAR).clip(-1, 1)).round().astype(int).tolist()
    values = (
        [""] * len(ends)
        if reason.values is None
        else [percent(each) if reason.is_share else fixed(each, study.places) for each in reason.values]
    )
    return [
        {"label": reason.label, "value": value, "end": f"{end}%", "is_against": end < 50}
        for value, end in zip(values, ends, strict=True)
    ]


def _weights(catalogue: Catalogue, weights: dict[int, float]) -> list[tuple[str, float]]:
    ordered = sorted(weights.items(), key=lambda each: -abs(each[1]))
    return [(catalogue.vocabulary.label(Term(scale, weight)), abs(weight)) for scale, weight in ordered]


def _described(catalogue: Catalogue, senses: list[Sense]) -> list[tuple[Sense, list[tuple[str, float]]]]:
    return [(each, _weights(catalogue, catalogue.vocabulary.positions(each.weights))) for each in senses]


def _spellings(catalogue: Catalogue, wish: Wish, refusal: Refusal) -> list[tuple[str, str]]:
    """The searches that a misspelt one may have meant."""
    if not isinstance(refusal, Misspelt):
        return []
    words = [refusal.suggestion, *[f'"{refusal.word}"'] * catalogue.vocabulary.has_phrases]
    queries = [refusal.corrected(wish.query, word) for word in words]
    return [(query, f"?{replace(wish, query=query).address()}") for query in queries]


def _zip(request: Request, study: Study, results: Results) -> HttpResponse:
    if study.is_public_view:
        raise PermissionDenied
    arguments = {"study_id": study.pk, "ids": results.hits["id"].tolist()}
    back = f"{request.path}?{Wish.from_address(request.META['QUERY_STRING']).address()}"
    return redirect(start(tasks.zip_images, title="Packing the images", owner=request.user, back=back, **arguments))
