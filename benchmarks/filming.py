"""Clips with known cuts and motion, filmed from still images."""

import io
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from PIL import Image, ImageDraw, ImageOps

MOTIONS = ["still", "left", "right", "zoom in", "zoom out", "shake", "object"]
ENTRIES = {"cut": 0.5, "look-alike cut": 0.2, "dissolve": 0.15, "look-alike dissolve": 0.05, "fade": 0.1}
NOISE = 3  # grey levels

Size = tuple[int, int]


class Shot(NamedTuple):
    start: float  # from here to `end`, in seconds, nothing else is on the screen
    end: float
    entry: str


class Camera:
    """Films an image from a random place at a random speed. A pan slows down if it would leave the image."""

    def __init__(self, image: Path, motion: str, seconds: float, size: Size, rng: np.random.Generator) -> None:
        self.motion, self.size, self.seconds = motion, size, seconds
        self.scene = ImageOps.fit(Image.open(image).convert("RGB"), (2 * size[0], 2 * size[1]))
        self.speed = min(np.exp(rng.uniform(np.log(0.03), np.log(0.4))), 0.7 / seconds)  # in widths a second
        self.centre = 1 + rng.uniform(-0.12, 0.12, 2)
        self.hertz, self.phases = rng.uniform(1, 4, (3, 2)), rng.uniform(0, 2 * np.pi, (3, 2))
        side = round(size[1] * rng.uniform(0.25, 0.5))
        self.thing, self.outline = self.scene.resize((side, side)).rotate(90), Image.new("L", (side, side))
        ImageDraw.Draw(self.outline).ellipse((0, 0, side, side), 255)

    def frame(self, time: float) -> Image.Image:
        centre, half, gone = self.centre.copy(), 0.5, self.speed * (time - self.seconds / 2)
        if self.motion in ("left", "right"):
            centre[0] += gone if self.motion == "right" else -gone
        elif self.motion.startswith("zoom"):
            half *= np.exp(gone if self.motion == "zoom out" else -gone)
        elif self.motion == "shake":
            centre += self.speed / 20 * np.sin(2 * np.pi * self.hertz * time + self.phases).sum(axis=0)
        (left, top), (right, bottom) = (np.clip(centre + edge, 0, 2) * self.size for edge in (-half, half))
        frame = self.scene.resize(self.size, Image.Resampling.BILINEAR, (left, top, right, bottom))
        if self.motion == "object":
            place = (0.5 + gone * np.array([np.cos(self.phases[0, 0]), np.sin(self.phases[0, 0])])) * self.size
            x, y = np.round(place - self.thing.width / 2).astype(int)
            frame.paste(self.thing, (x, y), self.outline)
        return frame


def take(image: Path, motion: str, seconds: float, size: Size, rate: int, rng: np.random.Generator) -> io.BytesIO:
    camera = Camera(image, motion, seconds, size, rng)
    return encoded(map(camera.frame, np.arange(0, seconds, 1 / rate)), size, rate, rng)


def film(
    images: list[Path], count: int, size: Size, rate: int, rng: np.random.Generator
) -> tuple[io.BytesIO, list[Shot]]:
    """Shots of 0.5 to 8 seconds. A look-alike is the last shot's image again, framed anew: a jump cut."""
    shots, cameras, end, image = list[Shot](), [], 0.0, images[0]
    for entry in ["cut", *rng.choice(list(ENTRIES), count - 1, p=list(ENTRIES.values()))]:
        image = image if entry.startswith("look-alike") else images[rng.integers(len(images))]
        start = end + (0 if entry.endswith("cut") else rng.uniform(0.4, 1.5))
        end = start + np.exp(rng.uniform(np.log(0.5), np.log(8)))
        shots.append(Shot(start, end, str(entry)))
        cameras.append(Camera(image, rng.choice(MOTIONS), end - start + 1, size, rng))

    def frames() -> Iterator[Image.Image]:
        for time in np.arange(0, end, 1 / rate):
            at = next(at for at, shot in enumerate(shots) if time < shot.end)
            frame = cameras[at].frame(time - shots[at].start + 0.5)
            if time < shots[at].start:
                last, shot = shots[at - 1], shots[at]
                going, part = (
                    cameras[at - 1].frame(time - last.start + 0.5),
                    (time - last.end) / (shot.start - last.end),
                )
                if shot.entry == "fade":
                    frame = Image.blend(Image.new("RGB", size), frame if part > 0.5 else going, abs(2 * part - 1))
                else:
                    frame = Image.blend(going, frame, part)
            yield frame

    return encoded(frames(), size, rate, rng), shots


def encoded(frames: Iterable[Image.Image], size: Size, rate: int, rng: np.random.Generator) -> io.BytesIO:
    """With a sensor's noise, and compressed as uploaded clips are."""
    file, grains = io.BytesIO(), rng.normal(0, NOISE, (7, size[1], size[0], 1)).round().astype(np.int16)
    with av.open(file, "w", "mp4") as output:
        stream = output.add_stream("libx264", rate, {"crf": "20", "preset": "veryfast", "bf": "0", "g": "60"})
        stream.width, stream.height = size
        for frame, grain in zip(frames, itertools.cycle(grains)):
            pixels = (np.asarray(frame) + grain).clip(0, 255).astype(np.uint8)
            output.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        output.mux(stream.encode(None))
    return file
