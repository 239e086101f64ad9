import io
import itertools
import re
import shutil
import statistics
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from emotionspace.selectors.placed import placed_stimuli
from jobs.errors import Refusal
from jobs.models import Job
from retrieval.selectors import sets as selectors
from retrieval.sets import choosing, report
from retrieval.sets.balance import Balance
from retrieval.sets.matched import Criteria, Plan, Pool, match
from retrieval.sets.variables import catalogue, find
from surveys import media
from surveys.models import Membership, Study
from surveys.reading.pairs import Poles
from tests.samples import panel_ratings, planted_means, write_images

ASKED = ["match", "Pool", "--differ", "WARM", "--match", "soft", "--size", 6]
QUERY = {"differ": "cold|warm", "match": ["soft|hard"], "size": 6}


@pytest.fixture(autouse=True)
def fewer_steps(monkeypatch):
    monkeypatch.setattr(choosing, "STEPS", 1500)


def confounded(images=600, r=0.6):
    """Something to differ on; a variable whose mean goes with it, and one whose spread does; and categories."""
    rng = np.random.default_rng(0)
    level, noise = rng.standard_normal(images), rng.standard_normal((2, images))
    alike = np.column_stack([r * level + np.sqrt(1 - r**2) * noise[0], np.exp(level / 3) * noise[1]])
    return level, alike, np.digitize(level + 2 * rng.standard_normal(images), [-1, 1])


def d(first, second):
    spread = ((statistics.variance(first) + statistics.variance(second)) / 2) ** 0.5
    return abs(statistics.mean(first) - statistics.mean(second)) / spread


def worst(sets):
    variances = [statistics.variance(each) for each in sets]
    return max(itertools.starmap(d, itertools.combinations(sets, 2))), max(variances) / min(variances)


@pytest.mark.parametrize(("images", "sets"), [(600, 2), (600, 3), (100_000, 2)])
def test_confounds_are_balanced_where_picking_the_extremes_fails(images, sets):
    level, alike, category = confounded(images)
    extremes = np.argsort(level)[[range(30), range(-30, 0)]]
    assert worst(alike[extremes, 0])[0] > 2 and worst(alike[extremes, 1])[1] > 3
    chosen = choosing.choose(level, alike, category, sets, 30, seed=1)
    assert len(set(chosen.flat)) == sets * 30
    assert len({tuple(sorted(each)) for each in category[chosen]}) == 1
    for values in alike.T:
        difference, ratio = worst(values[chosen])
        assert difference < 0.1 and ratio < 1.25
    assert np.diff(level[chosen].mean(axis=1)).min() > 2.2 / (sets - 1)


def test_with_nothing_to_match_the_sets_are_the_extremes():
    level = np.random.default_rng(0).permutation(50).astype(float)
    chosen = choosing.choose(level, np.empty((50, 0)), np.zeros(50, int), 2, 5, seed=1)
    assert np.sort(level[chosen]).tolist() == [[0, 1, 2, 3, 4], [45, 46, 47, 48, 49]]


def test_sets_run_from_low_to_high_even_when_balance_leaves_no_room():
    level, *alike = np.random.default_rng(0).standard_normal((7, 40))
    chosen = choosing.choose(level, np.transpose(alike), np.zeros(40, int), 6, 2, seed=1)
    assert (np.diff(level[chosen].mean(axis=1)) >= 0).all()


def test_equivalent_lists_can_use_the_whole_pool_and_follow_the_seed():
    _, alike, _ = confounded(80)
    first, again, other = (choosing.choose(None, alike, np.arange(80) % 2, 4, 20, seed) for seed in (1, 1, 2))
    assert sorted(first.flat) == list(range(80)) and (first == again).all() and (first != other).any()
    assert all(worst(values[first])[0] < 0.1 for values in alike.T)


def test_values_that_do_not_vary_are_matched_only_if_they_are_equal():
    same, apart = (Balance.of([np.full(3, 0.1), np.full(3, other)]) for other in (0.1, 0.7))
    assert same.difference == 0 and same.is_matched and not apart.is_matched
    assert not Balance.of([np.full(3, 1.0), np.array([0.0, 1, 2])]).is_matched


def findings(size, **columns):
    variables = catalogue([], {name: name for name in columns})
    images = pd.DataFrame(columns).assign(image="", category="", rated=True)
    matched = match(Plan.of(Criteria("a", list(columns)[1:], size=size), variables), Pool(images, {}, []))
    return " ".join([report.headline(matched), *report.details(matched), *report.warnings(matched)])


