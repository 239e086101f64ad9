"""Images on their way into a study."""

import unicodedata
import zipfile

import pytest

from jobs.errors import Refusal
from surveys import media
from surveys.models import Stimulus, Study
from surveys.reading import limits
from surveys.services import participation, stimuli
from tests.samples import write_images


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "images"


@pytest.fixture
def ratings(tmp_path):
    def write(*names):
        (tmp_path / "ratings.csv").write_text("image,warm\n" + "".join(f"{name},3\n" for name in names), "utf-8")
        return tmp_path / "ratings.csv"

    return write


@pytest.fixture
def refusal(affectmap, settings):
    """The message of a failing import, having checked that it left nothing behind."""

    def run(*arguments):
        message = affectmap.refused("import", "s", *arguments)
        assert not Study.objects.exists()
        assert not any(path.is_file() for path in settings.MEDIA_ROOT.parent.rglob("*"))
        return message

    return run


def categories():
    return dict(Stimulus.objects.exclude(digest="").values_list("name", "category"))


def test_a_zip_from_a_mac_is_matched_by_any_spelling_of_its_names(affectmap, folder, ratings, tmp_path):
    names = [unicodedata.normalize("NFD", "set/town/Café.JPG"), "set/wild/dune.png", "set/wild/unrated.png"]
    write_images(folder, names)
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for name in names:
            archive.write(folder / name, name)
        for clutter in ("__MACOSX/set/wild/._dune.png", "set/.DS_Store", "set/Thumbs.db"):
            archive.writestr(clutter, "clutter")
    affectmap("import", "s", ratings("café.jpg", "dune"), "--images", tmp_path / "set.zip")
    assert categories() == {"café.jpg": "town", "dune": "wild", "unrated.png": "wild"}
    assert media.read("original", Stimulus.objects.get(name="dune").digest) == (folder / names[1]).read_bytes()


def test_namesakes_must_be_named_with_their_folders(affectmap, refusal, folder, ratings):
    write_images(folder, ["sad/1.png", "glad/1.png"])
    assert "could be any of “glad/1.png” and “sad/1.png”" in refusal(ratings("1.png"), "--images", folder)
    affectmap("import", "s", ratings("sad\\1.png", "glad/1.png"), "--images", folder)
    assert categories() == {"sad\\1.png": "sad", "glad/1.png": "glad"}


def test_a_missing_image_is_named_with_its_row(refusal, folder, ratings):
    write_images(folder, ["a.png"])
    assert refusal(ratings("a.png", "b.png"), "--images", folder).startswith("Row 3 names “b.png”, which is not among")


@pytest.mark.parametrize("name", ["b.png", "b.jpg"])
@pytest.mark.parametrize("share", [0, 0.9])
def test_a_damaged_image_stops_the_import(refusal, folder, ratings, name, share):
    data = (write_images(folder, ["a.png", name], (640, 480)) / name).read_bytes()
    (folder / name).write_bytes(data[: int(len(data) * share)])
    assert refusal(ratings("a.png", name), "--images", folder) == f"“{name}” is damaged or is not an image."


@pytest.mark.parametrize(("limit", "cause"), [("IMAGE_PIXELS", "96 × 64 pixels"), ("IMAGE_BYTES", "the limit is")])
def test_an_image_past_a_limit_is_refused(refusal, folder, ratings, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 100)
    assert cause in refusal(ratings("a.png"), "--images", write_images(folder, ["a.png"]))


def test_a_zip_that_expands_too_far_is_refused_unread(refusal, ratings, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ZIP_BYTES", limits.MB)
    with zipfile.ZipFile(tmp_path / "set.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.png", bytes(3 * limits.MB))
    assert "would unpack to 3 MB" in refusal(ratings("a.png"), "--images", tmp_path / "set.zip")


def test_images_can_follow_their_ratings(affectmap, folder, ratings):
    affectmap("import", "s", ratings("a", "b"))
    affectmap("add", "s", write_images(folder, ["a.png"]))
    assert categories() == {"a": ""}
    affectmap("import", "s", ratings("a", "b"), "--images", write_images(folder, ["b.png"]))
    assert categories() == {"a": "", "b": ""}


def test_adding_reports_what_it_leaves_out_and_goes_on(affectmap, make_study, folder):
    study = make_study(images=2)
    write_images(folder, ["new.png", "sad_00.png"])
    (folder / "twin.png").write_bytes((folder / "new.png").read_bytes())
    (folder / "broken.png").write_text("not an image")
    affectmap("add", "Test", folder)
    assert sorted(categories()) == ["glad_01.png", "new.png", "sad_00.png"]
    assert all(name in affectmap.said for name in ("twin.png", "broken.png", "different image named “sad_00.png”"))
    assert study.stimuli.count() == 3


def test_labels_and_images_alone_make_a_study(affectmap, refusal, folder, tmp_path):
    (labels := tmp_path / "labels.csv").write_text("file,scene,split\na.png,coast,train\nb.png,Coast,test\n")
    assert "Row 3 names “b.png”" in refusal(labels, "--label", "scene", "--images", write_images(folder, ["x/a.png"]))
    affectmap("import", "s", labels, "--label", "scene", "--images", write_images(folder, ["b.png", "y/c.png"]))
    assert categories() == {"a.png": "coast", "b.png": "coast", "c.png": "y"}


def test_a_change_during_the_work_saves_no_image(make_study, folder, settings):
    study = make_study(images=1)
    before = {path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}
    with pytest.raises(Refusal, match="was changed"):
        stimuli.add_images(study, [write_images(folder, ["new.png"])], lambda *_: study.touch())
    assert {path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()} == before


def test_an_image_can_be_removed_until_a_participant_is_given_it(make_study, settings):
    study = make_study(images=2)
    first, second = study.stimuli.all()
    stimuli.remove_stimulus(first)
    assert not (settings.MEDIA_ROOT / media.location("original", first.digest)).exists()
    participation.enrol(study, "token")
    with pytest.raises(Refusal, match="stays"):
        stimuli.remove_stimulus(second)


def test_a_category_keeps_its_first_spelling_however_it_is_given(affectmap, make_study, tmp_path):
    study = make_study(images=4, publish=False)
    stimuli.change_stimulus(study.stimuli.get(name="sad_00.png"), category="GLAD", practice=False)
    stimuli.add_images(study, [write_images(tmp_path / "more", ["Sad/a.png", "Calm/b.png"])])
    (tmp_path / "labels.csv").write_text("image,category\nglad_01.png,calm\n")
    affectmap("import", "Test", tmp_path / "labels.csv", "--label", "category")
    assert sorted(study.stimuli.values_list("category", flat=True)) == ["Calm", "Calm", "glad", "glad", "sad", "sad"]
