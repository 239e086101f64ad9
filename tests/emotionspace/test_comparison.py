"""Comparing groups of a stored study's participants."""

import pytest
from django.urls import reverse

from emotionspace.models import Comparison
from tests.samples import panel_ratings


@pytest.fixture
def study(import_panel):
    """Women find one image much warmer, and everything heavier."""
    ratings = panel_ratings(import_panel.truth, raters=60)
    women = ratings.gender == "f"
    ratings.loc[women & (ratings.index == "03.png"), "cold|warm"] += 3
    ratings.loc[women, "light|heavy"] += 1
    return import_panel(ratings)


def test_planted_differences_are_found_in_the_unpooled_ratings(affectmap, study, signed_in):
    affectmap("analyse", "Panel")
    assert "1 scale as a whole" in affectmap("compare", "Panel", "Gender", "F", "m")
    cells = affectmap.table("table", "Panel", "differences").set_index(["image", "scale"])
    ratings = affectmap.table("table", "Panel", "ratings").query("image == '03.png' and scale == 'cold|warm'")
    planted = cells.loc["03.png", "cold|warm"]
    assert planted.differs and planted.mean_first == pytest.approx(ratings.rating[ratings.gender == "f"].mean())
    assert list(affectmap.table("table", "Panel", "scale_differences").query("differs").scale) == ["light|heavy"]
    spaces = affectmap.table("table", "Panel", "group_loadings")
    assert spaces.congruence.min() > 0.95 and spaces.loading_first.corr(spaces.loading_second) > 0.95
    page = signed_in.get(reverse("comparison", args=[study.pk, Comparison.objects.get().pk])).text
    assert "03.png" in page and "the same" in page


def test_groups_with_different_spaces_have_a_low_congruence(affectmap, import_panel):
    other = import_panel.truth.set_axis(import_panel.truth.columns[[0, 3, 4, 1, 2, 5]], axis=1)
    import_panel(panel_ratings(import_panel.truth).assign(gender="f"))
    import_panel(panel_ratings(other, seed=1).assign(gender="m"))
    affectmap("analyse", "Panel", "--factors", 2)
    affectmap("compare", "Panel", "gender")
    assert affectmap.table("table", "Panel", "group_loadings").congruence.min() < 0.85


def test_groups_that_rated_nothing_in_common_are_not_said_to_agree(affectmap, import_panel, signed_in):
    import_panel(panel_ratings(import_panel.truth.iloc[:, :5]).assign(gender="f"))
    study = import_panel(panel_ratings(import_panel.truth.iloc[:, 5:], seed=1).assign(gender="m"))
    affectmap("analyse", "Panel", "--factors", 2)
    said = affectmap("compare", "Panel", "gender")
    assert "cannot be compared" in said and "not both rated" in said and "stands out" not in said
    page = signed_in.get(reverse("search", args=[study.pk]), {"q": "warm", "group": "gender=m"}).text
    assert "values are used there" in page and "n = " in page and "Predicted" not in page


@pytest.mark.parametrize(
    ("groups", "sizes"),
    [([], [30, 30]), (["<28", ">= 70"], [10, 8]), (["18..27", "30-39, 50,51"], [10, 12])],
)
def test_numbers_can_be_grouped_by_limits_and_spans(affectmap, study, groups, sizes):
    affectmap("compare", "Panel", "age", *groups)
    assert Comparison.objects.get().content.sizes == sizes


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["colour"], "there are “age” and “gender”"),
        (["gender", "f", "x"], "Nobody who counts gave “x”"),
        (["gender", "f", "f,m"], "overlap"),
        (["age", "<18", ">20"], "Nobody who counts has"),
        (["gender", "f"], "two groups, or none"),
    ],
)
def test_groups_that_cannot_be_compared_are_refused_with_the_cause(affectmap, import_panel, arguments, cause):
    import_panel(raters=8)
    assert cause in affectmap.refused("compare", "Panel", *arguments) and not Comparison.objects.exists()


def test_comparing_again_replaces_one_that_is_out_of_date(affectmap, study, import_panel, signed_in):
    url, groups = reverse("groups", args=[study.pk]), {"attribute": "gender", "first": "f", "second": "m"}
    here = signed_in.post(url, groups, follow=True).redirect_chain[-1][0]
    import_panel(raters=2, seed=1)
    assert "ratings have changed" in signed_in.get(here).text
    assert "ratings have changed" not in signed_in.post(url, groups, follow=True).text
    assert Comparison.objects.get().content.sizes == [31, 31]
