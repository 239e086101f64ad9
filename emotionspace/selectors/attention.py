"""An image with the attention network's map drawn over it."""

from functools import cache

import numpy as np

from emotionspace.extractors import Extract, regions
from emotionspace.models import Features
from jobs.errors import Refusal
from surveys import media
from surveys.models import Stimulus

from .readings import Readings

PREFIX = "attention_"


def has_attention(readings: Readings) -> bool:
    return bool(_network(readings)) and readings.beats_chance("emotion")


def attention_picture(readings: Readings, stimulus: Stimulus) -> bytes:
    from emotionspace.recognition.attention import attend, overlay  # it loads scikit-learn

    readings.required("emotion")
    if not _network(readings):
        raise Refusal("Attention needs the encoder's regions; annotate the study with the encoder.")
    if not readings.beats_chance("emotion"):
        raise Refusal("This study's votes cannot be predicted from the pixels, so attention would mean nothing.")
    if not stimulus.digest or stimulus.is_clip:
        raise Refusal(f"Attention is drawn over an image file, and “{stimulus.name}” has none.")
    extractor, image = regions(), media.read("display", stimulus.digest)
    stored = Features.objects.filter(extractor=extractor.name, digest=stimulus.digest).first()
    X = np.frombuffer(stored.vector, extractor.stored_as)[None] if stored else _encoder()([image])
    return overlay(image, attend(_network(readings), X.astype(np.float32))[1][0])


def _network(readings: Readings) -> dict[str, np.ndarray]:
    content = vars(readings.answers["emotion"].content) if "emotion" in readings.answers else {}
    return {name.removeprefix(PREFIX): np.asarray(value) for name, value in content.items() if name.startswith(PREFIX)}


@cache
def _encoder() -> Extract:
    return regions().load()
