"""Emotions and categories in a stored study: on the command line, on an image's page and in search."""

import io

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse
from PIL import Image

from emotionspace.models import Recognition
from emotionspace.stats.disagreement import discord, filled
from emotionspace.tables import TABLES
from emotionspace.vision import weights
from surveys.models import Study
from tests.affectmap.test_access import routes
from tests.samples import panel_ratings

CLASSIC = ["--features", "classic"]
COLOURS = {"red": (200, 30, 30), "green": (30, 160, 40), "blue": (30, 50, 200)}
# Viewers agree on red and on green images, and divide over blue ones.
SHARES = {"red": [0.9, 0.05, 0.05], "green": [0.05, 0.9, 0.05], "blue": [0.3, 0.3, 0.4]}


@pytest.fixture
def images(tmp_path):
    """The folder, and the colour of each image in it by name. Those whose name begins with u are left unanswered."""
    (folder := tmp_path / "images").mkdir()
    rng, colours = np.random.default_rng(0), {}
    for at, colour in enumerate(list(COLOURS) * 10):
        pixels = np.array(COLOURS[colour]) + rng.normal(0, 12, 3) + rng.normal(0, 25, (5, 5, 1))
        colours[name := f"{'ru'[at >= 24]}{at:02}.png"] = colour
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).resize((64, 64)).save(folder / name)
    return folder, pd.Series(colours)


@pytest.fixture
def voted(affectmap, owner, images, tmp_path):
    (folder, colours), rng = images, np.random.default_rng(1)
    votes = pd.DataFrame(
        [rng.multinomial(20, SHARES[each]) for each in colours[:24]], colours.index[:24], ["anger", "joy", "awe"]
    )
    votes.to_csv(tmp_path / "votes.csv", index_label="image")
    affectmap("import", "S", tmp_path / "votes.csv", "--votes", "--images", folder)
    return Study.objects.get(), votes, colours


def test_votes_alone_give_shares_emotions_tags_and_a_search(affectmap, voted, signed_in, tmp_path):
    study, votes, colours = voted
    assert affectmap.table("search", "S", "Joy").score[0] == pytest.approx(votes.joy.max() / 20)
    assert "annotating" in affectmap.refused("table", "S", "shares")
    assert "The shares of viewers by emotion can be predicted" in affectmap("annotate", "S", *CLASSIC)

    shares = affectmap.table("table", "S", "shares")
    assert list(shares) == ["image", "label", "share"]
    shares = shares.pivot(index="image", columns="label", values="share")[votes.columns]
    assert list(shares.index) == list(colours.index[24:]) and shares.sum(axis=1).to_numpy() == pytest.approx(1)
    assert shares.to_numpy() == pytest.approx(np.array([SHARES[each] for each in colours[24:]]), abs=0.2)
    emotions = affectmap.table("table", "S", "emotions").set_index("image").query("not rated")
    assert dict(emotions.polarity.groupby(colours).first()[["red", "green"]]) == {
        "red": "negative",
        "green": "positive",
    }
    tags = affectmap.table("table", "S", "tags").query("not given").groupby("image").tag.agg(set)
    assert (tags["u24.png"], tags["u25.png"]) == ({"anger"}, {"joy"}) and len(tags["u26.png"]) > 1
    assert {"shares", "emotion", "tags"} == set(
        affectmap.table("table", "S", "accuracy").query("method == 'nested'").question
    )

    for query, colour in (
        (["joy"], "green"),
        (["negative"], "red"),
        (["divisive"], "blue"),
        (["anger", "--tag", "AWE"], "blue"),
    ):
        assert set(colours[affectmap.table("search", "S", *query, "--unrated", "--top", 2).image]) == {colour}
    page = signed_in.get(reverse("profile", args=[study.pk, study.stimuli.get(name="u25.png").pk])).text
    assert "Predicted" in page and f"{shares.joy['u25.png']:.0%}" in page and "top emotion is joy" in page
    assert "Links between the emotions" in signed_in.get(reverse("emotions", args=[study.pk])).text
    assert "with the encoder" in affectmap.refused("attention", "S", "u25", tmp_path / "lit.jpg")

    (tmp_path / "more.csv").write_text("image,anger,joy,awe,fear\nu25.png,3,0,0,1\n")
    affectmap("import", "S", tmp_path / "more.csv", "--votes")
    assert "u25.png" not in affectmap("table", "S", "shares") and "have changed" in affectmap.said
    assert affectmap.table("search", "S", "fear").image[0] == "u25.png"


