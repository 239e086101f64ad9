"""The real thing: PostgreSQL, Redis, an S3 server, nginx, two web processes and two workers."""

import io
import json
import re
import time
import uuid
import zipfile

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from benchmarks.participants import Browser, Participant
from surveys.grades import unpack
from tests.affectmap.cluster import Researcher, cluster
from tests.samples import write_clip

IMAGES, RATED = 320, 40

# A trigger also sees the rows that are then dropped as duplicates, and knows which process sent them.
AUDIT = """
    CREATE TABLE audit (what text, who text DEFAULT current_setting('application_name'), at serial);
    CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN INSERT INTO audit (what) VALUES (to_jsonb(NEW) ->> TG_ARGV[0]); RETURN NEW; END $$;
    CREATE TRIGGER computed BEFORE INSERT ON emotionspace_features FOR EACH ROW EXECUTE FUNCTION audit('digest');
    CREATE TRIGGER claimed AFTER UPDATE OF attempts ON jobs_job FOR EACH ROW EXECUTE FUNCTION audit('id');
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster")) as site:
        site.owner, password = Researcher(site), "a long enough password"
        link = site.run("-m", "affectmap", "reset-password").strip().removeprefix(site.env["AFFECTMAP_URL"])
        site.owner.ask(site.proxy, link)
        site.owner.ask(site.proxy, link, {"username": "ada", "password1": password, "password2": password})
        yield site


def column(site, query, *parameters):
    return [row[0] for row in site.execute(query, parameters)]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def job_of(response):
    return re.fullmatch(r"/jobs/(.*)/", response.headers["Location"])[1]


def finish(site, job):
    state = "SELECT status, notes FROM jobs_job WHERE id = %s"
    wait_until(lambda: column(site, state, job)[0] not in {"queued", "running"})
    assert column(site, state, job) == ["done"], site.execute(state, [job]).fetchone()


def picture(number):
    pixels = np.random.default_rng(number).normal(40 + 170 * (number % RATED) / RATED, 12, (48, 64, 3))
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file := io.BytesIO(), "PNG")
    return SimpleUploadedFile(f"{number:03}.png", file.getvalue())


def test_a_study_goes_through_every_process_and_outlives_a_killed_worker(site):
    ask, (first, second) = site.owner.ask, site.webs
    assert column(site, "SELECT username FROM auth_user") == ["ada"]

    # The images go to one web process, the other confirms the import, and a worker does it.
    key, rows = uuid.uuid4(), (f"{n:03}.png,{1 + n // 8},{5 - n // 8}" for n in range(RATED))
    table = "image,dark|light,calm|tense,rater\n" + "".join(f"{row},{who}\n" for row in rows for who in "ab")
    ask(first, f"/uploads/{key}/", {"images": [picture(number) for number in range(IMAGES)]})
    form = {"upload": key, "name": "Greys", "table": SimpleUploadedFile("greys.csv", table.encode())}
    preview = ask(first, "/import/", form).headers["Location"]
    assert "greys.csv" in ask(second, preview).body.decode()
    finish(site, job_of(ask(second, preview, {"import": "", "low": 1, "high": 5})))
    assert ask(second, preview).headers["Location"] == "/import/"  # the upload is gone
    [(study, code)] = site.execute("SELECT id, code FROM surveys_study")

    # A participant's answers go to each in turn.
    ask(site.proxy, f"/studies/{study}/collect/", {"status": "open"})
    site.execute("UPDATE surveys_design SET per_participant = 6")
    person, connections = Participant(first.port), [Browser(web.port).connection for web in site.webs]
    assert person.join(f"/rate/{code}/")
    for turn in range(6):
        person.connection = connections[turn % 2]
        person.rate(1)
    stored = column(site, "SELECT grades FROM surveys_response WHERE position IS NOT NULL ORDER BY position")
    [layout] = map(json.loads, column(site, "SELECT layout FROM surveys_participant WHERE origin = 'link'"))
    shown = [[6 - row[scale] if swapped else row[scale] for scale, swapped in layout] for row in unpack(stored, 2)]
    assert shown == person.acknowledged and len(shown) == 6

    # They withdraw through one, and the other no longer knows them.
    Browser(first.port).fetch(f"{person.home}withdraw/", {})
    with pytest.raises(RuntimeError, match="410"):
        Browser(second.port).fetch(f"{person.home}0")

    # Once both workers are describing images, the one that has the job itself is killed.
    site.execute(AUDIT)
    job = job_of(ask(site.proxy, f"/studies/{study}/analyse/predictions/", {"features": "classic"}))
    computed = "SELECT who FROM audit WHERE length(what) = 64"
    wait_until(lambda: len(set(column(site, computed))) == 2)
    [victim] = column(site, "SELECT who FROM audit WHERE what = %s", job)
    site.workers[victim].kill()  # its child, which has the job, ends with it
    assert len(column(site, computed)) < IMAGES
    finish(site, job)

    [survivor] = site.workers.keys() - {victim}
    assert column(site, "SELECT who FROM audit WHERE what = %s ORDER BY at", job) == [victim, survivor]
    digests = sorted(column(site, "SELECT digest FROM surveys_stimulus"))
    assert sorted(column(site, "SELECT what FROM audit WHERE length(what) = 64")) == digests and len(digests) == IMAGES
    assert not column(site, "SELECT id FROM jobs_job WHERE parent_id IS NOT NULL")
    tables = {ask(web, f"/studies/{study}/tables/predictions.csv").body for web in site.webs}
    [predictions] = (pd.read_csv(io.BytesIO(each)) for each in tables)
    light = predictions[predictions.scale == "dark|light"]
    assert sorted(light.image) == [f"{number:03}.png" for number in range(RATED, IMAGES)]
    assert np.corrcoef(light.estimate, light.image.str[:3].astype(int) % RATED)[0, 1] > 0.9
    assert not [
        path for path in site.folder.glob("*/*/**/*") if path.is_file() and {"media", "uploads"} & {*path.parts}
    ]


def test_a_clip_is_served_in_parts_from_the_bucket(site, tmp_path):
    write_clip(tmp_path / "clip.mp4", np.random.default_rng(0).integers(255, size=(10, 48, 64, 3), dtype=np.uint8))
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.write(tmp_path / "clip.mp4", "clip.mp4")
    form = {"name": "Clips", "images": SimpleUploadedFile("clips.zip", packed.getvalue())}
    finish(site, job_of(site.owner.ask(site.proxy, "/new/", form)))
    [(study, clip)] = site.execute("SELECT study_id, id FROM surveys_stimulus WHERE name = 'clip.mp4'")
    url = f"/studies/{study}/images/{clip}/display"
    whole, part = site.owner.ask(site.proxy, url), site.owner.ask(site.proxy, url, Range="bytes=100-299")
    assert part.status == 206 and part.body == whole.body[100:300] and len(part.body) == 200


def test_behind_the_proxy_the_deployment_checks_are_clean(site):
    assert "no issues" in site.run("manage.py", "check", "--deploy", "--fail-level", "WARNING")
    assert "max-age=31536000" in site.owner.ask(site.proxy, "/").headers["Strict-Transport-Security"]
    assert all(cookie["secure"] for cookie in site.owner.cookies.values() if cookie.key.startswith("affectmap"))


def test_rate_limits_go_by_the_address_that_the_proxy_forwards(site):
    def status(address):
        connection = Browser(site.webs[0].port).connection
        connection.request("GET", "/link/spent/", headers={"X-Forwarded-For": address})
        return connection.getresponse().status

    assert 429 in [status("192.0.2.1") for _ in range(100)]
    assert status("192.0.2.2") == 410
