"""A study's images: adding, listing, showing and changing them."""

from typing import Literal
from uuid import UUID, uuid4

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from jobs.errors import Refusal
from jobs.models import Job
from jobs.tasks import start
from surveys import media, tasks
from surveys.access import Request, go_back, member
from surveys.forms.studies import StimulusForm
from surveys.models import Study
from surveys.reading.text import tidy
from surveys.selectors.studies import ratable
from surveys.services import labels, stimuli
from surveys.uploads import Upload

PAGE = 96


def receive_images(request: Request) -> Upload:
    """The form's upload, with any images that came in this request, so that an error elsewhere loses none."""
    try:
        upload = Upload(request.user.pk, request.POST.get("upload", ""))
    except ValueError:
        upload = Upload(request.user.pk, uuid4())
    upload.add_images(request.FILES.getlist("images"))
    return upload


def start_adding(request: Request, study: Study, upload: Upload) -> Job:
    return start(
        tasks.add_images,
        title=f"Adding images to “{study.name}”",
        owner=request.user,
        back=reverse("images", args=[study.pk]),
        study_id=study.pk,
        user_id=request.user.pk,
        key=upload.key,
    )


@require_POST
def upload_batch(request: Request, key: UUID) -> HttpResponse:
    """The script sends a long list of images in batches, ahead of its form."""
    Upload(request.user.pk, key).add_images(request.FILES.getlist("images"), request.POST.getlist("paths"))
    return HttpResponse(status=204)


@member()
def images(request: Request, study: Study) -> HttpResponse:
    upload = receive_images(request)
    if request.method == "POST":
        if not upload.images:
            raise Refusal("Choose some images, a folder or a zip first.")
        return redirect(start_adding(request, study, upload))
    shown = study.stimuli.order_by("-practice", "name")
    if "category" in request.GET:
        shown = shown.filter(category=request.GET["category"])
    context = {
        "study": study,
        "upload": upload,
        "page": Paginator(shown, PAGE).get_page(request.GET.get("page")),
        "categories": study.stimuli.exclude(category="")
        .values("category")
        .annotate(n=Count("pk"))
        .order_by("category")[:60],
        "unlabelled": study.stimuli.filter(category="").count(),
        "without_file": study.stimuli.filter(digest="").count(),
    }
    return render(request, "surveys/images.html", context)


@require_POST
@member()
def categories(request: Request, study: Study) -> HttpResponse:
    if not (files := request.FILES.getlist("table")):
        raise Refusal("Choose a CSV or xlsx file first.")
    upload = Upload(request.user.pk, uuid4())
    try:
        messages.info(request, labels.import_labels(study, upload.set_table(files[0])))
    finally:
        upload.discard()
    return redirect("images", study.pk)


@require_POST
@member()
def label(request: Request, study: Study) -> HttpResponse:
    if not (ids := [int(pk) for pk in request.POST.getlist("image")[:PAGE] if pk.isdecimal() and len(pk) < 19]):
        raise Refusal("Tick the images first.")
    labels.set_category(study, ids, request.POST.get("category", ""))
    return go_back(request, study)


@member()
def stimulus(request: Request, study: Study, stimulus_id: int) -> HttpResponse:
    stimulus = get_object_or_404(study.stimuli, pk=stimulus_id)
    form = StimulusForm(request.POST or None, initial={"category": stimulus.category, "practice": stimulus.practice})
    if "remove" in request.POST:
        stimuli.remove_stimulus(stimulus)
    elif form.is_valid():
        category, practice = tidy(form.cleaned_data["category"]), form.cleaned_data["practice"]
        stimuli.change_stimulus(stimulus, category=category, practice=practice)
    else:
        return render(request, "surveys/stimulus.html", {"study": study, "stimulus": stimulus, "form": form})
    return redirect("images", study.pk)


@member(public=True, has_values=False)
def picture(
    request: Request, study: Study, stimulus_id: int, form: Literal["display", "thumbnail"]
) -> HttpResponseBase:
    shown = ratable(study) if study.is_public_view else study.stimuli.exclude(digest="")
    return media.respond(request, get_object_or_404(shown, pk=stimulus_id), form)
