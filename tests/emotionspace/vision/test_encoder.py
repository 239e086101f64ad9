import io
import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from emotionspace.vision import encoder, prompts, weights
from emotionspace.vision.encoder import VIEWS, ImageEncoder, TextEncoder
from emotionspace.vision.graphs import rotated


@pytest.fixture(scope="module")
def model():
    if not weights.is_ready():
        pytest.skip("needs the encoder's model, which emotionspace.vision.weights.prepare() downloads")
    return weights.location()


@pytest.fixture(scope="module")
def images(model):
    return ImageEncoder()


@pytest.fixture(scope="module")
def texts(model):
    return TextEncoder()


@pytest.fixture(scope="module")
def reference(real_data):
    return json.loads((real_data.parent / "reference/siglip2.json").read_text(encoding="utf-8"))


def picture(colour="red", mode="RGB", kind="PNG"):
    image, file = Image.new("RGB", (120, 90), "white"), io.BytesIO()
    image.paste(colour, (20, 15, 100, 75))
    image.convert(mode).save(file, kind)
    return file.getvalue()


def test_images_match_the_reference(images, reference, real_data):
    vectors = images.encode([(real_data / name).read_bytes() for name in reference["images"]])
    assert (vectors[:, VIEWS["pooled"]] * list(reference["images"].values())).sum(axis=1).min() >= 0.99


def test_texts_match_the_reference(texts, reference):
    assert {text: texts.token_ids(text) for text in reference["token_ids"]} == reference["token_ids"]
    vectors = texts.encode(list(reference["texts"]))
    assert (vectors * list(reference["texts"].values())).sum(axis=1).min() >= 0.99


def test_a_text_finds_its_image(images, texts):
    colours = ["red", "green", "blue"]
    pooled = images.encode([picture(colour) for colour in colours])[:, VIEWS["pooled"]]
    cosines = texts.encode([f"a {colour} rectangle." for colour in colours]) @ pooled.T
    assert cosines.argmax(axis=1).tolist() == [0, 1, 2]


def test_the_views_tile_a_vector_that_fits_half_precision(images):
    (vector,) = images.encode([picture()])
    assert next(iter(VIEWS)) == "pooled" and vector.dtype == np.float32
    assert np.array_equal(np.concatenate([vector[view] for view in VIEWS.values()]), vector)
    assert np.linalg.norm(vector[VIEWS["pooled"]]) == pytest.approx(1, abs=1e-5)
    assert np.isfinite(vector.astype(np.float16)).all()


def test_an_unreadable_file_gets_nan_and_leaves_the_others_as_they_are(images):
    vectors = images.encode([b"", picture(), b"not an image", picture(kind="JPEG")[:-200], picture("blue")])
    assert np.isnan(vectors[[0, 2, 3]]).all() and np.isfinite(vectors[[1, 4]]).all()
    assert np.array_equal(vectors[1], images.encode([picture()])[0])


def test_every_mode_is_read_as_rgb(images):
    vectors = images.encode([picture("black", mode) for mode in ("RGB", "RGBA", "L", "P", "1")])
    assert (vectors == vectors[0]).all()


def test_nothing_encodes_to_no_rows(images, texts):
    assert images.encode([]).shape == (0, 768 * len(VIEWS))
    assert texts.encode([]).shape == (0, 768)


def test_letter_case_makes_no_difference(texts):
    assert texts.token_ids("A Calm LAKE") == texts.token_ids("a calm lake")


def test_any_text_gets_a_unit_vector(texts):
    long = "very " * 500
    assert len(texts.token_ids(long)) == 64 and texts.token_ids(long)[-1] == texts.token_ids("")[0]
    assert np.linalg.norm(texts.encode(["", long, "🙂\0", "\udcff"]), axis=1) == pytest.approx(1, abs=1e-5)


def test_the_path_for_processors_without_vnni_gives_the_same_vectors(images, model):
    inputs = {"input": encoder.flattened(encoder.squeezed(Image.open(io.BytesIO(picture()))))}
    pooled, _ = encoder._session(model / "image.onnx", unsigned=True).run(None, inputs)
    assert encoder._unit(pooled) @ images.encode([picture()])[0, VIEWS["pooled"]] > 0.995


def test_the_rotation_spreads_a_spike_and_keeps_lengths_and_means():
    identity = np.eye(768, dtype=np.float32)
    rotation = rotated(identity)
    assert np.abs(rotation).max() < 0.06
    assert np.allclose(rotation @ rotation.T, identity, atol=1e-5)
    assert np.allclose(rotation.sum(axis=1), 1, atol=1e-5)
    assert np.allclose(rotated(rotation, back=True), identity, atol=1e-5)


def test_asking_whether_the_model_is_ready_loads_nothing_heavy():
    code = "import sys; from emotionspace.vision import encoder; encoder.weights.is_ready(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"onnx", "onnxruntime", "tokenizers", "huggingface_hub.file_download"} & set(modules)


def test_a_prompt_is_encoded_once_and_again_if_its_file_is_cut_short(texts, tmp_path, monkeypatch):
    encoded, asked = [], ["a warm photo.", "a cold photo.", "a warm photo."]
    counting = SimpleNamespace(encode=lambda new: encoded.extend(new) or texts.encode(new))
    monkeypatch.setattr(prompts, "TextEncoder", lambda: counting)
    monkeypatch.setattr(weights, "location", lambda: tmp_path)
    expected = texts.encode(asked)
    for _ in range(2):
        assert (prompts.prompt_vectors(asked) == expected).all() and encoded == asked[:2]
    next((tmp_path / "prompts").iterdir()).write_bytes(b"1234")
    assert (prompts.prompt_vectors(asked) == expected).all() and len(encoded) == 3
