"""Predicting a stored study's unrated images, on the command line and on its pages."""

import os
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse
from numpy.testing import assert_allclose
from PIL import Image

from emotionspace.models import Annotation, Features
from emotionspace.vision import classic, weights
from surveys import media
from surveys.models import Study
from surveys.services.participation import exclude

CLASSIC = ["--features", "classic"]
SCALES = ["dark|bright", "gloomy|sunny", "blue|red", "cold|warm", "odd|even"]


def draw(folder, count, seed, prefix):
    """Mottled colours whose brightness and redness are known; `odd|even` has nothing to do with either."""
    rng, truth = np.random.default_rng(seed), {}
    folder.mkdir(exist_ok=True)
    for index in range(count):
        bright, red = rng.uniform(-1, 1, 2)
        pixels = 128 + 60 * bright + 40 * red * np.array([1, 0, -1]) + rng.normal(0, 14, (6, 6, 1))
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).resize((72, 72)).save(folder / f"{prefix}{index:03}.png")
        truth[f"{prefix}{index:03}.png"] = 3 + 1.5 * np.array([bright, bright, red, red, rng.uniform(-1, 1)])
    return pd.DataFrame.from_dict(truth, "index", columns=SCALES)


def write_ratings(path, truth, raters=6):
    rng = np.random.default_rng(1)
    each = (
        (truth + rng.normal(0, 0.5, truth.shape)).round().clip(1, 5).assign(rater=f"{path.stem}{n}")
        for n in range(raters)
    )
    pd.concat(each).to_csv(path, index_label="image")
    return path


@pytest.fixture
def study(affectmap, owner, tmp_path):
    truth = draw(tmp_path / "rated", 60, 0, "r")
    affectmap("import", "S", write_ratings(tmp_path / "a.csv", truth), "--images", tmp_path / "rated")
    study = Study.objects.get()
    study.truth = draw(tmp_path / "unrated", 25, 5, "u")
    affectmap("add", "S", tmp_path / "unrated")
    return study


def predicted(affectmap, column="estimate"):
    return affectmap.table("table", "S", "predictions").pivot(index="image", columns="scale", values=column)[SCALES]


def test_unrated_images_get_values_with_intervals_and_noise_is_marked(affectmap, study, signed_in):
    assert "no predictions yet" in affectmap.refused("search", "S", "warm", "--unrated")
    report = affectmap("annotate", "S", *CLASSIC)
    assert report.startswith("4 of 5 scales can be predicted") and "chance on “odd|even”" in report
    assert list(affectmap.table("table", "S", "predictions"))[:5] == ["image", "scale", "estimate", "low", "high"]
    estimate, low, high = (predicted(affectmap, name) for name in ("estimate", "low", "high"))
    assert list(estimate.index) == list(study.truth.index)
    assert estimate[SCALES[:4]].corrwith(study.truth[SCALES[:4]]).min() > 0.9 and estimate["odd|even"].nunique() == 1
    assert ((low <= study.truth) & (study.truth <= high)).mean(axis=None) > 0.9
    assert low.min(axis=None) >= 1 and high.max(axis=None) <= 5

    accuracy = affectmap.table("table", "S", "accuracy").set_index("scale")
    pairs = affectmap.table("table", "S", "held_out").query("scale == 'cold|warm'")
    assert accuracy.r["cold|warm"] == pytest.approx(pairs["mean"].corr(pairs.predicted))
    assert accuracy.verdict["odd|even"] == "cannot be predicted" and accuracy.ceiling.min() > 0.9
    profile = signed_in.get(reverse("profile", args=[study.pk, study.stimuli.get(name="u000.png").pk])).text
    assert "Predicted" in profile and profile.count("unknown") == 1


