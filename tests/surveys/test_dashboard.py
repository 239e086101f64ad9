import time
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

from surveys import quality
from surveys.models import Membership, Response
from surveys.selectors import coverage
from surveys.services.participation import exclude
from tests.participant import Visitor

NAMES = ["warm", "hard", "large"]


def take_part(study, grade_of, milliseconds=6000, reads_checks=True):
    visitor = Visitor(study).agree()
    for kind, value in visitor.participant.plan:
        form = visitor.form(**{name: grade_of(kind, value * (at + 1) % 5 + 1) for at, name in enumerate(NAMES)})
        if kind == Response.Kind.CHECK and not reads_checks:
            form["line-1"] = 3
        visitor.send(form | {"milliseconds": milliseconds})
    return visitor.participant


def test_each_kind_of_carelessness_is_flagged_with_its_evidence_and_nobody_is_excluded(
    affectmap, make_study, signed_in
):
    study = make_study(images=6, scales=["cold|warm", "soft|hard", "small|large"], checks=2, repeats=3)
    for _ in range(5):
        take_part(study, lambda kind, true: true)
    expected = {
        take_part(study, lambda kind, true: true, reads_checks=False): "Failed 2 of 2 attention checks",
        take_part(study, lambda kind, true: true, milliseconds=900): "Fast: 0.9 s an image, against a typical 6.0 s",
        take_part(study, lambda kind, true: 3): "Low agreement with others: r = 0.00, against a typical 1.00",
        take_part(
            study, lambda kind, true: (true + 1) % 5 + 1 if kind else true
        ): "Inconsistent: repeated images moved by 2.",
    }
    people = affectmap.table("table", "Test", "participants").set_index("participant")
    assert people["flags"].count() == 4 and people.excluded.isna().all()
    page = signed_in.get(reverse("participants", args=[study.pk])).text
    for participant, evidence in expected.items():
        assert people["flags"][participant.label].startswith(evidence) and evidence in page
    assert "carelessness from 4 participants" in signed_in.get(reverse("collect", args=[study.pk])).text


def test_agreement_is_with_the_others_whatever_the_bias_or_direction():
    grades = np.random.default_rng(0).normal(size=(5, 20, 1)) + np.arange(20)[:, None] / 5
    who, image = (pd.Series(index.ravel()) for index in np.indices((5, 20)))
    r = quality.agreement(who, image, grades.reshape(-1, 1), who != 4)
    assert r[0] == pytest.approx(np.corrcoef(grades[0, :, 0], grades[1:4, :, 0].mean(axis=0))[0, 1])
    both = np.column_stack([grades.ravel(), 9 - grades.ravel() + who])
    assert quality.agreement(who, image, both, who != 4).tolist() == pytest.approx(r.tolist())


def test_excluding_needs_a_reason_keeps_the_answers_and_can_be_undone(affectmap, make_study, signed_in):
    study = make_study()
    Visitor(study).agree().rate(warm=5)
    chosen, url = (
        {"participant": Visitor(study).agree().rate(warm=1).participant.pk},
        reverse("participants", args=[study.pk]),
    )

    def warmth():
        return set(affectmap.table("table", "Test", "norms").query("scale == 'cold|warm'")["mean"])

    assert "Give a reason" in signed_in.post(url, chosen, follow=True, HTTP_REFERER=f"http://testserver{url}").text
    assert warmth() == {3}
    assert "&lt;i&gt;Too fast" in signed_in.post(url, chosen | {"reason": "<i>Too fast"}, follow=True).text
    assert warmth() == {5} and Response.objects.count() == 8
    signed_in.post(url, chosen | {"include": ""})
    assert warmth() == {3}


def test_the_dashboard_follows_the_collection(make_study, signed_in):
    study = make_study(target=2)
    url = reverse("collect", args=[study.pk])
    assert "Nobody has started yet" in signed_in.get(url).text
    Visitor(study).agree().rate()
    Visitor(study).agree().rate(1)
    fragment = signed_in.get(url, headers={"HX-Request": "true"})
    assert fragment.context["statuses"] == {"finished": 1, "rating": 1} and fragment.context["minutes"] > 0
    assert "1 of 4 images have their 2 ratings" in fragment.text and "5 of 8 responses" in fragment.text
    assert "<html" not in fragment.text


def test_agreement_is_judged_among_those_who_rated_the_same_scales():
    r, grades = pd.Series([0.9] * 6 + [0.25] * 5), np.where(np.eye(2)[[0] * 6 + [1] * 5], 3, np.nan)
    assert quality.typical_agreement(r, pd.Series(range(11)), grades).tolist() == r.tolist()


def test_only_an_owner_can_erase_someone_who_asks_and_only_after_confirming(make_study, signed_in):
    study = make_study()
    form = {"participant": Visitor(study).agree().rate().participant.pk, "erase": ""}
    url = reverse("participants", args=[study.pk])
    assert "cannot be undone" in signed_in.post(url, form).text
    study.memberships.update(role=Membership.Role.EDIT)
    assert signed_in.post(url, form | {"confirmed": ""}).status_code == 403 and Response.objects.exists()
    study.memberships.update(role=Membership.Role.OWNER)
    signed_in.post(url, form | {"confirmed": ""})
    assert not Response.objects.exists()


def test_coverage_is_exact_while_participants_pass_from_recent_to_long_ago(make_study, monkeypatch):
    study = make_study(images=2, target=50, checks=0, repeats=0)
    finished = Visitor(study).agree().rate()
    Visitor(study).agree().rate(1)
    assert coverage.coverage(study).rated.sum() == 3
    later = time.time() + 3 * coverage.LONG_AGO.total_seconds()
    monkeypatch.setattr(coverage, "time", SimpleNamespace(time=lambda: later))
    assert coverage.coverage(study).rated.sum() == 3
    Visitor(study).agree().rate(1)
    assert coverage.coverage(study).rated.sum() == 4
    exclude(study, [finished.participant.pk], "Careless")
    assert coverage.coverage(study).rated.sum() == 2
