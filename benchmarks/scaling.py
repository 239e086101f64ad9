"""The main commands and pages on a study of a million ratings and 1,000 image files, and on one ten times the size.

Run as `python -m benchmarks.scaling [COMMAND...]`, where each COMMAND is one more to time, such as "annotate S".
The target is at most 12 times the time, in under 2 GB. The data are synthetic.
"""

import http.client
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.servers import affectmap_server
from surveys import presets

IMAGES, RATERS_EACH, IMAGES_EACH = 1000, 56, 100
COMMANDS = (
    "import S ratings.csv",
    "add S images",
    "analyse S",
    "table S norms",
    "precision S",
    "compare S gender",
    "search S warm",
    "map S map.html",
    "export S ratings_out.csv",
    "backup backup.zip",
)
PAGES = ("", "collect/", "analyse/", "analyse/reliability/", "map/", "map/data.json", "search/?q=warm", "export/")

Measure = tuple[str, float, float]  # of what, in seconds, and the peak gigabytes


def write_study(folder: Path, images: int) -> None:
    """A line for each rating. An image's mean colour is its place on three factors."""
    rng, scales = np.random.default_rng(0), presets.LANDSCAPE
    names, traits = [f"{at:05}.jpg" for at in range(images)], rng.standard_normal((images, 3))
    (folder / "images").mkdir()
    for name, colour in zip(names, 128 + 35 * traits, strict=True):
        pixels = rng.normal(colour, 25, (12, 16, 3)).clip(0, 255).astype(np.uint8)
        Image.fromarray(pixels).resize((640, 480)).save(folder / "images" / name)
    means = 3 + traits @ rng.normal(0, 0.4, (3, len(scales))) + rng.normal(0, 0.2, (images, len(scales)))
    shown = np.concatenate([rng.permutation(images) for _ in range(RATERS_EACH)])
    rater = np.arange(shown.size).repeat(len(scales)) // IMAGES_EACH
    columns = {
        "rater": rater,
        "gender": pd.Categorical.from_codes(rater % 2, pd.Index(["female", "male"])),
        "image": pd.Categorical.from_codes(shown.repeat(len(scales)), pd.Index(names)),
        "scale": pd.Categorical.from_codes(np.arange(rater.size) % len(scales), pd.Index(scales)),
        "rating": rng.normal(means[shown]).round().clip(1, 5).astype(int).ravel(),
    }
    pd.DataFrame(columns).to_csv(folder / "ratings.csv", index=False)


def commands(folder: Path) -> Iterator[Measure]:
    for command in (*COMMANDS, *sys.argv[1:]):
        start, line = time.perf_counter(), [sys.executable, "-m", "affectmap", *command.split()]
        with tempfile.TemporaryFile("w+") as said:
            process = subprocess.Popen(line, cwd=folder, stdout=subprocess.DEVNULL, stderr=said)
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                said.seek(0)
                raise RuntimeError(f"`{command}` failed:\n{said.read()}")
        yield command, time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def session() -> str:
    from affectmap.startup import start_django

    start_django()
    from django.conf import settings
    from django.test import Client

    from affectmap.accounts.services import site_owner

    (client := Client()).force_login(site_owner())
    return f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"


def pages(cookie: str) -> Iterator[Measure]:
    with affectmap_server() as server:
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=600)
        for page in PAGES:
            for visit in ("first", "again"):
                start = time.perf_counter()
                connection.request("GET", f"/studies/1/{page}", None, {"Cookie": cookie})
                (response := connection.getresponse()).read()
                if response.status >= 400:
                    raise RuntimeError(f"{page} gave {response.status}:\n{server.output}")
                peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[0]
                yield f"/{page}, {visit}", time.perf_counter() - start, int(peak) * 1024 / 1e9


def measured(images: int) -> Iterator[Measure]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["AFFECTMAP_DATA"] = str(Path(folder, "data"))
        # A child's peak memory starts from its parent's, so this process stays small.
        with ProcessPoolExecutor(1) as apart:
            apart.submit(write_study, Path(folder), images).result()
            yield from commands(Path(folder))
            cookie = apart.submit(session).result()
        yield from pages(cookie)


def main() -> None:
    usual = list(measured(IMAGES))
    print(f"{'':32}{'usual':>8}{'tenfold':>9}{'ratio':>7}{'GB':>6}")
    for (what, before, _), (_, after, peak) in zip(usual, measured(10 * IMAGES), strict=True):
        print(f"{what:32}{before:8.2f}{after:9.2f}{after / before:7.1f}{peak:6.2f}", flush=True)


if __name__ == "__main__":
    main()
