"""A check of robustness in sentences and rows."""

from typing import Any

from emotionspace.models import Recognition
from jobs.errors import counted

NAMES = {"encoder": "The encoder", "classic": "Classic features"}
LABELS = {
    "clean": "Clean",
    "resized": "Only resized",
    "noise": "Noise, SD {} of 255",
    "blur": "Blur, SD {} px",
    "jpeg": "JPEG, quality {}",
}
PHRASES = {"noise": "noise of SD {}", "blur": "a blur of {} px", "jpeg": "JPEG quality {}"}
DEGRADED = 2  # the first version after the clean and the resized


def headline(result: Recognition, predictor: int = 0) -> str:
    content = result.content
    r, name = content.r[predictor, :, -1], NAMES[content.predictors[predictor]].lower()
    if not r[0, 1] > 0:
        return f"With {name}, even clean images are not clearly predicted, so there is no accuracy to lose."
    worst = DEGRADED + int(r[DEGRADED:, 0].argmin())
    kind, strength = content.versions[worst]
    return (
        f"With {name}, held-out r is {r[0, 0]:.2f} on clean images, and at worst {r[worst, 0]:z.2f}, "
        f"under {PHRASES[kind].format(strength)}."
    ).replace(" -", " −")


def details(result: Recognition) -> list[str]:
    content = result.content
    scales = f"the mean of {len(content.scales)} scales" if len(content.scales) > 1 else f"for “{content.scales[0]}”"
    return [
        *(headline(result, other) for other in range(1, len(content.predictors))),
        f"Each figure is {scales}, on {counted(len(content.sample), 'held-out image')} of {content.images:,}.",
        f"The models learned from clean images. Copies were resized to {content.side} pixels on the longer side, "
        "and then degraded.",
    ]


def method(result: Recognition) -> str:
    tried = "; ".join(LABELS[kind].format(strength) for kind, strength in result.content.versions[DEGRADED:])
    return f"Held-out images were predicted under Gaussian noise, Gaussian blur and JPEG compression ({tried})."


def findings(result: Recognition) -> list[str]:
    return [headline(result), *details(result)]


def rows(result: Recognition, predictor: int) -> list[dict[str, Any]]:
    """For each version of the images, the measures' means over the scales."""
    content = result.content
    return [
        {name: getattr(content, name)[predictor, at, -1] for name in ("r", "change", "error")}
        | {
            "label": LABELS[kind].format(strength),
            "is_degraded": at >= DEGRADED,
            "unlike": content.unlike[predictor, at],
        }
        | {"at": (100 * content.r[predictor, at, -1].clip(0, 1)).round(1).tolist()}
        for at, (kind, strength) in enumerate(content.versions)
    ]
