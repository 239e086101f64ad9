"""A database that is really full, or really gone."""

import html
import os
import re
import sqlite3
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from django.db import Error, connection
from django.test import Client
from django.urls import reverse

from benchmarks.servers import affectmap_server
from jobs import outages
from jobs.tasks import start
from surveys.models import Design, Response, Study
from tests.participant import Visitor

pytestmark = pytest.mark.django_db(transaction=True)
BALLAST = "INSERT INTO emotionspace_features (extractor, digest, vector) VALUES ('', random(), zeroblob(1e7));"


@contextmanager
def full_disk(table):
    """SQLite may not grow, and any row in this table needs it to. PostgreSQL is made to raise its own error."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA max_page_count = 1")  # which it raises to the present size
            kind, action = "TEMP TRIGGER", f"BEGIN {BALLAST} END"
        else:
            cursor.execute("CREATE FUNCTION fail() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql")
            kind, action = "TRIGGER", "EXECUTE FUNCTION fail()"
        cursor.execute(f"CREATE {kind} fill BEFORE INSERT ON {table} {action}")
    try:
        yield
    finally:
        if connection.vendor != "sqlite":
            connection.cursor().execute("DROP FUNCTION fail CASCADE")
        connection.close()


@contextmanager
def lost_database(monkeypatch):
    """SQLite's file is taken from under an open connection; PostgreSQL's database is no longer there."""
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        Path(name).rename(away := Path(f"{name}-away"))
        yield
        away.rename(name)
    else:
        connection.close()
        with monkeypatch.context() as patch:
            patch.setitem(connection.settings_dict, "NAME", f"{name}_gone")
            yield


def resend(visitor, page):
    fields = re.findall(r'<input type="hidden" name="(.*?)" value="(.*?)">', page.text)
    return visitor.send({name: html.unescape(value) for name, value in fields})


def test_on_a_full_disk_the_plain_form_keeps_the_answer_and_sends_it_again(make_study):
    study = make_study(scales=["calm"])
    Design.objects.update(wording={"retry": "Nochmal"})
    visitor = Visitor(study, client=Client(raise_request_exception=False)).agree()
    answer = visitor.form(calm=4)
    with full_disk("surveys_response"):
        by_script = visitor.client.post(visitor.home, answer, headers={"Accept": "application/json"})
        assert by_script.status_code == 503 and "done" not in by_script.json()
        first = visitor.send(answer)
        page = resend(visitor, first)
    assert page.status_code == 503 and "Nochmal" in page.text and "disk" not in page.text
    assert visitor.participant.done == 0 and "2 / 4" in resend(visitor, page).text
    stored = Response.objects.get()
    assert f'name="milliseconds" value="{stored.milliseconds}"' in first.text and 'name="line-0" value="4"' in page.text


def make_a_study(progress):
    Study.objects.create(name="New")


def test_a_full_disk_is_named_on_pages_in_jobs_and_by_commands(signed_in, affectmap, owner, tmp_path, monkeypatch):
    signed_in.raise_request_exception = False
    (tmp_path / "r.csv").write_text("rater,image,calm\nr,a.png,1\nr,b.png,5\n")
    with full_disk("surveys_study"):
        page = signed_in.post(reverse("new-study"), {"name": "New"})
        assert page.status_code == 503 and outages.FULL in page.text
        assert signed_in.post(reverse("new-study"), {"name": "New"}, headers={"HX-Request": "1"}).text == outages.FULL
        assert affectmap.refused("import", "New", tmp_path / "r.csv") == outages.FULL
        monkeypatch.setattr("jobs.tasks.import_string", lambda path: make_a_study)
        job = start(make_a_study, title="Making", owner=owner, back="/")
        assert outages.FULL in signed_in.get(job.get_absolute_url()).text


def test_no_answer_is_acknowledged_once_the_database_has_gone(make_study, signed_in, monkeypatch):
    visitor = Visitor(make_study(), client=Client(raise_request_exception=False)).agree()
    signed_in.raise_request_exception = False
    signed_in.get(reverse("studies"))
    with lost_database(monkeypatch):
        page, researcher = visitor.send(visitor.form()), signed_in.get(reverse("studies"))
    assert page.status_code == researcher.status_code == 503 and "Try again" in page.text
    assert re.search("database (is missing|cannot be reached)", researcher.text) and not Response.objects.exists()
    visitor.client = Client()  # as after a restart
    assert "2 / 4" in resend(visitor, page).text


def test_a_fault_in_the_program_is_not_taken_for_an_outage():
    with pytest.raises(Error) as fault:
        connection.cursor().execute("SELECT nothing FROM surveys_study")
    assert not outages.outage(fault.value) and not outages.outage(FileNotFoundError(2, "No such file"))


@pytest.mark.skipif(os.name == "nt", reason="Windows does not delete an open file")
def test_a_server_rescues_a_database_that_is_deleted_under_it(tmp_path):
    with affectmap_server(AFFECTMAP_DATA=str(tmp_path), DATABASE_URL="") as server:
        for file in tmp_path.glob("affectmap.sqlite3*"):
            file.unlink()
        with pytest.raises(HTTPError, match="503"):
            urlopen(server.url + reverse("sign-in"))
        deadline = time.monotonic() + 20
        while "has gone" not in server.output and time.monotonic() < deadline:
            time.sleep(0.1)
        assert "What it held is saved" in server.output and "Traceback" not in server.output
    (rescued,) = (tmp_path / "backups").iterdir()
    with closing(sqlite3.connect(rescued)) as database:
        assert database.execute("SELECT username FROM auth_user").fetchall() == [("owner",)]
