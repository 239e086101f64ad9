"""A comparison of two groups in sentences and rows."""

from typing import Any

import numpy as np

from emotionspace.models import Comparison
from jobs.errors import counted, listing

from .factors import scale_order
from .numbers import shade, span, verdict

# Lorenzo-Seva and ten Berge's readings of Tucker's congruence, by their lower limits.
LIKENESS = {0.95: "the same", 0.85: "fairly similar", -np.inf: "different"}
MOST_SHOWN = 48


def headline(comparison: Comparison) -> str:
    content = comparison.content
    if np.isnan(content.p).all() and np.isnan(content.scale_p).all():
        return "These groups cannot be compared: they have too few ratings in common."
    images, scales = int(content.differs.any(axis=1).sum()), int(content.scale_differs.sum())
    found = [counted(images, "image")] * bool(images) + [f"{counted(scales, 'scale')} as a whole"] * bool(scales)
    return f"The groups differ on {' and on '.join(found)}." if found else "No difference stands out from chance."


def details(comparison: Comparison) -> list[str]:
    content, options = comparison.content, comparison.options
    tested = ~np.isnan(content.p)
    sentences = [
        f"By “{options['attribute']}”, {counted(content.sizes[0], 'participant')} (“{options['first']}”) were compared "
        f"with {content.sizes[1]:,} (“{options['second']}”) on their unpooled ratings, in "
        f"{counted(int(tested.sum()), 'pair')} of an image and a scale, of which {content.differs.sum():,} differed "
        "at a false discovery rate of 5%."
    ]
    if untested := [
        name
        for name, p, cells in zip(content.scales, content.scale_p, tested.T, strict=True)
        if np.isnan(p) and not cells.any()
    ]:
        sentences.append(f"One group or both gave too few ratings to test {listing(untested)}.")
    if not content.differs.any() and not content.scale_differs.any():
        sentences.append("That does not show that the groups agree, since few raters reveal only large differences.")
    if content.no_spaces:
        return [*sentences, content.no_spaces]
    return [
        *sentences,
        f"With a space fitted for each group and rotated toward everybody's, Tucker's congruence between their factors "
        f"is {span(content.congruence)}.",
    ]


def scale_rows(comparison: Comparison) -> list[dict[str, Any]]:
    """With each interval's place on a common axis that has zero in its middle."""
    content = comparison.content
    values = np.array([content.scale_difference, content.scale_low, content.scale_high])
    places = 50 + 50 * values / (np.abs(values[np.isfinite(values)]).max(initial=0) or 1)
    return [
        {"scale": scale.replace("|", " – "), "difference": values[:, at], "q": content.scale_q[at]}
        | {"differs": content.scale_differs[at], "images": int(content.differs[:, at].sum())}
        | {"at": places[:, at].round(1).tolist() if np.isfinite(places[:, at]).all() else None}
        for at, scale in enumerate(content.scales)
    ]


def largest_differences(comparison: Comparison) -> list[dict[str, Any]]:
    content = comparison.content
    rows, columns = np.nonzero(content.differs)
    order = np.argsort(-np.abs(content.mean[0] - content.mean[1])[rows, columns], kind="stable")[:MOST_SHOWN]
    stimuli = comparison.study.stimuli.in_bulk(content.stimuli[rows[order]].tolist())
    return [
        {
            "stimulus": stimulus,
            "scale": content.scales[column],
            "means": content.mean[:, row, column],
            "q": content.q[row, column],
        }
        for row, column in zip(rows[order], columns[order], strict=True)
        if (stimulus := stimuli.get(content.stimuli[row]))
    ]


def spaces(comparison: Comparison) -> dict[str, Any] | None:
    content = comparison.content
    if content.no_spaces:
        return None
    return {
        "factors": [
            (name, each, verdict(np.nan_to_num(each), LIKENESS))
            for name, each in zip(content.factors, content.congruence, strict=True)
        ],
        "rows": [
            (
                content.factored[at].replace("|", " – "),
                [(each, shade(each)) for each in content.loadings[:, at].T.ravel()],
            )
            for at in scale_order(np.abs(content.loadings).mean(axis=0))
        ],
    }
