"""A study's features, as whatever learns from them takes them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from emotionspace.extractors import Extractor, extractors_for, joined_views, patches, regions
from emotionspace.models import SEED, Features
from emotionspace.selectors.features import described, vectors
from emotionspace.selectors.keyframes import keyframe_times, keyframe_vectors, motion_points
from emotionspace.stats.arrays import Floats
from jobs.errors import Refusal
from jobs.progress import Progress
from surveys.models import Stimulus, Study

from .features import describe_images

if TYPE_CHECKING:
    from emotionspace.recognition.words import Embed, Words

THREADS_FROM, MOST_THREADS = 2000, 8
CHUNK_VALUES = 8_000_000
MOTION_CLIPS = 500  # that the vocabulary of motion is learned from


def threads_for(images: int) -> AbstractContextManager[object]:
    """BLAS has one thread elsewhere, since only large matrices gain from more."""
    return threadpool_limits(1 if images < THREADS_FROM else min(os.cpu_count() or 1, MOST_THREADS), "blas")


class Pixels:
    """A study's readable images, with their features computed, for whatever learns from them."""

    def __init__(self, study: Study, features: str, model: Path | None, progress: Progress) -> None:
        from emotionspace.vision import weights

        self.study, self.features, self.progress = study, features, progress
        self._extractors = extractors_for(features)
        self.views = joined_views(self._extractors)
        self.options = {"features": features, "extractors": [each.name for each in self._extractors]}
        if features == "encoder":
            weights.prepare(progress, model)
        Features.objects.exclude(digest__in=Stimulus.objects.values("digest")).delete()
        self.problems = describe_images(study, self._extractors, progress)
        readable = described(study, self._extractors).order_by("pk").values_list("pk", "digest")
        self._digests = pd.Series(dict(readable), dtype=object)
        self.ids = self._digests.index.astype(np.int64)
        clips = described(study, self._extractors).exclude(seconds=None).order_by("pk")
        self.clips = dict(clips.values_list("pk", "seconds"))
        self._motion = self._learn_motion() if self.clips else None

    def vectors(self, ids: Iterable[int], source: str = "features") -> NDArray[np.float32]:
        """Patches and regions are large, so they are computed only for the images that need them."""
        return self._vectors(pd.Index(list(ids)), self._described(ids, source))

    def keyframes(self, clip: int) -> tuple[Floats, NDArray[np.float32]]:
        """Their times, and their vectors with the motion of the whole clip."""
        frames, times = keyframe_vectors(self._digests[clip], self._extractors), keyframe_times(self._digests[clip])
        assert times is not None
        return times, self.with_motion(pd.Index([clip] * len(frames)), frames)

    def with_motion(self, ids: pd.Index, X: NDArray[np.float32]) -> NDArray[np.float32]:
        """The extractors' vectors, with the view of motion that a study with clips has. A still has none."""
        return (
            X if self._motion is None else np.hstack([X, self._motion.reindex(ids, fill_value=0).to_numpy(np.float32)])
        )

    def chunks(self, ids: pd.Index, source: str = "features") -> Iterator[tuple[slice, NDArray[np.float32]]]:
        """A few at a time, so that memory does not grow with the vectors."""
        extractors = self._described(ids, source)
        size = CHUNK_VALUES // sum(each.width for each in extractors)
        for start in range(0, len(ids), size):
            self.progress("Predicting", start, len(ids))
            rows = slice(start, start + size)
            yield rows, self._vectors(ids[rows], extractors)

    @property
    def embed(self) -> "Embed | None":
        from emotionspace.vision.prompts import prompt_vectors

        return prompt_vectors if self.features == "encoder" else None

    def words(self, scales: list[tuple[str, str]]) -> "Words | None":
        from emotionspace.recognition.words import read_words

        self.progress("Reading the words", 0, 0)
        return read_words(scales, self.embed) if self.embed else None

    def _vectors(self, ids: pd.Index, extractors: list[Extractor]) -> NDArray[np.float32]:
        X = vectors(self._digests[ids].tolist(), extractors)
        return self.with_motion(ids, X) if extractors is self._extractors else X

    def _learn_motion(self) -> pd.DataFrame:
        """Each clip's bag of words. The vocabulary sees no answers, so all the folds can share it."""
        from emotionspace.recognition.motion import WORDS, MotionWords
        from emotionspace.vision.video import MOTION_WIDTH

        self.progress("Learning the kinds of motion", 0, 0)
        digests, start = self._digests[list(self.clips)], max(view.stop for view in self.views.values())
        some = digests.sample(min(len(digests), MOTION_CLIPS), random_state=SEED)
        words = MotionWords(seed=SEED).fit([motion_points(digest, MOTION_WIDTH) for digest in some])
        self.views["motion"] = slice(start, start + WORDS)
        return pd.DataFrame(
            [words.transform([motion_points(each, MOTION_WIDTH)])[0] for each in digests], digests.index
        )

    def _described(self, ids: Iterable[int], source: str) -> list[Extractor]:
        if source == "features":
            return self._extractors
        extractors = [{"patches": patches, "regions": regions}[source]()]
        if problems := describe_images(self.study, extractors, self.progress, set(self._digests[list(ids)])):
            raise Refusal(problems[0].replace("Left out", "Cannot learn from", 1))
        return extractors
