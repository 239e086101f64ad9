"""How many times more ratings a plain mean needs to match a pooled estimate, on OASIS and on textures.

Run as `python -m benchmarks.saving DATA_FOLDER`. Each figure is from four splits of the raters into halves, with a
95% bootstrap interval over images and splits, and then the coverage of the estimates' own 95% intervals.

The ratings are by Kurdi, Lozano and Banaji 2017, Brielmann and Pelli 2019 (beauty), and the Schloss Visual
Reasoning Lab.
"""

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.human_ratings import read
from benchmarks.options import data_parser
from benchmarks.rated_images import describe
from emotionspace.recognition.duplicates import near_duplicates
from emotionspace.recognition.priors import pixel_prior
from emotionspace.recognition.words import read_words
from emotionspace.stats.saving import Saving, measure_saving
from emotionspace.vision.encoder import TextEncoder

# Ratings an image, whether the same raters give them for every image, and the target.
RUNS = {
    "oasis": [(5, False, "3.8; 2.0 without pixels"), (10, False, "2.9"), (25, False, ""), (5, True, "")],
    "textures": [(5, False, "2.7"), (10, False, ""), (25, False, ""), (5, True, "")],
}


def cell(saving: Saving | None) -> str:
    if saving is None:
        return "too few ratings to tell"
    return f"{saving.factor:.2f} [{saving.low:.2f}, {saving.high:.2f}], {saving.coverage:.1%}"


def main() -> None:
    parser = data_parser(__doc__, "oasis/ and textures/")
    parser.add_argument("--splits", type=int, default=4)
    arguments = parser.parse_args()
    print("| Ratings an image | Without pixels | With pixels | Pixels shuffled | Target |\n|---|---|---|---|---|")
    for name, runs in RUNS.items():
        data = read(arguments.data / name)
        X, views = describe(arguments.data / name, data.images, arguments.cache)
        words = read_words(data.scales, TextEncoder().encode)
        priors = [
            partial(pixel_prior, pixels, views=views, words=words, groups=near_duplicates(pixels, views))
            for pixels in (X, np.random.default_rng(0).permutation(X))
        ]
        for ratings, same, target in runs:
            measure = partial(measure_saving, data.answers, ratings=ratings, splits=arguments.splits, same_raters=same)
            cells = " | ".join(cell(measure(prior_for)) for prior_for in [None, *priors])
            print(f"| {name}, {ratings}{', the same raters' if same else ''} | {cells} | {target} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):  # as in the product
        main()
