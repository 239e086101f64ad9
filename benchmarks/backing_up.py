"""`affectmap backup` and `restore` on 10 million ratings and 10,000 images, with a writer going on meanwhile.

Run as `python -m benchmarks.backing_up [DATABASE_URL]`. The URL, of an empty database, is restored into as well.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

IMAGES, PARTICIPANTS, IMAGES_EACH, SCALES = 10_000, 2500, 200, 20
FILE_BYTES = {"original": 150_000, "display": 45_000, "thumbnail": 5000}  # of noise, as good as JPEG to a zip


def build() -> None:
    from django.conf import settings
    from django.db import transaction

    from affectmap.accounts.services import site_owner
    from surveys.grades import pack
    from surveys.models import Participant, Response, Stimulus
    from surveys.services.studies import create_study

    rng, study = np.random.default_rng(0), create_study("Large", site_owner(), simulated=True)
    digests = [hashlib.sha256(str(number).encode()).hexdigest() for number in range(IMAGES)]
    for digest in digests:
        for form, size in FILE_BYTES.items():
            (folder := settings.MEDIA_ROOT / form / digest[:2]).mkdir(parents=True, exist_ok=True)
            (folder / digest).write_bytes(rng.bytes(size))
    stimuli = Stimulus.objects.bulk_create(Stimulus(study=study, name=each, digest=each) for each in digests)
    with transaction.atomic():
        for number in range(PARTICIPANTS):
            participant = Participant.objects.create(study=study, origin="imported", label=str(number))
            seen, grades = rng.choice(IMAGES, IMAGES_EACH, False), pack(rng.integers(1, 6, (IMAGES_EACH, SCALES)))
            Response.objects.bulk_create(
                Response(participant=participant, stimulus=stimuli[at], kind=0, grades=row)
                for at, row in zip(seen, grades, strict=True)
            )


def measure(title: str, *arguments: object, **variables: str) -> None:
    """Meanwhile, time a write to the first database twenty times a second."""
    from surveys.models import Participant

    start, writes, peak = time.perf_counter(), list[float](), 0
    command = subprocess.Popen([sys.executable, "-m", "affectmap", *map(str, arguments)], env=os.environ | variables)
    while command.poll() is None:
        for line in Path(f"/proc/{command.pid}/status").read_text().splitlines():
            peak = int(line.split()[1]) if line.startswith("VmHWM") else peak
        began = time.perf_counter()
        Participant.objects.filter(pk=1).update(done=len(writes))
        writes.append(time.perf_counter() - began)
        time.sleep(0.05)
    assert not command.returncode
    waits = f"a write took {np.median(writes) * 1000:.0f} ms, and at most {max(writes) * 1000:.0f}"
    print(f"{title}: {time.perf_counter() - start:.0f} s, {peak / 1024:.0f} MB; {waits}", flush=True)


if __name__ == "__main__":
    from affectmap.startup import start_django

    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(AFFECTMAP_DATA=f"{scratch}/first", DATABASE_URL="", AFFECTMAP_S3_BUCKET="")
        start_django()
        build()
        measure("Backup", "backup", file := Path(scratch, "large.backup"))
        print(f"Its size: {file.stat().st_size / 1e9:.2f} GB")
        measure("Restore", "restore", file, AFFECTMAP_DATA=f"{scratch}/second")
        for url in sys.argv[1:]:
            there = {"AFFECTMAP_DATA": f"{scratch}/third", "DATABASE_URL": url}
            measure("Restore into that database", "restore", file, **there)
            measure("Backup from it", "backup", file, "--overwrite", **there)
