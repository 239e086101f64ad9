"""Learning from a study's rated images, and predicting its unrated ones."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from django.db import transaction
from threadpoolctl import threadpool_limits

from emotionspace.extractors import Extractor, extractors_for, joined_views
from emotionspace.models import SEED, Annotation
from emotionspace.recognition.ratings import FEWEST, Ratings
from emotionspace.selectors.features import described, vectors
from emotionspace.selectors.norms import StudyAnswers, study_answers
from emotionspace.stats.answers import Answers
from emotionspace.stats.pooling import Prior
from jobs.errors import Refusal, counted
from jobs.progress import Progress, silent
from surveys.models import Study

from .features import describe_images
from .precision import savings

if TYPE_CHECKING:
    from emotionspace.recognition.learning import Learned

CHUNK = 2000
THREADS_FROM = 2000
CANDIDATES, SUGGESTIONS = 3000, 60


def annotate(
    study: Study, features: str = "encoder", model: Path | None = None, progress: Progress = silent
) -> tuple[Annotation, list[str]]:
    """Give the annotation, and any problems in sentences. `model` is a folder with the encoder's weights."""
    # These load scikit-learn and ONNX Runtime, which would slow the web server's start.
    from emotionspace.recognition.learning import learn
    from emotionspace.vision import encoder, weights

    given, extractors = study_answers(study), extractors_for(features)
    norms = given.norms
    _check_enough(int((norms.stimuli.colour != "").sum()))
    if features == "encoder":
        weights.prepare(progress, model)
    problems = describe_images(study, extractors, progress)

    digests = pd.Series(dict(described(study, extractors).values_list("pk", "digest")), dtype=object)
    rows = np.flatnonzero(norms.stimuli.id.isin(digests.index))
    _check_enough(len(rows))
    rated = norms.stimuli.id.to_numpy(np.int64)[rows]
    unrated = norms.unrated.id[norms.unrated.id.isin(digests.index)].to_numpy(np.int64)
    n = None if study.published_means else norms.n[rows]
    X = vectors(digests[rated].tolist(), extractors)
    # On small matrices, BLAS's threads mostly wait for each other: tenfold so when the cores are busy.
    with threadpool_limits(1 if len(rated) < THREADS_FROM else None):
        learned = learn(
            X,
            Ratings(norms.mean[rows], n, norms.sd[rows], list(norms.scales)),
            views=joined_views(extractors),
            embed=encoder.TextEncoder().encode if features == "encoder" else None,
            progress=progress,
            seed=SEED,
        )
        result = vars(learned.report) | ({} if study.published_means else _pool(given, rows, X, learned, progress))
    del X
    result |= _predict(study, learned, digests[unrated].tolist(), extractors, progress)
    progress("Choosing what to rate next", 0, 0)
    pool = np.random.default_rng(SEED).choice(unrated, min(CANDIDATES, len(unrated)), replace=False)
    if len(pool):
        pool = pool[learned.suggest(vectors(digests[pool].tolist(), extractors), min(SUGGESTIONS, len(pool)))]
    result |= {"rated": rated, "observed": norms.mean[rows], "unrated": unrated, "suggested": pool}
    result |= {
        "candidates": list(learned.report.candidates),
        "candidates_r": np.array([*learned.report.candidates.values()]),
    }

    options = {"features": features, "extractors": [each.name for each in extractors]}
    annotation = Annotation.holding(result, study=study, options=options, input_hash=norms.input_hash)
    with transaction.atomic():
        Annotation.objects.filter(study=study).delete()
        annotation.save()
    return annotation, problems


def _check_enough(rated: int) -> None:
    if rated < FEWEST:
        raise Refusal(
            f"Predicting needs at least {FEWEST} images that have both ratings and a readable file, and this "
            f"study has {counted(rated, 'such image')}."
        )


def _pool(
    given: StudyAnswers, rows: np.ndarray, X: np.ndarray, learned: "Learned", progress: Progress
) -> dict[str, Any]:
    """What the pixels say of the rated stimuli that have any (`rows`), and the ratings that this saves."""
    from emotionspace.recognition.duplicates import near_duplicates
    from emotionspace.recognition.priors import pixel_prior

    model = learned.predictor
    groups, row_of = near_duplicates(X, model.views), np.full(given.answers.stimuli, -1)
    row_of[rows] = np.arange(len(rows))

    def prior_for(answers: Answers) -> Prior:
        seen = answers.of(row_of[answers.stimulus] >= 0)
        seen = replace(seen, stimulus=row_of[seen.stimulus], stimuli=len(rows))
        prior = pixel_prior(X, seen, views=model.views, words=model.words, groups=groups, seed=SEED)
        return Prior(*(np.where(row_of[:, None] >= 0, each[row_of], np.nan) for each in (prior.mean, prior.doubt)))

    progress("Pooling the ratings with the pixels", 0, 0)
    prior = prior_for(given.answers)
    return {
        "prior": np.array([prior.mean[rows], prior.doubt[rows]]),
        "savings": savings(given.answers, prior_for, progress),
    }


def _predict(
    study: Study, learned: "Learned", digests: list[str], extractors: Sequence[Extractor], progress: Progress
) -> dict[str, Any]:
    """A chunk at a time, so that memory does not grow with the vectors. No value leaves a known range."""
    shape = (len(digests), len(learned.report.r))
    result: dict[str, Any] = {name: np.empty(shape, np.float32) for name in ("estimate", "low", "high")}
    unlike = np.empty(len(digests), bool)
    for start in range(0, len(digests), CHUNK):
        progress("Predicting", start, len(digests))
        prediction = learned.predict(vectors(digests[start : start + CHUNK], extractors))
        unlike[start : start + CHUNK] = prediction.unlike
        for name, values in result.items():
            values[start : start + CHUNK] = np.clip(getattr(prediction, name), *study.bounds)
    return result | {"unlike": unlike}
