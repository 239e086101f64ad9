from typing import Any, Literal

from ninja import Field, Query, Router, Status

from affectmap.api.access import Call, study_for
from affectmap.api.shapes import Given, Id, Window
from emotionspace import tasks
from surveys.access import EDIT

from .jobs import ACCEPTED, accept
from .tables import TablePage, read_table

router = Router(tags=["Predictions"])


class Annotating(Given):
    features: Literal["classic", "encoder"] = Field(description="The server downloads the encoder once (1.5 GB).")


@router.post("/studies/{int:study_id}/predictions", response=ACCEPTED)
def annotate(request: Call, study_id: Id, given: Annotating) -> Status:
    """Learn from the study's ratings, votes and categories, and predict its other images."""
    study = study_for(request, study_id, EDIT)
    return accept(request, study, tasks.annotate, f"Annotating “{study.name}”", features=given.features)


@router.get("/studies/{int:study_id}/predictions", response=TablePage)
def list_predictions(request: Call, study_id: Id, window: Query[Window]) -> dict[str, Any]:
    """The table `predictions`. The table `accuracy` says how far to trust them, and `shares` has those of votes."""
    return read_table(request, study_id, "predictions", window)


@router.post("/studies/{int:study_id}/properties", response=ACCEPTED)
def measure_images(request: Call, study_id: Id) -> Status:
    """For the tables `properties` and `correlates`. Annotating does this too."""
    study = study_for(request, study_id, EDIT)
    return accept(request, study, tasks.measure, f"Measuring the images of “{study.name}”")
