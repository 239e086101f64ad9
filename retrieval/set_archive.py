"""The zip of matched sets."""

from typing import IO

from jobs.errors import Refusal
from jobs.progress import Progress, silent
from surveys.exporting import open_zip
from surveys.image_files import add_images
from surveys.models import Study
from surveys.spreadsheets import marked, write_csv

from .sets import report
from .sets.matched import Matched


def findings(study: Study, matched: Matched) -> list[str]:
    sentences = [f"{report.headline(matched)}.", *report.details(matched), *report.warnings(matched)]
    return ["These ratings are simulated."] * study.simulated + sentences


def write_sets(study: Study, matched: Matched, file: IO[bytes], progress: Progress = silent) -> None:
    """A folder of originals for each set, the two tables and the findings."""
    stimuli = study.stimuli.in_bulk(matched.members.index.tolist())
    paths: dict[int, str] = {}
    if len(stimuli) < len(matched.members):
        raise Refusal("Some of these images have just been removed from the study; choose the sets again.")
    with open_zip(file) as archive:
        for name, members in matched.sets.items():
            added = add_images(archive, [stimuli[pk] for pk in members.index], name, progress)
            paths |= {stimulus.pk: path for stimulus, path in added.items()}
        members = matched.members.assign(file=matched.members.index.map(paths))
        for name, table in (("sets.csv", members), ("balance.csv", matched.balance)):
            with archive.open(name, "w") as member:
                write_csv(member, marked(study, table), for_excel=True)
        archive.writestr(
            "README.txt", "\n".join([f"Matched sets of “{study.name}”", "", *findings(study, matched), ""])
        )
