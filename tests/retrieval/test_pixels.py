"""Searching by words that nobody rated, and by an image of one's own."""

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse
from PIL import Image

from emotionspace.vision import weights
from retrieval.selectors.looks import delete_unused_looks
from retrieval.stored_rows import StoredRows
from surveys.models import Study

COLOURS = {"red": (200, 30, 30), "green": (30, 160, 40), "blue": (30, 50, 200)}


def paint(path, colour, seed):
    rng = np.random.default_rng(seed)
    pixels = np.array(COLOURS[colour]) + rng.normal(0, 12, 3) + rng.normal(0, 20, (5, 5, 1))
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).resize((64, 64)).save(path)
    return path


@pytest.fixture
def study(affectmap, owner, tmp_path):
    """Twelve rated images and six unrated, in three colours that no scale is about."""
    (folder := tmp_path / "images").mkdir()
    files = [paint(folder / f"{colour}-{at}.png", colour, at) for at, colour in enumerate(list(COLOURS) * 6)]
    means = pd.DataFrame({"calm": np.arange(12) % 5}, [file.name for file in files[:12]])
    means.to_csv(tmp_path / "means.csv", index_label="image")
    affectmap("import", "S", tmp_path / "means.csv", "--images", folder)
    return Study.objects.get()


def colours(hits):
    return [name.partition("-")[0] for name in hits]


def test_a_word_that_nobody_rated_goes_through_the_text_encoder_and_says_so(affectmap, study, signed_in):
    if not weights.is_ready():
        pytest.skip("needs the encoder's weights; `affectmap annotate` fetches them")
    assert "once it is annotated with the encoder" in affectmap.refused("search", "S", "green")
    affectmap("annotate", "S")
    assert colours(affectmap.table("search", "S", "green", "--top", 6).image) == ["green"] * 6
    assert "Nobody rated “green”" in affectmap.said
    assert "blue" not in colours(affectmap.table("search", "S", "calm, very very not blue", "--top", 6).image)
    assert "text encoder" in signed_in.get(reverse("search", args=[study.pk]), {"q": "red"}).text
    assert "only words that were rated" in affectmap.refused("search", "S", "red", "--cosine")


def test_an_image_of_ones_own_finds_its_look_alikes(affectmap, study, signed_in, tmp_path, settings):
    own, url = paint(tmp_path / "own.png", "blue", 99), reverse("upload-example", args=[study.pk])
    assert "annotate it first" in affectmap.refused("search", "S", "--example", own)
    affectmap("annotate", "S", "--features", "classic")
    printed = list(affectmap.table("search", "S", "--example", own).image)
    assert colours(printed[:3]) == ["blue"] * 3
    with own.open("rb") as file:
        page = signed_in.post(url, {"image": file}, follow=True)
    assert [hit["name"] for hit in page.context["hits"]] == printed and study.stimuli.count() == 18
    with (tmp_path / "means.csv").open("rb") as file:
        assert "is not an image" in signed_in.post(url, {"image": file}, follow=True).text

    # Rating an unrated image changes the order of the stimuli, and each must keep its own look.
    (tmp_path / "more.csv").write_text("image,calm\nblue-17.png,2\ngreen-16.png,1\n")
    affectmap("import", "S", tmp_path / "more.csv")
    assert colours(affectmap.table("search", "S", "--example", own, "--top", 3).image) == ["blue"] * 3
    delete_unused_looks()
    assert len(list(settings.CACHE.iterdir())) == 2
    study.annotation.delete()
    delete_unused_looks()
    assert not list(settings.CACHE.iterdir())


def test_stored_rows_are_read_in_any_order_with_zeros_for_the_missing(tmp_path, monkeypatch):
    monkeypatch.setattr("retrieval.stored_rows.KEPT", 5)
    np.save(tmp_path / "rows.npy", table := np.arange(1, 19, dtype=np.int8).reshape(6, 3))
    order = np.array([-1, 0, 1, 2, 5, -1, -1, 0, 3, 4, 4])
    stored, expected = StoredRows(tmp_path / "rows.npy", order), table[order] * (order >= 0)[:, None]
    for rows in (
        slice(0, 99),
        slice(1, 3),
        np.array([9, 0, 2, 3]),
        np.array([], int),
        np.array([3, 4, 4, 8]),
        np.arange(7),
    ):
        assert (stored[rows] == expected[rows]).all() and len(stored[rows]) == len(expected[rows])
