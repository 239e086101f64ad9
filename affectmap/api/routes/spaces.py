from datetime import datetime
from typing import Any, Literal

from django.urls import reverse
from ninja import Field, Router, Schema, Status

from affectmap.api.access import Call, study_for
from affectmap.api.shapes import Given, Id, Row, Text, records
from emotionspace import tasks
from emotionspace.reports import factors as report
from emotionspace.selectors.norms import is_out_of_date
from emotionspace.selectors.spaces import required_space
from emotionspace.tables import spaces as tables
from surveys.access import EDIT
from surveys.spreadsheets import marked

from .jobs import ACCEPTED, accept

router = Router(tags=["Spaces"])


class Analysis(Given):
    factors: int | None = Field(None, ge=1, le=200, description="By default, parallel analysis chooses.")
    method: Literal["minres", "ml", "pca"] = "minres"
    rotation: Literal["varimax", "promax", "oblimin", "none"] = "varimax"


class Groups(Given):
    attribute: Text = Field(examples=["gender"])
    first: Text = Field("", description="An answer, several with commas, <30, >=30 or 18..29.")
    second: Text = Field("", description="By default, the two commonest answers, or either side of the median.")


class Space(Schema):
    id: int
    created: datetime
    simulated: bool
    out_of_date: bool = Field(description="Whether the ratings have changed since.")
    method: str = Field(description="As used: a singular matrix gets pca, and up to three scales are their own axes.")
    rotation: str
    findings: list[str]
    notes: list[str] = Field(description="Reasons to doubt it.")
    kmo: float | None
    bartlett: dict[str, float | None] | None
    factors: list[Row]
    loadings: list[Row]


@router.post("/studies/{int:study_id}/spaces", response=ACCEPTED)
def fit_space(request: Call, study_id: Id, given: Analysis) -> Status:
    study = study_for(request, study_id, EDIT)
    arguments = {"options": given.model_dump(), "then": reverse("analyse", args=[study.pk])}
    return accept(request, study, tasks.analyse, f"Analysing “{study.name}”", **arguments)


@router.get("/studies/{int:study_id}/spaces/latest", response=Space)
def read_space(request: Call, study_id: Id) -> dict[str, Any]:
    """Its images' places are in the table `coordinates`."""
    space = required_space(study := study_for(request, study_id))
    return {name: getattr(space.solution, name) for name in ("method", "rotation", "notes", "kmo", "bartlett")} | {
        "id": space.pk,
        "created": space.created,
        "simulated": study.simulated,
        "out_of_date": is_out_of_date(space),
        "findings": [report.headline(space.solution), *report.details(space)],
        "factors": records(marked(study, tables.factors(space))),
        "loadings": records(marked(study, tables.loadings(space))),
    }


@router.post("/studies/{int:study_id}/comparisons", response=ACCEPTED)
def compare_groups(request: Call, study_id: Id, given: Groups) -> Status:
    """The results are in the tables `differences`, `scale_differences` and `group_loadings`."""
    study = study_for(request, study_id, EDIT)
    return accept(request, study, tasks.compare, f"Comparing groups of “{study.name}”", groups=given.model_dump())
