"""A clip's timeline: its keyframes, and each adjective's course over them."""

from typing import Any

import numpy as np

from emotionspace.selectors.keyframes import durations, keyframe_times
from emotionspace.selectors.moments import course
from emotionspace.selectors.placed import placed_stimuli
from surveys.models import Stimulus, Study

LEAST_SPAN = 0.25  # of the study's range, so that a level course looks level


def timeline(study: Study, clip: Stimulus) -> dict[str, Any] | None:
    """Positions are percentages of the clip's length across, and of the span of all its values up."""
    if (times := keyframe_times(clip.digest)) is None or not clip.seconds:
        return None
    edges = np.cumsum([0, *durations(times, clip.seconds)])
    edges = (100 * edges / edges[-1]).round(2)
    frames = [
        {
            "number": at,
            "seconds": round(float(time), 2),
            "x": float(edges[at]),
            "width": float(edges[at + 1] - edges[at]),
        }
        for at, time in enumerate(times)
    ]
    if not (felt := course(study, clip.pk)) or len(felt.seconds) != len(times):
        return {"frames": frames}
    placed, values = placed_stimuli(study), felt.values
    shown = np.flatnonzero(placed.predictable & ~np.isnan(values).any(axis=0))
    span = (
        max(np.ptp(values[:, shown], axis=0).max(initial=0), LEAST_SPAN * ((study.high or 0) - (study.low or 0))) or 1
    )
    lines = []
    for scale in shown:
        own = values[:, scale]
        heights = (50 - 90 * (own - (own.min() + own.max()) / 2) / span).round(1)
        path = f"M0 {heights[0]}" + "".join(
            f"V{height}H{edge}" for height, edge in zip(heights, edges[1:], strict=True)
        )
        lines.append({"word": placed.norms.scales[scale].high, "path": path, "least": own.min(), "most": own.max()})
    return {"frames": frames, "lines": lines, "unpredictable": len(shown) < values.shape[1]}