def test_attention_is_drawn_over_an_image_that_has_no_votes(affectmap, voted, signed_in, tmp_path):
    if not weights.is_ready():
        pytest.skip("needs the encoder's weights; `affectmap annotate` fetches them")
    affectmap("annotate", "S")
    methods = affectmap("table", "S", "methods").lower()
    assert all(part in methods for part in ("mean pooling", "attention alone", "attention with a saliency"))
    affectmap("attention", "S", "u25", tmp_path / "lit.jpg")
    url = reverse("attention", args=[voted[0].pk, voted[0].stimuli.get(name="u25.png").pk])
    assert url in signed_in.get(url.replace("attention", "profile/")).text
    assert (content := signed_in.get(url).content) == (tmp_path / "lit.jpg").read_bytes()
    assert (
        np.asarray(Image.open(io.BytesIO(content))).mean() < np.asarray(Image.open(tmp_path / "images/u25.png")).mean()
    )


def test_some_images_are_labelled_in_the_browser_and_the_rest_are_tagged(affectmap, owner, images, signed_in, tmp_path):
    def label(category, names):
        ids = study.stimuli.filter(name__in=names).values_list("pk", flat=True)
        signed_in.post(reverse("label", args=[study.pk]), {"image": list(ids), "category": category})

    folder, colours = images
    (tmp_path / "labels.csv").write_text("image,kind\n" + "".join(f"{name},red\n" for name in colours.index[:24:3]))
    affectmap("import", "S", tmp_path / "labels.csv", "--label", "kind", "--images", folder)
    study = Study.objects.get()
    label("green", colours.index[1:12:3])
    assert "5 labelled images each, and “green” has fewer" in affectmap.refused("annotate", "S", *CLASSIC)
    label(" GREEN", colours.index[13:24:3])
    label("blue", ["r02.png"])
    assert "The category can be predicted" in affectmap("annotate", "S", *CLASSIC) and "“blue”" in affectmap.said

    tags = affectmap.table("table", "S", "tags").set_index("image")
    assert (tags.tag["r02.png"], tags.given["r02.png"], tags.given["u24.png"]) == ("blue", True, False)
    assert (tags.tag == colours)[colours != "blue"].all() and study.stimuli.get(name="u24.png").category == ""
    assert set(affectmap.table("search", "S", "--category", "green", "--top", 99).image) == set(
        tags.index[tags.tag == "green"]
    )
    unsure = signed_in.get(reverse("emotions", args=[study.pk])).context["least_sure"]
    assert colours[unsure[0]["name"]] == "blue"
    confidence = tags.probability.dropna().groupby(colours)
    assert confidence.max()["blue"] == 0 and confidence.median()[["red", "green"]].min() > 0.8
    label("other", ["u24.png"])
    assert affectmap.table("table", "S", "tags").set_index("image").tag["u24.png"] == "other"


