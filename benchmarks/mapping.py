"""How quickly the map of a very large study opens and turns, in headless Chromium. All of it is synthetic.

python -m benchmarks.mapping [--rated N] [--unrated N]
"""

import argparse
import io
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from affectmap.startup import start_django

from .large_study import write_study
from .scaling import commands
from .servers import affectmap_server

PICTURES = 200
# The time that scripts take in each frame, which is what a real graphics card would not shorten.
TIME_FRAMES = """{
    const request = requestAnimationFrame;
    window.frameTimes = [];
    window.requestAnimationFrame = (work) => request((now) => {
        const start = performance.now();
        work(now);
        frameTimes.push(performance.now() - start);
    });
}"""


def add_predicted(count: int) -> None:
    """Noisy copies of the rated images' means stand in for predictions, which the map draws however they were made."""
    from emotionspace.models import Annotation
    from emotionspace.selectors.norms import study_norms
    from surveys.models import Stimulus, Study

    study, rng = Study.objects.get(), np.random.default_rng(0)
    colours = (f"#{each:06x}" for each in rng.integers(2**24, size=count))
    added = Stimulus.objects.bulk_create(
        Stimulus(study=study, name=f"new-{at:06}.jpg", colour=colour) for at, colour in enumerate(colours)
    )
    study.touch()
    estimate = rng.normal(rng.choice(study_norms(study).mean, count), 0.3).astype(np.float32)
    result = {
        "unrated": np.array([each.pk for each in added]),
        "estimate": estimate,
        "low": estimate - 0.5,
        "high": estimate + 0.5,
        "predictable": np.ones(estimate.shape[1], bool),
        "unlike": np.zeros(count, bool),
    }
    Annotation.holding(result, study=study, options={"features": "classic"}, input_hash="").save()


def add_pictures() -> None:
    """A few files, which the images share."""
    from django.core.files import File
    from django.core.files.storage import default_storage
    from django.db.models import CharField, F
    from django.db.models.functions import Cast

    from surveys import media
    from surveys.models import Stimulus

    rng = np.random.default_rng(0)
    for digest in map(str, range(100, 100 + PICTURES)):
        Image.fromarray(rng.integers(256, size=(3, 4, 3), dtype=np.uint8)).resize((360, 270)).save(
            jpeg := io.BytesIO(), "JPEG", quality=85
        )
        default_storage.save(media.location("thumbnail", digest), File(jpeg))
    Stimulus.objects.update(digest=Cast(F("pk") % PICTURES + 100, CharField()))


def timed(page: Page, doing: str, action: Callable[[], object], until: str = "#overlay[data-settled]") -> None:
    start = time.perf_counter()
    action()
    page.wait_for_selector(until, state="attached")
    print(f"{doing}: {time.perf_counter() - start:.1f} s ({page.inner_text('#tally')})")


def explore(page: Page) -> None:
    for doing in ("Open, on a server just started", "Open again"):
        timed(page, doing, lambda: page.goto("/studies/1/map/"), "#plot[data-ready]")
        timed(page, "  and every picture", lambda: None)
    sent = page.evaluate("performance.getEntries().filter(each => /data.json/.test(each.name))")
    print(f"Data sent: {sum(each['encodedBodySize'] for each in sent) / 1e6:.1f} MB")
    page.mouse.move(400, 500)
    page.mouse.down()
    page.evaluate("frameTimes.length = 0")
    page.mouse.move(600, 520, steps=30)
    busy = [each for each in page.evaluate("frameTimes") if each > 1]
    page.mouse.up()
    print(f"Scripts in a frame while turning: median {np.median(busy):.0f} ms")
    page.wait_for_selector("#overlay[data-settled]")
    print(f"Script memory: {page.evaluate('performance.memory.usedJSHeapSize') / 1e6:.0f} MB")
    page.locator("#filter summary").click()
    timed(page, "Filter by name", lambda: page.fill("#name", "0999"), "#filter.active")
    page.click("#unfilter")
    expect(page.locator("#filter.active")).to_have_count(0)
    timed(page, "Sort the table", lambda: page.get_by_label("Table", exact=True).check(), "#rows table")


def run() -> None:
    from affectmap.accounts.models import Link
    from affectmap.accounts.services import new_link, site_owner

    link = new_link(Link.Purpose.SIGN_IN, site_owner())
    with affectmap_server() as server, sync_playwright() as playwright:
        path, flags = shutil.which(os.environ.get("CHROMIUM", "chromium")), ["--enable-unsafe-swiftshader"]
        browser = playwright.chromium.launch(executable_path=path, args=[*flags, "--disable-background-networking"])
        page = browser.new_page(base_url=server.url, viewport={"width": 1400, "height": 900})
        page.add_init_script(TIME_FRAMES)
        page.goto(link)
        explore(page)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rated", type=int, default=1_000)
    parser.add_argument("--unrated", type=int, default=99_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["AFFECTMAP_DATA"] = str((folder := Path(scratch)) / "data")
        write_study(folder, options.rated)
        list(commands(folder, ["import S ratings.csv", "analyse S"]))
        start_django()
        add_predicted(options.unrated)
        add_pictures()
        seconds = next(commands(folder, ["map S map.html"]))[1]
        print(f"Offline file: {(folder / 'map.html').stat().st_size / 1e6:.1f} MB in {seconds:.1f} s")
        run()
