"""A synthetic study of any size, and a researcher who reaches it over HTTP."""

import http.client
import json
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from affectmap.startup import start_django
from surveys import presets

RATINGS_EACH = 1008  # of an image, over all its scales
IMAGES_EACH = 100  # that a rater sees
TRAITS, CHUNK = 30, 2000


def write_study(folder: Path, images: int, one_grade: bool = False) -> None:
    """ratings.csv has a line for each rating. An image's mean colour is its place on three factors.

    A rater grades all of 18 scales, or with `one_grade`, one of three as in OASIS, which makes 18 times the responses.
    """
    rng, scales = np.random.default_rng(0), presets.LANDSCAPE[: 3 if one_grade else None]
    names, traits = [f"{at:05}.jpg" for at in range(images)], rng.standard_normal((images, 3))
    (folder / "images").mkdir()
    for name, colour in zip(names, 128 + 35 * traits, strict=True):
        pixels = rng.normal(colour, 25, (12, 16, 3)).clip(0, 255).astype(np.uint8)
        Image.fromarray(pixels).resize((640, 480)).save(folder / "images" / name)
    means = 3 + traits @ rng.normal(0, 0.4, (3, len(scales))) + rng.normal(0, 0.2, (images, len(scales)))
    grades = 1 if one_grade else len(scales)
    image = np.concatenate([rng.permutation(images) for _ in range(RATINGS_EACH // grades)]).repeat(grades)
    line = np.arange(image.size)
    rater, scale = line // (grades * IMAGES_EACH), (line // images if one_grade else line) % len(scales)
    columns = {
        "rater": rater,
        "gender": pd.Categorical.from_codes(rater % 2, pd.Index(["female", "male"])),
        "image": pd.Categorical.from_codes(image, pd.Index(names)),
        "scale": pd.Categorical.from_codes(scale, pd.Index(scales)),
        "rating": rng.normal(means[image, scale] + rng.normal(0, 0.3, rater[-1] + 1)[rater]).round().clip(1, 5),
    }
    pd.DataFrame(columns).astype({"rating": int}).to_csv(folder / "ratings.csv", index=False)


def add_unrated(count: int) -> None:
    """They have no files, only stored vectors, which are noisy mixtures of a few hidden traits."""
    start_django()
    from emotionspace.extractors import extractors_for
    from emotionspace.models import Features
    from surveys.models import Stimulus, Study

    rng, study = np.random.default_rng(1), Study.objects.earliest("pk")
    names, traits = [f"unrated-{at:06}.jpg" for at in range(count)], rng.standard_normal((count, TRAITS))
    Stimulus.objects.bulk_create(Stimulus(study=study, name=name, digest=name, colour="#808080") for name in names)
    study.touch()
    for extractor in extractors_for("encoder"):
        mixing = rng.standard_normal((TRAITS, extractor.width)) / TRAITS**0.5
        for start in range(0, count, CHUNK):
            vectors = rng.normal(traits[start : start + CHUNK] @ mixing, 0.5) / 768**0.5
            Features.objects.bulk_create(
                Features(extractor=extractor.name, digest=name, vector=vector.tobytes())
                for name, vector in zip(names[start:], vectors.astype(extractor.stored_as), strict=False)
            )


def credentials() -> dict[str, str]:
    """The headers that make a request the site owner's, for pages and for the API."""
    start_django()
    from django.conf import settings
    from django.test import Client

    from affectmap.accounts.services import site_owner
    from affectmap.api.tokens import new_token

    (client := Client()).force_login(owner := site_owner())
    cookie = f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"
    return {"Cookie": cookie, "Authorization": f"Bearer {new_token(owner, f'benchmark {time.time_ns()}')}"}


class Researcher:
    def __init__(self, port: int, credentials: dict[str, str]) -> None:
        self.connection, self.credentials = http.client.HTTPConnection("127.0.0.1", port, timeout=600), credentials

    def fetch(self, path: str, given: object = None, **headers: str) -> bytes:
        """With `given`, a POST of it as JSON. If that starts a job, it returns once the job is done."""
        method, body = ("GET", None) if given is None else ("POST", json.dumps(given))
        self.connection.request(method, path, body, self.credentials | {"Accept-Encoding": "identity"} | headers)
        content = (response := self.connection.getresponse()).read()
        if response.status >= 400:
            raise RuntimeError(f"{path} gave {response.status}: {content[:500]!r}")
        if response.status == 202:
            self._finish(json.loads(content))
        return content

    def _finish(self, job: dict[str, Any]) -> None:
        while job["active"]:
            time.sleep(0.1)
            job = json.loads(self.fetch(job["url"]))
        if job["status"] != "done":
            raise RuntimeError(f"{job['title']} ended as {job['status']}: {job['notes']}")
