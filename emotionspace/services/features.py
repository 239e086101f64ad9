"""Computing the vectors that a study's images lack."""

from collections.abc import Sequence

import numpy as np

from emotionspace.extractors import Extractor
from emotionspace.models import Features
from emotionspace.selectors.features import undescribed
from jobs.errors import counted, listing
from jobs.progress import Progress, silent
from surveys import media
from surveys.models import Study

from .clip_features import describe_clip

BATCH = 16


def describe_images(
    study: Study, extractors: Sequence[Extractor], progress: Progress = silent, only: set[str] | None = None
) -> list[str]:
    """Each batch is saved as it is done, so work that is killed goes on where it stopped. Gives any problems."""
    unreadable: set[str] = set()
    for extractor in extractors:
        lacking = undescribed(study, extractor)
        names = dict(lacking.filter(seconds=None).values_list("digest", "name"))
        digests = [digest for digest in names if only is None or digest in only]
        clips = [clip for clip in lacking.exclude(seconds=None) if only is None or clip.digest in only]
        if not digests and not clips:
            continue
        extract = extractor.load()
        for done, clip in enumerate(clips):
            progress("Reading clips", done, len(clips))
            try:
                describe_clip(clip, extractor, extract)
            except OSError:
                unreadable.add(clip.name)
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
