"""Writing the zip. It is a Psych-DS data set, with the results in the folders that the standard leaves for them."""

from contextlib import suppress
from typing import IO

from django.template.loader import render_to_string

from emotionspace.selectors.norms import is_out_of_date
from emotionspace.services.results import CurrentResults, Results
from emotionspace.tables import OF_IMAGES, TABLES
from jobs.errors import Refusal
from jobs.progress import Progress, silent
from surveys.exporting import add_psychds, open_zip
from surveys.models import Study
from surveys.spreadsheets import marked, write_csv

from . import figures, methods, script


def write_bundle(study: Study, file: IO[bytes], recruiter_ids: bool = False, progress: Progress = silent) -> list[str]:
    """Give what the researcher should know about it, in sentences."""
    results = CurrentResults(study, progress)
    with open_zip(file) as archive:
        progress("Writing the data", 0, 0)
        add_psychds(archive, study, recruiter_ids)
        tables = {}
        for name, table in TABLES.items():
            if name == "ratings" or (name in OF_IMAGES and not results.has("annotation")):
                continue
            with suppress(Refusal):
                if len(rows := table.of(results)) or name == "exclusions":
                    with archive.open(f"results/tables/{name}.csv", "w", force_zip64=True) as member:
                        write_csv(member, marked(study, rows), for_excel=True)
                    tables[name] = table.about
        progress("Drawing the figures", 0, 0)
        drawn = {}
        for name, figure, caption in figures.draw(results):
            for suffix, content in figures.files(figure).items():
                archive.writestr(f"results/figures/{name}.{suffix}", content)
            drawn[name] = caption
        archive.writestr("documentation/methods.txt", "\n\n".join(methods.paragraphs(results)) + "\n")
        if has_space := results.has("space"):
            archive.writestr("analysis/reproduce.R", script.reproduce(results.space))
        notes = _notes(results)
        context = {"study": study, "notes": notes, "tables": tables, "figures": drawn, "has_space": has_space}
        archive.writestr("README.txt", render_to_string("emotionspace/bundle/README.txt", context))
    return notes


def _notes(results: Results) -> list[str]:
    notes = []
    if not results.has("space"):
        notes.append("There is no factor analysis in the download, because the study has none that fits its ratings.")
    elif not results.space.pk:
        notes.append("The ratings had changed since the last analysis, so it was run again for this download.")
    readings = results.readings
    if (results.has("annotation") and is_out_of_date(results.annotation)) or any(
        map(readings.is_out_of_date, readings.answers)
    ):
        notes.append("The ratings have changed since the predictions were made; annotating again would update them.")
    return notes
