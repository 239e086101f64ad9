"""Attention drawn over its image, as light that falls on the attended regions."""

import io

import numpy as np
from PIL import Image, ImageFilter

from emotionspace.stats.arrays import Floats
from emotionspace.vision.classic.picture import decode

LONGEST_SIDE = 960
SHADE, COLOUR = 0.25, 0.3  # the brightness and the saturation that are left where no attention falls
LEAST_RANGE = 0.25  # of the mean attention: smaller differences are drawn faintly, since they mean little


def overlay(image: bytes, attention: Floats) -> bytes:
    """A JPEG that is untouched where the attention peaks, and fades to dark grey where it is least.

    Raises OSError if the image cannot be decoded.
    """
    picture = decode(image)
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    shadow = picture.convert("L").convert("RGB")
    shadow = Image.blend(shadow, picture, COLOUR).point(lambda level: round(level * SHADE))
    file = io.BytesIO()
    Image.composite(picture, shadow, _light(attention, picture.size)).save(file, "JPEG", quality=88)
    return file.getvalue()


def _light(attention: Floats, size: tuple[int, int]) -> Image.Image:
    # A root, or one region with most of the attention would leave the runners-up in the dark.
    level = np.sqrt(attention / attention.mean())
    cells = Image.fromarray(level.astype(np.float32)).resize((16 * len(level),) * 2, Image.Resampling.BICUBIC)
    smooth = np.asarray(cells)
    low, high = np.quantile(smooth, [0.25, 0.97])
    light = np.clip(1 - (high - smooth) / max(high - low, LEAST_RANGE), 0, 1)
    eased = Image.fromarray(np.rint(255 * light**2 * (3 - 2 * light)).astype(np.uint8))
    return eased.filter(ImageFilter.GaussianBlur(3)).resize(size, Image.Resampling.BICUBIC)
