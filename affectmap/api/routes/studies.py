from datetime import datetime
from typing import Any

from django.db import transaction
from ninja import Field, Query, Router, Schema, Status

from affectmap.api.access import Call
from affectmap.api.shapes import Given, Id, Page, Text, Window
from jobs.errors import Refusal
from surveys.access import membership_of
from surveys.forms.studies import ScalesForm
from surveys.models import Membership, Study
from surveys.models.studies import FEWEST_GRADES, MOST_GRADES
from surveys.reading.text import tidy
from surveys.selectors.studies import poles_of, studies_of, with_counts
from surveys.services import studies

router = Router(tags=["Studies"])


class NewStudy(Given):
    name: Text = Field(examples=["Fabrics"])
    scales: list[Text] = Field([], description="Leave them out if a file will bring them.", examples=[["cold|warm"]])
    grades: int = Field(5, ge=FEWEST_GRADES, le=MOST_GRADES, description="The scales run from 1 to this.")
    emotions: list[Text] = Field([], description="The choices of “Which emotion?”")
    simulated: bool = False


class StudySummary(Schema):
    """The links that let people take part, or pay them, are on the study's pages only."""

    id: int
    name: str
    status: str
    simulated: bool
    published_means: bool
    images: int
    participants: int = Field(validation_alias="people")
    created: datetime


class StudyDetails(StudySummary):
    role: str = Field(description="Yours: view, edit or owner.")
    scales: list[str]
    low: float | None
    high: float | None
    emotions: list[str]


@router.get("/studies", response=Page[StudySummary])
def list_studies(request: Call, window: Query[Window]) -> dict[str, Any]:
    """Those that you are a member of, newest first."""
    return window.of(studies_of(request.auth).prefetch_related(None))


@router.post("/studies", response={201: StudyDetails})
def create_study(request: Call, given: NewStudy) -> Status:
    lines = {name: "\n".join(map(tidy, getattr(given, name))) for name in ("scales", "emotions")}
    if not (form := ScalesForm(lines | {"grades": given.grades})).is_valid():
        raise Refusal(" ".join(str(error) for errors in form.errors.values() for error in errors))
    with transaction.atomic():
        study = studies.create_study(given.name, request.auth, simulated=given.simulated)
        if given.scales or given.emotions or "grades" in given.model_fields_set:
            studies.set_scales(study, **form.cleaned_data)
    return Status(201, read_study(request, study.pk))


@router.get("/studies/{int:study_id}", response=StudyDetails)
def read_study(request: Call, study_id: Id) -> dict[str, Any]:
    membership = membership_of(request.auth, study_id)
    fields = with_counts(Study.objects.filter(pk=study_id)).values().get()
    scales = [poles.name for poles in poles_of(membership.study)]
    return {**fields, "scales": scales, "role": Membership.Role(membership.role).name.lower()}
