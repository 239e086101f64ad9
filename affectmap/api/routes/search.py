from typing import Any

from ninja import Field, Router, Schema
from pydantic import BaseModel

from affectmap.api.access import Call, study_for
from affectmap.api.shapes import Given, Id, Text, records
from emotionspace.services.results import Results
from retrieval.selectors import search as selectors
from retrieval.selectors.catalogue import catalogue_of

router = Router(tags=["Search"])


class Search(Given):
    query: Text = Field("", examples=["warm, not heavy"])
    top: int = Field(20, ge=1, le=100_000)
    more_like: list[Text] = Field([], description="Feedback: the names of images that fit what you want.")
    less_like: list[Text] = Field([], description="And of those that do not.")
    like: list[Text] = Field([], description="Search by these images of the study.")
    unrated: bool = Field(False, description="Only unrated images, by their predictions.")
    category: Text = ""
    tag: Text = Field("", description="Only images that this emotion applies to.")
    region: Text = ""
    group: Text = Field("", description="Rank as these participants would, as in gender=female.")
    moments: bool = Field(False, description="Clips by their best keyframe.")
    cosine: bool = Field(False, description="Rank by the cosine in the factor space.")


class Hit(BaseModel):
    rank: int
    id: int
    image: str
    score: float | None
    rated: bool = Field(description="Otherwise its values are predicted.")
    seconds: float | None = Field(None, description="The time of a clip's best keyframe.")


class Hits(Schema):
    items: list[Hit]
    count: int = Field(description="The images that could be ranked.")
    left_out: int = Field(description="Those with no value on something that was asked for.")
    simulated: bool
    notes: list[str]


@router.post("/studies/{int:study_id}/search", response=Hits)
def search(request: Call, study_id: Id, given: Search) -> dict[str, Any]:
    """As `affectmap search`. Nothing is remembered, so send all your feedback each time."""
    catalogue = catalogue_of(study := study_for(request, study_id))
    if given.region:
        _ = Results(study).regions  # they are fitted on first use
    wish = selectors.wish_by_names(catalogue, **given.model_dump(exclude={"top"}))
    found = selectors.search(study, catalogue, wish, given.top)
    items = records(found.table().assign(id=found.hits["id"]))
    counts = {"count": found.total, "left_out": found.unranked}
    return {"items": items, "simulated": study.simulated, "notes": found.notes} | counts
