"""A clip's features: those of its keyframes, their mean over time, and its motion."""

import numpy as np

from emotionspace.extractors import Extract, Extractor
from emotionspace.models import Features
from emotionspace.selectors.keyframes import KEYFRAMES, MOTION, by_keyframe, durations, keyframe_times
from surveys import media
from surveys.models import Stimulus

BATCH = 16


def describe_clip(clip: Stimulus, extractor: Extractor, extract: Extract) -> None:
    """Raises OSError if its stored file is damaged."""
    media.require_video(f"“{clip.name}” is a clip")
    from emotionspace.vision import video

    with media.opened("display", clip.digest) as file:
        if (times := keyframe_times(clip.digest)) is None:
            times = np.asarray(video.keyframes(file), float)
            file.seek(0)
            _store(clip, {KEYFRAMES: times.astype("<f8"), MOTION: video.motion_points(file).astype("<f2")})
        lengths = durations(times, clip.seconds or 0)
        if not extractor.averages:
            times, lengths = times[[lengths.argmax()]], np.ones(1)
        rows = []
        for start in range(0, len(times), BATCH):
            file.seek(0)
            rows.append(extract(list(video.stills(file, times[start : start + BATCH]))))
    if not np.isfinite(frames := np.concatenate(rows)).all():
        raise OSError("A keyframe cannot be read.")
    vectors = {extractor.name: np.average(frames, 0, lengths)} | (
        {by_keyframe(extractor): frames} if extractor.averages else {}
    )
    _store(clip, {name: each.astype(extractor.stored_as) for name, each in vectors.items()})


def _store(clip: Stimulus, vectors: dict[str, np.ndarray]) -> None:
    rows = [Features(extractor=name, digest=clip.digest, vector=each.tobytes()) for name, each in vectors.items()]
    Features.objects.bulk_create(rows, ignore_conflicts=True)
