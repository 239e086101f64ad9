"""A clip as browsers can play it: H.264 and AAC in an MP4, upright, in square pixels and with no metadata.

Frames pass through one at a time, each keeping its own time, so neither length nor a variable frame rate matters.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc
from PIL import Image

from jobs.errors import Refusal

from . import limits
from .renditions import fitted

# Named, since FFmpeg would also follow a playlist that poses as a clip to other files and hosts.
OPTIONS = {"format_whitelist": "mov,matroska,avi"}
SIDE = 1280
TICK = Fraction(1, 90_000)
SHORTEST_FRAME = 1 / 62  # slow-motion footage has more frames than a screen can show
SAMPLE_RATE = 48_000
WIDE_TRANSFERS, WIDE_PRIMARIES = {16, 18}, {9, 11, 12}  # PQ and HLG; BT.2020 and P3
UNSPECIFIED = 2
BROKEN_SOUNDS = 3  # packets, of about 25 ms each


def transcode(name: str, source: Path, target: Path) -> tuple[float, Image.Image]:
    """Give the clip's length in seconds, and its middle frame."""
    try:
        with source.open("rb") as file, av.open(file, "r", options=OPTIONS, metadata_errors="ignore") as clip:
            declared = (clip.duration or 0) / av.time_base
            _check_length(name, declared)
            with av.open(str(target), "w", "mp4", options={"movflags": "faststart"}) as output:
                seconds, reached = _copy(name, clip, output)
        if reached < 0.97 * declared - 0.5:
            raise Refusal(f"“{name}” is cut short: it should last {declared:.1f} s, and ends after {reached:.1f} s.")
        with av.open(str(target)) as playable:
            playable.seek(int(seconds / 2 * av.time_base))
            for frame in playable.decode(video=0):
                if frame.time >= seconds / 2:
                    break
            return seconds, frame.to_image()
    except (av.FFmpegError, ValueError, IndexError):
        raise Refusal(f"“{name}” is damaged or is not a clip.") from None


def _copy(name: str, clip: av.container.InputContainer, output: av.container.OutputContainer) -> tuple[float, float]:
    """Give the length of the pictures, and of whichever lasts longer of them and the sound."""
    video, sound = clip.streams.best("video"), clip.streams.best("audio")
    if not isinstance(video, av.VideoStream):
        raise Refusal(f"“{name}” has no pictures.")
    if video.width * video.height > limits.CLIP_PIXELS:
        raise Refusal(f"“{name}” is {video.width:,} × {video.height:,} pixels, and the limit for a clip is 8K.")
    pictures, track = _Pictures(video, output), _Sound(output) if sound and sound.codec_context else None
    start, waiting = (clip.start_time or 0) / av.time_base, []
    for frame in _frames(clip, [video, *([sound] if track else [])]):
        if isinstance(frame, av.VideoFrame):
            waiting += pictures.encode(frame, start)
        elif track and isinstance(frame, av.AudioFrame):
            track.waiting.append(frame)
        # The header says how large the pictures are, so nothing is written before the first of them.
        if pictures.end:
            output.mux([*waiting, *(track.encode(start) if track else [])])
            waiting = []
        _check_length(name, max(pictures.end, (frame.time or 0) - start))
    if not pictures.end:
        raise ValueError("no frame")
    output.mux([*pictures.finish(), *(track.finish() if track else [])])
    return pictures.end, max(pictures.end, track.end if track else 0)


def _frames(clip: av.container.InputContainer, streams: list[Any]) -> Iterator[Any]:
    """A clip that was cut from a longer one often begins or ends in the middle of a packet of sound."""
    broken = 0
    for packet in clip.demux(streams):
        try:
            frames: list[Any] | None = packet.decode()
        except av.FFmpegError:
            frames = None
        if frames is not None and not any(frame.is_corrupt for frame in frames):
            yield from frames
        elif packet.stream.type != "audio" or (broken := broken + 1) > BROKEN_SOUNDS:
            raise ValueError("a frame is damaged")


def _check_length(name: str, seconds: float) -> None:
    if seconds > limits.CLIP_SECONDS:
        raise Refusal(f"“{name}” lasts longer than {limits.CLIP_SECONDS // 60} minutes, which is the limit for a clip.")