def test_predictions_reach_the_map_by_the_same_weights_and_never_the_analysis(affectmap, study, signed_in):
    affectmap("analyse", "S", "--factors", 2)
    before = [affectmap.table("table", "S", name).iloc[:, :5] for name in ("norms", "loadings")]
    affectmap("annotate", "S", *CLASSIC)
    affectmap("analyse", "S", "--factors", 2)
    for name, table in zip(("norms", "loadings"), before, strict=True):
        assert affectmap.table("table", "S", name).iloc[:, :5].equals(table)

    places = affectmap.table("table", "S", "coordinates").set_index("image")
    means = affectmap.table("table", "S", "norms").pivot(index="image", columns="scale", values="mean")[SCALES]
    fitted = np.linalg.lstsq(means.assign(one=1), places.loc[means.index, ["F1", "F2"]])[0]
    assert_allclose(places[~places.rated][["F1", "F2"]], predicted(affectmap).assign(one=1) @ fitted, atol=1e-4)
    scene = signed_in.get(reverse("map-data", args=[study.pk])).json()
    assert scene["images"]["name"][scene["rated"] :] == list(study.truth.index)


def test_annotating_sharpens_the_estimates_of_rated_images_and_outlasts_new_ratings(affectmap, owner, tmp_path):
    def error():
        norms = affectmap.table("table", "S", "norms").pivot(index="image", columns="scale", values="estimate")
        return ((norms - truth)[SCALES[:4]] ** 2).mean(axis=None)

    truth = draw(tmp_path / "rated", 60, 0, "r")
    affectmap("import", "S", write_ratings(tmp_path / "a.csv", truth, raters=2), "--images", tmp_path / "rated")
    before = error()
    affectmap("annotate", "S", *CLASSIC)
    assert error() < 0.7 * before
    extra = pd.concat([truth[:1], draw(tmp_path / "more", 2, 1, "a")]).assign(calm=3)
    affectmap("import", "S", write_ratings(tmp_path / "b.csv", extra, raters=2))
    assert error() < 0.7 * before


def test_search_tells_predicted_from_rated_and_can_keep_to_them(affectmap, study, signed_in):
    affectmap("annotate", "S", *CLASSIC)
    both, only = (affectmap.table("search", "S", "cold", "--top", 99, *more) for more in ([], ["--unrated"]))
    assert list(both.rated) == [name.startswith("r") for name in both.image] and len(both) == 85
    assert list(only.image) == list(both.image[~both.rated]) and list(only["rank"]) == list(range(1, 26))
    assert only.score[0] == pytest.approx(6 - predicted(affectmap)["cold|warm"].min(), abs=1e-5)
    affectmap("search", "S", "even", "--unrated", "--more-like", "r001.png")
    assert "no better than chance" in affectmap.said
    assert (
        signed_in.get(reverse("search", args=[study.pk]), {"q": "cold", "unrated": ""}).text.count(">Predicted") == 24
    )


def test_a_rating_replaces_a_prediction_at_once(affectmap, study, tmp_path):
    affectmap("annotate", "S", *CLASSIC)
    affectmap("import", "S", write_ratings(tmp_path / "b.csv", study.truth.head(1)), "--range", 1, 5)
    assert "u000.png" not in predicted(affectmap).index and "ratings have changed" in affectmap.said
    assert affectmap.table("search", "S", "warm", "--top", 99).query("image == 'u000.png'").rated.tolist() == [True]


def test_a_damaged_file_is_reported_and_no_feature_is_computed_twice(affectmap, study, settings, monkeypatch):
    (settings.MEDIA_ROOT / media.location("display", study.stimuli.get(name="u003.png").digest)).write_bytes(b"x")
    calls, describe = [], classic.describe
    monkeypatch.setattr(classic, "describe", lambda file: calls.append(file) or describe(file))
    affectmap("annotate", "S", *CLASSIC)
    assert "1 image whose stored file is damaged: “u003.png”" in affectmap.said and len(predicted(affectmap)) == 24
    affectmap("annotate", "S", *CLASSIC)
    assert len(calls) == 86 and Annotation.objects.count() == 1


def test_a_killed_run_keeps_what_it_had_computed(affectmap, database_url, study, tmp_path, settings):
    draw(tmp_path / "more", 400, 9, "m")
    affectmap("add", "S", tmp_path / "more")
    env = {"AFFECTMAP_DATA": str(settings.MEDIA_ROOT.parent), "DATABASE_URL": database_url}
    with subprocess.Popen([sys.executable, "-m", "affectmap", "annotate", "S", *CLASSIC], env=os.environ | env) as run:
        while not Features.objects.exists() and run.poll() is None:
            time.sleep(0.01)
        run.kill()
    kept = set(Features.objects.values_list("pk", "digest"))
    assert 0 < len(kept) < 485 and not Annotation.objects.exists()
    affectmap("annotate", "S", *CLASSIC)
    assert kept < set(Features.objects.values_list("pk", "digest")) and len(predicted(affectmap)) == 425


