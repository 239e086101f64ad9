"""Clips in a study that is annotated: their courses, their moments, and their motion."""

import io

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse
from PIL import Image

from emotionspace.models import Features
from surveys import media
from surveys.models import Study
from tests.samples import day_and_night, write_clip

CLASSIC = ["--features", "classic"]


def test_a_model_trained_on_stills_follows_a_clip_and_search_finds_its_moment(affectmap, owner, signed_in, tmp_path):
    affectmap("import", "S", *day_and_night(tmp_path))
    affectmap("annotate", "S", *CLASSIC)
    study = Study.objects.get()
    clip = study.stimuli.get(name="dawn.mp4")
    course = affectmap.table("table", "S", "moments").query("scale == 'dark|bright'").set_index("seconds").estimate
    night, day = course[course.index < 2].max(), course[course.index >= 2].min()
    assert night < 2.3 and day > 3.7
    whole = affectmap.table("table", "S", "predictions").query("scale == 'dark|bright'").estimate.item()
    assert whole == pytest.approx(np.average(course, weights=np.diff([0, *course.index[1:], clip.seconds])), abs=0.01)

    (dark,), (bright,) = (affectmap.table("search", "S", word, "--moments").itertuples() for word in ("dark", "bright"))
    assert dark.seconds < 2 <= bright.seconds and bright.score == pytest.approx(course.max(), abs=1e-5)
    (hit,) = signed_in.get(reverse("search", args=[study.pk]), {"q": "bright", "moments": "on"}).context["hits"]
    still = signed_in.get(reverse("keyframe", args=[study.pk, clip.pk, hit["keyframe"]])).content
    assert np.asarray(Image.open(io.BytesIO(still))).mean() > 150
    page = signed_in.get(reverse("profile", args=[study.pk, clip.pk]), {"at": hit["seconds"]}).text
    assert f"#t={hit['seconds']}" in page and "See its path on the map" in page
    assert signed_in.get(reverse("keyframe", args=[study.pk, clip.pk, 99])).status_code == 404


def test_a_damaged_stored_clip_is_reported_and_the_rest_go_on(affectmap, owner, tmp_path, settings):
    affectmap("import", "S", *day_and_night(tmp_path))
    digest = Study.objects.get().stimuli.get(name="dawn.mp4").digest
    (settings.MEDIA_ROOT / media.location("display", digest)).write_bytes(b"gone")
    affectmap("annotate", "S", *CLASSIC)
    assert "“dawn.mp4”" in affectmap.said and not Features.objects.filter(digest=digest).exists()
    assert "no moments" in affectmap.refused("search", "S", "dark", "--moments")


def test_clips_that_differ_only_in_their_motion_are_rated_and_tagged_by_it(affectmap, owner, tmp_path):
    (folder := tmp_path / "clips").mkdir()
    rng, rows = np.random.default_rng(0), []
    for at in range(10):
        picture = np.asarray(Image.fromarray(rng.integers(0, 255, (8, 8, 3), np.uint8)).resize((96, 96), Image.NEAREST))
        for kind, reach in (("calm", 0), ("shaky", 4)):
            shifts = [(0, 0), *rng.integers(-reach, reach + 1, (15, 2))]
            write_clip(folder / f"{kind}{at}.mp4", [np.roll(picture, shift, (0, 1)) for shift in shifts])
            rows.append((f"{kind}{at}.mp4", 1 + reach + rng.normal(0, 0.1), kind))
    known = pd.DataFrame(rows[:16], columns=["image", "lively", "kind"])
    known[["image", "lively"]].to_csv(tmp_path / "means.csv", index=False)
    known[["image", "kind"]].to_csv(tmp_path / "labels.csv", index=False)
    affectmap("import", "S", tmp_path / "means.csv", "--images", folder)
    affectmap("import", "S", tmp_path / "labels.csv", "--label", "kind")
    affectmap("annotate", "S", *CLASSIC)
    estimates = affectmap.table("table", "S", "predictions").set_index("image").estimate
    assert estimates.filter(like="calm").max() < 2.5 and estimates.filter(like="shaky").min() > 3.5
    tags = affectmap.table("table", "S", "tags").query("not given")
    assert list(tags.tag) == ["calm", "calm", "shaky", "shaky"] and "AdaBoost" in affectmap("table", "S", "methods")
