"""Saving searches and senses of words, and uploading an example. They are the user's own, so a viewer may too."""

from dataclasses import replace
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from jobs.errors import Refusal
from retrieval import services
from retrieval.models import Example, SavedSearch, Sense
from retrieval.wishes import Wish
from surveys.access import VIEW, Request, member
from surveys.models import Study


@require_POST
@member(write=VIEW)
def keep(request: Request, study: Study) -> HttpResponse:
    given, mine = request.POST, {"study": study, "user": request.user}
    wish = Wish.from_address(given.get("address", ""))
    if "sense" in given:
        services.keep_sense(study, request.user, wish)
        wish = wish.without(*wish.marks)
    elif "reset_sense" in given:
        Sense.objects.filter(**mine, term=given["reset_sense"]).delete()
    elif "remove" in given:
        SavedSearch.objects.filter(**mine, name=given["remove"]).delete()
    else:
        services.save_search(study, request.user, given.get("name", ""), wish)
        messages.success(request, "Saved.")
    return _back_to(study, wish)


@require_POST
@member(write=VIEW)
def upload_example(request: Request, study: Study) -> HttpResponse:
    if not (files := request.FILES.getlist("image")):
        raise Refusal("Choose an image first.")
    example = services.add_example(study, request.user, str(files[0].name), files[0])
    wish = Wish.from_address(request.POST.get("address", ""))
    return _back_to(study, replace(wish, example=str(example.pk), like=(), marks={}, cosine=False))


@member()
def example(request: Request, study: Study, example_id: UUID) -> HttpResponse:
    found = get_object_or_404(Example, study=study, pk=example_id)
    return HttpResponse(found.thumbnail, content_type="image/jpeg", headers={"Cache-Control": "private, max-age=86400"})


def _back_to(study: Study, wish: Wish) -> HttpResponse:
    return redirect(f"{reverse('search', args=[study.pk])}?{wish.address()}")
