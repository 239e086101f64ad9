import hashlib
from collections.abc import Callable
from typing import Annotated, Any

import pandas as pd
from django.http import HttpResponse
from ninja import Field, Query, Router, Schema

from affectmap.api.access import Call, study_for
from affectmap.api.shapes import Id, Page, Row, Window
from emotionspace.selectors.annotations import results_version
from emotionspace.services.results import Results
from emotionspace.tables import TABLES
from emotionspace.tables.choosing import is_stale, left_out, table_name
from surveys.models import Study
from surveys.spreadsheets import csv_download, marked

router = Router(tags=["Tables"])

Name = Annotated[str, Field(json_schema_extra={"enum": [*TABLES]})]
CSV = {"content": {"text/csv": {"schema": {"type": "string"}}}}


class TableKind(Schema):
    name: str
    about: str


class TablePage(Page[Row]):
    columns: list[str]
    simulated: bool
    version: str = Field(description="Pages belong together only while this stays the same.")
    out_of_date: bool = Field(False, description="Whether the answers have changed since its analysis.")
    left_out: int = Field(0, description="Unrated images that it lacks, since they have no prediction yet.")


@router.get("/tables", response=list[TableKind])
def list_tables(request: Call) -> list[dict[str, str]]:
    return [{"name": name, "about": table.about} for name, table in TABLES.items()]


@router.get("/studies/{int:study_id}/tables/{name}", response=TablePage)
def read_table(request: Call, study_id: Id, name: Name, window: Query[Window]) -> dict[str, Any]:
    """As `affectmap table` prints it."""
    results = Results(study := study_for(request, study_id))
    name = table_name(name, study)
    page = page_of(study, lambda: TABLES[name].of(results), window)
    return page | {"out_of_date": is_stale(name, results), "left_out": left_out(name, study)}


@router.get("/studies/{int:study_id}/tables/{name}/csv", openapi_extra={"responses": {200: CSV}})
def download_table(request: Call, study_id: Id, name: Name) -> HttpResponse:
    """The whole table at once, which is the quick way to read a large one."""
    study = study_for(request, study_id)
    name = table_name(name, study)
    return csv_download(study, name, TABLES[name].of(Results(study)))


def page_of(study: Study, make: Callable[[], pd.DataFrame], window: Window) -> dict[str, Any]:
    """Answers may arrive while the table is made, so its version is of the study both before and after."""
    before, table = _state(study), marked(study, make())
    version = hashlib.sha256(f"{before} {_state(study)} {len(table)}".encode()).hexdigest()[:16]
    return window.of(table) | {"columns": list(table.columns), "simulated": study.simulated, "version": version}


def _state(study: Study) -> str:
    return f"{results_version(study)} {study.spaces.order_by('pk').values_list('pk').last()}"
