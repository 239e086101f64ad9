"""What the server gives the map."""

import json
import re

import numpy as np
import pytest
from django.urls import reverse

from emotionspace.models import Bootstrap
from emotionspace.scene import collection, offline
from jobs.models import Job
from surveys.models import Study
from surveys.services.studies import set_public
from tests.samples import panel_ratings


@pytest.fixture
def panel(affectmap, import_panel):
    """Women find the first image four grades warmer than men do."""
    ratings = panel_ratings(import_panel.truth, noise=0.5)
    ratings.loc[(ratings.index == "00.png") & (ratings.gender == "f"), "cold|warm"] += 4
    study = import_panel(ratings.replace({"gender": {"f": "secret-women"}}))
    affectmap("analyse", "Panel")
    affectmap("compare", "Panel", "gender", "secret-women", "m")
    study.ratings, study.first = ratings, study.stimuli.get(name="00.png").pk
    return study


def get(client, name, *arguments, **query):
    return client.get(reverse(name, args=arguments), query)


def embedded(html):
    return json.loads(re.search(r'<script id="embedded".*?>(.*?)</script>', html, re.S)[1])


def test_groups_colour_the_map_and_shift_an_image_by_their_plain_means(signed_in, panel):
    (comparison,) = get(signed_in, "map-data", panel.pk).json()["comparisons"]
    key, means = comparison["key"], panel.ratings.groupby(["gender", "image"])["cold|warm"].mean()
    difference = get(signed_in, "map-data", panel.pk, column=f"{key}S1").json()["values"]
    assert difference == pytest.approx((means["f"] - means["m"]).tolist(), abs=1e-3)
    first, second = get(signed_in, "map-image", panel.pk, panel.first).json()["shifts"][key]
    assert [first["S1"], second["S1"]] == pytest.approx([means["f"].iloc[0], means["m"].iloc[0]], abs=1e-4)
    distance = get(signed_in, "map-data", panel.pk, column=key).json()["values"]
    assert distance[0] == pytest.approx(np.hypot(first["F1"] - second["F1"], first["F2"] - second["F2"]), abs=1e-3)


def test_a_region_is_about_the_plain_mean_and_intervals_about_the_estimate(affectmap, signed_in, panel):
    details = get(signed_in, "map-image", panel.pk, panel.first).json()
    coordinates = affectmap.table("table", "Panel", "coordinates").iloc[0]
    assert details["region"]["centre"] == pytest.approx([coordinates.F1, coordinates.F2], abs=1e-4)
    assert details["region"]["covariance"] == pytest.approx(Bootstrap.objects.get().content.regions[0], abs=1e-6)
    norm = affectmap.table("table", "Panel", "norms").iloc[0]
    assert details["intervals"]["S1"] == pytest.approx([norm.low, norm.high], abs=1e-4)
    factor = get(signed_in, "map-data", panel.pk).json()["axes"][0]
    assert np.mean(details["intervals"]["F1"]) == pytest.approx(factor["values"][0], abs=1e-4)


def test_a_large_collection_lists_every_image_and_sends_columns_on_demand(signed_in, panel, monkeypatch):
    whole = get(signed_in, "map-data", panel.pk).json()
    monkeypatch.setattr(collection, "MOST_VALUES", 10)
    lean = get(signed_in, "map-data", panel.pk).json()
    assert lean["images"] == whole["images"] and not any("values" in axis for axis in lean["axes"])
    for axis in whole["axes"]:
        column = get(signed_in, "map-data", panel.pk, column=axis["key"]).json()
        assert column == {"edition": lean["edition"], "values": pytest.approx(axis["values"], abs=1e-3)}
    assert get(signed_in, "map-data", panel.pk, column="F9").status_code == 404


def test_the_public_gets_no_groups_plain_means_or_members_links_and_starts_no_job(client, owner, panel):
    set_public(panel, True)
    Bootstrap.objects.all().delete()
    code, group = panel.public_code, f"G{panel.comparisons.get().pk}"

    def everything(ref):
        replies = [get(client, "map", ref), get(client, "map-data", ref), get(client, "map-image", ref, panel.first)]
        assert all(reply.status_code == 200 for reply in replies)
        return "".join(reply.text for reply in replies)

    secrets = ["secret-women", "gender", "covariance", f'"{group}"', f"/studies/{panel.pk}/", "&amp;zip"]
    public = everything(code)
    assert not any(secret in public for secret in secrets)
    assert get(client, "map-data", code, column=group).status_code == 404
    assert client.post(reverse("map-offline", args=[code])).status_code in {302, 404}
    assert not Job.objects.exists()

    client.force_login(owner)
    members, public = everything(panel.pk), everything(code)
    assert all(secret in members and secret not in public for secret in secrets)


def test_a_public_map_with_no_space_links_to_no_members_page(client, import_panel):
    set_public(study := import_panel(), True)
    page = get(client, "map", study.public_code).text
    assert "No map yet" in page and f"/studies/{study.pk}/" not in page


def test_the_offline_file_is_made_by_a_job_and_holds_nothing_of_participants(signed_in, panel):
    Study.objects.update(simulated=True, name="</script><i>")
    signed_in.post(reverse("map-offline", args=[panel.pk]))
    html = get(signed_in, "job-file", Job.objects.get().pk).getvalue().decode()
    assert "Simulated data" in html and embedded(html)["scene"]["study"]["name"] == "</script><i>"
    assert not any(secret in html for secret in ("</script><i>", "secret-women", "r0-1", "/studies/", panel.code))


def test_the_offline_file_is_bounded_and_says_so(affectmap, rated, tmp_path, monkeypatch):
    affectmap("analyse", "Rated")
    monkeypatch.setattr(offline, "MOST_IMAGES", 20)
    monkeypatch.setattr(offline, "MOST_PICTURES", 5)
    said = affectmap("map", "Rated", file := tmp_path / "map.html")
    assert "one or two participants' answers" in said + affectmap.said
    inside = embedded(html := file.read_text("utf-8"))
    assert (len(set(inside["scene"]["images"]["id"])), len(inside["pictures"])) == (20, 5)
    assert all("20 of the 40 images" in text for text in (html, affectmap.said))


def test_the_command_overwrites_nothing_and_leaves_nothing_half_written(affectmap, rated, tmp_path):
    file = tmp_path / "map.html"
    assert "not been analysed" in affectmap.refused("map", "Rated", file) and not file.exists()
    affectmap("analyse", "Rated")
    assert "must end in .html" in affectmap.refused("map", "Rated", tmp_path / "map.png")
    file.write_text("mine")
    assert "already exists" in affectmap.refused("map", "Rated", file) and file.read_text() == "mine"
    affectmap("map", "Rated", file, "--overwrite")
    assert file.read_text("utf-8").startswith("<!doctype html>")
