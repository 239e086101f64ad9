"""What is known of any image's emotions and category: what people said, or else what was recognised in it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from emotionspace.models import Recognition
from emotionspace.recognition.polarity import polarities
from emotionspace.stats.arrays import Floats, Integers, Mask
from jobs.errors import Refusal
from surveys.models import Study
from surveys.selectors.cache import Latest

from .annotations import recognitions_of, results_version
from .lessons import categories_of, fingerprint, votes_of
from .norms import study_norms

Ids = Sequence[int] | pd.Series | np.ndarray


class Readings:
    """Each method takes stimulus ids and gives a row for each, with NaN where nothing is known."""

    def __init__(self, study: Study) -> None:
        self.study, self.emotions = study, list(study.emotions)
        self.answers = {each.question: each for each in recognitions_of(study)}
        self._rows = {question: pd.Index(each.content.stimuli) for question, each in self.answers.items()}

    @cached_property
    def votes(self) -> pd.DataFrame:
        return votes_of(self.study)

    def required(self, question: str) -> Recognition:
        if question not in self.answers:
            lesson = {"category": "categories on some of its images", "grades": "ratings in whole grades"}.get(
                question, "votes"
            )
            raise Refusal(f"“{self.study.name}” has no such predictions yet; they take {lesson}, and then annotating.")
        return self.answers[question]

    def is_out_of_date(self, question: str) -> bool:
        if question == "grades":
            return self.answers[question].input_hash != study_norms(self.study).input_hash
        lesson = categories_of(self.study) if question == "category" else votes_of(self.study, with_files=True)
        return self.answers[question].input_hash != fingerprint(lesson)

    def stored(self, question: str, field: str, ids: Ids) -> Floats:
        """One of a recognition's arrays by stimulus."""
        values, rows = getattr(self.answers[question].content, field), self._rows[question].get_indexer(pd.Index(ids))
        picked = values[rows].astype(float) if len(values) else np.empty((len(rows), *values.shape[1:]))
        picked[rows < 0] = np.nan
        return picked

    def shares(self, ids: Ids) -> tuple[Floats, Integers]:
        """Of viewers by emotion, and the number of votes behind them, which is 0 for a prediction."""
        counts = self.votes.reindex(pd.Index(ids)).fillna(0).to_numpy()
        n, shares = counts.sum(axis=1), np.full(counts.shape, np.nan)
        if "shares" in self.answers:
            predicted = self.stored("shares", "predicted", ids)
            shares[:] = 0 * predicted[:, :1]  # an emotion that was added since has none
            shares[:, : predicted.shape[1]] = predicted
        shares[n > 0] = counts[n > 0] / n[n > 0, None]
        return shares, n.astype(np.intp)

    def positive(self, ids: Ids) -> Floats | None:
        """The share of positive emotions among those that are either; None unless the study has both kinds."""
        signs, (shares, _) = polarities(self.emotions), self.shares(ids)
        if not ((signs > 0).any() and (signs < 0).any()):
            return None
        either = shares @ np.abs(signs)
        return shares @ (signs > 0) / np.where(either > 0, either, np.nan)

    def categories(self, stimuli: pd.DataFrame) -> tuple[np.ndarray, Floats]:
        """For a table with `id` and `category`: the one given or else predicted, and a prediction's probability.

        That is 0 for an image unlike any that was labelled, which may well be of no labelled category.
        """
        names, confidence = stimuli.category.to_numpy(object).copy(), np.full(len(stimuli), np.nan)
        if self.beats_chance("category"):
            blank = np.flatnonzero(names == "")
            predicted = self.stored("category", "predicted", stimuli.id.to_numpy()[blank])
            is_tagged = ~np.isnan(predicted[:, 0])
            blank, predicted = blank[is_tagged], predicted[is_tagged]
            labels = np.array(self.answers["category"].content.labels, dtype=object)
            is_familiar = 1 - self.stored("category", "unlike", stimuli.id.to_numpy()[blank])
            names[blank], confidence[blank] = labels[predicted.argmax(axis=1)], predicted.max(axis=1) * is_familiar
        return names, confidence

    def tags(self, ids: Ids) -> dict[str, Mask]:
        """By emotion, the images that it applies to."""
        if "tags" not in self.answers:
            return {}
        applies = self.stored("tags", "applies", ids) == 1
        return dict(zip(self.answers["tags"].content.labels, applies.T, strict=True))

    def beats_chance(self, question: str) -> bool:
        """Whether the nested accuracy is better than the first candidate's, which ignores the pixels."""
        if question not in self.answers:
            return False
        content = self.answers[question].content
        gain = content.nested[0] - content.scores[0, 0]
        is_better = gain > 0 if content.higher_is_better[0] else gain < 0
        return content.winner != content.candidates[0] and bool(is_better)


_READINGS: Latest[Readings] = Latest(8)


def readings_of(study: Study) -> Readings:
    return _READINGS.get(study, results_version(study), lambda: Readings(study))
