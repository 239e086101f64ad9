"""Clips, in Chromium against the production server."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from playwright.sync_api import expect

from surveys.models import Design, Response, Study
from surveys.services.studies import set_status
from tests.samples import day_and_night


def begin(page, study):
    page.goto(reverse("welcome", args=[study.code]))
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("button", name="Begin").click()
    expect(page.get_by_text("Please watch the clip to its end")).to_be_visible()
    page.wait_for_timeout(500)
    if (play := page.get_by_role("button", name="Play the clip")).is_visible():
        play.click()


def test_a_clip_is_rated_once_watched_and_then_its_path_opens(affectmap, researcher, new_page, tmp_path):
    affectmap("import", "S", *day_and_night(tmp_path))
    study = Study.objects.get()
    Design.objects.update(target=4, per_participant=1, allow_skip=True)  # only the clip is wanted
    set_status(study, Study.Status.OPEN)
    clip, rater = study.stimuli.get(name="dawn.mp4"), new_page(375, 700)
    begin(rater, study)
    expect(rater.get_by_role("radio").first).to_be_disabled()
    expect(rater.get_by_role("radio").first).to_be_enabled()
    assert rater.locator("video").evaluate("clip => clip.ended && !clip.controls && clip.videoWidth") == 96
    expect(rater.get_by_role("button", name="Watch again")).to_be_visible()
    rater.keyboard.type("33")
    expect(rater.get_by_role("heading")).to_have_text("Thank you")
    begin(skipper := new_page(), study)
    skipper.get_by_role("button", name="Skip").click()
    expect(skipper.get_by_role("heading")).to_have_text("Thank you")
    assert list(Response.objects.filter(stimulus=clip).order_by("pk").values_list("skipped", flat=True)) == [
        False,
        True,
    ]

    affectmap("annotate", "S", "--features", "classic")
    affectmap("analyse", "S")
    page = researcher
    page.goto(reverse("profile", args=[study.pk, clip.pk]))
    last = page.locator("[data-seek]").last
    expect(last.locator("img")).to_have_js_property("naturalWidth", 96)
    last.click()
    assert page.locator("video").evaluate("clip => clip.currentTime") == pytest.approx(
        float(last.get_attribute("data-seek"))
    )
    assert not (results := Axe().run(page)).violations_count, results.generate_report()
    page.get_by_role("link", name="See its path on the map").click()
    expect(page.locator("#drawn")).to_contain_text("path through")
