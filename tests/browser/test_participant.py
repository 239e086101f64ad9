"""The participant's journey in Chromium, with everything that can go wrong on the way."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from surveys import presets
from surveys.grades import unpack
from surveys.models import Participant, Response
from surveys.services import deleting
from surveys.services.stimuli import change_stimulus

NEXT = {"role": "button", "name": "Next", "exact": True}


@pytest.fixture
def job_workers():
    return 0


def begin(page, study):
    page.goto(f"/rate/{study.code}/")
    page.get_by_role("button", name="I agree").dblclick()
    page.get_by_role("button", name="Begin").click()
    return page


def at(page, number):
    """Wait until this trial can be rated."""
    expect(page.locator("form:not(.waiting) #count")).to_have_text(re.compile(f"^{number} /"))


def rate(page, *numbers):
    """Give each of these trials its own number as a grade, so that a mix-up would show."""
    for number in numbers:
        at(page, number)
        page.keyboard.type(str(number) * page.locator(".line").count())


def assert_finished(page, trials=4):
    expect(page.get_by_role("heading")).to_have_text("Thank you")
    participant = Participant.objects.get()
    grades = unpack(list(participant.responses.order_by("position").values_list("grades", flat=True)), 2)
    shown = [[6 - row[scale] if swapped else row[scale] for scale, swapped in participant.layout] for row in grades]
    assert shown == [[number] * 2 for number in range(1, trials + 1)]


def stored(page, count):
    for _ in range(300):
        if Response.objects.count() == count:
            return
        page.wait_for_timeout(50)
    raise AssertionError(f"{Response.objects.count()} responses are stored, not {count}")


def test_a_reload_keeps_the_place_and_the_unsent_ticks(new_page, make_study):
    page = begin(new_page(), make_study())
    rate(page, 1)
    at(page, 2)
    page.keyboard.press("2")
    page.reload()
    at(page, 2)
    expect(page.locator(":checked")).to_have_count(1)
    page.keyboard.press("2")
    rate(page, 3, 4)
    assert_finished(page)
    assert page.evaluate("localStorage.length") == 0


def test_a_reload_before_an_answer_arrives_still_delivers_it(new_page, make_study):
    # Not by page.route, which lets a request through while the page is unloading.
    (page := new_page()).add_init_script("""{
        const send = fetch;
        window.fetch = (to, how) => how?.method === "POST" && !sessionStorage.online ? Promise.reject() : send(to, how);
    }""")
    rate(begin(page, make_study()), 1, 2)
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    at(page, 3)
    assert not Response.objects.exists()
    page.evaluate("sessionStorage.online = true")
    rate(page, 3, 4)
    assert_finished(page)


def test_back_and_forward_return_to_the_same_place(new_page, make_study):
    page = begin(new_page(), make_study())
    rate(page, 1, 2)
    while "/rate/" not in page.url:
        page.go_back()
    page.get_by_role("link", name="Continue where I left off").click()
    rate(page, 3, 4)
    assert_finished(page)
    page.go_back()
    page.go_forward()
    assert_finished(page)


def test_a_double_tap_answers_or_skips_one_image_only(new_page, make_study):
    page = begin(new_page(375, 667), make_study(allow_skip=True))
    at(page, 1)
    for line in page.locator(".line").all():
        line.get_by_role("radio").first.check()
    page.get_by_role(**NEXT).dblclick(delay=60)
    at(page, 2)
    expect(page.get_by_role("alert")).to_be_hidden()
    page.wait_for_timeout(500)
    page.get_by_role("button", name="Skip").dblclick(delay=60)
    stored(page, 2)
    page.wait_for_timeout(500)
    at(page, 3)
    assert list(Response.objects.order_by("position").values_list("skipped", flat=True)) == [False, True]


def test_a_doubled_key_does_not_rate_the_next_image(new_page, make_study):
    page = begin(new_page(), make_study(scales=["cold|warm"]))
    at(page, 1)
    page.keyboard.type("44", delay=90)
    page.wait_for_timeout(500)
    at(page, 2)
    page.keyboard.press("4")
    at(page, 3)


def test_a_skipped_image_is_not_shown_again_even_offline(new_page, make_study):
    page = begin(new_page(), make_study(images=1, repeats=1, allow_skip=True))
    at(page, 1)
    page.wait_for_timeout(500)
    page.context.set_offline(True)
    page.get_by_role("button", name="Skip").click()
    expect(page.get_by_text("Saving your answers")).to_be_visible()
    page.context.set_offline(False)
    expect(page.get_by_role("heading")).to_have_text("Thank you")
    assert Response.objects.filter(skipped=True).count() == 2


def test_two_tabs_keep_in_step(new_page, make_study):
    first = begin(new_page(), make_study())
    rate(first, 1)
    second = first.context.new_page()
    second.goto(first.url)
    rate(second, 2)
    rate(first, 3)
    rate(second, 4)
    assert_finished(first)
    assert_finished(second)


def test_a_second_device_that_lags_behind_changes_no_answer(new_page, make_study):
    first = begin(new_page(), make_study())
    (second := new_page()).goto(first.url)
    at(second, 1)
    rate(first, 1, 2)
    stored(first, 2)
    second.keyboard.type("55")
    rate(second, 3, 4)
    assert_finished(second)


def test_a_minute_offline_loses_nothing_and_the_code_waits_for_the_last_answer(new_page, make_study):
    page = new_page()
    page.clock.install()
    begin(page, make_study(completion_code="DONE42"))
    at(page, 1)
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    rate(page, 1, 2, 3, 4)
    for _ in range(30):
        page.clock.run_for(2000)
    expect(page.get_by_text("No connection")).to_be_visible()
    expect(page.get_by_text("Saving your answers")).to_be_visible()
    assert "DONE42" not in page.content() and not Response.objects.exists()
    page.context.set_offline(False)
    assert_finished(page)
    expect(page.get_by_text("DONE42")).to_be_visible()


def test_an_answer_that_meets_a_deleted_study_is_stored_once_the_study_is_back(new_page, make_study):
    page = begin(new_page(), study := make_study())
    at(page, 1)
    page.wait_for_load_state("networkidle")
    deleting.delete_study(study)
    rate(page, 1)
    expect(page.get_by_text("no longer available")).to_be_visible()
    deleting.undo_deletion(study)
    page.reload()
    rate(page, 2, 3, 4)
    assert_finished(page)


def test_an_answer_whose_reply_was_lost_is_stored_once(new_page, make_study):
    page = begin(new_page(), make_study())
    at(page, 1)
    page.route("**/p/*/", lambda route: (route.fetch(), route.fulfill(status=502, body="Bad gateway")), times=2)
    rate(page, 1, 2, 3, 4)
    assert_finished(page)


def test_a_server_restart_loses_nothing(new_page, make_study, server):
    page = begin(new_page(), make_study())
    rate(page, 1)
    page.wait_for_load_state("networkidle")
    server.kill()
    rate(page, 2, 3)
    expect(page.get_by_text("No connection")).to_be_visible()
    server.start()
    rate(page, 4)
    assert_finished(page)


def test_with_a_slow_network_the_next_image_needs_no_request_and_only_a_few_are_fetched(new_page, make_study):
    page, fetched = new_page(), []
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    conditions = {"offline": False, "latency": 300, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", conditions)
    page.on("requestfinished", lambda request: re.search(r"/p/.*/\d+$", request.url) and fetched.append(request.url))
    begin(page, make_study(images=40))
    at(page, 1)
    page.wait_for_load_state("networkidle")
    assert len(fetched) == 5
    # Before the browser has painted once, and so before any request could have returned.
    swap = """async () => {
        const before = document.querySelector("#shown img").src;
        for (const key of "33") dispatchEvent(new KeyboardEvent("keydown", { key }));
        await new Promise(requestAnimationFrame);
        const image = document.querySelector("#shown img");
        return image.src !== before && image.complete && !document.querySelector(".lines").disabled;
    }"""
    assert page.evaluate(swap)


def test_the_scales_wait_for_an_image_that_fails_to_load(new_page, make_study):
    page = new_page()
    page.route(re.compile(r"/p/.*/0$"), lambda route: route.abort())
    begin(page, make_study())
    expect(page.get_by_role("radio").first).to_be_disabled()
    page.keyboard.type("55")
    page.unroute(re.compile(r"/p/.*/0$"))
    rate(page, 1, 2, 3, 4)
    assert_finished(page)


def test_it_works_when_the_browser_forbids_storage(new_page, make_study):
    page = new_page()
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error('denied') } })")
    rate(begin(page, make_study()), 1, 2, 3, 4)
    assert_finished(page)


def test_it_works_without_javascript_back_button_included(new_page, make_study):
    page = begin(new_page(java_script_enabled=False), make_study())
    for number in range(1, 5):
        expect(page.get_by_role("img")).to_be_visible()
        for line in page.locator(".line").all():
            line.get_by_role("radio").nth(number - 1).check()
        page.get_by_role(**NEXT).click()
        if number == 2:
            expect(page.locator("#count")).to_have_text("3 / 4")
            page.go_back()
            expect(page.locator("#count")).to_have_text("3 / 4")
    assert_finished(page)


@pytest.mark.parametrize("script", [True, False])
def test_the_image_is_hidden_after_its_viewing_time(new_page, make_study, script):
    page = begin(new_page(java_script_enabled=script), make_study(viewing_seconds=1.5))
    for _ in range(2):
        expect(page.locator("#shown img")).to_be_visible()
        expect(page.locator("#shown img")).to_be_hidden()
        for line in page.locator(".line").all():
            line.get_by_role("radio").first.check()
        page.get_by_role(**NEXT).click()
    stored(page, 2)
    assert all(1400 < response.milliseconds < 30_000 for response in Response.objects.all())


def test_practice_checks_repeats_and_the_emotion_can_all_be_done_by_key(new_page, make_study):
    study = make_study(images=3, checks=1, repeats=1, emotions=["awe", "fear"])
    change_stimulus(study.stimuli.first(), category="", practice=True)
    page = begin(new_page(), study)
    for number, (kind, value) in enumerate(Participant.objects.get().plan, 1):
        at(page, number)
        expect(page.get_by_text("Practice")).to_be_visible(visible=kind == Response.Kind.PRACTICE)
        if kind == Response.Kind.CHECK:
            expect(page.locator("#shown")).to_contain_text(f"choose {value} on every line")
        page.wait_for_timeout(450)
        page.keyboard.type(f"{value}{value}" if kind == Response.Kind.CHECK else "332")
    expect(page.get_by_role("heading")).to_have_text("Thank you")
    assert sorted(Response.objects.values_list("kind", "emotion")) == [(0, 1), (0, 1), (1, 1), (2, 1), (3, None)]


def test_withdrawing_erases_the_answers_on_the_server_and_in_the_browser(new_page, make_study):
    page = begin(new_page(), make_study())
    rate(page, 1)
    stored(page, 1)
    page.get_by_role("link", name="Withdraw").click()
    page.get_by_role("button", name="Erase my answers").click()
    expect(page.get_by_text("have been erased")).to_be_visible()
    page.wait_for_load_state()
    assert not Participant.objects.exists() and page.evaluate("localStorage.length") == 0


@pytest.mark.parametrize(("width", "height", "grades"), [(320, 568, 5), (320, 568, 9), (568, 320, 5), (1440, 900, 7)])
def test_every_page_fits_keeps_the_image_in_view_and_passes_axe(new_page, make_study, width, height, grades):
    scales = [*presets.LANDSCAPE, "unverhältnismäßig|außergewöhnlich", "elegant"]
    extras = {"questions": [presets.QUESTIONS["age"]], "allow_skip": True, "completion_code": "DONE42"}
    study = make_study(1, scales, grades, presets.EMOTIONS, **extras)
    page = new_page(width, height, color_scheme="dark")

    def check():
        assert page.evaluate(
            "[...document.querySelectorAll('html, .lines')].every(e => e.scrollWidth <= e.clientWidth)"
        )
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(228, 228, 228)"
        assert not (results := Axe().run(page)).violations_count, results.generate_report()

    page.goto(f"/rate/{study.code}/")
    check()
    page.get_by_role("button", name="I agree").click()
    page.get_by_label("Prefer not to say").check()
    check()
    page.get_by_role("button", name="Begin").click()
    at(page, 1)
    expect(page.locator(":checked")).to_have_count(0)
    check()
    for line in page.locator(".line").all():
        line.get_by_role("radio").last.check()
        target = line.locator("label").last.bounding_box()
        assert target["width"] >= 24 and target["height"] >= 40
        expect(page.locator("#shown img")).to_be_in_viewport(ratio=1)
    page.get_by_role(**NEXT).click()
    expect(page.get_by_role("alert")).to_be_visible()
    check()
    page.get_by_label("fear").check()
    page.get_by_role(**NEXT).click()
    expect(page.get_by_text("DONE42")).to_be_visible()
    check()
    page.get_by_role("link", name="Withdraw").click()
    expect(page.get_by_role("heading")).to_have_text("Withdraw")
    check()
