"""Reliability, the forecast of raters, and stopping at a precision."""

import re

import numpy as np
import pytest
from django.urls import reverse

from emotionspace.selectors.precision import forecast
from emotionspace.services.precision import current_precision
from emotionspace.tasks import watch_stopping_rules
from jobs.models import Job
from surveys.models import Study
from tests.participant import Visitor
from tests.samples import write_images


def test_the_table_and_the_page_hold_the_planted_variances(affectmap, import_panel, signed_in):
    study = import_panel(raters=60)
    table = affectmap.table("table", "Panel", "reliability")
    assert table.residual_variance.to_numpy() == pytest.approx(1, abs=0.1)
    assert table.rater_variance.mean() == pytest.approx(0.49, abs=0.1)
    assert table.image_variance.to_numpy() == pytest.approx(import_panel.truth.var().to_numpy(), rel=0.1)
    page = signed_in.get(reverse("reliability", args=[study.pk])).text
    assert "reliability is excellent" in page and f"[{table.ICC2_low[0]:.2f}, {table.ICC2_high[0]:.2f}]" in page


def test_the_forecast_from_a_pilot_comes_true(affectmap, import_panel):
    study, margin = import_panel(raters=10), 0.35
    plain, pooled = (forecast(current_precision(study), margin, each) for each in (False, True))
    assert np.mean(plain.needed) == pytest.approx(1.49 * (1.96 / margin) ** 2, rel=0.2)
    assert plain.raters == plain.needed.max() - 10 and pooled.raters <= plain.raters
    assert f"about {plain.raters} more raters" in affectmap("precision", "Panel", "--margin", margin)
    import_panel(raters=plain.raters, seed=1)
    norms = affectmap.table("table", "Panel", "norms")
    assert np.mean(np.abs(norms["mean"] - import_panel.truth.to_numpy().ravel()) <= margin) > 0.9
    assert "every image has them" in affectmap("precision", "Panel", "--margin", 2 * margin)


def test_the_forecast_says_when_its_raters_are_for_images_that_nobody_has_rated(affectmap, import_panel, tmp_path):
    study = import_panel(raters=10)
    affectmap("add", "Panel", write_images(tmp_path / "new", ["a.png", "b.png"]))
    assert "every image has them" in affectmap("precision", "Panel", "--margin", 2)
    Study.objects.filter(pk=study.pk).update(status=Study.Status.CLOSED)
    assert "raters, counting the 2 images that nobody has rated" in affectmap("precision", "Panel", "--margin", 2)


@pytest.mark.parametrize(
    ("saving", "sentence"), [(True, r"as precise as plain means from \d+"), (False, "cannot be measured yet")]
)
def test_a_saving_is_claimed_only_when_it_was_measured(affectmap, import_panel, saving, sentence):
    import_panel(raters=40 if saving else 2, noise=2.5)
    assert re.search(sentence, affectmap("precision", "Panel"))


def test_it_is_measured_once_for_each_state_of_the_ratings(import_panel, signed_in):
    url = reverse("precision", args=[import_panel(raters=4).pk])
    first = signed_in.get(url).context["precision"].pk, Job.objects.get().pk
    assert (signed_in.get(url).context["precision"].pk, Job.objects.get().pk) == first
    import_panel(raters=3, seed=1)
    assert signed_in.get(url).context["precision"].content.people == 7


def recruit(study, count):
    """They give either 2 or 4, so the SD is about 1 and a margin of 0.6 takes about 12 ratings."""
    for index in range(count):
        visitor = Visitor(study)
        if 'name="token"' not in visitor.page.text:
            return index
        visitor.agree().rate(warm=2 + 2 * (index % 2), hard=4 - 2 * (index % 2))
        watch_stopping_rules()
    return count


def test_collecting_stops_at_the_precision_and_goes_on_when_the_rule_is_lifted(make_study, signed_in):
    study = make_study(images=2, target=40)
    url = reverse("precision", args=[study.pk])
    signed_in.post(url, {"margin": 0.6, "stop": "plain"})
    assert recruit(study, 40) == 12
    assert Study.objects.get().design.target == 40 and "expected at 12 ratings" in signed_in.get(url).text
    signed_in.post(url, {"stop": ""})
    assert recruit(study, 2) == 2


def test_the_rule_never_passes_the_researchers_own_target(affectmap, make_study):
    study = make_study(images=2, target=11)
    affectmap("precision", "Test", "--margin", 0.1, "--stop", "means")
    assert recruit(study, 40) == 11


def test_a_few_raters_who_happen_to_agree_do_not_stop_a_study(affectmap, make_study):
    study = make_study(images=2, target=40)
    affectmap("precision", "Test", "--margin", 0.5, "--stop", "estimates")
    for _ in range(6):
        Visitor(study).agree().rate()
        watch_stopping_rules()
    assert Study.objects.get().design.goal == 40


@pytest.mark.parametrize("margin", ["0", "-1", "nan", "inf", "wide"])
def test_a_margin_that_is_no_margin_is_refused(affectmap, make_study, signed_in, margin):
    study = make_study()
    assert affectmap.refused("precision", "Test", "--margin", margin, "--stop", "means")
    page = signed_in.post(reverse("precision", args=[study.pk]), {"margin": margin, "stop": "plain"}, follow=True)
    assert "Give a margin above zero" in page.text and not hasattr(Study.objects.get(), "stopping_rule")
