"""Learning from votes and categories. Each question goes to whichever method wins on this study."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from django.db import transaction

from emotionspace.models import SEED, Computed, Recognition
from emotionspace.recognition.ratings import FEWEST
from emotionspace.selectors.lessons import categories_of, fingerprint, too_few, usable_categories, votes_of
from emotionspace.stats.arrays import Integers, Mask
from jobs.errors import Refusal
from jobs.locks import exclusively
from jobs.progress import Progress

from .pixels import Pixels

if TYPE_CHECKING:
    from emotionspace.recognition.contest import Contest, Question
    from emotionspace.recognition.words import Words

MOST_LEARNED = 3000  # images, since the patches of more would not fit in memory


def recognise_emotions(pixels: Pixels) -> list[Computed]:
    # These load scikit-learn, which would slow the web server's start.
    from emotionspace.recognition import attention, scenes, shares

    votes = votes_of(pixels.study, with_files=True)
    lesson = Lesson(pixels, votes[votes.index.isin(pixels.ids)], fingerprint(votes))
    if len(lesson.ids) < FEWEST:
        raise Refusal(too_few("votes", len(lesson.ids)))
    if np.count_nonzero(lesson.Y.any(axis=0)) < 2:
        raise Refusal("Every vote is for the same emotion, so there is nothing to learn from the votes.")
    views, words, has_regions = pixels.views, lesson.words(), pixels.features == "encoder"

    of_shares = lesson.answer(shares.shares_question(views, words))
    of_shares["links"] = shares.vote_links(lesson.Y)

    of_emotion = lesson.answer(attention.emotion_question(views, words, lesson.labels, has_regions))
    of_emotion["top"], of_emotion["positive"] = attention.read_off(of_emotion["predicted"], lesson.labels)
    if has_regions:
        pixels.progress("Learning where to look", 0, 0)
        network = attention.map_estimator(words).fit(lesson.inputs("regions"), lesson.Y)
        of_emotion |= {f"attention_{name}": array for name, array in network.arrays().items()}

    of_tags = lesson.answer(scenes.tag_question(views, words))
    of_tags["applies"] = scenes.applies(np.nan_to_num(of_tags["predicted"]))
    voted = pixels.ids.isin(votes.index)
    of_tags["applies"][voted] = scenes.tags_of(votes.loc[pixels.ids[voted]].to_numpy())
    return [lesson.recognition(*each) for each in (("shares", of_shares), ("emotion", of_emotion), ("tags", of_tags))]


def recognise_categories(pixels: Pixels) -> list[Computed]:
    from emotionspace.recognition.motion import boosting_candidate
    from emotionspace.recognition.scenes import category_question

    given = categories_of(pixels.study)
    readable = given[given.index.isin(pixels.ids)]
    usable, problem = usable_categories(readable.value_counts())
    if not usable:
        raise Refusal(problem)
    examples = pd.get_dummies(readable[readable.isin(usable)], dtype=float)
    lesson = Lesson(pixels, examples, fingerprint(given))
    question = category_question(pixels.views, lesson.words())
    if pixels.clips:
        question = question._replace(candidates=[*question.candidates, boosting_candidate(pixels.views)])
    result = lesson.answer(question) | {"unlike": lesson.strangers()}
    return [lesson.recognition("category", result)]


class Lesson:
    """Some images with a column for each label, on which any number of questions can be put."""

    def __init__(self, pixels: Pixels, table: pd.DataFrame, input_hash: str) -> None:
        if len(table) > MOST_LEARNED:  # each label's images in turn, so that a rare one keeps all of its own
            shuffled = table.sample(frac=1, random_state=SEED)
            turn = shuffled.groupby(shuffled.idxmax(axis=1)).cumcount()
            table = table.loc[turn.nsmallest(MOST_LEARNED).index.sort_values()]
        self._pixels, self._input_hash = pixels, input_hash
        self.ids, self.labels, self.Y = table.index, list(table.columns), table.to_numpy(float)
        self._inputs: dict[str, np.ndarray] = {}

    def inputs(self, source: str) -> np.ndarray:
        if source not in self._inputs:
            self._inputs[source] = self._pixels.vectors(self.ids, source)
        return self._inputs[source]

    def words(self) -> "Words | None":
        return self._pixels.words([("", label) for label in self.labels])

    @cached_property
    def groups(self) -> Integers:
        from emotionspace.recognition.duplicates import near_duplicates

        groups = near_duplicates(self.inputs("features"), self._pixels.views)
        if groups.max() + 1 < FEWEST // 2:
            raise Refusal("The images to learn from are nearly all near-duplicates of each other.")
        return groups

    def strangers(self) -> Mask:
        """For every image, whether it is unlike all that were learned from."""
        from emotionspace.recognition.scenes.strangers import Strangers

        pixels = self._pixels
        strangers = Strangers(self.inputs("features"), pixels.views, self.groups, SEED)
        return np.concatenate([strangers.among(X) for _, X in pixels.chunks(pixels.ids, "features")])

    def answer(self, question: "Question") -> dict[str, Any]:
        """`predicted` has a row for every image; those that were learned from get their held-out prediction."""
        from emotionspace.recognition.contest import hold_contest

        pixels, inputs = self._pixels, {each.source: self.inputs(each.source) for each in question.candidates}
        contest = hold_contest(question, inputs, self.Y, self.groups, pixels.progress, SEED)
        predicted, learned = np.empty((len(pixels.ids), len(self.labels)), np.float32), pixels.ids.get_indexer(self.ids)
        predicted[learned], others = contest.held_out, np.delete(np.arange(len(pixels.ids)), learned)
        for rows, X in pixels.chunks(pixels.ids[others], contest.winner.source):
            predicted[others[rows]] = contest.winner.estimator.predict_proba(X)
        return outcome(contest) | {"predicted": predicted, "learned": learned, "observed": self.Y}

    def recognition(self, question: str, result: dict[str, Any]) -> Recognition:
        pixels = self._pixels
        result = result | {"labels": self.labels, "stimuli": pixels.ids.to_numpy()}
        fields = {
            "study": pixels.study,
            "question": question,
            "options": pixels.options,
            "input_hash": self._input_hash,
        }
        return Recognition.holding(result, **fields)


def outcome(contest: "Contest") -> dict[str, Any]:
    question = contest.question
    return {
        "candidates": [each.name for each in question.candidates],
        "measures": [each.name for each in question.measures],
        "higher_is_better": [each.higher_is_better for each in question.measures],
        "winner": contest.winner.name,
        "scores": contest.scores,
        "nested": contest.nested,
    }


def replace_answer(result: Recognition, progress: Progress) -> None:
    progress("Saving", 0, 0)
    with transaction.atomic(), exclusively(f"results {result.study_id}"):
        Recognition.objects.filter(study=result.study, question=result.question).delete()
        result.save()
