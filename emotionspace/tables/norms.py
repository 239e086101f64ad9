"""Tables with a row for each image and scale."""

import numpy as np
import pandas as pd

from emotionspace import frames
from emotionspace.selectors.norms import study_answers
from emotionspace.selectors.placed import placed_stimuli
from surveys.models import Study


def norms(study: Study) -> pd.DataFrame:
    placed = placed_stimuli(study)
    plain, pooled = placed.norms, [placed.values[: placed.rated], *placed.pooled_ends]
    return frames.norms(plain.stimuli.name, plain.scale_names, plain, study.published_means, *pooled)


def estimates(study: Study) -> pd.DataFrame:
    placed = placed_stimuli(study)
    rated = np.pad(placed.norms.n > 0, ((0, placed.predicted), (0, 0)))
    low, high = placed.ends(np.arange(len(rated)))
    values = {"estimate": placed.values, "low": low, "high": high, "rated": rated}
    return frames.by_cell(placed.stimuli.name, placed.norms.scale_names, ~np.isnan(placed.values), **values)


def distributions(study: Study) -> pd.DataFrame:
    given = study_answers(study)
    response, scale = np.nonzero(~np.isnan(given.answers.grades))
    cells = {"image": given.answers.stimulus[response], "scale": scale, "grade": given.answers.grades[response, scale]}
    table = pd.DataFrame(cells).groupby(list(cells)).size().reset_index(name="n")
    images, scales = given.norms.stimuli.name.to_numpy(), np.array(given.norms.scale_names, dtype=object)
    return table.assign(image=images[table.image], scale=scales[table.scale])
