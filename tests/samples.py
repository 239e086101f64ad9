"""Small inputs that tests make for themselves."""

import hashlib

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
