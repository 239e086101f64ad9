"""The layered model and the check of robustness of a stored study, on the command line and on their pages."""

import numpy as np
import pandas as pd
import pytest
from django.core.files.storage import default_storage
from django.urls import reverse
from PIL import Image

from emotionspace.bundle.methods import paragraphs
from emotionspace.models import Features, Recognition
from emotionspace.services.results import Results
from surveys import media
from surveys.models import Study
from tests.samples import flat, write_clip

CLASSIC = ["--features", "classic"]


@pytest.fixture
def study(affectmap, owner, tmp_path, monkeypatch):
    """Mottled colours, in which happiness follows brightness and not redness, and `odd|even` follows nothing."""
    monkeypatch.setattr("emotionspace.recognition.agreement.RESAMPLES", 60)
    monkeypatch.setattr("emotionspace.recognition.robustness.SAMPLE", 10)
    rng, rows = np.random.default_rng(0), {}
    (tmp_path / "images").mkdir()
    for index in range(30):
        bright, red, odd = rng.uniform(-1, 1, 3)
        pixels = 128 + 60 * bright + 40 * red * np.array([1, 0, -1]) + rng.normal(0, 14, (2, 16, 1))
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).resize((64, 8)).save(tmp_path / f"images/{index:02}.png")
        rows[f"{index:02}.png"] = [*rng.normal([bright, red, bright, odd], 0.1), 0]
    means = pd.DataFrame.from_dict(rows, "index", columns=["dark|bright", "<b>warm", "sad|happy", "odd|even", "same"])
    means.to_csv(tmp_path / "means.csv", index_label="image")
    affectmap("import", "S", tmp_path / "means.csv", "--images", tmp_path / "images", "--range", -2, 2)
    return Study.objects.get()


def test_the_command_finds_the_route_and_its_flat_predictor_is_that_of_annotating(affectmap, study):
    assert "no layered model yet" in affectmap.refused("table", "S", "layer_routes")
    said = affectmap(
        "layers", "S", "--seen", "BRIGHT", "--judged", "<b>warm", "--felt", "sad", "--felt", "odd", *CLASSIC
    )
    assert "carried most by “dark|bright”" in said and "“odd|even” cannot be predicted" in said and "no causal" in said
    affectmap("annotate", "S", *CLASSIC)
    shares = affectmap.table("table", "S", "layer_routes").query("feeling == 'sad|happy'").set_index("route").share
    assert shares["through seen"] > 0.7 and abs(shares["through judged"]) < 0.1
    assert f"explain {shares['explained']:.0%} of the variance in “sad|happy”: {shares['through seen']:.0%} thr" in said
    accuracy = affectmap.table("table", "S", "layer_accuracy").set_index("feeling").loc["sad|happy"]
    pairs = affectmap.table("table", "S", "layer_held_out").query("feeling == 'sad|happy'")
    assert accuracy.layered_r == pytest.approx(pairs["mean"].corr(pairs.layered))
    assert accuracy.flat_r == pytest.approx(affectmap.table("table", "S", "accuracy").set_index("scale").r["sad|happy"])


def test_a_sorting_that_cannot_work_is_refused_with_its_cause(affectmap, study):
    for options, cause in [
        (["--seen", "bright"], "needs a scale that is felt"),
        (["--seen", "bright", "--felt", "dark"], "only one layer"),
        (["--seen", "shiny", "--felt", "happy"], "no scale “shiny”"),
        (["--seen", "same", "--felt", "happy"], "Leave out “same”"),
    ]:
        assert cause in affectmap.refused("layers", "S", *options, *CLASSIC)
    assert not Recognition.objects.exists()


def test_the_page_fits_two_layers_keeps_the_sorting_and_says_when_it_is_stale(affectmap, study, signed_in, tmp_path):
    url, form = reverse("layers", args=[study.pk]), {"layer of <b>warm": "judged", "features": "classic"}
    refused = signed_in.post(url, form).text
    assert "needs a scale that is felt" in refused and 'value="judged" checked' in refused
    form |= {"layer of dark|bright": "judged", "layer of sad|happy": "felt"}
    page = signed_in.post(url, form, follow=True).text
    assert "Through how it is judged only" in page and "Through what is seen" not in page
    assert page.count('value="judged" checked') == 2 and "<b>" not in page and "have changed" not in page
    assert "layer_scales.csv" in signed_in.get(reverse("export", args=[study.pk])).text

    (tmp_path / "more.csv").write_text("image,sad|happy\nnew.png,1\n")
    affectmap("import", "S", tmp_path / "more.csv", "--range", -2, 2)
    assert "have changed" in signed_in.get(url).text
    assert affectmap("table", "S", "layer_routes") and "run `affectmap layers`" in affectmap.said
    assert any(text.startswith("Layered model.") and "CHANGED" in text for text in paragraphs(Results(study)))


def test_robustness_is_tabled_without_clips_and_stores_no_degraded_features(affectmap, study, signed_in, tmp_path):
    (tmp_path / "clips").mkdir()
    write_clip(tmp_path / "clips/a.mp4", flat(90, frames=4))
    (tmp_path / "clip.csv").write_text("image,sad|happy\na.mp4,1\n")
    affectmap("import", "S", tmp_path / "clip.csv", "--images", tmp_path / "clips", "--range", -2, 2)
    affectmap("table", "S", "properties")
    before = set(Features.objects.values_list("extractor", "digest", "vector"))
    table = affectmap.table("robustness", "S", *CLASSIC).set_index(["degradation", "strength"])
    assert "10 held-out images of 30" in affectmap.said and "Left out 1 clip" in affectmap.said
    assert set(Features.objects.values_list("extractor", "digest", "vector")) == before
    assert len(table) == 11 and table.r.nunique() == 11
    assert list(table.change) == pytest.approx(list(table.r - table.r["resized", 0]))
    by_scale = affectmap.table("table", "S", "robustness_by_scale").set_index(["degradation", "strength"]).sort_index()
    assert by_scale.r["clean", 0].mean() == pytest.approx(table.r["clean", 0])
    happy = by_scale.query("scale == 'sad|happy'")
    assert happy.r["clean", 0] > 0.8 and happy.error["noise", 50] > happy.error["clean", 0]
    page = signed_in.get(reverse("robustness", args=[study.pk])).text
    assert f"held-out r is {table.r['clean', 0]:.2f} on clean images" in page and "JPEG, quality 5" in page

    for digest in study.stimuli.exclude(digest="").values_list("digest", flat=True):
        default_storage.delete(media.location("display", digest))
    failed = signed_in.post(reverse("robustness", args=[study.pk]), {"features": "classic"}, follow=True).text
    assert "is damaged" in failed and Recognition.objects.filter(question="robustness").exists()
