"""Which visual properties go with each factor and each scale, among the rated images."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from emotionspace.stats.correlation import correlate
from emotionspace.stats.norms import standardise
from emotionspace.stats.solution import SCALES_AS_AXES
from surveys.models import Study

from .features import visual_properties
from .norms import study_norms
from .spaces import latest_space


def correlates(study: Study) -> pd.DataFrame:
    """A row per factor or scale and property: `feeling`, `property`, `n`, Pearson's `r`, and whether it is `reliable`.

    Reliable means p < .05 by Fisher's z, after Bonferroni's correction for the number of properties.
    """
    norms, space = study_norms(study), latest_space(study)
    feelings = [pd.DataFrame(norms.mean, norms.stimuli.id, norms.scale_names)]
    if space and space.solution.method != SCALES_AS_AXES:
        feelings.insert(0, pd.DataFrame(space.solution.scores, space.stimuli, space.labels))
    properties = visual_properties(study).drop(columns="image").reindex(norms.stimuli.id)
    joined = pd.concat([each.reindex(norms.stimuli.id) for each in (*feelings, properties)], axis=1)
    split, values = joined.shape[1] - properties.shape[1], joined.to_numpy(float)
    observed = ~np.isnan(values)
    n = (observed.T.astype(float) @ observed)[:split, split:]
    r = np.where(n > 3, correlate(standardise(values), observed)[:split, split:], np.nan)
    threshold = np.tanh(NormalDist().inv_cdf(1 - 0.025 / properties.shape[1]) / np.sqrt(np.maximum(n - 3, 1)))
    index = pd.MultiIndex.from_product([joined.columns[:split], properties.columns], names=["feeling", "property"])
    columns = {"n": n.astype(int), "r": r, "reliable": np.abs(r) > threshold}
    return pd.DataFrame({name: each.ravel() for name, each in columns.items()}, index).reset_index()
