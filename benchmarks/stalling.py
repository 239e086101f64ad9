"""How long participants wait while a researcher analyses the very study that they are rating.

python -m benchmarks.stalling [--images N]
"""

import argparse
import os
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from affectmap.startup import start_django

from .large_study import Researcher, credentials, write_study
from .participants import Participant
from .servers import affectmap_server

PARTICIPANTS, PAGES, PAUSE_SECONDS, LEAST_SECONDS = 20, 40, 0.5, 15
API, PAGE = "/api/studies/1", "/studies/1"


def open_study(folder: Path) -> str:
    """Gives the participants' link."""
    start_django()
    from affectmap.accounts.services import site_owner
    from surveys.models import Design, Study
    from surveys.services import importing, studies

    study, _ = importing.import_ratings(
        importing.NewStudy("S", site_owner()), folder / "ratings.csv", [folder / "images"]
    )
    Design.objects.filter(study=study).update(per_participant=PAGES, target=1000, repeats=0, checks=0)
    studies.set_status(study, Study.Status.OPEN)
    return f"/rate/{study.code}/"


def watch(researcher: Researcher) -> None:
    """As the Collect page asks while it is open."""
    researcher.fetch(f"{PAGE}/collect/", **{"HX-Request": "true"})
    researcher.fetch(f"{PAGE}/analyse/reliability/enough/", **{"HX-Request": "true"})
    time.sleep(5)


def browse(researcher: Researcher) -> None:
    for page in ("analyse/", "map/data.json", "search/?q=warm"):
        researcher.fetch(f"{PAGE}/{page}")


WORK: dict[str, Callable[[Researcher], object]] = {
    "Nothing": lambda researcher: time.sleep(1),
    "Analysing and bootstrapping": lambda researcher: researcher.fetch(f"{API}/spaces", {}),
    "Annotating": lambda researcher: researcher.fetch(f"{API}/predictions", {"features": "classic"}),
    "Watching the Collect page": watch,
    "Opening Analyse, Map and Search": browse,
    "Exporting every rating": lambda researcher: researcher.fetch(f"{PAGE}/export/long.csv"),
}


def waits(port: int, link: str, work: Callable[[], object]) -> tuple[list[float], list[float]]:
    """The seconds that each page (its image and its answer) and each enrolment took, while `work` was repeated."""
    pages: list[float] = []
    joins: list[float] = []
    finished = threading.Event()

    def take_part(number: int) -> None:
        finished.wait(number * LEAST_SECONDS / 2 / PARTICIPANTS)
        while not finished.is_set():
            person, start = Participant(port), time.perf_counter()
            if not person.join(link):
                raise RuntimeError("A participant was turned away.")
            joins.append(time.perf_counter() - start)
            while len(person.acknowledged) < len(person.trials) and not finished.wait(PAUSE_SECONDS):
                start = time.perf_counter()
                person.rate(1)
                pages.append(time.perf_counter() - start)

    with ThreadPoolExecutor(PARTICIPANTS) as pool:
        people, deadline = pool.map(take_part, range(PARTICIPANTS)), time.monotonic() + LEAST_SECONDS
        try:
            while time.monotonic() < deadline:
                work()
        finally:
            finished.set()
        list(people)
    return pages, joins


def main(folder: Path, images: int) -> None:
    os.environ["AFFECTMAP_DATA"] = str(folder / "data")
    with ProcessPoolExecutor(1) as apart:
        apart.submit(write_study, folder, images).result()
        link, headers = apart.submit(open_study, folder).result(), apart.submit(credentials).result()
    print(f"{'Milliseconds':34}{'a page: median':>15}{'99%':>7}{'most':>7}{'joining: median':>18}{'most':>7}")
    with affectmap_server() as server:
        for name, work in WORK.items():
            researcher = Researcher(server.port, headers)
            pages, joins = waits(server.port, link, lambda: work(researcher))  # noqa: B023
            figures = 1000 * np.append(np.percentile(pages, [50, 99, 100]), np.percentile(joins, [50, 100]))
            print(f"{name:34}" + "{:15.0f}{:7.0f}{:7.0f}{:18.0f}{:7.0f}".format(*figures), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=1000, help="each has about a thousand ratings")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().images)
