"""What a study's images look like, as compact rows that a phrase or an example can be compared with."""

import tempfile
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
from django.conf import settings
from numpy.typing import NDArray

from emotionspace.extractors import Extractor, extractors_for
from emotionspace.selectors.annotations import last_annotated
from emotionspace.selectors.features import described, vectors
from emotionspace.selectors.keyframes import keyframe_vectors
from retrieval.ranking import quantise, text_direction
from retrieval.stored_rows import StoredRows
from surveys.models import Study

CHUNK = 4000
MOST_FOR_SCALING = 1000


class Looks:
    """By the features of the study's annotation: the encoder's pooled output, or else the classic ones."""

    def __init__(self, study: Study, annotated: str, features: str) -> None:
        self._study, self.has_words = study, features == "encoder"
        self.extractor: Extractor = extractors_for(features)[-1]
        self.path = settings.CACHE / f"looks-{study.code}-{annotated}.npz"

    @classmethod
    def of(cls, study: Study) -> "Looks | None":
        annotated, features = last_annotated(study)
        return cls(study, annotated, features) if annotated else None

    def rows(self, ids: pd.Series) -> StoredRows:
        """In the order of `ids`."""
        if not self.path.exists():
            self._write(ids)
        with np.load(self.path) as index:
            return StoredRows(self.path.with_suffix(".npy"), pd.Index(index["ids"]).get_indexer(pd.Index(ids)))

    def of_keyframes(self, clips: list[int]) -> NDArray[np.int8]:
        digests, read = dict(self._study.stimuli.exclude(seconds=None).values_list("pk", "digest")), self.reader()
        return np.concatenate([quantise(read(keyframe_vectors(digests[clip], [self.extractor]))) for clip in clips])

    def reader(self) -> Callable[[NDArray[np.float32]], NDArray[np.float32]]:
        """From the extractor's vectors to looks. Classic features have unlike units, so they are standardised."""
        if self.has_words:
            return lambda rows: rows[:, self.extractor.views["pooled"]]
        from emotionspace.recognition.kernels import Kernels

        digests = described(self._study, [self.extractor]).order_by("digest").values_list("digest", flat=True)
        return Kernels(self.extractor.views).fit(vectors(list(digests[:MOST_FOR_SCALING]), [self.extractor])).transform

    def _write(self, ids: pd.Series) -> None:
        read = self.reader()
        digests = ids.map(pd.Series(dict(described(self._study, [self.extractor]).values_list("pk", "digest"))))
        known, width = np.flatnonzero(digests.notna()), read(np.ones((1, self.extractor.width), np.float32)).shape[1]
        settings.CACHE.mkdir(mode=0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=settings.CACHE) as scratch:
            np.savez(index := Path(scratch, "index.npz"), ids=ids.to_numpy())
            rows = np.lib.format.open_memmap(table := Path(scratch, "rows.npy"), "w+", np.int8, (len(ids), width))
            for start in range(0, len(known), CHUNK):
                chunk = known[start : start + CHUNK]
                rows[chunk] = quantise(read(vectors(digests.iloc[chunk].tolist(), [self.extractor])))
            del rows
            # The index comes last, since it says that the rows are there.
            table.replace(self.path.with_suffix(".npy"))
            index.replace(self.path)


def delete_unused_looks() -> None:
    """Those of an annotation that has been replaced, or of a study that is gone."""
    for file in settings.CACHE.glob("looks-*"):
        code, _, annotated = file.stem.removeprefix("looks-").rpartition("-")
        if not (study := Study.objects.filter(code=code).first()) or last_annotated(study)[0] != annotated:
            file.unlink(missing_ok=True)


@lru_cache(maxsize=1000)
def phrase_direction(phrase: str) -> NDArray[np.float32]:
    return text_direction(phrase, _embedder())


@cache
def _embedder() -> Callable:
    from emotionspace.vision.encoder import TextEncoder

    return TextEncoder().encode
