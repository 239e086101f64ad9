"""The regions, the wheel and a clip's path, from an imported file to the tables, the page and the map."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from django.test import Client
from django.urls import reverse

from emotionspace.bundle.archive import write_bundle
from emotionspace.models import EmotionRegions
from emotionspace.reports.wheel import LINE, drawing
from emotionspace.scene.offline import write_map
from emotionspace.selectors.moments import Course
from emotionspace.selectors.regions import about_regions, in_region, region_names
from emotionspace.services.results import Results
from jobs.errors import Refusal
from jobs.models import Job
from surveys.models import Study
from surveys.services.studies import set_public

SCALES = ["cold|warm", "dark|bright", "sad|happy", "calm|<b>wild</b>", "soft|hard", "small|large"]
ANGLES = np.array([0, 40, 100, 150, 230, 300])


def on_scales(points, angles=ANGLES, scales=SCALES, noise=0.25):
    values = points @ [np.cos(np.radians(angles)), np.sin(np.radians(angles))]
    values += np.random.default_rng(1).normal(0, noise, values.shape)
    return pd.DataFrame(values, [f"{index:03}.png" for index in range(len(points))], scales)


def cloud(images):
    """Exactly centred, uncorrelated and of unit variance."""
    points = np.random.default_rng(0).normal(size=(images, 2))
    return np.linalg.qr(points - points.mean(axis=0))[0] * images**0.5


def apart(first, second):
    return np.abs((np.asarray(first) - second + 180) % 360 - 180).max()


@pytest.fixture
def load(affectmap, owner, tmp_path):
    def load(table, *options):
        table.to_csv(path := tmp_path / "table.csv", index_label="image")
        affectmap("import", "Planted", path, *(options or ["--range", -20, 20]))
        if not options:
            affectmap("analyse", "Planted")
        return Study.objects.get()

    return load


@pytest.fixture
def clustered(load):
    label = np.repeat(range(3), [40, 30, 20])
    study = load(on_scales(np.array([[3, 0], [-2, 3], [-2, -3]])[label] + 0.5 * cloud(90)))
    study.label, study.ids = label, list(study.stimuli.order_by("name").values_list("pk", flat=True))
    return study


def page(client, study):
    return client.get(reverse("regions", args=[study.pk])).text


def test_planted_regions_are_named_tabled_and_filter(affectmap, clustered):
    assert region_names(clustered) == [] and about_regions(clustered, clustered.ids[0]) == []
    regions, places = affectmap.table("table", "Planted", "regions"), affectmap.table("table", "Planted", "coordinates")
    assert regions.rated_images.tolist() == [40, 30, 20] and regions.region[0].startswith("warm, ")
    centres = places.groupby(clustered.label)[["F1", "F2"]].mean()
    assert regions[["F1", "F2"]].to_numpy() == pytest.approx(centres.to_numpy(), abs=1e-3)
    members = affectmap.table("table", "Planted", "memberships").query("likeliest")
    assert members.region.tolist() == regions.region[clustered.label].tolist()
    assert region_names(clustered) == regions.region.tolist()
    assert in_region(clustered, regions.region[1].upper(), [*clustered.ids, -1]).tolist() == [
        *(clustered.label == 1),
        0,
    ]
    assert [each["name"] for each in about_regions(clustered, clustered.ids[-1])] == [regions.region[2]]
    with pytest.raises(Refusal, match="There is no region “nowhere”"):
        in_region(clustered, "nowhere", clustered.ids)


def test_a_member_has_them_fitted_and_the_public_only_reads_them(signed_in, clustered):
    set_public(clustered, True)
    public = reverse("map-data", args=[Study.objects.get().public_code])
    assert Client().get(public).json()["regions"] is None and not Job.objects.exists()
    html = page(signed_in, clustered)
    assert "The images fall into 3 regions" in html and "&lt;b&gt;wild" in html and "<b>wild" not in html
    scene = Client().get(public).json()
    regions, axes = scene["regions"], {axis["key"]: np.array(axis["values"]) for axis in scene["axes"]}
    assert regions["of"] == clustered.label.tolist()
    centre = [axes[key][clustered.label == 2].mean() for key in regions["keys"]]
    assert regions["gaussians"][2]["centre"] == pytest.approx(centre, abs=0.01)
    write_map(clustered, file := io.BytesIO())
    assert json.dumps(regions["of"]).encode() in file.getvalue()


def test_the_download_has_the_wheel_and_the_methods(clustered):
    write_bundle(clustered, file := io.BytesIO())
    archive = zipfile.ZipFile(file)
    assert {"results/figures/wheel.svg", "results/tables/memberships.csv"} <= set(archive.namelist())
    methods = archive.read("documentation/methods.txt").decode()
    assert "fall into 3 regions" in methods and "“warm” at 0°" in methods


def test_planted_angles_are_recovered_under_every_rotation(affectmap, load, signed_in):
    study, wheels = load(on_scales(cloud(400))), []
    for rotation in ("none", "varimax", "promax", "oblimin"):
        affectmap("analyse", "Planted", "--rotation", rotation)
        wheels.append(Results(study).wheel)
    assert wheels[0].words[::6] == ["warm", "cold"] and apart(wheels[0].angles, [*ANGLES, *(ANGLES + 180)]) < 8
    assert all(apart(each.angles, wheels[0].angles) < 1e-4 for each in wheels)
    angles = affectmap.table("table", "Planted", "angles")
    assert len(angles) == 66 and angles.angle.to_numpy() == pytest.approx(angles.on_wheel, abs=1e-4)
    assert "one cloud, with no separate regions" in page(signed_in, study) and region_names(study) == []


def test_votes_give_each_emotion_its_region_and_angle(affectmap, load, signed_in):
    points, emotions = cloud(150), ["joy", "awe", "anger", "fear", "grief", "peace"]
    study = load(on_scales(points))
    assert len(Results(study).regions.zones.emotions) == 0
    chances = np.exp(on_scales(points, scales=emotions, noise=0))
    votes = pd.DataFrame(np.random.default_rng(0).poisson(2 * chances), chances.index, emotions)
    study = load(votes.assign(envy=(votes.index < "002").astype(int)), "--votes")
    html = page(signed_in, study)
    assert "too few votes for “envy”" in html and "Left out, with too few votes: “envy”" in html
    assert region_names(study) == emotions and EmotionRegions.objects.count() == 1
    regions = affectmap.table("table", "Planted", "regions").groupby("region", sort=False).weight.sum()
    assert regions.to_numpy() == pytest.approx(votes.sum() / votes.sum().sum())
    assert apart(Results(study).wheel.angles, ANGLES) < 15


def test_votes_alone_give_a_wheel_and_no_regions(affectmap, load, signed_in):
    chances = np.exp(on_scales(cloud(40), np.arange(4) * 90, ["joy", "awe", "fear", "grief"], noise=0))
    study = load((2 * chances).round().astype(int), "--votes")
    assert affectmap.table("table", "Planted", "wheel").word.tolist() == ["joy", "awe", "fear", "grief"]
    assert "take ratings on scales" in affectmap.refused("table", "Planted", "regions")
    assert "from the votes alone" in page(signed_in, study)


def test_the_scales_may_be_the_axes_and_have_gaps(affectmap, load, signed_in):
    means = on_scales(0.4 * cloud(60) + np.repeat([[3, 1], [-3, -1]], 30, axis=0), [0, 90], ["valence", "arousal"])
    means.iloc[::9, 1] = np.nan
    study = load(means)
    members = affectmap.table("table", "Planted", "memberships").query("likeliest")
    assert members.groupby("region").size().tolist() == [30, 30]
    regions = signed_in.get(reverse("map-data", args=[study.pk]), {"regions": ""}).json()["regions"]
    assert regions["keys"] == ["S1", "S2"]
    assert np.abs([each["centre"] for each in regions["gaussians"]]) == pytest.approx(np.tile([3, 1], (2, 1)), abs=0.2)


def test_a_tiny_study_on_one_scale_says_why_it_has_neither(load, signed_in):
    html = page(signed_in, load(on_scales(cloud(5), [0], ["valence"])))
    assert "A wheel takes two dimensions" in html and "takes at least 12 rated images" in html


def test_the_labels_of_18_pairs_never_share_a_line(load):
    angles, scales = np.r_[np.zeros(9), np.full(9, 90)], [f"low{at}|high{at}" for at in range(18)]
    spokes = drawing(Results(load(on_scales(cloud(80), angles, scales))).wheel).spokes
    for is_right in (True, False):
        heights = np.sort([spoke["text"][1] for spoke in spokes if spoke["is_right"] == is_right])
        assert len(spokes) == 36 and np.diff(heights).min() > LINE - 0.2


def test_a_clips_path_goes_through_the_score_weights(affectmap, clustered, signed_in, monkeypatch):
    url = reverse("map-image", args=[clustered.pk, clustered.ids[0]])
    monkeypatch.setattr("emotionspace.views.maps.bootstrap_of", bool)
    assert signed_in.get(url).json()["path"] is None
    values = affectmap.table("table", "Planted", "norms")["mean"].to_numpy().reshape(-1, 6)[[0, 50]]
    monkeypatch.setattr("emotionspace.scene.details.course", lambda *_: Course(np.array([0, 1.5]), values))
    path, places = signed_in.get(url).json()["path"], affectmap.table("table", "Planted", "coordinates")
    assert path["seconds"] == [0, 1.5] and path["places"]["S2"] == pytest.approx(values[:, 1], abs=1e-4)
    assert path["places"]["F2"] == pytest.approx(places.F2[[0, 50]].tolist(), abs=1e-4)
