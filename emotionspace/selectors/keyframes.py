"""What is stored of a clip beside its one vector for each extractor."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from emotionspace.extractors import Extractor
from emotionspace.models import Features
from emotionspace.stats.arrays import Floats

# Raise these numbers, and every extractor's version, whenever vision.video would give other results.
KEYFRAMES, MOTION = "keyframes 1", "motion 1"


def by_keyframe(extractor: Extractor) -> str:
    return f"{extractor.name} by keyframe"


def keyframe_times(digest: str) -> Floats | None:
    return None if (stored := _stored(KEYFRAMES, digest)) is None else np.frombuffer(stored, "<f8")


def durations(times: Floats, seconds: float) -> Floats:
    """Each keyframe stands for the clip until the next one, and the first from its start."""
    return np.maximum(np.diff([0, *times[1:], seconds]), 1e-3)


def keyframe_vectors(digest: str, extractors: Sequence[Extractor]) -> NDArray[np.float32]:
    blocks = (np.frombuffer(_stored(by_keyframe(each), digest) or b"", each.stored_as) for each in extractors)
    return np.hstack(
        [block.reshape(-1, each.width) for block, each in zip(blocks, extractors, strict=True)], dtype=np.float32
    )


def motion_points(digest: str, width: int) -> NDArray[np.float32]:
    return np.frombuffer(_stored(MOTION, digest) or b"", "<f2").reshape(-1, width).astype(np.float32)


def _stored(name: str, digest: str) -> bytes | memoryview | None:
    return Features.objects.filter(extractor=name, digest=digest).values_list("vector", flat=True).first()
