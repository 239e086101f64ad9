"""Held-out accuracy under noise, blur and JPEG compression, on the OASIS photographs and on materials.

Run as `python -m benchmarks.robustness DATA_FOLDER`. Images are sorted by name, and image i is in fold i mod 10. A
fixed sample from the first folds is degraded, and predicted by models that learned from the other folds' clean images.
Brackets hold 95% bootstrap intervals over the sample. The change is from the images that were only resized.

The ratings are by Kurdi, Lozano and Banaji 2017, Brielmann and Pelli 2019 (beauty), and Filip et al. 2025.
"""

import zlib
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.options import data_parser
from benchmarks.predicting import FOLDS
from benchmarks.rated_images import load
from emotionspace.extractors import extractors_for
from emotionspace.recognition.duplicates import near_duplicates
from emotionspace.recognition.kernels import Features
from emotionspace.recognition.predictor import Predictor
from emotionspace.recognition.robustness import sampled, stress
from emotionspace.recognition.words import read_words
from emotionspace.vision import classic, degradations, encoder


def describe(files: list[Path], cache: Path) -> Features:
    """Files x degradations x columns."""
    extractors = extractors_for("encoder")
    key = repr([[file.name for file in files], [each.name for each in extractors], degradations.DEGRADATIONS])
    path = cache / f"{degradations.VERSION}-{degradations.SIDE}-{zlib.crc32(key.encode()):08x}.npy"
    if not path.exists():
        extracts = [each.load() for each in extractors]
        versions = (degradations.degraded(file.read_bytes()) for file in files)
        np.save(path, np.array([np.hstack([extract(each) for extract in extracts]) for each in versions], np.float16))
    return np.load(path)


def measure(folder: Path, cache: Path) -> None:
    data = load(folder, cache)
    tests = [np.arange(len(data.names)) % FOLDS == fold for fold in range(FOLDS)]
    rows, words = sampled(tests, seed=0), read_words(data.ratings.scales, encoder.TextEncoder().encode)
    degraded = describe([folder / "images" / data.names[row] for row in rows], cache)
    builds = [partial(Predictor, data.views, words), partial(Predictor, classic.VIEWS)]
    found = stress(builds, data.X, data.ratings, near_duplicates(data.X, data.views), tests, rows, degraded)
    print(f"{folder.name}: {len(rows)} of {len(data.names)} images, mean of {len(found.scales)} scales")
    for at, features in enumerate(["encoder", "classic features alone"]):
        print(f"  {features:<24}{'r':<24}{'change':<27}{'error in SDs':<15}flagged")
        for version, (kind, strength) in enumerate([("clean", 0), *degradations.DEGRADATIONS]):
            print(
                f"    {f'{kind} {strength}' if strength else kind:<22}"
                + "{:.3f} [{:.3f}, {:.3f}]    ".format(*found.r[at, version, -1])
                + "{:+.3f} [{:+.3f}, {:+.3f}]    ".format(*found.change[at, version, -1])
                + f"{found.error[at, version, -1, 0]:<15.2f}{found.unlike[at, version]:.0%}",
                flush=True,
            )


def main() -> None:
    arguments = data_parser(__doc__, "oasis/ and materials/").parse_args()
    for name in ("oasis", "materials"):
        measure(arguments.data / name, arguments.cache)


if __name__ == "__main__":
    with threadpool_limits(1):  # as in the product
        main()
