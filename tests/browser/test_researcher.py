"""The researcher's work, in Chromium against the production server."""

import csv
import io
import re
import shutil

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from playwright.sync_api import expect

from surveys.models import Stimulus, Study
from tests.browser.test_map import pictures
from tests.samples import write_images

PAIRS = ["cold|warm", "dark|bright", "sad|happy", "soft|hard", "light|heavy", "small|large"]


def tab(page, name):
    page.get_by_role("navigation", name="Study").get_by_role("link", name=name).click()


def test_from_creating_a_study_through_rating_it_to_the_map_and_a_search(researcher, new_page, tmp_path):
    page, names = researcher, [f"{index:02}.png" for index in range(20)]
    planted = np.repeat(np.indices((5, 4)).reshape(2, 20).T + 1, 3, axis=1) + np.random.default_rng(0).normal(
        0, 0.4, (20, 6)
    )
    feelings = dict(zip(names, planted.round().clip(1, 5).astype(int), strict=True))
    page.get_by_role("link", name="New study").click()
    page.get_by_label("Name of the study").fill("Swatches")
    page.get_by_label("Choose files").set_input_files([write_images(tmp_path, names) / name for name in names])
    page.get_by_label("Scales").fill("\n".join(PAIRS))
    page.get_by_role("button", name="Create the study").click()
    expect(page.get_by_text("Added 20 images.")).to_be_visible()
    tab(page, "Collect")
    page.get_by_role("button", name="Publish").click()
    link, study = page.get_by_label("Link for participants").input_value(), Study.objects.get()

    for _ in range(2):
        rater = new_page()
        rater.goto(link)
        rater.get_by_role("button", name="I agree").click()
        rater.get_by_role("button", name="Begin").click()
        for position, (_, stimulus) in enumerate(study.participants.latest("pk").plan, 1):
            expect(rater.locator("form:not(.waiting) #count")).to_have_text(f"{position} / 20")
            wanted = dict(zip(PAIRS, feelings[Stimulus.objects.get(pk=stimulus).name], strict=True))
            rater.wait_for_timeout(420)  # any sooner, a key is taken for a doubled one
            for legend in rater.locator("legend").all_text_contents():
                first, last = legend.split(" – ")
                rater.keyboard.press(str(wanted.get(f"{first}|{last}") or 6 - wanted[f"{last}|{first}"]))
        expect(rater.get_by_role("heading")).to_have_text("Thank you")
    expect(page.get_by_text("40 of 600 responses")).to_be_visible()  # with no reload

    tab(page, "Analyse")
    page.get_by_role("button", name="Analyse").click()
    expect(page.locator(".finding")).to_contain_text("Two factors")
    tab(page, "Map")
    name, place = next(iter(pictures(page).items()))
    page.mouse.move(*place)
    expect(page.locator("#tip")).to_have_text(name)
    expect(page.locator("#tip img")).to_have_js_property("naturalWidth", 96)
    page.mouse.click(*place)
    expect(page.locator("#profile h2")).to_have_text(name)
    expect(page.locator("#profile tbody tr").first).to_contain_text(f"{feelings[name][0]}.00")

    tab(page, "Search")
    page.get_by_role("link", name="cold", exact=True).click()
    hits = page.locator(".gallery strong")
    expect(hits).to_have_count(20)
    coldest = hits.all_text_contents()
    assert [feelings[name][0] for name in coldest] == sorted(each[0] for each in feelings.values())
    page.get_by_role("link", name=f"More like {coldest[6]}").click()
    expect(hits.first).not_to_have_text(coldest[0])
    assert hits.all_text_contents().index(coldest[6]) < 3
    page.go_back()
    expect(hits).to_have_text(coldest)


