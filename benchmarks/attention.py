"""How well an image's top emotion and polarity are predicted, and whether the attention shows where they come from.

Run as `python -m benchmarks.attention DATA_FOLDER`. Images are sorted by name, image i is in fold i mod 10, and each
fold's winner is chosen inside its training folds. Brackets hold 95% bootstrap intervals over images.

The paintings and their votes are by Machajdik and Hanbury 2010.
"""

import io
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from benchmarks.labelled_images import LabelledImages, votes
from benchmarks.options import data_parser
from benchmarks.printing import header, interval, row
from emotionspace.recognition.attention import AttentionNetwork, emotion_question, map_estimator
from emotionspace.recognition.attention.question import DRAWN
from emotionspace.recognition.contest import Candidate, Inputs, Question, choose, fitted, hold_contest
from emotionspace.recognition.duplicates import near_duplicates
from emotionspace.recognition.kernels import Features, chunks, sample
from emotionspace.recognition.shares import ProcessShares
from emotionspace.recognition.words import read_words
from emotionspace.stats.arrays import Floats
from emotionspace.vision import classic, encoder, regions

FOLDS = 10
HIDDEN = 10  # regions, a fifth of the image


def region_rows(data: LabelledImages, path: Path) -> Features:
    if not path.exists():
        encode = regions.RegionEncoder().encode
        rows = [encode([file.read_bytes() for file in data.files[batch]]) for batch in chunks(len(data.files), 32)]
        np.save(path, np.vstack(rows).astype(np.float16))
    return np.load(path)


def compare(
    question: Question, ablations: list[Candidate], inputs: Inputs, data: LabelledImages
) -> list[AttentionNetwork]:
    """Print the table of methods, and return each fold's drawn network."""
    candidates = question.candidates + ablations
    predicted = {name: np.empty(data.Y.shape) for name in [*(each.name for each in candidates), "AffectMap"]}
    winners, networks = [], []
    for test in np.arange(len(data.Y)) % FOLDS == np.arange(FOLDS)[:, None]:
        seen, Y = {source: X[~test] for source, X in inputs.items()}, data.Y[~test]
        models = {each.name: fitted(each, seen, Y) for each in candidates}
        models["AffectMap"] = choose(question, seen, Y, near_duplicates(seen["features"], data.views))
        for name, model in models.items():
            predicted[name][test] = model.estimator.predict_proba(inputs[model.source][test])
        winners.append(models["AffectMap"].name)
        networks.append(models[DRAWN].estimator)

    header("Method", *(measure.name for measure in question.measures))
    for name, probabilities in predicted.items():
        figures = (
            interval(m.of(data.Y, probabilities), ".1%" if m.higher_is_better else ".3f") for m in question.measures
        )
        row(name, *figures)
    row("Target", "", "45%", "82%")
    tally = "; ".join(f"{name} in {count} folds" for name, count in Counter(winners).most_common())
    print(f"\nWinners: {tally}", flush=True)
    return networks


def hide(file: bytes, priority: Floats) -> bytes:
    """The square that the encoder sees, with the regions of the highest priority painted in its mean colour."""
    with Image.open(io.BytesIO(file)) as image:
        pixels = np.array(encoder.squeezed(image))
    chosen = np.isin(np.arange(regions.REGIONS), np.argsort(-priority.ravel())[:HIDDEN])
    side = encoder.SIDE // regions.GRID
    pixels[chosen.reshape(regions.GRID, -1).repeat(side, axis=0).repeat(side, axis=1)] = pixels.mean(axis=(0, 1))
    hidden = io.BytesIO()
    Image.fromarray(pixels).save(hidden, "BMP")
    return hidden.getvalue()


def faithfulness(networks: Sequence[AttentionNetwork], X: Features, data: LabelledImages, most: int) -> None:
    """Hide pixels of held-out images and encode them again. The movement is half the L1 distance of the predictions.

    Attended regions lie side by side, and one large hole may matter more than scattered ones wherever it is. Another
    image's attention is the control for that.
    """
    encode, rng, rows = regions.RegionEncoder().encode, np.random.default_rng(0), sample(len(X), most, 0)
    maps = np.array([networks[at % FOLDS].attention(X[[at]])[0] for at in rows])
    priorities = {
        "The most attended": maps,
        "Random": rng.random(maps.shape),
        "Another image's most attended": np.roll(maps, 1, axis=0),
        "The most salient": regions.split(X[rows])[1],
        "The least attended": -maps,
    }
    moved = np.empty((len(priorities), len(rows)))
    for index, at in enumerate(rows):
        hidden = encode([hide(data.files[at].read_bytes(), priority[index]) for priority in priorities.values()])
        probabilities = networks[at % FOLDS].predict_proba(np.vstack([X[at], hidden]))
        moved[:, index] = np.abs(probabilities[1:] - probabilities[0]).sum(axis=1) / 2

    title = f"{HIDDEN} regions hidden, in {len(rows)} images"
    header(title, "Movement", "The attended move it further by", "In images")
    for name, movement in zip(priorities, moved, strict=True):
        gain = moved[0] - movement
        versus = (interval(gain), f"{np.mean(gain > 0):.0%}") if gain.any() else ("", "")
        row(name, interval(movement), *versus)


def main() -> None:
    parser = data_parser(__doc__, "abstract/")
    parser.add_argument("--hide", type=int, default=140, help="how many images the faithfulness is measured on")
    arguments = parser.parse_args()
    data = votes(arguments.data / "abstract", arguments.cache)
    X = region_rows(data, arguments.cache / f"abstract-{len(data.files)}-{regions.VERSION}.npy")
    words = read_words([("", label) for label in data.labels], encoder.TextEncoder().encode)
    question, inputs = emotion_question(data.views, words, data.labels, True), {"features": data.X, "regions": X}

    start = time.perf_counter()
    contest = hold_contest(question, inputs, data.Y, near_duplicates(data.X, data.views))
    map_estimator(words).fit(X, data.Y)
    print(
        f"The whole contest and the map took {time.perf_counter() - start:.0f} s on {len(X)} images. Its own report: "
        f"top emotion {contest.nested[1]:.1%}, polarity {contest.nested[2]:.1%}."
    )
    ablations = [
        Candidate(f"{DRAWN}, without the text tower", map_estimator(), "regions"),
        Candidate("Gaussian processes, without the text tower", ProcessShares(data.views, None)),
        Candidate("Gaussian processes, classic features alone", ProcessShares(classic.VIEWS, None)),
    ]
    faithfulness(compare(question, ablations, inputs, data), X, data, arguments.hide)


if __name__ == "__main__":
    with threadpool_limits(1):  # as in the product
        main()