class _Pictures:
    def __init__(self, source: av.VideoStream, output: av.container.OutputContainer) -> None:
        self._source, self._rate = source, source.guessed_rate or source.average_rate or Fraction(25)
        # Without B-frames, each packet leaves in its own time and can say how long it lasts.
        options = {"crf": "20", "preset": "veryfast", "bf": "0", "g": "60"}
        self._stream = output.add_stream("libx264", min(self._rate, Fraction(60)), options, time_base=TICK)
        self._graph: av.filter.Graph | None = None
        self._last, self.end = -1.0, 0.0

    def encode(self, frame: av.VideoFrame, start: float) -> list[av.Packet]:
        usual = float(1 / self._rate)
        time = max(0, frame.time - start) if frame.pts is not None else self.end
        if time < self._last:  # some old files stamp frames in the order of decoding
            time = self._last + usual
        if time < self._last + SHORTEST_FRAME:
            return []
        lasts = float(frame.duration * frame.time_base) if frame.duration and frame.time_base else usual
        self._last, self.end = time, time + lasts
        frame.pts, frame.time_base = round(time / TICK), TICK
        self._graph = self._graph or self._build(frame)
        self._graph.push(frame)
        return self._encoded()

    def finish(self) -> list[av.Packet]:
        assert self._graph
        self._graph.push(None)
        packets = [*self._encoded(), *self._stream.encode(None)]
        for packet in packets[-1:]:  # the last frame is held for as long as it was
            packet.duration = max(1, round((self.end - self._last) / TICK))
        return packets

    def _encoded(self) -> list[av.Packet]:
        packets = []
        for frame in _pulled(self._graph):
            frame.pict_type = av.video.frame.PictureType.NONE
            packets += self._stream.encode(frame)
        return packets

    def _build(self, frame: av.VideoFrame) -> av.filter.Graph:
        wide = round(frame.width * (self._source.sample_aspect_ratio or 1))
        width, height = (max(2, side // 2 * 2) for side in fitted((wide, frame.height), SIDE))
        # Players take an untagged picture for BT.709 from 720 lines up, and for BT.601 below.
        matrix = "auto" if frame.colorspace != UNSPECIFIED else "bt709" if frame.height >= 720 else "bt601"
        scale = f"{width}:{height}:flags=lanczos:in_color_matrix={matrix}:out_color_matrix=bt709:out_range=tv"
        if frame.color_trc in WIDE_TRANSFERS or frame.color_primaries in WIDE_PRIMARIES:
            scale += ":out_primaries=bt709:out_transfer=bt709:intent=perceptual"
        turns = _turns(frame)
        steps = [
            *[("bwdif", "mode=send_frame")] * frame.interlaced_frame,
            ("scale", scale),
            ("format", "yuv420p"),
            *turns,
        ]
        steps += [("setsar", "1"), ("sidedata", "mode=delete"), ("buffersink", None)]
        graph = av.filter.Graph()
        source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=TICK)
        graph.link_nodes(source, *(graph.add(*step) for step in steps)).configure()
        stream = self._stream
        stream.width, stream.height = (height, width) if turns and turns[0][0] == "transpose" else (width, height)
        stream.pix_fmt, stream.codec_context.time_base = "yuv420p", TICK
        stream.colorspace, stream.color_range = Colorspace.ITU709, ColorRange.MPEG
        stream.color_primaries, stream.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        return graph


class _Sound:
    def __init__(self, output: av.container.OutputContainer) -> None:
        self._stream = output.add_stream("aac", SAMPLE_RATE, layout="stereo", bit_rate=160_000)
        self._graph: av.filter.Graph | None = None
        self.waiting: list[av.AudioFrame] = []
        self.end = 0.0

    def encode(self, start: float) -> list[av.Packet]:
        frames, self.waiting = self.waiting, []
        for frame in frames:
            time = self.end if frame.time is None else frame.time - start
            frame.pts, frame.time_base = round(time * frame.sample_rate), Fraction(1, frame.sample_rate)
            self.end = time + frame.samples / frame.sample_rate
            self._graph = self._graph or self._build(frame)
            self._graph.push(frame)
        return self._encoded()

    def finish(self) -> list[av.Packet]:
        if self._graph:
            self._graph.push(None)
        return [*self._encoded(), *self._stream.encode(None)]

    def _encoded(self) -> list[av.Packet]:
        return [packet for frame in _pulled(self._graph) for packet in self._stream.encode(frame)]

    def _build(self, frame: av.AudioFrame) -> av.filter.Graph:
        """Gaps become silence, so that the sound stays with its pictures."""
        graph, form = av.filter.Graph(), {"format": frame.format, "layout": frame.layout, "time_base": frame.time_base}
        source = graph.add_abuffer(sample_rate=frame.sample_rate, **form)  # type: ignore[arg-type]
        steps = [
            ("aresample", f"{SAMPLE_RATE}:async=1:first_pts=0"),
            ("aformat", "fltp:channel_layouts=stereo"),
            ("abuffersink", None),
        ]
        graph.link_nodes(source, *(graph.add(*step) for step in steps)).configure()
        return graph


def _pulled(graph: av.filter.Graph | None) -> Iterator[Any]:
    with suppress(av.BlockingIOError, av.EOFError):
        while graph:
            yield graph.pull()


def _turns(frame: av.VideoFrame) -> list[tuple[str, str | None]]:
    """The filters that apply the display matrix, which takes (x, y) to (a x + c y, b x + d y)."""
    if not (matrix := frame.side_data.get("DISPLAYMATRIX")):
        return []
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    is_swapped = abs(b) > abs(a)
    across, down = (c, b) if is_swapped else (a, d)
    steps = [(("transpose", "cclock_flip"), is_swapped), (("hflip", None), across < 0), (("vflip", None), down < 0)]
    return [step for step, applies in steps if applies]