def test_importing_shows_how_the_columns_were_understood_before_saving(researcher, tmp_path):
    page = researcher
    (tmp_path / "r.csv").write_text("who;colour;pair;value\np1;a.png;cold|warm;2\np2;a.png;warm|cold;3,5\n")
    shutil.make_archive(tmp_path / "images", "zip", write_images(tmp_path / "images", ["set/a.png"]))
    page.get_by_role("link", name="Import ratings").click()
    page.get_by_label("Name of the study").fill("Imported")
    page.get_by_label("Ratings").set_input_files(tmp_path / "r.csv")
    page.get_by_label("Choose files").set_input_files(tmp_path / "images.zip")
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("alert")).to_contain_text("is known as the image")
    page.get_by_label("Meaning of colour").select_option("image")
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"the other way round.*give the range\.$"))
    page.get_by_label("Lowest possible rating").fill("1")
    page.get_by_label("Highest possible rating").fill("5")
    page.get_by_label("Meaning of who").select_option("rater")
    expect(page.get_by_role("heading", level=2)).to_contain_text("2 ratings of 1 image on 1 scale by 2 participants")
    assert not Study.objects.exists()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Added 1 image.")).to_be_visible()
    tab(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("link", name="norms.csv").click()
    assert next(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))["mean"] == "2.25"


def test_another_tools_export_asks_only_for_its_images(researcher, make_study, tmp_path):
    page, study = researcher, make_study(images=2, publish=False)
    header = "id,first [cold|warm],first [soft|hard],second [cold|warm],second [soft|hard]"
    (tmp_path / "lime.csv").write_text(f"{header}\n1,1,2,5,4\n2,2,2,4,4\n")
    page.goto(reverse("import-into", args=[study.pk]))
    page.get_by_label("Ratings").set_input_files(tmp_path / "lime.csv")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("[data-spread] input:visible")).to_have_count(2)
    page.get_by_label("Image for first").fill("sad_00.png")
    page.get_by_label("Image for second").fill("glad_01.png")
    page.get_by_role("button", name="Check again").click()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Imported 8 ratings of 2 images")).to_be_visible()
    assert study.stimuli.count() == 2


def test_every_design_form_saves_as_the_browser_sends_it(researcher, make_study):
    page, study = researcher, make_study(publish=False)
    page.goto(reverse("questions", args=[study.pk]))
    page.get_by_role("button", name="Add gender").click()
    expect(page.get_by_label("Question").first).to_have_value("What is your gender?")
    for name in ("scales", "task", "questions", "words", "recruiting"):
        page.goto(reverse(name, args=[study.pk]))
        page.get_by_role("button", name="Save").click()
        expect(page.locator(".messages")).to_have_text("Saved.")
    design = Study.objects.get().design
    assert (len(design.questions), design.wording) == (1, {})


def test_hundreds_of_images_go_up_as_a_folder_with_duplicates_spotted(researcher, tmp_path):
    page = researcher
    folder = write_images(tmp_path / "all", [f"{('cats', 'dogs')[index % 2]}/{index}.png" for index in range(300)])
    shutil.copy(folder / "cats/0.png", folder / "dogs/twin.png")
    (folder / "dogs/broken.jpg").write_bytes(b"not an image")
    page.goto(reverse("new-study"))
    page.get_by_label("Name of the study").fill("Pets")
    page.get_by_label("Choose a folder").set_input_files(folder)
    page.get_by_role("button", name="Valence and arousal").click()
    page.get_by_role("button", name="Create the study").click()
    expect(page.locator(".messages")).to_contain_text(re.compile(r"Added 300 images.*twin\.png.*broken\.jpg", re.S))
    expect(page.get_by_role("navigation", name="Categories")).to_contain_text("cats 150")
    assert Study.objects.get().scales.count() == 2


@pytest.mark.parametrize(("width", "scheme"), [(320, "light"), (1280, "dark")])
def test_every_page_fits_the_screen_and_passes_axe(affectmap, researcher, rated, width, scheme):
    affectmap("analyse", "Rated", "--rotation", "promax")
    affectmap("annotate", "Rated", "--features", "classic")
    page, image = researcher, rated.stimuli.first().pk
    page.set_viewport_size({"width": width, "height": 700})
    page.emulate_media(color_scheme=scheme)
    tabs = "images scales task questions words recruiting sharing manage collect participants analyse map export"
    tabs += " predictions properties reliability groups profiles"
    urls = [reverse(name) for name in ("studies", "new-study", "import", "people", "password", "sign-in")]
    urls += [reverse(name, args=[rated.pk]) for name in tabs.split()]
    urls += [reverse(name, args=[rated.pk, image]) for name in ("stimulus", "profile")]
    for url in [*urls, reverse("search", args=[rated.pk]) + f"?q=warm&more={image}"]:
        assert page.goto(url).ok
        expect(page.locator(".working, [hx-trigger=load]")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == width, url
        assert not (results := Axe().run(page)).violations_count, url + results.generate_report()
