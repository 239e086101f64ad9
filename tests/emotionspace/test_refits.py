"""What a space keeps through refits, and its bootstrap."""

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

from emotionspace.models import Bootstrap
from surveys.services.participation import exclude
from tests.samples import panel_ratings, planted_means


def loadings(affectmap):
    names = affectmap.table("table", "Panel", "factors").set_index("factor").name
    return affectmap.table("table", "Panel", "loadings").set_index("scale").rename(columns=names)


def test_names_follow_their_factors_when_the_order_changes(affectmap, import_panel):
    rng, truth = np.random.default_rng(0), import_panel.truth

    def blurred(columns, prefix):
        table = pd.concat([truth.rename(index=lambda name, copy=copy: f"{copy}{name}") for copy in prefix])
        table.iloc[:, columns] += rng.normal(0, 1.2, (len(table), 3))
        return table

    import_panel(panel_ratings(blurred(slice(3, 6), "a"), raters=4, noise=0.1))
    affectmap("analyse", "Panel")
    affectmap("name", "Panel", "f1", "Mood")
    affectmap("name", "Panel", "F2", "Potency")
    import_panel(panel_ratings(blurred(slice(0, 3), "bcd"), raters=4, noise=0.1, seed=1))
    affectmap("analyse", "Panel")
    table = loadings(affectmap)
    assert list(table)[:2] == ["Potency", "Mood"] and table.Mood["sad|happy"] > 0.3 > table.Mood["soft|hard"]


def test_a_factor_keeps_its_direction_when_its_loadings_sum_changes_sign(affectmap, import_panel):
    rng = np.random.default_rng(0)

    def table(weights, prefix, count):
        values = np.outer(rng.standard_normal(count), weights) + rng.normal(0, 0.6, (count, 6))
        return pd.DataFrame(values, [f"{prefix}{at}" for at in range(count)], import_panel.truth.columns)

    import_panel(panel_ratings(table([1, 1, 1, -0.6, -0.6, -0.6], "a", 60), raters=2, noise=0.1))
    affectmap("analyse", "Panel", "--factors", 1)
    import_panel(panel_ratings(table([0.6, 0.6, 0.6, -1, -1, -1], "b", 400), raters=2, noise=0.1, seed=1))
    affectmap("analyse", "Panel", "--factors", 1)
    after, scores = affectmap.table("table", "Panel", "loadings").F1, affectmap.table("table", "Panel", "coordinates")
    assert after.sum() < 0 < after[0]
    warmth = affectmap.table("table", "Panel", "norms").query("scale == 'cold|warm'")["mean"]
    assert np.corrcoef(scores.F1, warmth)[0, 1] > 0.5


def test_a_name_survives_a_detour_and_shows_on_the_map(affectmap, import_panel, signed_in):
    study = import_panel()
    affectmap("analyse", "Panel")
    signed_in.post(reverse("names", args=[study.pk, study.spaces.get().pk]), {"F1": "<b>One", "F2": "Two"})
    affectmap("analyse", "Panel", "--factors", 1)
    affectmap("analyse", "Panel", "--rotation", "oblimin")
    assert set(loadings(affectmap)) == {"<b>One", "Two", "communality"}
    assert "<b>One" not in signed_in.get(reverse("analyse", args=[study.pk])).text
    assert "Two" in signed_in.get(reverse("map-data", args=[study.pk])).text
    assert "no factor “F3”" in affectmap.refused("name", "Panel", "F3", "Three")


def test_the_bootstrap_follows_the_analysis_as_a_job_of_its_own(affectmap, import_panel, signed_in):
    study = import_panel()
    affectmap("analyse", "Panel")
    assert not Bootstrap.objects.exists()
    assert "every factor is stable" in signed_in.get(reverse("analyse", args=[study.pk])).text
    table = affectmap.table("table", "Panel", "loading_intervals")
    assert ((table.low < table.loading) & (table.loading < table.high) & (table.high - table.low < 0.6)).all()
    assert len(affectmap.table("table", "Panel", "coordinate_errors")) == 50 * 2 and Bootstrap.objects.count() == 1


def test_the_bootstrap_uses_the_ratings_that_were_fitted_or_refuses(affectmap, import_panel):
    study = import_panel(raters=8)
    affectmap("analyse", "Panel")
    expected = affectmap("table", "Panel", "coordinate_errors")
    Bootstrap.objects.all().delete()
    import_panel(raters=8, seed=1)
    assert affectmap("table", "Panel", "coordinate_errors") == expected
    Bootstrap.objects.all().delete()
    exclude(study, [study.participants.first().pk], "Careless")
    assert "analyse again" in affectmap.refused("table", "Panel", "coordinate_errors")


@pytest.mark.parametrize(
    ("factors", "sentence"),
    [(2, "support two factors; the map makes up"), (5, "support five factors; the map shows three")],
)
def test_the_report_says_when_the_data_do_not_have_the_maps_three_factors(
    affectmap, owner, tmp_path, factors, sentence
):
    pd.DataFrame(planted_means(300, factors)).add_prefix("s").to_csv(tmp_path / "m.csv", index_label="image")
    affectmap("import", "S", tmp_path / "m.csv")
    assert sentence in affectmap("analyse", "S")
