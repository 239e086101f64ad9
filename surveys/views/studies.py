"""The list of studies, and a study as a whole."""

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from jobs.errors import Refusal
from jobs.models import ACTIVE, Job
from surveys import links, presets
from surveys.access import OWNER, VIEW, Request, member
from surveys.forms.studies import NameForm, NewStudyForm, ShareForm
from surveys.models import Study
from surveys.models.studies import UNDO_TIME
from surveys.reading.text import fold
from surveys.selectors.public import FEWEST_ANSWERS, exposed_images
from surveys.selectors.responses import counted_responses
from surveys.selectors.studies import deleted_studies_of, studies_of
from surveys.services import deleting, studies

from .images import receive_images, start_adding


def study_list(request: Request) -> HttpResponse:
    jobs = Job.objects.filter(owner=request.user, status__in=ACTIVE).order_by("created")
    context = {"studies": studies_of(request.user), "deleted": deleted_studies_of(request.user), "jobs": jobs}
    return render(request, "surveys/studies.html", context)


def new_study(request: Request) -> HttpResponse:
    form, upload = NewStudyForm(request.POST or None), receive_images(request)
    if form.is_valid():
        with transaction.atomic():
            study = studies.create_study(form.cleaned_data["name"], request.user)
            if form.cleaned_data["scales"]:
                studies.set_scales(study, form.cleaned_data["scales"])
        return redirect(start_adding(request, study, upload) if upload.images else study)
    return render(request, "surveys/new.html", {"form": form, "upload": upload, "presets": presets.SCALES})


@member()
def study(request: Request, study: Study) -> HttpResponse:
    """Open on the tab where the work stands."""
    if study.status == Study.Status.OPEN and not study.simulated:
        return redirect("collect", study.pk)
    return redirect("analyse" if counted_responses(study).exists() else "images", study.pk)


@member(write=OWNER)
def sharing(request: Request, study: Study) -> HttpResponse:
    if "public" in request.POST:
        studies.set_public(study, request.POST["public"] == "yes")
        return redirect("sharing", study.pk)
    form = ShareForm(request.POST or None)
    if form.is_valid():
        user = form.cleaned_data["user"]
        studies.share(study, user, None if "remove" in request.POST else form.cleaned_data["role"])
        return redirect("studies") if user == request.user else redirect("sharing", study.pk)
    members = study.memberships.select_related("user").order_by("-role", "user__username")
    context = {"study": study, "form": form, "members": members}
    if study.public_code:
        link = links.absolute(request, reverse("map" if study.scales.exists() else "search", args=[study.public_code]))
        context |= {"link": link, "exposed": exposed_images(study), "fewest": FEWEST_ANSWERS}
    return render(request, "surveys/sharing.html", context)


@member()
def manage(request: Request, study: Study) -> HttpResponse:
    form = NameForm(request.POST or None, initial={"name": study.name})
    if form.is_valid():
        studies.rename(study, form.cleaned_data["name"])
        return redirect("manage", study.pk)
    return render(request, "surveys/manage.html", {"study": study, "form": form, "days": UNDO_TIME.days})


@require_POST
@member(write=VIEW)
def copy(request: Request, study: Study) -> HttpResponse:
    messages.info(request, "This is the copy: the same images and design, with no ratings.")
    return redirect(studies.copy_study(study, request.user))


@require_POST
@member(write=OWNER)
def delete(request: Request, study: Study) -> HttpResponse:
    if fold(request.POST.get("confirm", "")) != fold(study.name):
        messages.error(request, "Nothing was deleted: the name that you typed is not this study's.")
        return redirect("manage", study.pk)
    deleting.delete_study(study)
    messages.info(request, f"Deleted “{study.name}”. You can undo that below, for {UNDO_TIME.days} days.")
    return redirect("studies")


@require_POST
def deleted(request: Request) -> HttpResponse:
    """An owner brings a deleted study back, or erases it now."""
    owned = {str(study.pk): study for study in deleted_studies_of(request.user)}
    if not (study := owned.get(request.POST.get("study", ""))):
        raise Http404
    try:
        if "erase" in request.POST:
            deleting.erase_study(study)
            messages.info(request, f"Erased “{study.name}” for good. Backups made before now still hold it.")
        else:
            deleting.undo_deletion(study)
            messages.info(request, f"“{study.name}” is back as it was, with its members and links.")
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("studies")
