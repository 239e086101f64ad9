"""Pooled estimates in a stored study: beside the means, and behind the map and search."""

from dataclasses import asdict

import numpy as np
import pytest
from django.urls import reverse
from numpy.testing import assert_allclose, assert_equal

from emotionspace.selectors import estimates
from emotionspace.selectors.norms import study_answers
from surveys.services.deleting import delete_study
from surveys.services.participation import exclude
from tests.samples import panel_ratings


def wide(norms, column, like):
    return norms.pivot(index="image", columns="scale", values=column).reindex_like(like)


def sparse(truth, each=4):
    """Each image keeps a few raters of its own."""
    return panel_ratings(truth, raters=30).groupby("image").sample(each, random_state=0)


def test_estimates_stand_beside_the_plain_means_and_are_nearer_the_truth(affectmap, import_panel):
    truth, ratings = import_panel.truth, sparse(import_panel.truth)
    import_panel(ratings)
    norms = affectmap.table("table", "Panel", "norms")
    assert list(norms) == ["image", "scale", "n", "mean", "sd", "estimate", "low", "high"]
    mean, estimate, low, high = (wide(norms, name, truth) for name in ("mean", "estimate", "low", "high"))
    assert_allclose(mean, ratings[truth.columns].groupby("image").mean(), atol=1e-12)
    assert ((estimate - truth) ** 2).mean(axis=None) < 0.7 * ((mean - truth) ** 2).mean(axis=None)
    assert 0.9 < ((low <= truth) & (truth <= high)).mean(axis=None) < 0.995


def test_the_map_and_search_use_the_estimates_and_the_factors_do_not(affectmap, import_panel, signed_in):
    study = import_panel(sparse(import_panel.truth))
    affectmap("analyse", "Panel")
    norms, solution = affectmap.table("table", "Panel", "norms"), study.spaces.get().solution
    mean, estimate = (wide(norms, name, import_panel.truth) for name in ("mean", "estimate"))
    hits = affectmap.table("search", "Panel", "warm", "--top", 50)
    assert_allclose(hits.score, estimate["cold|warm"].sort_values(ascending=False))
    first_axis = signed_in.get(reverse("map-data", args=[study.pk])).json()["axes"][0]["values"]
    assert_allclose(first_axis, solution.place(estimate.to_numpy())[:, 0], atol=1e-3)
    assert_allclose(solution.correlations, mean.corr())
    assert_allclose(
        affectmap.table("table", "Panel", "coordinates").F1, solution.place(mean.to_numpy())[:, 0], atol=1e-9
    )


def test_kept_estimates_are_used_only_for_the_very_ratings_that_they_came_from(
    affectmap, import_panel, settings, monkeypatch
):
    study = import_panel(raters=6)
    fresh = estimates.pooled_estimates(study, given := study_answers(study), None)
    monkeypatch.setattr(estimates, "KEPT_FROM", 0)
    estimates.pooled_estimates(study, given, None)
    [file] = settings.CACHE.iterdir()
    with monkeypatch.context() as patch:
        patch.delattr(estimates, "pool")
        kept = estimates.pooled_estimates(study, given, None)
    assert_equal(asdict(kept), asdict(fresh))

    file.write_bytes(file.read_bytes()[:100])  # as after a power cut
    assert_equal(asdict(estimates.pooled_estimates(study, given, None)), asdict(fresh))
    given.answers.grades[0, 0] += 1
    assert estimates.pooled_estimates(study, given, None).estimate[0, 0] > fresh.estimate[0, 0]

    estimates.delete_unused_estimates()
    assert file.exists()
    delete_study(study)
    estimates.delete_unused_estimates()
    assert not file.exists()


def test_an_excluded_participant_leaves_the_estimates_at_once(affectmap, import_panel):
    study = import_panel(raters=6)
    before = affectmap.table("table", "Panel", "norms")
    import_panel(raters=1, seed=5, noise=4)
    assert not np.allclose(affectmap.table("table", "Panel", "norms").estimate, before.estimate)
    exclude(study, [study.participants.get(label="r5-0").pk], "Careless")
    assert_allclose(affectmap.table("table", "Panel", "norms").estimate, before.estimate)


def test_a_scale_that_an_image_lacks_is_estimated_but_has_no_norm(affectmap, import_panel):
    ratings = panel_ratings(import_panel.truth)
    ratings.loc["07.png", "cold|warm"] = np.nan
    import_panel(ratings)
    assert len(affectmap.table("table", "Panel", "norms")) == 50 * 6 - 1
    cells = affectmap.table("table", "Panel", "estimates").set_index(["image", "scale"])
    gap, rated = cells.loc["07.png", "cold|warm"], cells.loc["07.png", "sad|happy"]
    assert not gap.rated and gap.low < import_panel.truth.loc["07.png", "cold|warm"] < gap.high
    assert gap.high - gap.low > 2 * (rated.high - rated.low)


def test_published_means_are_their_own_estimates_with_no_interval(affectmap, import_panel, tmp_path):
    import_panel.truth.to_csv(tmp_path / "means.csv", index_label="image")
    affectmap("import", "Means", tmp_path / "means.csv")
    norms = affectmap.table("table", "Means", "norms")
    assert_allclose(norms.estimate, norms["mean"])
    assert norms.low.isna().all() and "published means" in affectmap.refused("table", "Means", "reliability")


def test_no_estimate_or_interval_leaves_the_range(affectmap, import_panel, tmp_path):
    ratings = panel_ratings(import_panel.truth * 3 + 3, raters=3)
    ratings[import_panel.truth.columns] = ratings[import_panel.truth.columns].round().clip(1, 5)
    ratings.drop(columns="age").to_csv(tmp_path / "grades.csv")
    affectmap("import", "Grades", tmp_path / "grades.csv")
    values = affectmap.table("table", "Grades", "norms")[["estimate", "low", "high"]]
    assert (values.min(axis=None), values.max(axis=None)) == (1, 5)


def test_a_profile_counts_the_grades(affectmap, owner, signed_in, tmp_path):
    (tmp_path / "r.csv").write_text("rater,image,calm\na,x,1\nb,x,5\nc,x,5\na,y,2\n")
    affectmap("import", "S", tmp_path / "r.csv")
    assert affectmap("table", "S", "distributions") == "image,scale,grade,n\nx,calm,1,1\nx,calm,5,2\ny,calm,2,1\n"
    study = owner.membership_set.get().study
    (image,) = signed_in.get(reverse("profiles", args=[study.pk]), {"name": "X"}).context["images"]
    (line,) = image["lines"]
    assert [(bar["title"], bar["x"] // 20) for bar in line["bars"]] == [("1 rating", 0), ("2 ratings", 4)]
    assert line["x"] == pytest.approx(20 * (11 / 3 - 0.5), abs=0.01)
