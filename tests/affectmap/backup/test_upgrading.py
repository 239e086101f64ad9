"""Starting on a database that is older, newer or gone."""

import json
import zipfile

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from affectmap.backup import schema
from affectmap.upgrading import bring_up_to_date
from jobs.errors import Refusal
from tests.participant import Visitor

pytestmark = pytest.mark.django_db(transaction=True)


def test_an_upgrade_first_makes_a_backup_that_opens_afterwards(affectmap, make_study, contents, settings, capsys):
    Visitor(make_study()).agree().rate()
    before = contents()
    call_command("migrate", "surveys", "0004", verbosity=0)
    old = schema.applied_in(connection)
    try:
        settings.BACKUPS.write_text("in the way")
        with pytest.raises(Refusal, match="has not been upgraded"):
            bring_up_to_date()
        assert schema.applied_in(connection) == old
    finally:
        settings.BACKUPS.unlink()
        settings.BACKUPS.mkdir()
        for name in ("before-upgrade-2001", "before-upgrade-2002", "before-upgrade-2003", "mine"):
            (settings.BACKUPS / f"{name}.backup").touch()
        bring_up_to_date()
    *others, made, mine = sorted(settings.BACKUPS.iterdir())
    assert [path.stem[-4:] for path in (*others, mine)] == ["2002", "2003", "mine"]
    assert str(made) in capsys.readouterr().err
    assert "deleted" not in json.loads(zipfile.ZipFile(made).read("backup.json"))["tables"]["surveys_study"]["columns"]
    affectmap("restore", made, "--overwrite")
    assert contents() == before


def test_an_older_release_leaves_a_newer_database_alone():
    (recorder := MigrationRecorder(connection)).record_applied("surveys", "9999_later")
    try:
        with pytest.raises(Refusal, match="A newer release"):
            bring_up_to_date()
    finally:
        recorder.record_unapplied("surveys", "9999_later")


def test_a_folder_whose_database_has_vanished_does_not_start_afresh(elsewhere):
    assert not elsewhere("studies") and not (elsewhere.folder / "backups").exists()
    (elsewhere.folder / "media/original/ab").mkdir(parents=True)
    (elsewhere.folder / "media/original/ab/abc").touch()
    (elsewhere.folder / "affectmap.sqlite3").unlink()
    assert "though its images are there" in elsewhere("studies", fails=True)
    (elsewhere.folder / "affectmap.sqlite3").write_text("Not a database at all. " * 100)
    assert "missing or damaged" in elsewhere("studies", fails=True)
