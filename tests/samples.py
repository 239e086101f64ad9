"""Small inputs that tests make for themselves."""

import hashlib
import itertools
from fractions import Fraction

import av
import numpy as np
import pandas as pd
from PIL import Image


def write_images(folder, names, size=(96, 64)):
    """A flat colour for each name, different for each."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", size, tuple(hashlib.sha256(name.encode()).digest()[:3])).save(folder / name)
    return folder


def planted_means(stimuli=120, factors=2, scales_each=3, noise=0.5, seed=0):
    """Means in which each run of `scales_each` scales shares one factor."""
    rng = np.random.default_rng(seed)
    common = np.repeat(rng.standard_normal((stimuli, factors)), scales_each, axis=1)
    return common + noise * rng.standard_normal(common.shape)


def panel_ratings(truth, raters=24, seed=0, noise=1.0):
    """A wide table in which raters with offsets of their own, women and men in turn, rate every image noisily."""
    rng = np.random.default_rng(seed)
    return pd.concat(
        (truth + rng.normal(0, 0.7, truth.shape[1]) + rng.normal(0, noise, truth.shape))
        .round(2)
        .assign(rater=f"r{seed}-{index}", gender="fm"[index % 2], age=18 + index)
        for index in range(raters)
    ).rename_axis("image")


def write_clip(path, frames, times=None, codec="libx264", rotation=0, mirrored=False, sound=False, **settings):
    """From RGB arrays, at ten frames a second unless each has its own time."""
    frames = iter(frames)
    first = next(frames)
    with av.open(str(path), "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}) as output:
        output.metadata["location"] = "+48.8577+002.295/"
        stream = output.add_stream(codec, 10, width=first.shape[1], height=first.shape[0], time_base=Fraction(1, 1000))
        stream.codec_context.time_base = Fraction(1, 1000)
        for name, value in settings.items():
            setattr(stream.codec_context, name, value)
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        audio = sound and output.add_stream("libopus" if path.suffix == ".webm" else "aac", 48_000, layout="mono")
        for at, pixels in enumerate(itertools.chain([first], frames)):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels, np.uint8), "rgb24")
            frame.pts, frame.time_base = round(1000 * (times[at] if times else at / 10)), Fraction(1, 1000)
            output.mux(stream.encode(frame))
            if audio:
                tone = av.AudioFrame.from_ndarray(
                    np.sin(np.arange(4800, dtype="f4") * np.pi / 50)[None] / 2, "flt", "mono"
                )
                tone.sample_rate, tone.pts, tone.time_base = 48_000, 4800 * at, Fraction(1, 48_000)
                output.mux(audio.encode(tone))
        output.mux([*stream.encode(None), *(audio.encode(None) if audio else [])])
    return path


def flat(colour, frames=1, size=(48, 64)):
    return [np.full((*size, 3), colour, np.uint8)] * frames


def day_and_night(folder):
    """The arguments of `affectmap import` for 30 rated stills, and an unrated clip that turns bright after 2 s."""
    rng, rows = np.random.default_rng(0), []

    def picture(light, red):
        pixels = 128 + 80 * light + 25 * red * np.array([1, 0, -1]) + rng.normal(0, 12, (6, 8, 1))
        return Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).resize((96, 72))

    (folder / "images").mkdir()
    for at, (light, red) in enumerate(rng.uniform(-1, 1, (30, 2))):
        picture(light, red).save(folder / "images" / f"{at:02}.png")
        rows += [(f"{at:02}.png", f"r{n}", 3 + 1.7 * light, 3 + 1.7 * red) for n in range(4)]
    ratings = pd.DataFrame(rows, columns=["image", "rater", "dark|bright", "cold|warm"]).set_index(["image", "rater"])
    (ratings + rng.normal(0, 0.3, ratings.shape)).round().clip(1, 5).to_csv(folder / "ratings.csv")
    night, day = (np.asarray(picture(light, light)) for light in (-0.9, 0.9))
    write_clip(folder / "images/dawn.mp4", [night] * 20 + [day] * 10, sound=True)
    return folder / "ratings.csv", "--images", folder / "images", "--range", 1, 5