def test_grades_are_predicted_and_the_divisive_can_be_found(affectmap, owner, images, signed_in, tmp_path):
    folder, colours = images
    ratings = panel_ratings(
        pd.DataFrame({"calm": colours[:24].map({"red": 1.0, "green": 5.0, "blue": 3.0})}), 12, noise=0.1
    )
    is_split = ratings.index.map(colours) == "blue"
    ratings["calm"] = np.where(is_split, np.where(ratings.gender == "f", 1, 5), ratings.calm.round().clip(1, 5))
    ratings.drop(columns="age").to_csv(tmp_path / "ratings.csv")
    affectmap("import", "S", tmp_path / "ratings.csv", "--images", folder)
    assert set(colours[affectmap.table("search", "S", "divisive", "--top", 8).image]) == {"blue"}
    affectmap("annotate", "S", *CLASSIC)
    shares = affectmap.table("table", "S", "grade_shares").set_index(["image", "grade"]).share
    assert shares["u24.png"].idxmax() == 1 and shares["u25.png"].idxmax() == 5 and shares["u26.png"][[1, 5]].sum() > 0.7
    assert set(colours[affectmap.table("search", "S", "divisive", "--unrated", "--top", 2).image]) == {"blue"}
    study = Study.objects.get()
    assert "<rect" in signed_in.get(reverse("profile", args=[study.pk, study.stimuli.get(name="u26.png").pk])).text


def test_a_study_with_every_kind_of_result_opens_on_every_page(affectmap, voted, signed_in, tmp_path):
    study, votes, colours = voted
    colours[:24].rename("kind").to_csv(tmp_path / "labels.csv", index_label="image")
    affectmap("import", "S", tmp_path / "labels.csv", "--label", "kind")
    means = votes @ np.random.default_rng(0).normal(0, 0.1, (3, 5))
    ratings = panel_ratings(means.set_axis(list("abcde"), axis=1), 12)
    ratings[list("abcde")] = ratings[list("abcde")].round().clip(-2, 2)
    ratings.to_csv(tmp_path / "r.csv")
    affectmap("import", "S", tmp_path / "r.csv", "--range", -2, 2)
    affectmap("analyse", "S", "--factors", 2)
    affectmap("annotate", "S", *CLASSIC)
    affectmap("compare", "S", "gender")
    affectmap("layers", "S", "--seen", "a", "--judged", "b", "--felt", "c", *CLASSIC)
    affectmap("robustness", "S", *CLASSIC)

    scene = signed_in.get(reverse("map-data", args=[study.pk])).json()
    assert scene["has_recognised"] is True and min(scene["images"]["category"]) == 0 and scene["tags"]
    assert [name for name in TABLES if not affectmap("table", "S", name)] == []
    for image in study.stimuli.filter(name__in=["r00.png", "u25.png"]):
        values = {"study_id": study.pk, "stimulus_id": image.pk}
        for route, parts in routes():
            if "study_id" in parts and set(parts) <= values.keys():
                url = reverse(route, args=[values[part] for part in parts])
                assert signed_in.get(url, {"q": "a, joy"}).status_code < 500, route


def test_votes_that_teach_nothing_are_refused_and_store_nothing(affectmap, owner, images, tmp_path):
    pd.DataFrame({"joy": 3, "fear": 0}, images[1].index).to_csv(tmp_path / "votes.csv", index_label="image")
    affectmap("import", "S", tmp_path / "votes.csv", "--votes", "--images", images[0])
    assert "same emotion" in affectmap.refused("annotate", "S", *CLASSIC) and not Recognition.objects.exists()


def test_discord_does_not_depend_on_the_number_of_votes():
    rng = np.random.default_rng(0)
    assert [discord(rng.multinomial(n, [0.5, 0.3, 0.2], 20_000)).mean() for n in (2, 30)] == pytest.approx(
        [0.62] * 2, abs=0.01
    )


def test_a_flat_prediction_does_not_make_unrated_images_the_most_divisive():
    observed = np.append(np.linspace(0.2, 0.6, 20), [np.nan] * 2)
    values, is_predictable = filled(observed, np.append(np.linspace(0.7, 0.8, 20), [0.7, 0.75]))
    assert is_predictable and values[-2:] == pytest.approx([0.2, 0.4]) and (values[:20] == observed[:20]).all()
