import io

import numpy as np
import pytest
from PIL import Image

from emotionspace.vision.degradations import DEGRADATIONS, STRENGTHS, degraded


def copies(pixels):
    Image.fromarray(pixels.astype(np.uint8)).save(file := io.BytesIO(), "PNG")
    return dict(zip(DEGRADATIONS, (Image.open(io.BytesIO(each)) for each in degraded(file.getvalue())), strict=True))


@pytest.mark.parametrize("width", [128, 1024])
def test_noise_has_its_stated_sd_at_the_stated_size_whatever_the_original(width):
    found = copies(np.full((width // 4, width), 128))
    assert {image.size for image in found.values()} == {(512, 128)}
    assert [np.std(found["noise", sd]) for sd in STRENGTHS["noise"]] == pytest.approx(STRENGTHS["noise"], rel=0.02)


def test_blur_spreads_an_edge_by_its_stated_sd():
    found = copies(np.tile(255 * (np.arange(512) >= 256), (16, 1)))
    for sd in STRENGTHS["blur"]:
        slope = np.diff(np.asarray(found["blur", sd], float)[8, :, 0])
        assert np.sqrt(np.cov(np.arange(511), aweights=slope, ddof=0)) == pytest.approx(sd, rel=0.05)


def test_lower_jpeg_quality_loses_more_and_the_control_nothing():
    pixels = np.random.default_rng(0).integers(256, size=(16, 512, 1)).repeat(3, axis=2)
    found = copies(pixels)
    losses = [np.abs(found["jpeg", quality] - pixels).mean() for quality in STRENGTHS["jpeg"]]
    assert np.array_equal(found["resized", 0], pixels) and 0 < losses[0] < losses[1] < losses[2]
    assert np.array_equal(found["noise", 10], copies(pixels)["noise", 10])
