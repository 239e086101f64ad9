import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal
from uuid import uuid4

import pandas as pd
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile
from pydantic import BeforeValidator, Json, WithJsonSchema

from affectmap.api.access import Call, study_for
from affectmap.api.shapes import Given, Id, Text, Window
from jobs.errors import Refusal, listing
from surveys import tables, tasks
from surveys.access import EDIT, VIEW
from surveys.reading.columns import Role
from surveys.selectors.cache import Latest
from surveys.selectors.studies import data_version
from surveys.services import importing
from surveys.services.import_file import Options
from surveys.spreadsheets import write_csv
from surveys.uploads import Upload

from .jobs import ACCEPTED, accept
from .tables import TablePage, page_of

router = Router(tags=["Ratings"])

Name = Annotated[Text, BeforeValidator(lambda value: str(value) if type(value) is int else value)]
AS_TEXT = WithJsonSchema({"type": "string", "contentMediaType": "application/json"})
COLUMNS = [Role.RATER, Role.IMAGE, Role.SCALE, Role.RATING]
MOST_ATTRIBUTES = 200

_BEING_READ: Latest[pd.DataFrame] = Latest(1)  # or each page would read every response again


class Reading(Given):
    low: float | None = Field(None, description="The lowest possible rating; by default, the study's or the observed.")
    high: float | None = Field(None, description="The highest.")
    raters: Literal["", "new", "same"] = Field("", description="Who the ids are that the study already has.")

    def options(self, **more: Any) -> Options:
        ends = [end for end in (self.low, self.high) if end is not None]
        if len(ends) == 1:
            raise Refusal("Give both ends of the range, or neither.")
        return Options(range=ends, raters=self.raters, **more)


class FileReading(Reading):
    votes: bool = Field(False, description="The columns are counts of votes for emotions.")
    sheet: Text = ""
    encoding: Text = ""
    columns: Annotated[Json[dict[Text, Role]], AS_TEXT] = Field(
        default_factory=dict, description=f"A JSON object of columns and their roles: {', '.join(Role)}."
    )


class Rating(Given):
    rater: Name
    image: Name
    scale: Text = Field(examples=["cold|warm"])
    rating: float | None = Field(strict=True, description="Null for no answer.")
    attributes: dict[Text, Name] = Field({}, description="About the rater.", examples=[{"gender": "female"}])


class NewRatings(Reading):
    ratings: list[Rating] = Field(min_length=1)


class Report(Schema):
    notes: list[str]


@router.get("/studies/{int:study_id}/ratings", response=TablePage)
def list_ratings(request: Call, study_id: Id, window: Query[Window], recruiter_ids: bool = False) -> dict[str, Any]:
    """A row per grade; norms are made of those with `counts`. Recruiters' ids are for editors."""
    study = study_for(request, study_id, EDIT if recruiter_ids else VIEW)

    def table() -> pd.DataFrame:
        version = data_version(study), recruiter_ids
        return _BEING_READ.get(study, version, lambda: tables.long(study, recruiter_ids))

    if (page := page_of(study, table, window))["next"] is None:
        _BEING_READ.forget(study)
    return page


@router.post("/studies/{int:study_id}/ratings", response=Report)
def add_ratings(request: Call, study_id: Id, given: NewRatings) -> dict[str, Any]:
    """All are stored before the answer, or none is. Sending the same again adds nothing.

    They are read as a long file would be, so a refusal calls the first of them row 2.
    """
    study = study_for(request, study_id, EDIT)
    if len({name for each in given.ratings for name in each.attributes}) > MOST_ATTRIBUTES:
        raise Refusal(f"Raters can have at most {MOST_ATTRIBUTES} attributes.")
    about = pd.DataFrame([each.attributes for each in given.ratings])
    graded = pd.DataFrame([[getattr(each, name) for name in COLUMNS] for each in given.ratings], columns=COLUMNS)
    roles = dict.fromkeys(about.columns, Role.ATTRIBUTE) | {role: role for role in COLUMNS}
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "ratings")).open("wb") as file:
            write_csv(file, pd.concat([graded, about], axis=1))
        _, notes = importing.import_ratings(study, path, options=given.options(roles=roles))
    return {"notes": notes}


@router.post("/studies/{int:study_id}/imports", response=ACCEPTED)
def import_file(
    request: Call,
    study_id: Id,
    reading: Form[FileReading],
    file: File[UploadedFile],
    images: File[list[UploadedFile]] = None,  # type: ignore[assignment]
) -> Status:
    """A CSV, TSV or xlsx file in any layout that `affectmap import` reads, with its images if you have them."""
    study, upload = study_for(request, study_id, EDIT), Upload(request.auth.pk, uuid4())
    if unknown := {*request.POST, *request.FILES} - {*FileReading.model_fields, "file", "images"}:
        raise Refusal(f"An import has no field {listing(sorted(unknown))}.")
    options = reading.options(roles=reading.columns, **reading.model_dump(include={"votes", "sheet", "encoding"}))
    upload.set_table(file)
    upload.add_images(images or [])
    arguments = {"name": study.name, "user_id": request.auth.pk, "key": upload.key, "options": asdict(options)}
    return accept(request, study, tasks.import_ratings, f"Importing into “{study.name}”", **arguments)
