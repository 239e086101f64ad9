"""The R script. No text of the study's enters it: names come from the data file when it runs."""

import numpy as np
from django.template.loader import render_to_string

from emotionspace.models import Space
from emotionspace.selectors.norms import study_norms
from emotionspace.stats.solution import SCALES_AS_AXES
from surveys.reading.psychds import RATINGS_FILE


def reproduce(space: Space) -> str:
    solution = space.solution
    has_gaps = np.isnan(study_norms(space.study).mean[np.ix_(solution.rows, solution.columns)]).any()
    context = {
        "space": space,
        "solution": solution,
        "ratings_file": RATINGS_FILE,
        "scale_numbers": [str(column + 1) for column in solution.columns],
        "is_factored": solution.method != SCALES_AS_AXES,
        "is_smoothed": has_gaps and solution.kmo is None,
        "turned": np.where(solution.loadings.sum(axis=0) < 0, "-1", "1").tolist(),
    }
    return render_to_string("emotionspace/bundle/reproduce.R", context)
