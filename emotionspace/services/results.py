"""Whatever has been computed of a study, and whatever can be on the spot."""

from functools import cached_property

from emotionspace.models import Annotation, Bootstrap, Comparison, EmotionRegions, Precision, Recognition, Space
from emotionspace.selectors.annotations import required_annotation
from emotionspace.selectors.layers import required
from emotionspace.selectors.norms import is_out_of_date, study_norms
from emotionspace.selectors.readings import Readings, readings_of
from emotionspace.selectors.spaces import required_space
from emotionspace.selectors.wheel import StudyWheel, wheel_of
from jobs.errors import Refusal
from jobs.progress import Progress, silent
from surveys.models import Study

from . import comparisons, spaces
from .precision import current_precision
from .regions import current_regions


class Results:
    """Each property raises a Refusal if the study has no such result."""

    def __init__(self, study: Study, progress: Progress = silent) -> None:
        self.study = study
        self.progress = progress

    @cached_property
    def space(self) -> Space:
        return required_space(self.study)

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return spaces.bootstrapped(self.space, self.progress)

    @cached_property
    def regions(self) -> EmotionRegions:
        if self.study.emotions and not study_norms(self.study).scales:
            raise Refusal("Regions lie in the space of the scales, so they take ratings on scales as well as votes.")
        return current_regions(self.space, self.progress)

    @cached_property
    def wheel(self) -> StudyWheel:
        return wheel_of(self.study, self.space if self.has("space") else None)

    @cached_property
    def precision(self) -> Precision:
        return current_precision(self.study, self.progress)

    @cached_property
    def annotation(self) -> Annotation:
        return required_annotation(self.study)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        if stored := list(Comparison.objects.filter(study=self.study).order_by("pk")):
            return stored
        raise Refusal(f"No groups of “{self.study.name}” have been compared yet; compare two first.")

    @cached_property
    def readings(self) -> Readings:
        return readings_of(self.study)

    @cached_property
    def layers(self) -> Recognition:
        return required(self.study, "layers")

    @cached_property
    def robustness(self) -> Recognition:
        return required(self.study, "robustness")

    def has(self, name: str) -> bool:
        try:
            return bool(getattr(self, name))
        except Refusal:
            return False


class CurrentResults(Results):
    """Analyses that are out of date are run again with their own options, but not stored."""

    @cached_property
    def space(self) -> Space:
        stored = required_space(self.study)
        return spaces.fit(self.study, **stored.options, progress=self.progress) if is_out_of_date(stored) else stored

    @cached_property
    def comparisons(self) -> list[Comparison]:
        space = self.space if self.has("space") else None
        return [
            comparisons.fit(self.study, space, **each.options, progress=self.progress)
            for each in Results(self.study).comparisons
        ]
