"""A clip's frames: small ones in order, to measure, and whole ones by their time, to show."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from av.container import InputContainer

Singles = NDArray[np.float32]

RATE = 10  # ticks a second
SIDE = 96  # pixels along the longer side of a small frame
NARROWEST = 16
SLACK = 1e-3  # seconds by which a time may have been rounded down


class Sample(NamedTuple):
    time: float  # the frame's own
    tick: int
    colours: Singles  # 3 x rows x columns, from 0 to 1


def samples(file: IO[bytes]) -> Iterator[Sample]:
    """The first frame of each tick that has one."""
    from av.video.reformatter import VideoReformatter

    with _opened(file) as clip:
        clip.streams.video[0].thread_type = "AUTO"
        scaler, last, size = VideoReformatter(), -1, None
        for frame in clip.decode(video=0):
            if frame.pts is not None and (tick := int((frame.time + SLACK) * RATE)) > last:
                scale, last = SIDE / max(frame.width, frame.height), tick
                size = size or [max(NARROWEST, round(scale * side)) for side in (frame.width, frame.height)]
                pixels = scaler.reformat(frame, size[0], size[1], "rgb24", interpolation="AREA").to_ndarray()
                yield Sample(frame.time, tick, np.ascontiguousarray(pixels.transpose(2, 0, 1) / 255, np.float32))
        if size is None:
            raise OSError("The clip has no frames.")


def stills(file: IO[bytes], times: Iterable[float], side: int | None = None) -> Iterator[bytes]:
    """The frame that is on the screen at each time, as a JPEG of at most `side` pixels a side."""
    with _opened(file) as clip:
        stream = clip.streams.video[0]
        stream.thread_type = "AUTO"
        for time in times:
            clip.seek(int(max(0, time + SLACK) / (stream.time_base or 1)), stream=stream)
            shown = None
            for frame in clip.decode(stream):
                if shown and frame.time > time + SLACK:
                    break
                shown = frame
            if shown is None:
                raise OSError(f"The clip has no frame at {time:.2f} s.")
            image, jpeg = shown.to_image(), io.BytesIO()
            if side:
                image.thumbnail((side, side))
            image.save(jpeg, "JPEG", quality=90)
            yield jpeg.getvalue()


@contextmanager
def _opened(file: IO[bytes]) -> Iterator["InputContainer"]:
    import av  # an extra, without which the package's constants can still be read

    file.seek(0)
    try:
        # Named, since FFmpeg would also follow a playlist that poses as a clip to other files and hosts.
        with av.open(file, "r", options={"format_whitelist": "mov,matroska,avi"}, metadata_errors="ignore") as clip:
            if not clip.streams.video or not clip.streams.video[0].codec_context:
                raise OSError("The clip has no pictures.")
            yield clip
    except av.FFmpegError as error:
        raise OSError(f"The clip cannot be decoded: {error}") from error