def test_it_says_so_when_the_pool_cannot_give_what_was_asked():
    level, alike, _ = confounded(200, r=0.999)
    said = findings(30, a=level, b=alike[:, 0])
    assert "differ only a little in a and match on b" in said and "a goes with b (r = 1.00)" in said
    said = findings(2, a=[1, 2, 3, 4], b=[0, 1, 2, 50])
    assert "do not match on b" in said and "No sets were found" in said
    with pytest.raises(Refusal, match="Every image has the same “a”"):
        findings(2, a=[1, 1, 1, 1])


def test_names_are_forgiving_and_a_scale_keeps_its_own():
    scales = [Poles("dark", "light"), Poles("light", "heavy"), Poles("", "Warmth")]
    variables = catalogue(scales, {"warmth": "warmth", "rms_contrast": "RMS contrast"})
    names = {"DARK": "dark|light", "heavy – light": "light|heavy", "warmth": "Warmth", "rms Contrast": "rms_contrast"}
    assert {name: find(name, variables).name for name in names} == names
    assert find("image:warmth", variables).kind == "property"
    for name, hint in (("light", "more than one scale"), ("hevy", "did you mean “heavy”"), ("zzz", "there are")):
        with pytest.raises(Refusal, match=hint):
            find(name, variables)


@pytest.fixture
def pool(affectmap, owner, tmp_path):
    """40 rated images in two categories: 00 has no file, 02 is a copy of 01, and nobody rated 03 on one scale."""
    names = [f"{index:02}.png" for index in range(40)]
    truth = pd.DataFrame(planted_means(40, scales_each=2), names, ["cold|warm", "warmth", "soft|hard", "small|large"])
    ratings = panel_ratings(truth, raters=5).drop(columns=["gender", "age"])
    ratings.loc["03.png", "soft|hard"] = np.nan
    ratings.to_csv(tmp_path / "pool.csv")
    images = write_images(tmp_path / "images", [*names, "unrated.png"], size=(32, 24))
    affectmap("import", "Pool", tmp_path / "pool.csv", "--images", images, "--range", -20, 20)
    study = Study.objects.get(name="Pool")
    study.stimuli.filter(name="00.png").update(digest="", colour="")
    study.stimuli.filter(name="02.png").update(digest=study.stimuli.get(name="01.png").digest)
    study.stimuli.update(category="<b>plain")
    study.stimuli.filter(name__in=names[::2]).update(category="=odd")
    study.touch()
    study.ratings = ratings
    return study


def test_the_balance_table_follows_from_the_raw_ratings_and_the_other_tables(affectmap, pool):
    asked = [*ASKED, "--sets", 3, "--match", "category", "--match", "warmth", "--match", "image:warmth"]
    members, table = affectmap.table(*asked), affectmap.table(*asked, "--balance")
    assert (
        "Left out: 2 images not rated on every scale named, 1 image with no file, 1 image identical" in affectmap.said
    )
    assert members.image.is_unique and not {"00.png", "02.png", "03.png"} & set(members.image)
    sources = {
        "mean": pool.ratings.drop(columns="rater").groupby("image").mean(),
        "estimate": affectmap.table("table", "Pool", "norms").pivot(index="image", columns="scale", values="estimate"),
        "measured": affectmap.table("table", "Pool", "properties").set_index("image").add_prefix("image:"),
    }
    names = ["low", "middle", "high"]
    images = [members.image[members["set"] == name] for name in names]
    rows = table[table["values"] != "count"].to_dict("records")
    assert len(rows) == 7
    for row in rows:
        sets = [sources[row["values"]].loc[each, row["variable"]].tolist() for each in images]
        expected = [f(each) for each in sets for f in (len, statistics.mean, statistics.stdev)] + list(worst(sets))
        assert list(row.values())[3:] == pytest.approx(expected, abs=1e-9)
    counts = table[table["values"] == "count"].set_index("variable")[[f"n_{name}" for name in names]]
    odd = [sum(int(name[:2]) % 2 == 0 for name in each) for each in images]
    assert counts.loc["category: =odd"].tolist() == odd == odd[:1] * 3 and (counts.sum() == 6).all()


