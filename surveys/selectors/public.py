"""Whether a study's values can be shown to anybody without showing a participant's answer."""

import numpy as np

from surveys.models import Study

from .cache import Latest
from .responses import counted_responses, load
from .studies import data_version, poles_of

FEWEST_ANSWERS = 3

_EXPOSED: Latest[int] = Latest(64)


def exposed_images(study: Study) -> int:
    """How many have some answers, but too few, on a scale or among their votes."""

    def count() -> int:
        given = load(counted_responses(study), len(poles_of(study)), "stimulus", "emotion")
        stimulus = np.unique(given.facts.stimulus, return_inverse=True)[1]
        n = np.array([np.bincount(stimulus, ~np.isnan(each)) for each in (given.facts.emotion, *given.grades.T)])
        return int(((n > 0) & (n < FEWEST_ANSWERS)).any(axis=0).sum())

    return 0 if study.published_means else _EXPOSED.get(study, data_version(study), count)
