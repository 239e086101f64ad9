"""Searching, in Chromium against the production server."""

from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from playwright.sync_api import expect


def test_feedback_by_key_changes_the_ranking_in_place_and_can_be_undone_and_saved(researcher, rated):
    page = researcher
    page.goto(reverse("search", args=[rated.pk]))
    page.get_by_label("Adjectives", exact=True).press_sequentially("happy, very wa")
    assert page.eval_on_selector_all("#adjectives option", "all => all.map(each => each.value)") == ["happy, very warm"]
    page.keyboard.type("rm\n")
    hits = page.locator(".hits strong")
    expect(hits).to_have_count(24)
    before = hits.all_text_contents()
    page.evaluate("window.isSamePage = true")
    for key in ("ArrowRight", "ArrowRight", "l"):
        page.keyboard.press(key)
    expect(hits.nth(1)).not_to_have_text(before[1])
    expect(page.locator(".hits .frame").nth(1)).to_be_focused()
    assert before[1] not in hits.all_text_contents()[:6]
    after = hits.all_text_contents()
    page.get_by_role("link", name=f"More like {after[9]}").click()
    expect(page.locator(".marks .frame")).to_have_count(2)
    assert hits.all_text_contents().index(after[9]) < 5
    assert not (results := Axe().run(page)).violations_count, results.generate_report()
    page.keyboard.press("u")
    expect(hits).to_have_text(after)
    assert page.evaluate("window.isSamePage")

    page.locator("summary", has_text="Save").click()
    page.get_by_label("Name of the search").fill("Cosy")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="cold", exact=True).click()
    page.get_by_role("link", name="Cosy").click()
    expect(hits).to_have_text(after)
