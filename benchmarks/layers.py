"""The layered model against the flat predictor, on materials with their value on top, and on the OASIS photographs.

Run as `python -m benchmarks.layers DATA_FOLDER`. Images are sorted by name, image i is in fold i mod 10, and all
tuning happens inside the training folds. Brackets hold 95% bootstrap intervals over images. The sorting of the scales
is ours, from their names alone.

The ratings are by Kurdi, Lozano and Banaji 2017, Brielmann and Pelli 2019 (beauty), and Filip et al. 2025.
"""

import time

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.options import data_parser
from benchmarks.predicting import FOLDS
from benchmarks.rated_images import RatedImages, load
from emotionspace.recognition.duplicates import near_duplicates
from emotionspace.recognition.layers.routes import ROUTES, trace
from emotionspace.recognition.words import Words, read_words
from emotionspace.stats.arrays import Floats
from emotionspace.vision import classic
from emotionspace.vision.encoder import TextEncoder

COLOUR = ["color vibrancy", "multicolored", "brightness"]
SURFACE = ["surface roughness", "shininess", "sparkle", "movement effect"]
PATTERN = ["pattern complexity", "striped pattern", "checkered pattern", "scale of pattern"]
MATERIALS = [[*COLOUR, *SURFACE, *PATTERN], ["hardness", "naturalness", "thickness", "warmth"], ["value"]]
OASIS = [[], ["beauty"], ["valence", "arousal"]]


def measure(
    label: str, data: RatedImages, layers: list[list[str]], views: dict[str, slice], words: Words | None
) -> None:
    scales, start = [high for _, high in data.ratings.scales], time.perf_counter()
    tests = [np.arange(len(data.names)) % FOLDS == fold for fold in range(FOLDS)]
    columns = [[scales.index(name) for name in layer] for layer in layers]
    found = trace(data.X, data.ratings, columns, near_duplicates(data.X, views), tests, views=views, words=words)
    for at, feeling in enumerate(layers[-1]):
        print(f"{label}: {feeling} ({len(data.names)} images, {time.perf_counter() - start:.0f} s)")
        show(["layered r", "flat r", "difference"], found.r[at])
        show(ROUTES, found.shares[at])
        most = np.argsort(-found.carried[at, :, 0])[:4]
        show([f"carried by {(layers[0] + layers[1])[scale]}" for scale in most], found.carried[at, most])


def show(labels: list[str], measures: Floats) -> None:
    for label, (value, low, high) in zip(labels, measures, strict=True):
        print(f"  {label:<32}{value:z.3f} [{low:z.3f}, {high:z.3f}]", flush=True)


def main() -> None:
    arguments = data_parser(__doc__, "oasis/ and materials/").parse_args()
    materials, oasis = (load(arguments.data / name, arguments.cache) for name in ("materials", "oasis"))
    embed = TextEncoder().encode
    measure("materials, encoder", materials, MATERIALS, materials.views, read_words(materials.ratings.scales, embed))
    measure("materials, classic features alone", materials, MATERIALS, classic.VIEWS, None)
    measure("oasis, encoder", oasis, OASIS, oasis.views, read_words(oasis.ratings.scales, embed))


if __name__ == "__main__":
    with threadpool_limits(1):  # as in the product
        main()
