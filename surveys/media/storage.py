"""The stored forms of an image or a clip, kept under its original's content hash."""

from typing import IO, Literal, get_args

from django.core.files.storage import default_storage

from surveys.models import Stimulus

Form = Literal["original", "display", "thumbnail"]


def location(form: Form, digest: str) -> str:
    return f"{form}/{digest[:2]}/{digest}"


def read(form: Form, digest: str) -> bytes:
    with opened(form, digest) as file:
        return file.read()


def opened(form: Form, digest: str) -> IO[bytes]:
    return default_storage.open(location(form, digest))


def original_suffix(stimulus: Stimulus) -> str:
    from PIL import Image

    from surveys.reading.renditions import FORMATS

    with opened("original", stimulus.digest) as file:
        if stimulus.is_clip:  # by its first bytes; QuickTime's and MP4's are read alike
            return {b"RIFF": ".avi", b"\x1aE\xdf\xa3": ".mkv"}.get(file.read(4), ".mp4")
        return "." + str(Image.open(file, formats=FORMATS).format).lower().replace("mpo", "jpeg")


def delete_unused(digests: set[str]) -> None:
    for digest in digests - set(Stimulus.objects.values_list("digest", flat=True)) - {""}:
        for form in get_args(Form):
            default_storage.delete(location(form, digest))
