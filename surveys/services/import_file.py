"""Understanding a file of ratings, whichever of the formats it is in."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from jobs.errors import Refusal
from surveys.models import Study
from surveys.reading import exported, psychds, tools
from surveys.reading.columns import Choices, Role, assign_roles
from surveys.reading.folders import open_images
from surveys.reading.layouts import read_layout, read_ratings
from surveys.reading.ranges import Range
from surveys.reading.ratings import Ratings
from surveys.reading.table import Table, read_table
from surveys.reading.tools.mapping import Mapping
from surveys.selectors.studies import poles_of

from .import_plan import Plan, start_plan
from .import_raters import identify


@dataclass(frozen=True)
class Options(Choices):
    range: Sequence[float] = field(default_factory=tuple)  # low and high, if they were given
    raters: str = ""  # see import_raters
    votes: bool = False
    mapping: dict[str, str] = field(default_factory=dict)  # answers about another tool's export


class Reading:
    """One attempt at a file. When it is refused, the attributes still show how far it was understood."""

    def __init__(self, study: Study | None, path: Path, images: Sequence[Path], options: Options) -> None:
        self.study, self.path, self.images, self.options = study, path, images, options
        self.range = Range(options.range[0], options.range[1]) if options.range else None
        self.table: Table | None = None
        self.roles: list[Role] = []
        self.mapping: Mapping | None = None
        self.package: psychds.Package | None = None

    def plan(self) -> Plan:
        plan = start_plan(self.study, self.ratings(), self.range)
        if plan.is_new:
            identify(self.study, plan, self.options.raters)
        return plan

    def ratings(self) -> Ratings:
        options, known = self.options, poles_of(self.study) if self.study else []
        if psychds.is_package(self.path):
            self.package = psychds.read_package(self.path)
            return self.package.ratings
        landmarks = options.landmarks | tools.LANDMARKS
        self.table = table = read_table(self.path, landmarks, sheet=options.sheet, encoding=options.encoding)
        if exported.is_exported(table):
            header = ["" if options.role_of(name) == Role.IGNORED else name for name in table.header]
            return exported.read_exported(replace(table, header=header))
        if not options.votes and (survey := tools.read_survey(table, self.path.stem, options)):
            self.mapping = Mapping(survey, options.mapping, self.image_names())
            ratings = read_ratings(*self.mapping.table(), known)
            ratings.notes.extend([f"Read as an export of {survey.tool}.", *survey.notes])
            return self._from_lowest_grade(ratings) if survey.counts_from_zero else ratings
        if options.mapping:
            raise Refusal(f"“{self.path.name}” is not another survey tool's export, so it takes no mapping.")
        self.roles = assign_roles(table, options)
        return read_layout(table, self.roles, known, options.votes)

    def image_names(self) -> list[str]:
        """The images at hand: those that come with the file, or else the study's."""
        if not self.images:
            return list(self.study.stimuli.values_list("name", flat=True)) if self.study else []
        with open_images(self.images) as files:
            names = [file.path.name for file in files]
            return names if len(set(names)) == len(names) else [str(file.path) for file in files]

    def _from_lowest_grade(self, ratings: Ratings) -> Ratings:
        """jsPsych stores a choice's place, from 0, whatever its label said."""
        ends = self.range or (self.study.range if self.study else None)
        lowest = ends.low if ends and ends.fixed else 1
        ratings.notes.append(f"jsPsych counts choices from 0, so each 0 is stored as the lowest grade, {lowest:g}.")
        return replace(ratings, cells=ratings.cells.assign(value=ratings.cells.value + lowest))
