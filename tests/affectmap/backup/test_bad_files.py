"""A file that is no sound backup changes nothing."""

import json
import zipfile

import pytest

from affectmap.backup.writing import save_backup
from surveys.services import deleting
from tests.participant import Visitor

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def sound(make_study, tmp_path):
    """A backup with a study, and images, that the site no longer has."""
    make_study(images=1)
    Visitor(study := make_study()).agree().rate()
    save_backup(tmp_path / "sound")
    deleting.delete_study(study)
    deleting.erase_study(study)
    return tmp_path / "sound"


def edited(file, entries=(), **manifest):
    """With these entries in place of its own, and without those that are None."""
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(copy := file.with_name("edited"), "w") as new:
        listing = json.dumps(json.loads(old.read("backup.json")) | manifest)
        contents = {name: old.read(name) for name in old.namelist()} | {"backup.json": listing} | dict(entries)
        for name, content in contents.items():
            if content is not None:
                new.writestr(name, content, zipfile.ZIP_DEFLATED if len(content) > 1e6 else zipfile.ZIP_STORED)
    return copy.read_bytes()


def test_a_bad_file_is_refused_before_anything_changes(affectmap, sound, contents, settings, tmp_path):
    whole, before, archive = sound.read_bytes(), contents(), zipfile.ZipFile(sound)
    image = next(entry for entry in archive.infolist() if entry.filename.startswith("files/"))
    inside, migrations = image.header_offset + 150, json.loads(archive.read("backup.json"))["migrations"]
    climbing = ["files/../../out", "files//tmp/out", "/out", "files/..\\out", "files/C:out"]
    for content, cause in [
        (b"", "not an AffectMap backup"),
        (whole[:-100], "cut short"),
        (edited(sound, {"backup.json": None}), "not an AffectMap backup"),
        (whole[:inside] + bytes([whole[inside] ^ 1]) + whole[inside + 1 :], "damaged (Bad CRC"),
        (edited(sound, {"backup.json": "[]"}), "damaged"),
        (edited(sound, {image.filename: None}), "does not hold the files"),
        (edited(sound, tables={}), "not those of its migrations"),
        (edited(sound, format=2), "newer release"),
        (edited(sound, migrations=[*migrations, ["surveys", "9999_later"]]), "newer release"),
        (edited(sound, {"tables/auth_user/9.json": bytes(10**7)}), "would unpack to far more"),
        (edited(sound, {image.filename: bytes(10**7)}), "would unpack to far more"),
        *((edited(sound, {name: "x"}), "has no place") for name in climbing),
    ]:
        (tmp_path / "bad").write_bytes(content)
        assert cause in affectmap.refused("restore", tmp_path / "bad", "--overwrite")
    assert contents() == before and not settings.BACKUPS.exists()


def test_a_fault_that_shows_only_while_restoring_leaves_everything_as_it_was(affectmap, sound, contents, tmp_path):
    before = contents()
    (tmp_path / "bad").write_bytes(edited(sound, {"tables/surveys_response/1.json": None}))
    assert "has 2 of its 4 rows" in affectmap.refused("restore", tmp_path / "bad", "--overwrite")
    assert contents() == before
