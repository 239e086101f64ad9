"""A layered model in sentences, and as a diagram."""

from typing import Any

import numpy as np

from emotionspace.models import Recognition
from emotionspace.stats.arrays import Floats
from jobs.errors import counted, listing

MEANING = (
    "The shares describe how this model predicts, and are no causal mediation: every layer is predicted from the "
    "same pixels, the order of the layers was assumed, and the scales have the first claim on whatever the pixels "
    "could also say directly."
)
LABELS = {
    "seen only": "Through what is seen only",
    "seen then judged": "Through what is seen, then how it is judged",
    "judged only": "Through how it is judged only",
    "direct": "From the pixels directly",
    "explained": "Explained in all",
}
LANES = {"seen only": 34, "seen then judged": 78, "judged only": 122, "direct": 166}  # heights in the diagram
WIDEST = 32  # the line of a route that explains everything


def headline(result: Recognition, at: int) -> str:
    feeling, share = result.options["felt"][at], {name: each[0] for name, each in shares(result, at).items()}
    if not result.content.predictable[at]:
        return f"“{feeling}” cannot be predicted from the pixels, so it has no routes to read."
    only = " only" * bool(result.options["seen"])
    words = {"through seen": "through what is seen", "judged only": f"through how it is judged{only}"}
    parts = [f"{percent(share[route])} {words[route]}" for route in words if route in share]
    return (
        f"The layers explain {percent(share['explained'])} of the variance in “{feeling}”: "
        f"{', '.join(parts)} and {percent(share['direct'])} from the pixels directly."
    )


def details(result: Recognition, at: int) -> list[str]:
    (ours, flat, gain), sentences = result.content.r[at], []
    if result.content.predictable[at]:
        clear = [each["scale"] for each in carriers(result, at) if each["share"][1] > 0]
        sentences.append(
            f"It is carried most by {listing(clear[:3])}." if clear else "No one scale clearly carries it."
        )
    if np.isnan(gain).any():
        return sentences
    verdict = (
        "more accurate" if gain[1] > 0 else "less accurate" if gain[2] < 0 else "not clearly more or less accurate"
    )
    return [
        *sentences,
        f"The layered model is {verdict} than the flat predictor: held-out r is {ours[0]:z.2f} against {flat[0]:z.2f}, "
        f"a difference of {gain[0]:z.3f} (95% interval {gain[1]:z.3f} to {gain[2]:z.3f}).".replace(" -", " −"),
    ]


def basis(result: Recognition) -> str:
    held_out = int(np.isfinite(result.content.held_out[0, :, 0]).sum())
    return f"Measured on {counted(held_out, 'held-out image')}, with the {result.options['features']} features."


def method(result: Recognition) -> str:
    layers = [
        f"{each} ({listing(names, 200)})" for each in ("seen", "judged", "felt") if (names := result.options[each])
    ]
    return (
        f"Scales were sorted into layers: {'; '.join(layers)}. Each layer was a ridge regression on the left-out "
        "predictions of earlier layers, plus a Gaussian process on image features for the remainder. A route's share "
        "is its Shapley value in the variance explained under five-fold cross-validation, and intervals come from a "
        "bootstrap over images that refits the regressions."
    )


def findings(result: Recognition) -> list[str]:
    feelings = range(len(result.options["felt"]))
    return [*(text for at in feelings for text in (headline(result, at), *details(result, at))), basis(result), MEANING]


def shares(result: Recognition, at: int) -> dict[str, Floats]:
    """By route, without those through a layer that has no scales."""
    empty = [layer for layer in ("seen", "judged") if not result.options[layer]]
    routes = zip(result.content.routes, result.content.shares[at], strict=True)
    return {route: share for route, share in routes if not any(layer in route for layer in empty)}


def carriers(result: Recognition, at: int) -> list[dict[str, Any]]:
    """The seen and judged scales, those that carry most first."""
    scales = [(layer, scale) for layer in ("seen", "judged") for scale in result.options[layer]]
    rows = zip(scales, result.content.carried[at], result.content.weights[at], strict=True)
    found: list[dict[str, Any]] = [
        {"layer": layer, "scale": scale, "share": share, "percents": _percents(share), "weight": weight}
        for (layer, scale), share, weight in rows
    ]
    return sorted(found, key=lambda each: -each["share"][0])


def routes(result: Recognition, at: int) -> list[dict[str, Any]]:
    """The routes that add up, and their sum. A route that carries nothing, or does harm, is drawn with no width."""
    rows = []
    for route, share in shares(result, at).items():
        if route in LABELS:
            width = round(WIDEST * float(np.clip(share[0], 0, 1)))
            line = {"lane": LANES.get(route), "width": width, "above": -4 - width // 2}
            rows.append({"name": route.replace(" ", "-"), "label": LABELS[route], "percents": _percents(share)} | line)
    return rows


def totals(result: Recognition, at: int) -> list[str]:
    """All that passes through each layer, where there are two and the routes do not show it."""
    found = shares(result, at)
    return [
        "In all, {} [{}, {}] passes through {}.".format(*_percents(found[route]), words)
        for route, words in (("through seen", "what is seen"), ("through judged", "how it is judged"))
        if "seen then judged" in found
    ]


def percent(share: float) -> str:
    return f"{share:z.0%}".replace("-", "−")


def _percents(share: Floats) -> list[str]:
    return [percent(each) for each in share]
