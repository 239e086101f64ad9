"""The map, in Chromium. Every image is one flat colour, so the screen itself says where each was drawn."""

import io
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from PIL import Image
from playwright.sync_api import expect

from surveys.models import Stimulus, Study
from surveys.services.studies import set_public

MARKUP = "<b>x</b></script>"


def settled(page):
    expect(page.locator("#plot[data-ready] + #overlay[data-settled]")).to_be_visible()


def patches(image, smallest, largest):
    """The middle of each whole patch of an image's colour that is of such a size, by the image's name."""
    pixels, found = np.array(image.convert("RGB"), dtype=np.int16), {}
    y, x = np.nonzero(np.ptp(pixels, axis=2) > 20)
    colours = pixels[y, x]
    for name, colour in Stimulus.objects.exclude(colour="").values_list("name", "colour"):
        own = np.abs(colours - np.array(list(bytes.fromhex(colour[1:])), np.int16)).max(axis=1) <= 2
        if own.any():
            width, height = np.ptp(x[own]) + 1, np.ptp(y[own]) + 1
            if smallest <= width <= largest and abs(width - height) <= 1 and own.sum() > 0.6 * width * height:
                found[name] = (x[own].min() + width / 2, y[own].min() + height / 2)
    return found


def screen(page, **options):
    settled(page)
    return Image.open(io.BytesIO(page.screenshot(**options)))


def pictures(page):
    return patches(screen(page), 20, 150)


def points(page):
    """As Plotly drew them."""
    return patches(screen(page, style="#overlay { opacity: 0 }"), 3, 16)


def assert_pictures_sit_on_points(page):
    shown, dots = pictures(page), points(page)
    offsets = [np.hypot(*np.subtract(shown[name], dots[name])) for name in shown.keys() & dots.keys()]
    assert len(offsets) >= 4 and np.median(offsets) < 1.2 and max(offsets) < 3
    return shown


def drag(page, *places):
    page.mouse.move(*places[0])
    page.mouse.down()
    for place in places[1:]:
        page.mouse.move(*place, steps=2)
    page.mouse.up()


def menu(page, name):
    page.locator("summary", has_text=name).click()


def asked(page):
    return {name: value for name, (value,) in parse_qs(urlsplit(page.url).query).items()}


@pytest.fixture
def page(affectmap, researcher, rated):
    affectmap("analyse", "Rated")
    researcher.emulate_media(reduced_motion="reduce")
    researcher.map_url = reverse("map", args=[rated.pk])
    return researcher


def test_pictures_sit_on_their_points_after_turning_and_filtering_and_the_url_restores_it_all(page):
    page.goto(page.map_url)
    before = assert_pictures_sit_on_points(page)
    name, (x, y) = next(iter(before.items()))
    page.mouse.move(x, y)
    expect(page.locator("#tip")).to_have_text(name)
    drag(page, (x, y), (x + 90, y + 25))
    page.wait_for_url("**camera=**")
    turned = assert_pictures_sit_on_points(page)
    assert max(abs(turned[each][0] - before[each][0]) for each in turned.keys() & before.keys()) > 15
    assert set(asked(page)) == {"camera"}, "a drag neither chooses nor selects"

    menu(page, "Axes")
    page.get_by_label("Up", exact=True).select_option(label="soft – hard")
    menu(page, "Filter")
    page.get_by_label("Name contains").fill("1")
    expect(page.locator("#tally")).to_have_text("13 of 40 images shown")
    menu(page, "Filter")
    filtered = assert_pictures_sit_on_points(page)
    assert all("1" in name for name in filtered)

    page.reload()
    restored = pictures(page)
    assert len(both := restored.keys() & filtered.keys()) >= 4
    assert np.array([restored[each] for each in both]) == pytest.approx(np.array([filtered[e] for e in both]), abs=1.5)


def test_a_click_opens_the_profile_with_its_region_and_a_neighbour_can_be_chosen(page):
    page.goto(page.map_url + "?view=2d")
    name, place = next(iter(pictures(page).items()))
    page.mouse.click(*place)
    expect(page.locator("#profile h2")).to_have_text(name)
    expect(page.locator("#drawn")).to_contain_text("95%")
    neighbour = page.locator("#profile [data-stimulus]").first
    wanted = Stimulus.objects.get(pk=neighbour.get_attribute("data-stimulus"))
    neighbour.click()
    expect(page.locator("#profile h2")).to_have_text(wanted.name)
    assert asked(page)["image"] == str(wanted.pk)


