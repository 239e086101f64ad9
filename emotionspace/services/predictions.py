"""Learning from a study's rated images, and predicting the scales of its unrated ones."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from emotionspace.models import SEED, Annotation, Computed, Recognition
from emotionspace.selectors.keyframes import durations
from emotionspace.selectors.lessons import ratings_of
from emotionspace.selectors.norms import StudyAnswers, study_answers
from emotionspace.stats.answers import Answers
from emotionspace.stats.pooling import Prior
from jobs.progress import Progress

from .pixels import Pixels, threads_for
from .precision import savings
from .recognitions import outcome

if TYPE_CHECKING:
    from emotionspace.recognition.learning import Learned
    from emotionspace.recognition.shares import GradeShares

CANDIDATES, SUGGESTIONS = 3000, 60


def predict_scales(pixels: Pixels) -> list[Computed]:
    from emotionspace.recognition.learning import learn  # it loads scikit-learn, which would slow the server's start

    study, progress = pixels.study, pixels.progress
    given = study_answers(study)
    norms, is_readable = given.norms, np.asarray(given.norms.stimuli.id.isin(pixels.ids))
    rows, (rated, ratings) = np.flatnonzero(is_readable), ratings_of(study, norms, is_readable)
    unrated = norms.unrated.id[norms.unrated.id.isin(pixels.ids)].to_numpy(np.int64)
    X = pixels.vectors(rated)
    with threads_for(len(rated)):
        learned = learn(X, ratings, views=pixels.views, embed=pixels.embed, progress=progress, seed=SEED)
        result = vars(learned.report) | ({} if study.published_means else _pool(given, rows, X, learned, progress))
        grades = _grades(pixels, given, rows, X, learned)
    del X
    predicted = _predict(pixels, learned, grades, pd.Index(unrated))
    of_grades = predicted.pop("grades")
    result |= predicted | _moments(pixels, learned)
    progress("Choosing what to rate next", 0, 0)
    pool = np.random.default_rng(SEED).choice(unrated, min(CANDIDATES, len(unrated)), replace=False)
    if len(pool):
        pool = pool[learned.suggest(pixels.vectors(pool), min(SUGGESTIONS, len(pool)))]
    result |= {"rated": rated, "observed": norms.mean[rows], "unrated": unrated, "suggested": pool}
    result |= {
        "candidates": list(learned.report.candidates),
        "candidates_r": np.array([*learned.report.candidates.values()]),
    }
    fields = {"study": study, "options": pixels.options, "input_hash": norms.input_hash}
    results: list[Computed] = [Annotation.holding(result, **fields)]
    if grades:
        shares = np.concatenate([grades.contest.held_out.astype(np.float16), of_grades])
        result = outcome(grades.contest) | {
            "labels": study.grades,
            "predicted": shares,
            "learned": np.arange(len(grades.rows)),
        }
        results.append(
            Recognition.holding(
                result | {"stimuli": np.append(rated[grades.rows], unrated)}, question="grades", **fields
            )
        )
    return results


def _grades(
    pixels: Pixels, given: StudyAnswers, rows: np.ndarray, X: np.ndarray, learned: "Learned"
) -> "GradeShares | None":
    """A model of the shares of raters by grade, if the ratings are in whole grades."""
    from emotionspace.recognition.duplicates import near_duplicates
    from emotionspace.recognition.shares import grade_shares

    answers, grades = given.answers, pixels.study.grades
    if pixels.study.published_means or not grades:
        return None
    counts = np.empty((answers.stimuli, answers.scales, len(grades)), np.intp)
    for scale, column in enumerate(answers.grades.T):
        counts[:, scale].T[:] = [np.bincount(answers.stimulus[column == each], None, len(counts)) for each in grades]
    if counts.sum() < given.norms.n.sum():
        return None
    counts, groups = counts[rows], near_duplicates(X, pixels.views)
    estimates = learned.report.held_out
    return grade_shares(X, counts, estimates, views=pixels.views, groups=groups, progress=pixels.progress, seed=SEED)


def _pool(
    given: StudyAnswers, rows: np.ndarray, X: np.ndarray, learned: "Learned", progress: Progress
) -> dict[str, Any]:
    """What the pixels say of the rated stimuli that have any (`rows`), and the ratings that this saves."""
    from emotionspace.recognition.duplicates import near_duplicates
    from emotionspace.recognition.predictor import RANK, TUNING
    from emotionspace.recognition.priors import pixel_prior

    model = learned.predictor
    groups, row_of = near_duplicates(X, model.views), np.full(given.answers.stimuli, -1)
    row_of[rows] = np.arange(len(rows))
    from_pixels = partial(pixel_prior, views=model.views, words=model.words, groups=groups, seed=SEED)

    def prior_for(answers: Answers, rank: int = RANK, tuning: int = TUNING) -> Prior:
        seen = answers.of(row_of[answers.stimulus] >= 0)
        seen = replace(seen, stimulus=row_of[seen.stimulus], stimuli=len(rows))
        prior = from_pixels(X, seen, rank=rank, tuning=tuning)
        return Prior(*(np.where(row_of[:, None] >= 0, each[row_of], np.nan) for each in (prior.mean, prior.doubt)))

    progress("Pooling the ratings with the pixels", 0, 0)
    prior = prior_for(given.answers)
    # Measuring takes eight more priors or so. In a large study they are rougher, which understates the saving.
    rank, tuning = np.clip(RANK**2 // len(X), RANK // 5, RANK), TUNING * min(1, 3 / given.answers.scales) ** (1 / 3)
    rough = partial(prior_for, rank=int(rank), tuning=int(tuning))
    return {
        "prior": np.array([prior.mean[rows], prior.doubt[rows]]),
        "savings": savings(given.answers, rough, progress),
    }


def _predict(pixels: Pixels, learned: "Learned", grades: "GradeShares | None", ids: pd.Index) -> dict[str, Any]:
    """No value leaves a known range."""
    shape = (len(ids), len(learned.report.r))
    result: dict[str, Any] = {name: np.empty(shape, np.float32) for name in ("estimate", "low", "high")}
    unlike, shares = np.empty(len(ids), bool), np.empty((*shape, len(pixels.study.grades) if grades else 0), np.float16)
    for rows, X in pixels.chunks(ids):
        prediction = learned.predict(X)
        unlike[rows] = prediction.unlike
        if grades:
            shares[rows] = grades.predict(X, prediction.estimate)
        for name, values in result.items():
            values[rows] = np.clip(getattr(prediction, name), *pixels.study.bounds)
    return result | {"unlike": unlike, "grades": shares}


def _moments(pixels: Pixels, learned: "Learned") -> dict[str, Any]:
    """Each keyframe of each clip, as its departure from the clip's mean over time."""
    ids, seconds, departures = [], [], [np.empty((0, len(learned.report.r)))]
    for done, (clip, length) in enumerate(pixels.clips.items()):
        pixels.progress("Following the clips", done, len(pixels.clips))
        times, X = pixels.keyframes(clip)
        values = learned.predict(X).estimate
        ids += [clip] * len(times)
        seconds += times.tolist()
        departures.append(values - np.average(values, 0, durations(times, length or 0)))
    return {
        "moment_stimuli": np.array(ids, np.int64),
        "moment_seconds": np.array(seconds),
        "moment_departures": np.concatenate(departures),
    }
