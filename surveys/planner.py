"""What a design will take, and whether its results can be analysed."""

import math
from dataclasses import dataclass

from jobs.errors import counted

from .models import Design

# Rules of thumb, stated as such on the page, until the study has timings of its own.
SECONDS_TO_START = 90
SECONDS_TO_LOOK = 2
SECONDS_PER_LINE = 2
RATER_SD_AS_SHARE_OF_RANGE = 0.25


@dataclass(frozen=True)
class Forecast:
    participants: int
    images_each: int
    minutes: float
    cost: float
    margin: float  # half the width of a plain mean's 95% interval, in grades
    warnings: list[str]


def forecast(
    design: Design, *, images: int, practice: int, scales: int, seconds_per_image: float | None, watching: float = 0
) -> Forecast:
    """`watching` is the mean length of the stimuli, an image's being zero. Answers are timed from a clip's end."""
    study, each = design.study, min(design.per_participant, images)
    participants = math.ceil(images * design.target / each) if each else 0
    trials = each + practice + min(design.repeats, each) + (design.checks if scales else 0)
    lines = scales + bool(study.emotions)
    seconds = seconds_per_image or (design.viewing_seconds or SECONDS_TO_LOOK) + SECONDS_PER_LINE * lines
    minutes = (SECONDS_TO_START + trials * (seconds + watching)) / 60
    margin = 1.96 * RATER_SD_AS_SHARE_OF_RANGE * max(0, len(study.grades) - 1) / math.sqrt(design.target)
    warnings = _analysis_warnings(images, scales) + _collection_warnings(design, scales, minutes)
    return Forecast(participants, each, minutes, participants * minutes / 60 * design.hourly_pay, margin, warnings)


def _analysis_warnings(images: int, scales: int) -> list[str]:
    size = f"{counted(images, 'image')} for {counted(scales, 'scale')}"
    if scales and images < 3:
        return ["Fewer than 3 images cannot be analysed: the analysis correlates scales across images."]
    if scales > 3 and images <= scales:
        return [f"{size} cannot be factor analysed, however many people rate them; it takes more images than scales."]
    if scales > 3 and images < 3 * scales:
        return [f"{size} will give unstable factors; aim for {3 * scales} images or more."]
    return []


def _collection_warnings(design: Design, scales: int, minutes: float) -> list[str]:
    too_few_checks = design.recruiter == Design.Recruiter.PROLIFIC and design.checks == 1 and minutes >= 5
    checks = [
        (design.target < 10, "With fewer than 10 ratings an image, the means will be noisy."),
        (minutes > 30, "Attention fades in a task of over half an hour; give each participant fewer images."),
        (design.checks and not scales, "Attention checks are answered on the scales, so this study will show none."),
        (too_few_checks, "At five minutes or more, Prolific needs two failed checks for a rejection."),
    ]  # fmt: skip
    return [warning for applies, warning in checks if applies]
