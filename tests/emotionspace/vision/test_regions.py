import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks.attention import hide
from emotionspace.recognition.attention import map_estimator
from emotionspace.vision import encoder, weights
from emotionspace.vision.graphs import pooled_by_region
from emotionspace.vision.regions import GRID, REGIONS, WIDTH, RegionEncoder, split
from emotionspace.vision.saliency import saliency


@pytest.fixture(scope="module")
def regions():
    if not weights.is_ready():
        pytest.skip("needs the encoder's model, which emotionspace.vision.weights.prepare() downloads")
    return RegionEncoder()


def disc(colour, row, column, cells=1):
    """On grey, in an image whose regions are 40 by 30 pixels."""
    image = Image.new("RGB", (40 * GRID, 30 * GRID), "grey")
    ImageDraw.Draw(image).ellipse((40 * column, 30 * row, 40 * (column + cells), 30 * (row + cells)), colour)
    return image


def saved(image):
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize("colour", ["white", "black", (200, 90, 90)], ids=["light", "dark", "as light, but red"])
def test_what_differs_from_its_surround_is_salient(colour):
    found = saliency(disc(colour, 1, 5), GRID)
    assert np.unravel_index(found.argmax(), found.shape) == (1, 5) and found.max() > 5 / REGIONS
    assert found.sum() == pytest.approx(1)


def test_a_flat_image_is_evenly_salient():
    assert saliency(Image.new("RGB", (1, 1), "red"), GRID) == pytest.approx(1 / REGIONS, rel=1e-3)


def test_a_row_holds_unit_vectors_and_saliency_in_reading_order(regions):
    image = disc("white", 1, 5)
    image.paste("red", (0, 0, 40 * 3, 30 * GRID))
    rows = regions.encode([saved(image)])
    assert rows.shape == (1, WIDTH) and rows.dtype == np.float32 and rows.astype(np.float16).nbytes < 80_000
    (vectors,), (salient,) = split(rows)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert salient.reshape(GRID, GRID)[:, 4:].argmax() == np.ravel_multi_index((1, 1), (GRID, 3))
    # The image changes from left to right, so its columns differ more than its rows.
    grid = vectors.reshape(GRID, GRID, -1)
    assert grid.mean(axis=0).var(axis=0).sum() > 1.5 * grid.mean(axis=1).var(axis=0).sum()


def test_an_unreadable_file_gets_nan(regions):
    rows = regions.encode([b"", saved(disc("red", 1, 5).convert("P")), b"not an image"])
    assert np.isnan(rows[[0, 2]]).all() and np.isfinite(rows[1]).all()
    assert regions.encode([]).shape == (0, WIDTH)


def test_a_region_of_every_patch_gets_the_pooled_vector(regions):
    image, everything = disc("red", 1, 5), np.ones((1, (encoder.SIDE // encoder.PATCH) ** 2), bool)
    session = encoder.load(weights.location() / "image.onnx", lambda graph: pooled_by_region(graph, everything))
    vector = session.run(None, {"input": encoder.flattened(encoder.squeezed(image))})[0].ravel()
    pooled = encoder.ImageEncoder().encode([saved(image)])[0, encoder.VIEWS["pooled"]]
    assert vector @ pooled / np.linalg.norm(vector) > 0.9999


def test_hiding_attended_pixels_moves_the_prediction_more_than_hiding_random_ones(regions):
    rng, kinds = np.random.default_rng(0), np.arange(12) % 2
    files = [saved(disc(("yellow", "blue")[kind], *rng.integers(GRID - 1, size=2), cells=2)) for kind in kinds]
    X = regions.encode(files)
    network = map_estimator().fit(X[:8], 10 * np.eye(2)[kinds[:8]])
    before, attention = network.predict_proba(X[8:]), network.attention(X[8:])

    def moved(priorities):
        hidden = regions.encode([hide(file, priority) for file, priority in zip(files[8:], priorities, strict=True)])
        return np.abs(network.predict_proba(hidden) - before).mean()

    assert before.argmax(axis=1).tolist() == kinds[8:].tolist()
    assert moved(attention) > 2 * moved(rng.random(attention.shape))
