"""Computing the vectors that a study's images lack."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from emotionspace.extractors import Extractor, extractors_for, joined_views, patches, regions
from emotionspace.models import Features
from emotionspace.selectors.features import described, undescribed, vectors
from jobs.errors import Refusal, counted, listing
from jobs.progress import Progress, silent
from surveys import media
from surveys.models import Stimulus, Study

if TYPE_CHECKING:
    from emotionspace.recognition.words import Words

BATCH = 16
CHUNK_VALUES = 8_000_000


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
        self._texts: dict[str, np.ndarray] = {}

    def vectors(self, ids: Iterable[int], source: str = "features") -> NDArray[np.float32]:
        """Patches and regions are large, so they are computed only for the images that need them."""
        return vectors(self._digests[list(ids)].tolist(), self._described(ids, source))

    def chunks(self, ids: pd.Index, source: str = "features") -> Iterator[tuple[slice, NDArray[np.float32]]]:
        """A few at a time, so that memory does not grow with the vectors."""
        extractors = self._described(ids, source)
        size = CHUNK_VALUES // sum(each.width for each in extractors)
        for start in range(0, len(ids), size):
            self.progress("Predicting", start, len(ids))
            rows = slice(start, start + size)
            yield rows, vectors(self._digests[ids[rows]].tolist(), extractors)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Every question reads the same few hundred prompts, so each is encoded once."""
        from emotionspace.vision.encoder import TextEncoder

        if new := [text for text in dict.fromkeys(texts) if text not in self._texts]:
            self._texts |= dict(zip(new, TextEncoder().encode(new), strict=True))
        return np.array([self._texts[text] for text in texts])

    def words(self, labels: list[str]) -> "Words | None":
        from emotionspace.recognition.words import read_words

        self.progress("Reading the words", 0, 0)
        return read_words([("", label) for label in labels], self.embed) if self.features == "encoder" else None

    def _described(self, ids: Iterable[int], source: str) -> list[Extractor]:
        if source == "features":
            return self._extractors
        extractors = [{"patches": patches, "regions": regions}[source]()]
        if problems := describe_images(self.study, extractors, self.progress, set(self._digests[list(ids)])):
            raise Refusal(problems[0].replace("Left out", "Cannot learn from", 1))
        return extractors


def describe_images(
    study: Study, extractors: Sequence[Extractor], progress: Progress = silent, only: set[str] | None = None
) -> list[str]:
    """Each batch is saved as it is done, so work that is killed goes on where it stopped. Gives any problems."""
    unreadable: set[str] = set()
    for extractor in extractors:
        names = dict(undescribed(study, extractor).values_list("digest", "name"))
        if not (digests := [digest for digest in names if only is None or digest in only]):
            continue
        extract = extractor.load()
        for start in range(0, len(digests), BATCH):
            progress(extractor.stage, start, len(digests))
            batch = digests[start : start + BATCH]
            computed = extract([_file(digest) for digest in batch]).astype(extractor.stored_as)
            readable = np.isfinite(computed).all(axis=1)
            unreadable |= {names[digest] for digest, is_read in zip(batch, readable, strict=True) if not is_read}
            rows = (
                Features(extractor=extractor.name, digest=batch[at], vector=computed[at].tobytes())
                for at in np.flatnonzero(readable)
            )
            Features.objects.bulk_create(rows, ignore_conflicts=True)
    if not unreadable:
        return []
    return [
        f"Left out {counted(len(unreadable), 'image')} whose stored file is damaged: {listing(sorted(unreadable))}."
    ]


def _file(digest: str) -> bytes:
    """What participants saw, since that is what their ratings are of."""
    try:
        return media.read("display", digest)
    except OSError:
        return b""
