"""How a clip feels from one keyframe to the next."""

from dataclasses import dataclass

import numpy as np

from emotionspace.stats.arrays import Floats
from surveys.models import Study

from .placed import placed_stimuli


@dataclass(frozen=True)
class Course:
    seconds: Floats
    values: Floats  # keyframes x scales, in the study's units


def course(study: Study, stimulus_id: int) -> Course | None:
    placed = placed_stimuli(study)
    own = np.isin(placed.moments.rows, placed.rows([stimulus_id]))
    return Course(placed.moments.seconds[own], placed.moments.values[own]) if own.any() else None
