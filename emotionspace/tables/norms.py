"""Tables with a row for each image and scale."""

import numpy as np
import pandas as pd

from emotionspace.selectors.norms import study_answers
from emotionspace.selectors.placed import placed_stimuli
from emotionspace.stats.arrays import Mask
from surveys.models import Study


def by_cell(images: pd.Series, scales: list[str], kept: Mask, **columns: np.ndarray) -> pd.DataFrame:
    """The `kept` cells of arrays that broadcast to a row per image and a column per scale."""
    row, column = np.nonzero(kept)
    names = {
        "image": pd.Categorical.from_codes(row, pd.Index(images)),
        "scale": pd.Categorical.from_codes(column, pd.Index(scales)),
    }
    return pd.DataFrame(names | {name: np.broadcast_to(each, kept.shape)[kept] for name, each in columns.items()})


def norms(study: Study) -> pd.DataFrame:
    """A published mean does not say how many people are behind it, so its n is blank."""
    placed = placed_stimuli(study)
    table = placed.norms
    return by_cell(
        table.stimuli.name,
        table.scale_names,
        table.n > 0,
        n=np.array(np.nan) if study.published_means else table.n,
        mean=table.mean,
        sd=table.sd,
        estimate=placed.values[: placed.rated],
        low=placed.pooled_ends[0],
        high=placed.pooled_ends[1],
    )


def estimates(study: Study) -> pd.DataFrame:
    placed = placed_stimuli(study)
    rated = np.pad(placed.norms.n > 0, ((0, placed.predicted), (0, 0)))
    low, high = placed.ends(np.arange(len(rated)))
    values = {"estimate": placed.values, "low": low, "high": high, "rated": rated}
    return by_cell(placed.stimuli.name, placed.norms.scale_names, ~np.isnan(placed.values), **values)


def distributions(study: Study) -> pd.DataFrame:
    given = study_answers(study)
    response, scale = np.nonzero(~np.isnan(given.answers.grades))
    cells = {"image": given.answers.stimulus[response], "scale": scale, "grade": given.answers.grades[response, scale]}
    table = pd.DataFrame(cells).groupby(list(cells)).size().reset_index(name="n")
    images, scales = given.norms.stimuli.name.to_numpy(), np.array(given.norms.scale_names, dtype=object)
    return table.assign(image=images[table.image], scale=scales[table.scale])
