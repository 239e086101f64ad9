"""Noise, blur and JPEG compression, at strengths that are stated for one image size."""

import io
import zlib
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

SIDE = 512  # pixels on the longer side: the same blur or noise means less on a larger image
VERSION = "degradations-1"


class Degradation(NamedTuple):
    kind: str
    strength: int  # noise: its SD in levels out of 255; blur: its SD in pixels; jpeg: the quality


RESIZED = Degradation("resized", 0)
STRENGTHS = {"noise": (10, 25, 50), "blur": (1, 2, 4), "jpeg": (50, 20, 5)}  # mildest first
DEGRADATIONS = [RESIZED, *(Degradation(kind, each) for kind, strengths in STRENGTHS.items() for each in strengths)]


def degraded(file: bytes) -> list[bytes]:
    """A file for each of DEGRADATIONS, always the same. Raises OSError if this one cannot be decoded."""
    from .classic.picture import decode

    image = decode(file)
    width, height = (max(1, round(side * SIDE / max(image.size))) for side in image.size)
    image, rng = image.resize((width, height), Image.Resampling.LANCZOS), np.random.default_rng(zlib.crc32(file))
    return [_degrade(image, *each, rng) for each in DEGRADATIONS]


def _degrade(image: Image.Image, kind: str, strength: int, rng: np.random.Generator) -> bytes:
    if kind == "noise":
        noise = strength * rng.standard_normal((image.height, image.width, 3), np.float32)
        image = Image.fromarray((np.asarray(image) + noise).round().clip(0, 255).astype(np.uint8))
    elif kind == "blur":
        image = image.filter(ImageFilter.GaussianBlur(strength))
    file = io.BytesIO()
    if kind == "jpeg":
        image.save(file, "JPEG", quality=strength, subsampling="4:2:0")
    else:
        image.save(file, "BMP")  # lossless, so that nothing else is done to it
    return file.getvalue()
