"""Matched sets, in Chromium against the production server."""

import re
import zipfile

from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from playwright.sync_api import expect


def test_from_the_form_through_measuring_to_the_zip(researcher, rated):
    page = researcher
    page.goto(reverse("sets", args=[rated.pk]))
    page.get_by_label("Images in each").fill("8")
    page.get_by_label("soft–hard").check()
    page.get_by_label("mean luminance").check()
    page.get_by_role("button", name="Choose the sets").click()
    page.get_by_role("button", name="Measure 41 images").click()
    expect(page.get_by_role("heading", name=re.compile("2 sets of 8 differ in cold–warm"))).to_be_visible()
    shown = [image.get_attribute("alt") for image in page.locator(".gallery img").all()]
    assert not (results := Axe().run(page)).violations_count, results.generate_report()

    page.get_by_role("button", name="Make a zip").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    packed = [name.split("/")[1] for name in zipfile.ZipFile(download.value.path()).namelist() if "/" in name]
    assert packed == shown and len(shown) == 16
