"""Checking a study's predictor on degraded copies of its rated images."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from emotionspace.extractors import Extractor, classic, extractors_for, joined_views
from emotionspace.models import SEED, Recognition
from emotionspace.selectors.features import vectors
from emotionspace.selectors.layers import fingerprint
from emotionspace.selectors.lessons import ratings_of
from emotionspace.selectors.norms import have_files, study_norms
from jobs.errors import Refusal, counted
from jobs.progress import Progress, silent
from surveys import media
from surveys.models import Study

from .pixels import Pixels, threads_for
from .recognitions import replace_answer


def check_robustness(study: Study, features: str = "encoder", progress: Progress = silent) -> list[str]:
    """Replace the study's last check, and give any problems. The encoder is compared with classic features alone."""
    from emotionspace.recognition.duplicates import near_duplicates
    from emotionspace.recognition.holding_out import held_out_folds
    from emotionspace.recognition.predictor import Predictor  # it loads scikit-learn
    from emotionspace.recognition.robustness import measurable, sampled, stress
    from emotionspace.vision.degradations import DEGRADATIONS, SIDE

    norms = study_norms(study)
    is_clip = np.asarray(norms.stimuli.id.isin(study.stimuli.exclude(seconds=None).values_list("pk", flat=True)))
    is_image = have_files(norms.stimuli) & ~is_clip
    try:
        ratings_of(study, norms, is_image)  # to refuse before any image is encoded
    except Refusal as refusal:
        raise Refusal(f"{refusal}{' Clips are left out of this check.' * bool(is_clip.any())}") from None
    pixels, extractors = Pixels(study, features, None, progress), extractors_for(features)
    ids, ratings = ratings_of(study, norms, is_image & np.asarray(norms.stimuli.id.isin(pixels.ids)))
    by_id = {pk: (name, digest) for pk, name, digest in study.stimuli.values_list("pk", "name", "digest")}
    files, views = [by_id[pk] for pk in ids], joined_views(extractors)
    X = vectors([digest for _, digest in files], extractors)
    builds = {features: partial(Predictor, views, pixels.words(ratings.scales), seed=SEED)}
    builds.setdefault("classic", partial(Predictor, classic().views, seed=SEED))  # its columns come first
    with threads_for(len(ids)):
        groups = near_duplicates(X, views)
        tests = held_out_folds(groups, SEED)
        rows = sampled(tests, SEED)
        measurable(ratings.of(rows))
        degraded = _describe_degraded([files[row] for row in rows], extractors, progress)
        found = stress([*builds.values()], X, ratings, groups, tests, rows, degraded, progress=progress, seed=SEED)
    result = vars(found) | {
        "scales": [norms.scale_names[at] for at in found.scales],
        "predictors": list(builds),
        "versions": [("clean", 0), *DEGRADATIONS],
        "side": SIDE,
        "images": len(ids),
        "sample": ids[rows],
    }
    fields = {"study": study, "options": pixels.options, "input_hash": fingerprint(norms)}
    replace_answer(Recognition.holding(result, question="robustness", **fields), progress)
    return pixels.problems + [f"Left out {counted(int(is_clip.sum()), 'clip')}."] * bool(is_clip.any())


def _describe_degraded(
    files: list[tuple[str, str]], extractors: list[Extractor], progress: Progress
) -> NDArray[np.float32]:
    """From names and digests, images x degradations x columns. They are no image's own, so they are not stored."""
    from emotionspace.vision.degradations import degraded

    extracts, rows = [(each.load(), each.stored_as) for each in extractors], []
    for done, (name, digest) in enumerate(files):
        progress("Degrading images", done, len(files))
        try:
            copies = degraded(media.read("display", digest))
        except OSError:
            raise Refusal(f"The stored file of “{name}” is damaged; add the image again.") from None
        rows.append(np.hstack([extract(copies).astype(stored_as) for extract, stored_as in extracts]))
    return np.array(rows, np.float32)