def test_an_image_unlike_any_rated_is_flagged(affectmap, study, tmp_path):
    Image.fromarray(np.indices((72, 72)).sum(axis=0) // 3 % 2 == 0).save(tmp_path / "stripes.png")
    affectmap("add", "S", tmp_path / "stripes.png")
    affectmap("annotate", "S", *CLASSIC)
    unlike = predicted(affectmap, "unlike").all(axis=1)
    assert unlike["stripes.png"] and unlike.sum() <= 4


def test_one_click_starts_a_follow_up_whose_ratings_can_come_back(affectmap, study, signed_in, tmp_path):
    page = signed_in.post(reverse("predictions", args=[study.pk]), {"features": "classic"}, follow=True).text
    assert "4 of 5 scales can be predicted" in page and "Would rating more images help?" in page
    assert "Ready to publish" in signed_in.post(reverse("follow-up", args=[study.pk]), follow=True).text
    follow_up = Study.objects.get(name="Follow-up to S")
    assert {each.name for each in follow_up.stimuli.all()} == set(affectmap.table("table", "S", "suggestions").image)
    affectmap("import", follow_up.name, write_ratings(tmp_path / "b.csv", study.truth))
    affectmap("export", follow_up.name, tmp_path / "back.csv")
    affectmap("import", "S", tmp_path / "back.csv")
    assert "predicted 0 unrated images" in affectmap("annotate", "S", *CLASSIC)
    assert affectmap.table("search", "S", "warm", "--unrated").empty


def test_visual_properties_need_no_ratings_and_show_what_goes_with_each_scale(affectmap, study, make_study, signed_in):
    assert len(affectmap.table("table", make_study().name, "properties")) == 4
    url = reverse("properties", args=[study.pk])
    assert "Measure 85 images" in signed_in.get(url).text
    assert "higher mean luminance" in signed_in.post(url, follow=True).text
    found = affectmap.table("table", "S", "correlates").set_index(["feeling", "property"])
    luminance = affectmap.table("table", "S", "properties").set_index("image").luminance
    means = affectmap.table("table", "S", "norms").query("scale == 'dark|bright'").set_index("image")["mean"]
    assert found.r["dark|bright", "luminance"] == pytest.approx(luminance.corr(means), abs=1e-6)
    assert found.reliable["dark|bright", "luminance"] and not found.reliable["odd|even"].any()


def test_too_few_rated_images_are_refused_before_any_download(affectmap, make_study, monkeypatch):
    monkeypatch.setattr(weights, "prepare", pytest.fail)
    assert "at least 10 images" in affectmap.refused("annotate", make_study().name)


def test_the_page_states_the_downloads_size_first(study, signed_in, monkeypatch):
    monkeypatch.setattr(weights, "is_ready", lambda: False)
    monkeypatch.setattr(weights, "prepare", pytest.fail)
    assert "downloads 1.5 GB" in signed_in.get(reverse("predictions", args=[study.pk])).text


def test_the_encoder_is_the_default(affectmap, study):
    if not weights.is_ready():
        pytest.skip("needs the encoder's weights, which `affectmap annotate` downloads")
    assert "with the encoder features" in affectmap("annotate", "S")
    assert predicted(affectmap)[SCALES[:4]].corrwith(study.truth[SCALES[:4]]).min() > 0.85


def test_a_saving_that_was_measured_on_other_ratings_is_not_repeated(affectmap, owner, tmp_path):
    ratings = write_ratings(tmp_path / "a.csv", draw(tmp_path / "rated", 60, 0, "r"), raters=24)
    affectmap("import", "S", ratings, "--images", tmp_path / "rated")
    affectmap("annotate", "S", *CLASSIC)
    assert "5 ratings an image, with the pixels" in affectmap("precision", "S")
    study = Study.objects.get()
    exclude(study, list(study.participants.values_list("pk", flat=True)[:16]), "careless")
    assert "4 ratings an image, without the pixels" in affectmap("precision", "S")
