"""Fitting a study's layered model."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from emotionspace.models import SEED, Recognition
from emotionspace.recognition.ratings import FEWEST
from emotionspace.selectors.layers import LAYERS, fingerprint
from emotionspace.selectors.lessons import ratings_of
from emotionspace.selectors.norms import have_files, study_norms
from jobs.errors import Refusal, listing
from jobs.progress import Progress, silent
from surveys.models import Study
from surveys.reading.pairs import Poles
from surveys.reading.text import fold

from .pixels import Pixels, threads_for
from .recognitions import replace_answer


def fit_layers(
    study: Study, layers: Mapping[str, Sequence[str]], features: str = "encoder", progress: Progress = silent
) -> list[str]:
    """Replace the study's layered model, and give any problems. `layers` names the scales of each of LAYERS."""
    from emotionspace.recognition.duplicates import near_duplicates
    from emotionspace.recognition.holding_out import held_out_folds
    from emotionspace.recognition.layers.routes import ROUTES, trace  # it loads scikit-learn

    norms = study_norms(study)
    columns = sort_scales(norms.scales, layers)
    ratings_of(study, norms, have_files(norms.stimuli))  # to refuse before any image is encoded
    pixels = Pixels(study, features, None, progress)
    ids, ratings = ratings_of(study, norms, np.asarray(norms.stimuli.id.isin(pixels.ids)))
    usable = ratings.learnable & (ratings.known.sum(axis=0) >= FEWEST)
    if unusable := [norms.scale_names[at] for layer in columns for at in layer if not usable[at]]:
        raise Refusal(f"Leave out {listing(unusable)}: a layer's scale must vary over {FEWEST} or more rated images.")
    X, words = pixels.vectors(ids), pixels.words(ratings.scales)
    with threads_for(len(ids)):
        groups = near_duplicates(X, pixels.views)
        tests = held_out_folds(groups, SEED)
        routes = trace(
            X, ratings, columns, groups, tests, views=pixels.views, words=words, progress=progress, seed=SEED
        )
    names = {layer: [norms.scale_names[at] for at in each] for layer, each in zip(LAYERS, columns, strict=True)}
    result = vars(routes) | {"routes": ROUTES, "rated": ids, "observed": ratings.mean[:, columns[-1]].T}
    fields = {"study": study, "options": pixels.options | names, "input_hash": fingerprint(norms)}
    replace_answer(Recognition.holding(result, question="layers", **fields), progress)
    return pixels.problems


def sort_scales(scales: list[Poles], layers: Mapping[str, Sequence[str]]) -> list[list[int]]:
    """Each layer's columns, in the study's order."""
    seen, judged, felt = columns = [sorted({_find(scales, name) for name in layers.get(each, [])}) for each in LAYERS]
    if twice := [scales[at].name for at, count in Counter(seen + judged + felt).items() if count > 1]:
        raise Refusal(f"A scale can be in only one layer, which is not so for {listing(twice)}.")
    if not felt or not seen + judged:
        raise Refusal("The layered model needs a scale that is felt, and one that is seen or judged.")
    return columns


def _find(scales: list[Poles], name: str) -> int:
    """By its whole name, or else by either of its words."""
    whole = [at for at, poles in enumerate(scales) if fold(poles.name) == fold(name)]
    found = whole or [at for at, poles in enumerate(scales) if fold(name) and fold(name) in poles.key]
    if not found:
        raise Refusal(
            f"There is no scale “{name}”; there are {listing([poles.name for poles in scales], 30) or 'none'}."
        )
    if len(found) > 1:
        raise Refusal(f"“{name}” is in {listing(scales[at].name for at in found)}; give the whole name.")
    return found[0]
