from typing import Any, Literal
from uuid import uuid4

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, File, Query, Router, Schema, Status, UploadedFile

from affectmap.api.access import Call, study_for
from affectmap.api.shapes import Id, Page, Window
from surveys import media, tasks
from surveys.access import EDIT
from surveys.models import Stimulus
from surveys.uploads import Upload

from .jobs import ACCEPTED, accept

router = Router(tags=["Images"])

PICTURE = {"content": {kind: {"schema": {"type": "string", "format": "binary"}} for kind in ("image/*", "video/*")}}


class Image(Schema):
    id: int
    name: str = Field(description="As imported; tables and search call it this.")
    category: str
    practice: bool
    sha256: str | None = Field(description="Of the original; null if only its ratings were imported.")
    seconds: float | None = Field(description="A clip's length.")

    @staticmethod
    def resolve_sha256(stimulus: Stimulus) -> str | None:
        return stimulus.digest or None


@router.get("/studies/{int:study_id}/images", response=Page[Image])
def list_images(request: Call, study_id: Id, window: Query[Window]) -> dict[str, Any]:
    """In the order in which they were added."""
    return window.of(study_for(request, study_id).stimuli.order_by("pk"))


@router.post("/studies/{int:study_id}/images", response=ACCEPTED)
def add_images(request: Call, study_id: Id, images: File[list[UploadedFile]]) -> Status:
    """Images, clips, or zips of them. The job's notes name any that cannot be read, and the rest go on."""
    study, upload = study_for(request, study_id, EDIT), Upload(request.auth.pk, uuid4())
    upload.add_images(images)
    title = f"Adding images to “{study.name}”"
    return accept(request, study, tasks.add_images, title, user_id=request.auth.pk, key=upload.key)


@router.get("/studies/{int:study_id}/images/{int:image_id}/file", openapi_extra={"responses": {200: PICTURE}})
def read_image(
    request: Call, study_id: Id, image_id: Id, form: Literal["display", "thumbnail"] = "display"
) -> HttpResponseBase:
    """The picture as participants see it, or its thumbnail."""
    stimulus = get_object_or_404(study_for(request, study_id).stimuli.exclude(digest=""), pk=image_id)
    return media.respond(request, stimulus, form)
