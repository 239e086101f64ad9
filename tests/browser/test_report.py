"""The report's parts that arrive from the workers, in Chromium against the production server."""

import re
import zipfile

from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from playwright.sync_api import expect

from surveys.models import Study
from tests.participant import Visitor


def test_from_the_analysis_through_its_intervals_and_groups_to_the_reviewers_download(researcher, import_panel):
    page, study = researcher, import_panel()
    page.goto(reverse("analyse", args=[study.pk]))
    page.get_by_role("button", name="Analyse").click()
    expect(page.get_by_role("heading", name="Loadings, with 95% intervals")).to_be_visible()
    expect(page.get_by_text("The means' reliability is excellent")).to_be_visible()
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".profiles strong").first).to_have_text("06.png")
    page.get_by_label("Find an image by name").fill("49")
    expect(page.locator(".profiles strong")).to_have_text(["49.png"])
    page.get_by_label("Name of F1").fill("Mood")
    page.get_by_role("button", name="Save the names").click()

    page.get_by_role("link", name="Groups").click()
    page.locator("form", has_text="Compare by gender").get_by_role("button", name="Compare").click()
    expect(page.get_by_role("columnheader", name=re.compile("F1: Mood"))).to_be_visible()
    assert not (results := Axe().run(page)).violations_count, results.generate_report()

    page.get_by_role("link", name="Export").click()
    page.get_by_role("button", name="Make the zip").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click(timeout=90_000)
    assert "F1 “Mood”" in zipfile.ZipFile(download.value.path()).read("documentation/methods.txt").decode()


def test_the_server_stops_a_study_with_no_page_open(researcher, make_study):
    page, study = researcher, make_study(images=2, target=40)
    page.goto(reverse("collect", args=[study.pk]))
    page.get_by_label("For a 95% margin of ±").fill("0.6")
    page.get_by_role("button", name="Stop when the means reach it").click()
    expect(page.get_by_text("Collecting stops when the plain means reach ±0.6")).to_be_visible()
    page.goto(reverse("studies"))
    for index in range(12):
        Visitor(study).agree().rate(warm=2 + 2 * (index % 2))
    for _ in range(150):
        if Study.objects.get().design.goal == 12:
            break
        page.wait_for_timeout(200)
    assert 'name="token"' not in Visitor(study).page.text
    page.goto(reverse("collect", args=[study.pk]))
    page.get_by_label("For a 95% margin of ±").fill("0.3")
    expect(
        page.get_by_text("Plain means reach ±0.3 on every scale at 47 ratings an image: about 35 more")
    ).to_be_visible()
