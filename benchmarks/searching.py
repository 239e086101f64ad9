"""How well adjective search and its feedback find what people would, beside text search and Rocchio.

Run as `python -m benchmarks.searching DATA_FOLDER`. Images are ranked by held-out predictions only, from the folds of
`benchmarks.predicting`. Brackets hold 95% bootstrap intervals over what was typed: an end of a scale.

The ratings are by Kurdi, Lozano and Banaji 2017, Brielmann and Pelli 2019 (beauty), and Filip et al. 2025.
"""

import re
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import searchers
from benchmarks.options import data_parser
from benchmarks.predicting import held_out, show
from benchmarks.rated_images import load
from benchmarks.searchers import Searcher, highest
from emotionspace.recognition.words import Embed, read_words
from emotionspace.stats.arrays import Floats, Mask
from emotionspace.stats.norms import standardise
from emotionspace.vision.encoder import TextEncoder
from retrieval.ranking import Collection, quantise, rank, text_direction

TOP, FIFTH = 20, 0.2

# The scales are named by nouns, which would be unfair to text search. These words and themes are model-labelled.
ADJECTIVES = {
    "valence": ("unpleasant", "pleasant"),
    "arousal": ("calm", "exciting"),
    "beauty": ("ugly", "beautiful"),
    "color vibrancy": ("dull", "vibrant"),
    "surface roughness": ("smooth", "rough"),
    "pattern complexity": ("simple", "complex"),
    "striped pattern": ("plain", "striped"),
    "checkered pattern": ("plain", "checkered"),
    "brightness": ("dark", "bright"),
    "shininess": ("matte", "shiny"),
    "sparkle": ("matte", "sparkling"),
    "hardness": ("soft", "hard"),
    "movement effect": ("static", "shimmering"),
    "scale of pattern": ("finely patterned", "boldly patterned"),
    "naturalness": ("artificial", "natural"),
    "thickness": ("thin", "thick"),
    "multicolored": ("monochrome", "multicolored"),
    "value": ("cheap", "luxurious"),
    "warmth": ("cold", "warm"),
}
SUBJECTS = {
    "animals": "bear|bee|bird|cat|chipmunk|cockroach|crow|dog|elephant|ferret|goat|gorrila|horse|lamb|lion|meerkat|"
    "monkey|opossum|orangutan|penguins|pig|pigeon|raccoon|rooster|scared cat|seal|shark|snake|spider|stingray|tiger|"
    "wolf|zebra",
    "faces and poses": ".* face|.* pose|gazing",
    "food and drink": "alcohol|barbeque|coffee|dessert|drink|food|soup",
    "landscapes": "beach|desert|lake|nature|rainbow|sky|sunset|waterfall|woods",
    "sport": "archery|biking|boxing|bungee jumping|.* race|cliff diver|football player|hang gliding|motocross|"
    "parachuting|parasailing|rafting|rock climbing|rugby|skier|skijump|skydiving|soccer|swimming",
    "storms and fires": "explosion|fire|flood|lava|lightning|thunderstorm|tornado|volcano",
}


def adjective_search(images: Collection, rated: Floats, scales: list[str], embed: Embed, target: str) -> None:
    precision = []
    for scale, name in enumerate(scales):
        low, high = (text_direction(word, embed) for word in ADJECTIVES.get(name, (f"low {name}", f"high {name}")))
        for end, word, opposite in [(1, high, low), (-1, low, high)]:
            hits = highest(end * rated[:, scale], FIFTH)
            ways = images.resemblance(word), images.resemblance(word - opposite), images.match({scale: end})
            precision.append([hits[rank(images, scores, TOP).rows].mean() for scores in ways])
    table = np.array(precision)
    print(f"  precision at {TOP}: text search / adjective minus its opposite / ours")
    show(f"{len(table)} adjectives", lambda rows: table[rows].mean(axis=0), np.arange(len(table)), target)


def feedback(label: str, images: Collection, people: list[Searcher], target: str = "") -> None:
    if not people:
        return
    learners = searchers.no_feedback, searchers.rocchio, searchers.moved_query, searchers.ours
    table = np.array(
        [
            [searchers.search(images, person, learner, seed)[0][1:].mean() for learner in learners]
            for seed, person in enumerate(people)
        ]
    )
    typed = np.unique([str(person.asked) for person in people], return_inverse=True)[1]
    show(f"{label} ({len(people)})", lambda rows: table[rows].mean(axis=0), typed, target)


def wishes_for_scales(images: Collection, rated: Floats) -> None:
    pairs = searchers.wanting_a_scale(rated)
    feedback("another scale", images, pairs, ".70")
    feedback("the same, without looks", Collection(images.z), pairs)
    feedback("the same, 3 marks a page", images, [replace(person, marks=3) for person in pairs])
    feedback("3 marks a page, 15% wrong", images, [replace(person, marks=3, wrong=0.15) for person in pairs])
    feedback("a mixture of three scales", images, searchers.wanting_a_mixture(rated))
    content = [Searcher({a: end}, highest(end * z, FIFTH)) for a, z in enumerate(rated.T) for end in (1, -1)]
    feedback("no wish, 3 marks, 15% wrong", images, [replace(person, marks=3, wrong=0.15) for person in content] * 5)


def wishes_for_subjects(images: Collection, rated: Floats, names: list[str]) -> None:
    themes = [re.sub(r"\s*\d*\.\w+$", "", name).lower() for name in names]
    subjects: list[Mask] = [np.array([bool(re.fullmatch(s, theme)) for theme in themes]) for s in SUBJECTS.values()]
    people = searchers.wanting_a_subject(rated, subjects)
    feedback("a subject", images, people)
    feedback("3 marks a page, 15% wrong", images, [replace(person, marks=3, wrong=0.15) for person in people] * 5)


def main() -> None:
    arguments = data_parser(__doc__, "oasis/ and materials/").parse_args()
    for name, target in [("oasis", ".99"), ("materials", ".91")]:
        data, embed = load(arguments.data / name, arguments.cache), TextEncoder().encode
        print(f"{name}: {len(data.names)} images")
        predicted = held_out(data, read_words(data.ratings.scales, embed), np.arange(len(data.names)))[0]
        images = Collection(standardise(predicted), quantise(data.X[:, data.views["pooled"]]))
        rated = standardise(data.ratings.mean)
        adjective_search(images, rated, [high for _, high in data.ratings.scales], embed, target)
        print("  precision over rounds 2 to 4 (searchers): no feedback / Rocchio / our moved query alone / ours")
        if name == "oasis":
            wishes_for_subjects(images, rated, data.names)
        else:
            wishes_for_scales(images, rated)


if __name__ == "__main__":
    with threadpool_limits(1):  # as in the product
        main()
