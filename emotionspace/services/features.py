"""Computing the vectors that a study's images lack."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from django.db.models import QuerySet

from emotionspace.extractors import Extract, Extractor, classic, encoder, patches, regions
from emotionspace.models import Features
from emotionspace.selectors.features import undescribed
from jobs.chunks import share
from jobs.errors import Refusal, counted, listing
from jobs.outages import outage
from jobs.progress import Progress, silent
from jobs.tasks import Outcome
from surveys import media
from surveys.models import Stimulus, Study

from .clip_features import describe_clip

BATCH = 16
IMAGES_A_CHUNK, CLIPS_A_CHUNK = 4 * BATCH, 2
SHARED = {each.__name__: each for each in (classic, encoder, patches, regions)}  # by the first word of their names


def describe_images(
    study: Study, extractors: Sequence[Extractor], progress: Progress = silent, only: set[str] | None = None
) -> list[str]:
    """Each batch is saved as it is done, so work that is killed goes on where it stopped. Gives any problems."""
    unreadable: set[str] = set()
    for extractor in extractors:
        lacking = undescribed(study, extractor)
        _share(study, extractor, lacking.exclude(seconds=None), only, CLIPS_A_CHUNK, "Reading clips", progress)
        _share(study, extractor, lacking.filter(seconds=None), only, IMAGES_A_CHUNK, extractor.stage, progress)
        _loaded.cache_clear()
        unreadable |= _describe(lacking, only, extractor, extractor.load, progress)
    if not unreadable:
        return []
    return [
        f"Left out {counted(len(unreadable), 'image')} whose stored file is damaged: {listing(sorted(unreadable))}."
    ]


def describe_chunk(progress: Progress, items: list[int], study_id: int, name: str) -> Outcome:
    """What it cannot read is left for the job itself to find and report."""
    if (extractor := _named(name)) is None:
        raise Refusal("This worker runs another version of AffectMap.")
    lacking = undescribed(Study(pk=study_id), extractor).filter(pk__in=items)
    _describe(lacking, None, extractor, lambda: _loaded(name), progress)
    return Outcome()


def _share(
    study: Study,
    extractor: Extractor,
    lacking: QuerySet[Stimulus],
    only: set[str] | None,
    size: int,
    stage: str,
    progress: Progress,
) -> None:
    by_digest = dict(lacking.order_by("pk").values_list("digest", "pk"))
    ids = [pk for digest, pk in by_digest.items() if only is None or digest in only]
    if _named(extractor.name):
        arguments = {"study_id": study.pk, "name": extractor.name}
        share(describe_chunk, ids, size, lambda done: progress(stage, done, len(ids)), **arguments)


def _named(name: str) -> Extractor | None:
    make = SHARED.get(name.partition(" ")[0])
    return extractor if make and (extractor := make()).name == name else None


@lru_cache(maxsize=1)
def _loaded(name: str) -> Extract:
    """Kept from one chunk to the next."""
    return SHARED[name.partition(" ")[0]]().load()


def _describe(
    lacking: QuerySet[Stimulus],
    only: set[str] | None,
    extractor: Extractor,
    load: Callable[[], Extract],
    progress: Progress,
) -> set[str]:
    """Gives the names of those that cannot be read."""
    names = dict(lacking.filter(seconds=None).order_by("pk").values_list("digest", "name"))
    digests = [digest for digest in names if only is None or digest in only]
    clips = [clip for clip in lacking.exclude(seconds=None) if only is None or clip.digest in only]
    unreadable: set[str] = set()
    if not digests and not clips:
        return unreadable
    extract = load()
    for done, clip in enumerate(clips):
        progress("Reading clips", done, len(clips))
        try:
            describe_clip(clip, extractor, extract)
        except OSError as error:
            _raise_if_passing(error)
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
        # In one order everywhere, or two workers that store the same images could wait for each other.
        Features.objects.bulk_create(sorted(rows, key=lambda row: row.digest), ignore_conflicts=True)
    return unreadable


def _file(digest: str) -> bytes:
    """What participants saw, since that is what their ratings are of."""
    try:
        return media.read("display", digest)
    except OSError as error:
        _raise_if_passing(error)
        return b""


def _raise_if_passing(error: OSError) -> None:
    """A bucket that times out has not damaged the file, so the image must not be left out."""
    if outage(error):
        raise error
