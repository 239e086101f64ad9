"""An image file as browsers should see it: upright, in sRGB, and with no metadata."""

import io
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageCms, ImageOps

from jobs.errors import Refusal

from . import limits

with suppress(ImportError):
    import pillow_heif

    pillow_heif.register_heif_opener()

Image.init()
Image.MAX_IMAGE_PIXELS = None  # `render` has its own limit, with a message that names the file

FORMATS: list[str] = [
    name for name in ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF") if name in Image.OPEN
]
DISPLAY_SIDE = 1600
THUMBNAIL_SIDE = 360
LOSSLESS_PIXELS = 1_100_000
SURROUND = (128, 128, 128)  # the grey behind an image on the participant's page


@dataclass(frozen=True)
class Renditions:
    display: bytes
    media_type: str
    thumbnail: bytes
    colour: str


def render(name: str, data: bytes) -> Renditions:
    """Decode the whole file, so that a damaged one is refused now and not in front of a participant."""
    try:
        original = Image.open(io.BytesIO(data), formats=FORMATS)
        if original.width * original.height > limits.IMAGE_PIXELS:
            raise Refusal(
                f"“{name}” is {original.width:,} × {original.height:,} pixels, and the limit is "
                f"{limits.IMAGE_PIXELS // 1_000_000} megapixels."
            )
        original.draft(None, fitted(original.size, DISPLAY_SIDE))
        ImageOps.exif_transpose(original, in_place=True)
        image = _in_srgb(original)
    except Refusal:
        raise
    except Exception:  # each of Pillow's decoders has its own errors
        if name.lower().endswith((".heic", ".heif")) and "HEIF" not in FORMATS:
            raise Refusal(f"“{name}” is a HEIC file; save it as JPEG, or install AffectMap's heic extra.") from None
        raise Refusal(f"“{name}” is damaged or is not an image.") from None

    lossless = original.format in {"PNG", "GIF", "BMP", "TIFF"} and image.width * image.height <= LOSSLESS_PIXELS
    display = _encode(image, "PNG", compress_level=2) if lossless else _encode(image, "JPEG", quality=92, subsampling=0)
    return Renditions(display, "image/png" if lossless else "image/jpeg", *miniature(image))


def miniature(image: Image.Image) -> tuple[bytes, str]:
    """Its thumbnail, and its average colour."""
    thumbnail = image.resize(fitted(image.size, THUMBNAIL_SIDE), Image.Resampling.HAMMING, reducing_gap=2)
    return _encode(thumbnail, "JPEG", quality=85), "#" + thumbnail.resize((1, 1), Image.Resampling.BOX).tobytes().hex()


def fitted(size: tuple[int, int], side: int) -> tuple[int, int]:
    ratio = min(1, side / max(size))
    return max(1, round(size[0] * ratio)), max(1, round(size[1] * ratio))


def _in_srgb(image: Image.Image) -> Image.Image:
    """At display size, with its colour profile applied and any transparency laid on the surround."""
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):  # 16 bits, which a plain conversion would clip to white
        image = image.convert("I").point(lambda value: value / 257 + 0.5).convert("L")
    elif image.mode == "F" and np.asarray(image).max() <= 1:  # fractions, which it would round to black
        image = image.point(lambda value: value * 255 + 0.5).convert("L")
    grey = image.mode in {"1", "L", "LA"}
    if image.has_transparency_data:
        image = image.convert("LA" if grey else "RGBA")
    elif image.mode != "CMYK":
        image = image.convert("L" if grey else "RGB")
    image = image.resize(fitted(image.size, DISPLAY_SIDE), Image.Resampling.LANCZOS, reducing_gap=3)
    alpha = image.getchannel("A") if image.mode.endswith("A") else None
    image = image.convert(image.mode.removesuffix("A"))
    if profile:
        # A browser, too, takes an image with a broken profile to be sRGB.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    flat = Image.new("RGB", image.size, SURROUND)
    flat.paste(image, mask=alpha)
    return flat


def _encode(image: Image.Image, kind: str, **options: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()
