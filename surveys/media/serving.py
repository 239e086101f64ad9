"""A stored image or clip as an HTTP response."""

import re
from collections.abc import Iterator
from typing import Literal

from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

from surveys.models import Stimulus

from .storage import location, read

BLOCK = 2**18


def respond(request: HttpRequest, stimulus: Stimulus, form: Literal["display", "thumbnail"]) -> HttpResponseBase:
    """The picture as an HTTP response that names no file, and that shared caches must not keep."""
    media_type = stimulus.media_type if form == "display" else "image/jpeg"
    headers = {"Cache-Control": "private, max-age=86400", "Content-Type": media_type}
    if form == "display" and stimulus.is_clip:
        return _in_parts(request, location(form, stimulus.digest), headers)
    return HttpResponse(read(form, stimulus.digest), headers=headers)


def _in_parts(request: HttpRequest, name: str, headers: dict[str, str]) -> HttpResponseBase:
    """A player seeks by asking for a range of bytes, and Safari plays nothing without."""
    size = default_storage.size(name)
    asked = re.fullmatch(r"bytes=(\d{1,15})-(\d{0,15})", request.headers.get("Range", ""))
    start, end = (int(asked[1]), min(size, int(asked[2] or size) + 1)) if asked else (0, size)
    if start >= end:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})

    def blocks() -> Iterator[bytes]:
        with default_storage.open(name) as file:
            if hasattr(file, "obj"):  # in a bucket, where seeking would fetch all of it
                yield from file.obj.get(Range=f"bytes={start}-{end - 1}")["Body"].iter_chunks(BLOCK)
                return
            file.seek(start)
            for at in range(start, end, BLOCK):
                yield file.read(min(BLOCK, end - at))

    headers |= {"Accept-Ranges": "bytes", "Content-Length": str(end - start)}
    headers |= {"Content-Range": f"bytes {start}-{end - 1}/{size}"} if asked else {}
    return StreamingHttpResponse(blocks(), status=206 if asked else 200, headers=headers)
