"""Commands, pages and API routes on a study of a million ratings, and on one ten times the size.

python -m benchmarks.scaling [--one-grade] [--without-pixels]

The first has 1,000 image files and 10,000 unrated images. The target is at most 12 times the time, in under 2 GB.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .large_study import Researcher, add_unrated, credentials, write_study
from .servers import affectmap_server

IMAGES, UNRATED_EACH = 1000, 10
ON_RATINGS = (
    "import S ratings.csv",
    "add S images",
    "analyse S",
    "table S norms",
    "search S warm",
    "precision S",
    "compare S gender",
    "table S participants",
    "table S regions",
    "match S --differ cold|warm --match dark|bright",
    "map S map.html",
    "export S out.csv",
    "export S out.zip",
    "backup backup.zip",
)
ON_PIXELS = (
    "annotate S",
    "table S predictions",
    "search S warm --unrated --more-like 00001.jpg",
    "layers S --seen dark|bright --felt cold|warm",
    "robustness S",
)
PAGES = (
    *("", "design/images/", "collect/", "collect/participants/", "analyse/", "analyse/profiles/"),
    *("analyse/reliability/", "analyse/regions/", "analyse/groups/", "analyse/predictions/", "analyse/properties/"),
    *("map/", "map/data.json", "search/?q=warm", "sets/?differ=cold|warm", "export/", "tables/norms.csv"),
)
RATING = {"rater": "another", "image": "00001.jpg", "scale": "cold|warm", "rating": 3}
# A route, and what is posted to it. A job is timed until it is done.
ROUTES = (
    ("", None),
    ("/images", None),
    ("/tables/norms", None),
    ("/ratings", None),
    ("/ratings?offset=1000", None),
    ("/search", {"query": "warm, not dark"}),
    ("/spaces/latest", None),
    ("/comparisons", {"attribute": "gender"}),
    ("/spaces", {"rotation": "oblimin"}),
    ("/ratings", {"ratings": [RATING]}),
)

Measure = tuple[str, float, float]  # of what, in seconds, and the peak gigabytes


def commands(folder: Path, lines: Iterable[str]) -> Iterator[Measure]:
    for command in lines:
        start, line = time.perf_counter(), [sys.executable, "-m", "affectmap", *command.split()]
        with tempfile.TemporaryFile("w+") as said:
            process = subprocess.Popen(line, cwd=folder, stdout=subprocess.DEVNULL, stderr=said)
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                said.seek(0)
                raise RuntimeError(f"`{command}` failed:\n{said.read()}")
        yield command, time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def requests(headers: dict[str, str]) -> Iterator[Measure]:
    """The memory is the web process's peak so far."""
    asked: list[tuple[str, str, object]] = [
        (f"/{page}{visit}", f"/studies/1/{page}", None) for page in PAGES for visit in ("", ", again")
    ]
    asked += [(f"API {'POST' if given else 'GET'} {route}", f"/api/studies/1{route}", given) for route, given in ROUTES]
    with affectmap_server() as server:
        researcher = Researcher(server.port, headers)
        for what, path, given in asked:
            start = time.perf_counter()
            researcher.fetch(path, given)
            peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[0]
            yield what, time.perf_counter() - start, int(peak) * 1024 / 1e9


def measured(images: int, options: argparse.Namespace) -> Iterator[Measure]:
    with tempfile.TemporaryDirectory() as name:
        os.environ["AFFECTMAP_DATA"] = str((folder := Path(name)) / "data")
        # A child's peak memory starts from its parent's, so this process stays small.
        with ProcessPoolExecutor(1) as apart:
            apart.submit(write_study, folder, images, options.one_grade).result()
            yield from commands(folder, ON_RATINGS)
            if not options.without_pixels:
                apart.submit(add_unrated, UNRATED_EACH * images).result()
                yield from commands(folder, ON_PIXELS)
            headers = apart.submit(credentials).result()
        yield from requests(headers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--one-grade", action="store_true", help="a response has one grade, as in OASIS, and not 18")
    parser.add_argument("--without-pixels", action="store_true", help="leave out the encoder, which takes longest")
    options = parser.parse_args()
    usual = list(measured(IMAGES, options))
    print(f"{'':48}{'usual':>8}{'tenfold':>9}{'ratio':>7}{'GB':>6}")
    for (what, before, _), (_, after, peak) in zip(usual, measured(10 * IMAGES, options), strict=True):
        print(f"{what:48}{before:8.2f}{after:9.2f}{after / before:7.1f}{peak:6.2f}", flush=True)


if __name__ == "__main__":
    main()
