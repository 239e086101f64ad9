"""Whole search requests on a million images, against one NumPy product with a million float32 vectors of 768.

Run as `python -m benchmarks.million [--images N]`. The predictions and looks are synthetic, and stored directly.
"""

import argparse
import gzip
import http.client
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pandas as pd

from affectmap.startup import start_django
from benchmarks.servers import Server, affectmap_server
from surveys import presets

RATED, RATERS, TRAITS, WIDTH, CHUNK = 500, 8, 24, 768, 50_000
SEARCHES, ROUNDS, MARKED = 12, 4, 10


def build(folder: Path, images: int) -> tuple[int, str]:
    """Give the study's id and its owner's session. Profiles and looks are noisy mixtures of the same hidden traits."""
    start_django()
    from django.conf import settings
    from django.test import Client

    from affectmap.accounts.services import site_owner
    from emotionspace.models import Annotation
    from emotionspace.selectors.annotations import last_annotated
    from retrieval.ranking import quantise
    from retrieval.selectors.looks import Looks
    from surveys.models import Stimulus
    from surveys.services.importing import NewStudy, import_ratings

    rng, scales = np.random.default_rng(0), presets.LANDSCAPE
    names = [f"{index:07}.jpg" for index in range(images)]
    subjects = rng.standard_normal((300, TRAITS))
    traits = (subjects[rng.integers(300, size=images)] + rng.standard_normal((images, TRAITS))).astype(np.float32)
    mixing = rng.standard_normal((TRAITS, len(scales))) / np.arange(1, TRAITS + 1)[:, None]
    values = (3 + 0.4 * traits @ mixing).astype(np.float32)
    grades = (rng.normal(values[:RATED]).round().clip(1, 5) for _ in range(RATERS))
    each = (pd.DataFrame(own, names[:RATED], scales).assign(rater=at) for at, own in enumerate(grades))
    pd.concat(each).to_csv(folder / "ratings.csv", index_label="image")
    study, _ = import_ratings(NewStudy("Million", site_owner(), simulated=True), folder / "ratings.csv")
    for start in range(RATED, images, CHUNK):
        stimuli = (
            Stimulus(study=study, name=name, digest=name, colour="#808080") for name in names[start : start + CHUNK]
        )
        Stimulus.objects.bulk_create(stimuli)
    ids = np.array(study.stimuli.order_by("name").values_list("pk", flat=True))

    predicted = values[RATED:]
    result = {"estimate": predicted, "low": predicted - 1, "high": predicted + 1, "unrated": ids[RATED:]}
    result |= {"unlike": np.zeros(len(predicted), bool), "predictable": np.ones(len(scales), bool)}
    Annotation.holding(result, study=study, options={"features": "encoder"}, input_hash="").save()
    path, spread = Looks(study, *last_annotated(study)).path, rng.standard_normal((TRAITS, WIDTH), np.float32)
    settings.CACHE.mkdir()
    np.savez(path, ids=ids)
    looks = np.lib.format.open_memmap(path.with_suffix(".npy"), "w+", np.int8, (images, WIDTH))
    for start in range(0, images, CHUNK):
        vectors = traits[start : start + CHUNK] @ spread
        looks[start : start + CHUNK] = quantise(vectors + 3 * rng.standard_normal(vectors.shape, np.float32))
    (client := Client()).force_login(site_owner())
    return study.pk, f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"


def searches(server: Server, study: int, cookie: str) -> Iterator[tuple[str, float]]:
    """The seconds of each whole page of results, and of each round of feedback as the browser asks for it."""
    connection, rng = http.client.HTTPConnection("127.0.0.1", server.port, timeout=600), np.random.default_rng(1)

    def fetch(address: str, **headers: str) -> tuple[list[str], float]:
        start = time.perf_counter()
        connection.request(
            "GET", f"/studies/{study}/search/?{address}", None, {"Cookie": cookie, "Accept-Encoding": "gzip"} | headers
        )
        page = gzip.decompress(connection.getresponse().read()).decode()
        seconds, hits = time.perf_counter() - start, re.findall(r'id="hit-(\d+)"', page)
        if len(hits) < MARKED:
            raise RuntimeError(f"The search failed:\n{page}\n{server.output}")
        return hits, seconds

    words = [word for pair in presets.LANDSCAPE for word in pair.split("|")]
    for number in range(SEARCHES + 1):
        address = "q=" + quote(
            ", ".join(words[2 * at + rng.integers(2)] for at in rng.permutation(len(words) // 2)[: 1 + number % 3])
        )
        hits, seconds = fetch(address)
        yield "search" if number else "first search", seconds
        for turn in range(ROUNDS):
            unmarked = [pk for pk in hits if f"={pk}&" not in f"{address}&"][:MARKED]
            address += "".join(f"&{rng.choice(['more', 'less'])}={pk}" for pk in unmarked)
            hits, seconds = fetch(address, **{"HX-Request": "true", "HX-Target": "results"})
            yield "feedback" if number or turn else "first feedback", seconds


def product(images: int) -> Callable[[], float]:
    vectors, query = np.full((images, WIDTH), 0.5, np.float32), np.ones(WIDTH, np.float32)

    def seconds() -> float:
        start = time.perf_counter()
        vectors @ query
        return time.perf_counter() - start

    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=1_000_000)
    images = parser.parse_args().images
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["AFFECTMAP_DATA"] = scratch
        study, cookie = build(Path(scratch), images)
        with affectmap_server() as server:
            times = pd.DataFrame(searches(server, study, cookie), columns=["request", "seconds"])
            peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())
    peer = product(images)
    theirs = float(np.median([peer() for _ in range(20)]))
    print(f"One NumPy product: {1000 * theirs:.0f} ms")
    for request, seconds in times.groupby("request", sort=False).seconds.median().items():
        print(f"{request}: {1000 * seconds:.0f} ms, {theirs / seconds:.1f}x")
    print(
        f"The server's peak memory, with the files that it maps: {int(peak[1]) * 1024 / 1e9 if peak else np.nan:.2f} GB"
    )


if __name__ == "__main__":
    main()
