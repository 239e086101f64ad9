"""Many simulated participants on the real server."""

import itertools
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone

from benchmarks.participants import Participant as Simulated
from surveys import presets
from surveys.grades import unpack
from surveys.models import Participant, Response
from surveys.selectors.coverage import coverage


@pytest.fixture
def job_workers():
    return 0


@pytest.mark.parametrize(("images", "per_participant", "at_once"), [(60, 15, 8), (12, 12, 30)])
def test_with_three_in_ten_dropping_out_every_image_reaches_its_target_with_little_waste(
    server, make_study, images, per_participant, at_once
):
    study, rng = make_study(images, target=10, per_participant=per_participant), random.Random(0)

    leaves = itertools.cycle([False, True, False] * 3 + [False])

    def arrive(_):
        person = Simulated(server.port)
        if admitted := person.join(f"/rate/{study.code}/"):
            person.rate(rng.randrange(len(person.trials)) if next(leaves) else None)
        return admitted

    with ThreadPoolExecutor(at_once) as pool:
        for _ in range(30):
            admitted = list(pool.map(arrive, range(at_once)))
            Participant.objects.update(last_seen=timezone.now() - timedelta(hours=1))  # time passes
            if not any(admitted):
                break
    rated = coverage(study).rated
    assert Participant.objects.filter(finished=None).count() >= 3
    assert rated.min() >= 10 and rated.sum() <= 1.1 * 10 * images


def test_twenty_kills_lose_no_acknowledged_response_and_store_none_twice(server, make_study):
    study, stop = make_study(30, presets.LANDSCAPE, target=30_000), threading.Event()
    stored_at_kills, people = [], []

    def keep_rating():
        while not stop.is_set():
            people.append(person := Simulated(server.port, patient=True))
            person.join(f"/rate/{study.code}/")
            person.rate()

    with ThreadPoolExecutor(12) as pool:
        running = [pool.submit(keep_rating) for _ in range(12)]
        try:
            for _ in range(20):
                deadline = time.monotonic() + 30
                while Response.objects.count() < max(stored_at_kills, default=0) + 20 and time.monotonic() < deadline:
                    time.sleep(random.uniform(0, 0.05))
                server.kill()
                stored_at_kills.append(Response.objects.count())
                server.start()
        finally:
            stop.set()
        for each in running:
            each.result()

    assert len(set(stored_at_kills)) == 20  # every kill fell among new answers
    assert Response.objects.count() == 30 * len(people) == 30 * Participant.objects.count()
    for person in people:
        participant = Participant.objects.get(token=person.home.split("/")[2])
        grades = unpack(list(participant.responses.order_by("position").values_list("grades", flat=True)), 18)
        shown = [[6 - row[scale] if swapped else row[scale] for scale, swapped in participant.layout] for row in grades]
        assert shown == person.acknowledged
