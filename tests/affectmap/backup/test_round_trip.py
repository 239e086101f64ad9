"""What goes into a backup comes out of it."""

import json
import shutil
import stat
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection
from django.urls import reverse

from affectmap.backup import archive, schema
from affectmap.backup.writing import save_backup
from emotionspace.models import Features
from jobs.models import Job
from jobs.progress import silent
from retrieval.models import Example, SavedSearch
from surveys.models import Membership, Participant, Response, Study
from surveys.services import deleting, participation
from tests.backing import postgresql
from tests.participant import Visitor

RELEASES = sorted((Path(__file__).parents[2] / "fixtures" / "releases").glob("*/site.backup"))
pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def collecting(make_study, owner):
    """A site with awkward values, a deleted study, a withdrawal, and a participant who is halfway."""
    study = make_study(name="Ünïcode\t“\\N” 😀", questions=[{"name": "why", "text": "Why?", "options": []}])
    deleting.delete_study(make_study(images=5))
    Example.objects.create(study=study, user=owner, thumbnail=bytes(range(256)), vector=b"")
    halfway = Visitor(study).agree(why='a "b", \\c').rate(2)
    participation.withdraw(Visitor(study).agree().rate().participant)
    return halfway


def test_a_site_comes_back_the_same_through_postgresql(affectmap, collecting, contents, elsewhere, settings, tmp_path):
    before, last = contents(), Response.objects.latest("pk").pk + 4  # the withdrawn ones
    affectmap("backup", tmp_path / "first")
    with postgresql() as variables:
        assert "2 studies, 2 responses and 15 image files" in elsewhere("restore", tmp_path / "first", **variables)
        elsewhere("backup", tmp_path / "second", **variables)
    assert "database could not be used" in elsewhere("studies", fails=True, **variables)
    shutil.rmtree(settings.MEDIA_ROOT)
    affectmap("restore", tmp_path / "second", "--overwrite")
    assert contents() == before
    collecting.rate(1)
    assert Response.objects.latest("pk").pk == last + 1


def test_answers_go_on_during_a_backup_and_after_restoring_it(affectmap, collecting, contents, settings, tmp_path):
    before = contents()
    save_backup(tmp_path / "live", lambda stage, done, total: collecting.rate())
    assert collecting.participant.finished and stat.S_IMODE((tmp_path / "live").stat().st_mode) == 0o600

    assert "--overwrite" in affectmap.refused("restore", tmp_path / "live") and collecting.participant.finished
    next(path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()).write_bytes(b"damaged")
    affectmap("restore", tmp_path / "live", "--overwrite")
    (replaced,) = settings.BACKUPS.iterdir()
    assert contents() == before and str(replaced) in affectmap.said

    collecting.page = collecting.client.get(collecting.home)
    assert "Thank you" in collecting.rate().page.text
    assert sorted(Response.objects.values_list("position", flat=True)) == [0, 1, 2, 3]


@pytest.mark.parametrize("stored", RELEASES, ids=lambda path: path.parent.name)
def test_the_study_of_every_release_opens(affectmap, client, stored):
    affectmap("restore", stored)
    study = Study.objects.get()
    for table in stored.parent.glob("*.csv"):
        then = pd.read_csv(table, keep_default_na=False, na_values=[""])
        pd.testing.assert_frame_equal(affectmap.table("table", study.name, table.stem)[then.columns], then, atol=1e-6)
    client.force_login(User.objects.get())
    assert "A stored name" in client.get(reverse("analyse", args=[study.pk])).text
    search = client.get(reverse("search", args=[study.pk]) + "?" + SavedSearch.objects.get().address.lstrip("?"))
    assert "A stored search" in search.text
    assert client.get(reverse("display", args=[study.pk, study.stimuli.first().pk])).content[:2] == b"\xff\xd8"
    assert client.get(Participant.objects.exclude(token=None).get().get_absolute_url()).status_code == 200


def test_a_stored_study_is_small():
    assert RELEASES and all(path.stat().st_size < 300_000 for path in RELEASES)


def test_nothing_that_is_backed_up_refers_to_something_that_is_not():
    for model in apps.get_models():
        related = {field.related_model._meta.app_label for field in model._meta.fields if field.is_relation}
        assert model._meta.app_label in schema.PASSING_APPS or not related & schema.PASSING_APPS


def test_rows_that_shrink_the_most_are_not_taken_for_a_zip_bomb(tmp_path):
    Features.objects.bulk_create(Features(digest=str(n), vector=bytes(5_000_000)) for n in range(3))
    save_backup(tmp_path / "zeros")
    with archive.checked(tmp_path / "zeros", silent) as backup:
        assert len(backup.entries("tables/emotionspace_features/")) == 3


def test_a_backup_is_whole_or_absent_and_replaces_nothing_unasked(affectmap, make_study, settings, tmp_path):
    def interrupt(stage, done, total):
        if stage == "Saving images":
            raise KeyboardInterrupt

    make_study()
    with pytest.raises(KeyboardInterrupt):
        save_backup(tmp_path / "site", interrupt)
    assert not list(tmp_path.iterdir())
    (tmp_path / "site").write_text("mine")
    assert "--overwrite" in affectmap.refused("backup", tmp_path / "site")
    assert "its own data" in affectmap.refused("backup", tmp_path / "affectmap.sqlite3", "--overwrite")
    next(settings.MEDIA_ROOT.glob("original/*/*")).unlink()
    affectmap("backup", tmp_path / "site", "--overwrite")
    assert "lacks the files of 1 image" in affectmap.said


def test_restoring_waits_for_the_server_to_stop(affectmap, owner, tmp_path):
    affectmap("backup", tmp_path / "site")
    (server := connection.copy()).introspection.table_names()
    assert "stop the server" in affectmap.refused("restore", tmp_path / "site", "--overwrite")
    server.close()


def test_the_site_owner_downloads_a_backup_only_of_studies_that_they_can_edit(signed_in, make_study, settings):
    study, url = make_study(), reverse("backup")
    assert "Download a backup" in signed_in.get(reverse("people")).text
    assert "1 study, 0 responses and 12 image files" in signed_in.post(url, {"download": ""}, follow=True).text
    with zipfile.ZipFile(settings.MEDIA_ROOT / Job.objects.get().file) as downloaded:
        assert json.loads(downloaded.read("backup.json"))["files"] == 12

    Membership.objects.update(role=Membership.Role.VIEW)
    assert "Download a backup" not in signed_in.get(reverse("people")).text
    assert signed_in.post(url, {"download": ""}).status_code == 403
    said = signed_in.post(url, follow=True).text
    (saved,) = settings.BACKUPS.iterdir()
    assert str(saved) in said and not any("downloads" in name for name in zipfile.ZipFile(saved).namelist())

    signed_in.force_login(colleague := User.objects.create_user("colleague"))
    study.memberships.create(user=colleague, role=Membership.Role.OWNER)
    assert signed_in.post(url).status_code == 403 and "Back up" not in signed_in.get(reverse("people")).text
