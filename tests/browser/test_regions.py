"""The regions and the wheel, in Chromium."""

import numpy as np
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from playwright.sync_api import expect

from surveys.models import Study
from tests.browser.test_map import asked, menu, settled
from tests.emotionspace.test_regions import cloud, on_scales


def test_the_page_leads_to_a_map_that_draws_and_filters_the_regions(affectmap, researcher, tmp_path):
    points = np.repeat([[3, 0], [-2, 3], [-2, -3]], [40, 30, 20], axis=0) + 0.5 * cloud(90)
    on_scales(points).to_csv(tmp_path / "means.csv", index_label="image")
    affectmap("import", "Planted", tmp_path / "means.csv", "--range", -20, 20)
    affectmap("analyse", "Planted")
    page = researcher
    page.goto(reverse("regions", args=[Study.objects.get().pk]))
    expect(page.get_by_role("heading", name="The images fall into 3 regions")).to_be_visible()
    expect(page.locator(".wheel text", has_text="<b>wild</b>")).to_be_visible()
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()

    page.get_by_role("link", name="See the map").click()
    expect(page.locator("#drawn")).to_contain_text("Each ellipsoid holds 68%")
    expect(page.locator("#legend .swatch")).to_have_count(3)
    menu(page, "Filter")
    page.locator("#region").select_option(index=2)
    expect(page.locator("#tally")).to_have_text("30 of 90 images shown")
    page.get_by_label("2D").check()
    expect(page.locator("#drawn")).to_contain_text("Each ellipse holds 68%")
    settled(page)
    assert set(asked(page)) == {"view", "colour", "regions", "region"}
