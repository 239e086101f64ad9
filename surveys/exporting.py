"""Writing a study out: long or wide CSV, xlsx, or a Psych-DS zip with its design and images."""

import json
import zipfile
from collections.abc import Callable
from typing import IO, Any, NamedTuple

import pandas as pd

from . import tables
from .image_files import add_images
from .models import Study
from .reading.exported import COLUMNS
from .reading.psychds import FORMAT, RATINGS_FILE, STUDY_FILE
from .reading.text import shield
from .selectors.studies import poles_of
from .spreadsheets import marked, write_csv, write_workbook

Writer = Callable[[Study, IO[bytes], bool], None]  # the last argument asks for recruiters' ids


def write_long(study: Study, file: IO[bytes], recruiter_ids: bool) -> None:
    write_csv(file, marked(study, tables.long(study, recruiter_ids)), for_excel=True)


def write_wide(study: Study, file: IO[bytes], recruiter_ids: bool) -> None:
    write_csv(file, marked(study, tables.wide(study, recruiter_ids)), for_excel=True)


def write_xlsx(study: Study, file: IO[bytes], recruiter_ids: bool) -> None:
    sheets = {"ratings": tables.wide(study, recruiter_ids), "participants": tables.participants(study, recruiter_ids)}
    write_workbook(file, {name: marked(study, table) for name, table in sheets.items()})


def write_psychds(study: Study, file: IO[bytes], recruiter_ids: bool) -> None:
    with open_zip(file) as archive:
        add_psychds(archive, study, recruiter_ids)


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    return zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1)


def add_psychds(archive: zipfile.ZipFile, study: Study, recruiter_ids: bool) -> None:
    ratings = marked(study, tables.long(study, recruiter_ids))
    stimuli = list(study.stimuli.order_by("name"))
    files = add_images(archive, stimuli, "materials/images")
    description = {
        "format": FORMAT,
        "simulated": study.simulated,
        "scales": [poles.name for poles in poles_of(study)],
        "range": [study.low, study.high] if study.range_fixed else None,
        "emotions": study.emotions,
        "design": study.design.shareable(),
        "responses": ratings.response_id.nunique(),
        "withdrawn": study.withdrawn,
        "stimuli": [
            {"name": each.name, "category": each.category, "practice": each.practice, "file": files.get(each)}
            for each in stimuli
        ],
    }
    archive.writestr("dataset_description.json", _json(_dataset(study, ratings)))
    with archive.open(RATINGS_FILE, "w", force_zip64=True) as member:
        write_csv(member, ratings)
    archive.writestr(STUDY_FILE, _json(description))


class Export(NamedTuple):
    write: Writer
    title: str
    use: str


EXPORTS = {
    "long.csv": Export(write_long, "Long CSV", "A row for each grade, for R or pandas."),
    "wide.csv": Export(write_wide, "Wide CSV", "A row for each response, for SPSS or JASP."),
    "ratings.xlsx": Export(write_xlsx, "Excel", "The wide table, and the participants."),
    "psych-ds.zip": Export(write_psychds, "Psych-DS", "The whole study with its design and images, to archive."),
}


def _dataset(study: Study, ratings: pd.DataFrame) -> dict[str, Any]:
    kind = "SIMULATED ratings, with no real people behind them," if study.simulated else "Ratings"
    return {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": study.name,
        "description": f"{kind} of images, exported by AffectMap. Norms use the rows where counts is true.",
        "variableMeasured": [
            {"@type": "PropertyValue", "name": shield(name), "description": COLUMNS.get(name, "A background answer")}
            for name in ratings.columns
        ],
    }


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)