def test_the_zip_holds_the_originals_and_is_never_overwritten_or_half_written(affectmap, pool, tmp_path, settings):
    Study.objects.update(simulated=True)
    members = affectmap.table(*ASKED, "--zip", file := tmp_path / "sets.zip")
    with zipfile.ZipFile(file) as archive:
        listed, balance = (pd.read_csv(archive.open(name)) for name in ("sets.csv", "balance.csv"))
        assert listed.file.tolist() == (members["set"] + "/" + members.image).tolist()
        assert all(
            archive.read(row.file) == (tmp_path / "images" / row.image).read_bytes() for row in listed.itertuples()
        )
        assert listed.simulated.all() and balance.simulated.all() and b"simulated" in archive.read("README.txt")
    assert "'=odd" in set(members.category)
    before = file.read_bytes()
    assert "already exists" in affectmap.refused(*ASKED, "--zip", file)
    shutil.rmtree(settings.MEDIA_ROOT / media.location("original", "")[:-2])
    assert "missing or damaged" in affectmap.refused(*ASKED, "--zip", file, "--overwrite")
    assert file.read_bytes() == before


def test_what_is_impossible_is_refused_with_its_cause(affectmap, pool):
    causes = {
        ("--size", 19): "need 38 images, and 37 can be used (left out: 2 images not rated",
        ("--match", "cold"): "cannot both differ",
        ("--match", "luminence"): "did you mean “luminance”?",
        ("--differ", "small"): "only one thing",
        ("--sets", 1): "Ask for 2 to 12 sets",
    }
    for more, cause in causes.items():
        assert cause in affectmap.refused(*ASKED, *more)
    assert "Say what" in affectmap.refused("match", "Pool")
    pool.stimuli.filter(name__gte="12").update(category="")
    assert re.search("28 images with no category.*at most 4", affectmap.refused(*ASKED, "--match", "category"))


def test_predicted_images_come_on_request_marked_and_only_on_predictable_scales(affectmap, pool, monkeypatch):
    placed = placed_stimuli(pool)
    stimuli = pd.concat([placed.stimuli, placed.norms.unrated.assign(rated=False, unlike=False)], ignore_index=True)
    values, predictable = np.vstack([placed.values, [9, 0, 0, 0]]), np.array([True, False, True, True])
    placed = replace(placed, stimuli=stimuli, values=values, predictable=predictable)
    monkeypatch.setattr(selectors, "placed_stimuli", lambda study: placed)
    monkeypatch.setattr(selectors, "annotation_of", lambda study: "an annotation")
    monkeypatch.setattr(selectors, "is_out_of_date", lambda annotation: False)
    assert affectmap.table(*ASKED).rated.all()
    predicted = affectmap.table(*ASKED, "--predicted").set_index("image").loc["unrated.png"]
    assert not predicted.rated and np.isnan(predicted["cold|warm_mean"]) and "Predicted, not rated" in affectmap.said
    table = affectmap.table(*ASKED, "--predicted", "--balance").set_index(["variable", "values"])
    means = table.loc["cold|warm", "mean"]
    assert means.role == "partial" and means.n_high == 6 - table.n_high["predicted", "count"] < 6
    assert affectmap.table(*ASKED, "--predicted", "--match", "warmth").rated.all()
    assert "“warmth” cannot be predicted" in affectmap.said


def test_a_viewer_gets_the_commands_sets_and_no_download_of_other_sets(affectmap, pool, client):
    client.force_login(viewer := User.objects.create_user("viewer"))
    pool.memberships.create(user=viewer, role=Membership.Role.VIEW)
    page = client.get(url := reverse("sets", args=[pool.pk]), QUERY)
    assert "2 sets of 6 differ in cold–warm" in page.text and "<b>plain" not in page.text
    shown = {"shown": page.context["matched"].fingerprint}
    download = client.get(url, QUERY | shown | {"csv": "sets"})
    assert pd.read_csv(io.BytesIO(download.content)).image.tolist() == affectmap.table(*ASKED).image.tolist()
    client.post(url, shown, query_params=QUERY)
    assert Job.objects.get(owner=viewer).file.endswith("pool-sets.zip")
    pool.stimuli.update(category="other")
    assert "has changed since" in client.get(url, QUERY | shown | {"csv": "balance"}).text
    assert "has changed since" in client.post(url, shown, query_params=QUERY, follow=True).text
    assert "whole numbers" in client.get(url, QUERY | {"size": "many"}).text


def test_empty_states_say_what_to_do(signed_in, make_study, import_panel):
    assert "No ratings on scales yet" in signed_in.get(reverse("sets", args=[make_study().pk]), QUERY).text
    assert "No image files" in signed_in.get(reverse("sets", args=[import_panel().pk]), QUERY).text
