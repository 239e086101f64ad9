"""The benchmarks' data sets as the statistics take them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from emotionspace.stats.answers import Answers


@dataclass(frozen=True)
class HumanRatings:
    answers: Answers
    images: list[str]  # sorted by name
    scales: list[tuple[str, str]]  # the low word (or "") and the high word
    genders: np.ndarray  # by rater; blank where it is not known


def read(folder: Path) -> HumanRatings:
    """From `ratings.csv`: rater, gender, file, and either scale and rating, or left, right and a response about 0."""
    table = pd.read_csv(folder / "ratings.csv", dtype={"rater": str, "gender": str})
    if "left" in table:
        in_order = table.left < table.right
        table["scale"] = np.where(in_order, table.left + "|" + table.right, table.right + "|" + table.left)
        table["rating"] = np.where(in_order, table.response, -table.response)
    wide = table.pivot_table("rating", ["rater", "file"], "scale")
    (rater, raters), (stimulus, images) = (pd.factorize(wide.index.get_level_values(at), sort=True) for at in (0, 1))
    answers = Answers(stimulus, rater, wide.to_numpy(float), len(images), len(raters))
    genders = table.groupby("rater").gender.first().reindex(raters).fillna("").to_numpy(object)
    scales = [(name.rpartition("|")[0], name.rpartition("|")[2]) for name in wide.columns]
    return HumanRatings(answers, list(images), scales, genders)