def test_without_webgl_the_map_is_flat_and_a_lasso_selects_what_it_encloses(page):
    page.add_init_script("""{
        const get = HTMLCanvasElement.prototype.getContext;
        HTMLCanvasElement.prototype.getContext = function (kind) {
            return kind === "2d" ? get.call(this, kind) : null;
        };
    }""")
    page.goto(page.map_url)
    expect(page.get_by_text("no WebGL")).to_be_visible()
    settled(page)
    drag(page, (400, 450), (430, 440))
    page.wait_for_url("**window=**")
    assert "among" not in asked(page)
    assert_pictures_sit_on_points(page)
    boxes = page.locator("#plot .point").evaluate_all(
        "all => all.map(each => [each.__data__.id, each.getBoundingClientRect()])"
    )
    centres = {int(pk): (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for pk, box in boxes}
    page.get_by_role("button", name="Lasso").click()
    drag(page, (200, 330), (450, 330), (450, 640), (200, 640))
    inside = {pk for pk, (x, y) in centres.items() if 200 < x < 450 and 330 < y < 640}
    expect(page.locator("#selected")).to_have_text(f"{len(inside)} images selected")
    assert set(np.cumsum([int(step, 36) for step in asked(page)["among"].split(".")])) == inside
    with page.expect_download() as download:
        page.get_by_role("link", name="Table as CSV").click()
    listed = download.value.path().read_text("utf-8-sig")
    assert {each.pk for each in Stimulus.objects.all() if each.name in listed} == inside


def test_the_table_is_sorted_paged_and_selected_by_keyboard(page, rated):
    page.goto(page.map_url + "?view=2d&x=S1")
    settled(page)
    page.get_by_label("2D").press("ArrowRight")
    names, warmest = page.locator("#rows tbody th"), rated.means["cold|warm"].sort_values(ascending=False).index
    page.get_by_role("button", name="cold – warm").press("Enter")
    expect(names.first).to_have_text(warmest[-1])
    page.keyboard.press("Enter")
    expect(names).to_have_text(list(warmest[:25]))
    page.get_by_role("button", name="Next").press("Enter")
    expect(names).to_have_text(list(warmest[25:]))
    page.get_by_label(f"Select {warmest[25]}").press("Space")
    expect(page.locator("#selected")).to_have_text("1 image selected")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#profile h2")).to_have_text(warmest[25])
    assert not (results := Axe().run(page)).violations_count, results.generate_report()


def test_a_search_lights_its_results_and_dims_the_rest(page, rated):
    page.goto(page.map_url + "?view=2d")
    everything = set(pictures(page))
    page.get_by_label("Light up a search").fill("warm")
    page.keyboard.press("Enter")
    expect(page.locator("#said")).to_contain_text("40 best results lit")

    few = sorted(everything)[:3]
    found = {"ids": list(rated.stimuli.filter(name__in=few).values_list("pk", flat=True)), "note": "Like that one."}
    page.route("**/search/?q=&like=7&json", lambda route: route.fulfill(json=found))
    page.goto(page.map_url + "?view=2d&like=7")
    assert set(few) >= set(pictures(page)) != set()
    page.get_by_role("button", name="Clear the search").click()
    expect(page.locator("#said")).to_be_hidden()
    assert len(pictures(page)) > 6


def test_a_large_collection_is_sampled_but_filtered_whole_and_fetches_few_pictures(page, rated):
    scene, count = page.request.get(reverse("map-data", args=[rated.pk])).json(), 20_000
    images = {"id": list(range(count)), "name": [f"#{at}" for at in range(count)], "colour": ["#888888"] * count}
    scene |= {"total": count, "images": images | {"category": [-1] * count}}
    for axis, values in zip(scene["axes"], np.random.default_rng(0).normal(size=(8, count)), strict=True):
        axis["values"] = values.round(3).tolist()
    unanswered = []
    page.route("**/data.json", lambda route: route.fulfill(json=scene))
    page.route("**/thumbnail", lambda route: unanswered.append(route))
    page.goto(page.map_url + "?view=2d")
    expect(page.locator("#tally")).to_contain_text("3,000 of 20,000 images shown")
    menu(page, "Filter")
    page.get_by_label("Name contains").fill("#199")
    expect(page.locator("#tally")).to_have_text("111 of 20,000 images shown")
    assert len(unanswered) == 6
    for route in unanswered[:]:
        route.abort()
    page.unroute_all(behavior="ignoreErrors")


def test_figures_hold_the_pictures_on_their_points_and_say_that_data_is_simulated(page):
    Study.objects.update(simulated=True)
    page.goto(page.map_url)
    shown, stage = pictures(page), page.locator("#stage").bounding_box()
    menu(page, "Save")
    files = {}
    for kind in ("PNG", "SVG"):
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Figure as {kind}").click()
        files[kind] = download.value.path()
    saved = patches(Image.open(files["PNG"]).reduce(4), 20, 150)
    both = saved.keys() & shown.keys()
    assert len(both) >= 4
    for name in both:
        assert np.add(saved[name], (stage["x"], stage["y"])) == pytest.approx(shown[name], abs=2)
    svg = ElementTree.parse(files["SVG"]).getroot()
    assert {"Simulated data", "warm", "cold", "small", "large"} <= set(svg.itertext())
    assert len(svg.findall(".//{*}image")) > len(shown)


def test_the_offline_file_needs_no_network_and_keeps_text_as_text(affectmap, chromium, rated, tmp_path):
    rated.scales.filter(position=0).update(high=MARKUP)
    rated.touch()
    affectmap("analyse", "Rated")
    affectmap("map", "Rated", file := tmp_path / "map.html")
    with chromium.new_context(offline=True, reduced_motion="reduce") as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith(("file:", "data:", "blob:")) or faults.append(sent.url))
        page.goto(file.as_uri() + "?x=S1")
        name, place = next(iter(assert_pictures_sit_on_points(page).items()))
        page.mouse.click(*place)
        expect(page.locator("#profile h2")).to_have_text(name)
        page.get_by_label("2D").check()
        expect(page.locator(".xtitle")).to_have_text(f"cold – {MARKUP}")
    assert not faults


def test_a_stranger_can_tap_the_public_map_of_a_study_without_files(affectmap, import_panel, new_page):
    study = import_panel()
    affectmap("analyse", "Panel")
    affectmap("compare", "Panel", "gender")
    set_public(study, True)
    page = new_page(375, 800, has_touch=True, reduced_motion="reduce")
    page.goto(reverse("map", args=[study.public_code]) + f"?view=2d&name=07&colour=G{study.comparisons.get().pk}")
    settled(page)
    point = page.locator("#plot .point").bounding_box()
    page.touchscreen.tap(point["x"] + point["width"] / 2, point["y"] + point["height"] / 2)
    expect(page.locator("#profile h2")).to_have_text("07.png")
    expect(page.locator("#drawn")).to_contain_text("intervals of its pooled estimate")
    assert "gender" not in page.content() and f"/studies/{study.pk}/" not in page.content()
