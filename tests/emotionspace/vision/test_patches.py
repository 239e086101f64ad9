from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from emotionspace.vision.patches import DEPTH, GRID, ORIENTATIONS, WIDTH, describe

FINE, COARSE, COLOUR = slice(0, 32), slice(33, 65), slice(66, 69)


def grid(image):
    file = BytesIO()
    image.save(file, "PNG")
    return describe(file.getvalue()).reshape(GRID, GRID, DEPTH)


def stripes(degrees, amplitude=100):
    y, x = np.indices((256, 256))
    phase = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    return Image.fromarray((128 + amplitude * np.sin(phase / 3)).astype(np.uint8))


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (5, 900), (640, 480)])
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "P", "I;16"])
def test_a_flat_image_of_any_shape_has_no_gradients(size, mode):
    patches = grid(Image.new(mode, size))
    assert patches.dtype == np.float32 and patches.size == WIDTH
    assert np.isfinite(patches).all() and not patches[..., FINE].any()


def test_a_row_is_small_enough_to_store():
    assert 2 * WIDTH <= 50_000


def test_a_file_that_is_no_image_is_refused():
    with pytest.raises(OSError):
        describe(b"not an image")


@pytest.mark.parametrize("scale", [FINE, COARSE])
@pytest.mark.parametrize(("degrees", "orientation"), [(0, 0), (45, 2), (90, 4), (135, 6)])
def test_stripes_fill_their_own_orientation(scale, degrees, orientation):
    energy = grid(stripes(degrees))[..., scale].reshape(GRID, GRID, ORIENTATIONS, 4).sum(axis=-1)
    assert (energy.argmax(axis=-1) == orientation).all()


def test_contrast_hardly_changes_the_histograms():
    assert grid(stripes(45, 60))[..., FINE] == pytest.approx(grid(stripes(45, 120))[..., FINE], abs=0.07)


def test_patches_lie_where_their_pixels_do():
    image = Image.new("RGB", (256, 256), "grey")
    image.paste("red", (160, 32, 176, 48))
    patches = grid(image)
    assert np.argwhere(patches[..., COLOUR][..., 1] > 0.1).tolist() == [[2, 10]]
    assert np.argwhere(patches[..., COARSE].any(axis=-1)).mean(axis=0).tolist() == [2, 10]
