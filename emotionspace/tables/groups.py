"""The tables of a study's comparisons of groups, one after another."""

from collections.abc import Callable
from functools import wraps

import numpy as np
import pandas as pd

from emotionspace.frames import by_cell
from emotionspace.models import Comparison


def _of_each(table: Callable[[Comparison], pd.DataFrame]) -> Callable[[list[Comparison]], pd.DataFrame]:
    @wraps(table)
    def joined(comparisons: list[Comparison]) -> pd.DataFrame:
        groups = ["attribute", "first", "second"]
        keys = [tuple(each.options[name] for name in groups) for each in comparisons]
        return pd.concat(map(table, comparisons), keys=keys, names=groups).reset_index(groups)

    return joined


@_of_each
def differences(comparison: Comparison) -> pd.DataFrame:
    content = comparison.content
    names = pd.Series(content.stimuli).map(dict(comparison.study.stimuli.values_list("pk", "name")))
    kept = names.notna().to_numpy()
    columns = {
        "n_first": content.n[0],
        "n_second": content.n[1],
        "mean_first": content.mean[0],
        "mean_second": content.mean[1],
    }
    columns |= {
        "difference": content.mean[0] - content.mean[1],
        "p": content.p,
        "q": content.q,
        "differs": content.differs,
    }
    return by_cell(
        names[kept], content.scales, content.n.all(axis=0)[kept], **{name: each[kept] for name, each in columns.items()}
    )


@_of_each
def scale_differences(comparison: Comparison) -> pd.DataFrame:
    content, names = comparison.content, ("difference", "low", "high", "p", "q", "differs")
    return pd.DataFrame({"scale": content.scales} | {name: getattr(content, f"scale_{name}") for name in names})


@_of_each
def group_loadings(comparison: Comparison) -> pd.DataFrame:
    content, columns = comparison.content, ["scale", "factor", "loading_first", "loading_second", "congruence"]
    if content.no_spaces:
        return pd.DataFrame(columns=columns)
    rows = [
        (content.factored[scale], f"F{factor + 1}", *content.loadings[:, scale, factor], content.congruence[factor])
        for scale, factor in np.ndindex(content.loadings.shape[1:])
    ]
    return pd.DataFrame(rows, columns=columns)
