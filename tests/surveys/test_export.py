"""Exports, and that importing one gives the same study."""

import csv
import io
import json
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from surveys.models import Design, Participant, Response, Study
from surveys.selectors.runs import run_of
from surveys.services import deleting, participation, studies
from surveys.services.participation import Answer

FORMATS = {"long": ["out.csv"], "wide": ["out.csv", "--wide"], "xlsx": ["out.xlsx"], "zip": ["out.zip"]}
TYPED = ["=1+1", "上海，浦东", "N/A", "'@home", "n/a"]
TOKEN, RECRUITER = "credit0token", "recruiter0id"


def take_part(study, number, trials=None):
    person, rng = (
        participation.enrol(study, f"{study.code}{number}", f"{RECRUITER}{number}"),
        np.random.default_rng(number),
    )
    run = run_of(person.token)
    participation.brief(run, {"家乡": TYPED[number], "row_id": "same", "image": "007"})
    for position, (kind, _) in enumerate(person.plan[:trials]):
        skipped = (number, kind) == (1, Response.Kind.RATING) and position % 2 == 0
        choices = rng.integers(1, 6, len(person.layout)).tolist()
        participation.record(run, Answer(position, choices, int(rng.integers(2)), skipped, 900 + position))
    return person


@pytest.fixture
def collected(make_study):
    study = make_study(
        images=5,
        scales=["冷|暖", "soft|hard", "rating"],
        emotions=["awe", "=fear"],
        publish=False,
        repeats=1,
        checks=1,
        allow_skip=True,
        recruiter="sona",
        completion_url=f"https://example.org/webstudy_credit.aspx?experiment_id=1&credit_token={TOKEN}",
        questions=[{"name": name, "text": "?", "options": []} for name in ("家乡", "row_id", "image")],
    )
    study.stimuli.filter(name="sad_00.png").update(practice=True)
    studies.set_status(study, Study.Status.OPEN)
    people = [take_part(study, number, trials=3 if number == 4 else None) for number in range(5)]
    participation.exclude(study, [people[2].pk], "-too fast")
    assert set(Response.objects.values_list("kind", flat=True)) == set(Response.Kind)
    assert Response.objects.filter(skipped=True).exists()
    return study


@pytest.fixture
def export(affectmap, tmp_path):
    def write(form, *options, study="Test"):
        name, *own = FORMATS[form]
        affectmap("export", study, tmp_path / name, "--overwrite", *own, *options)
        return tmp_path / name

    return write


def contents(name):
    """All that a study stores of its answers, read without the exporters."""
    study = Study.objects.get(name=name)
    scales = [str(scale) for scale in study.scales.all()]
    answers = [
        (
            *(getattr(each.participant, field) for field in ("label", "attributes", "excluded", "layout")),
            each.participant.origin == Participant.Origin.ANONYMOUS,
            each.stimulus and (each.stimulus.name, each.stimulus.category, each.stimulus.practice),
            {scales[at]: grade for at, grade in enumerate(np.frombuffer(each.grades)) if not np.isnan(grade)},
            None if each.emotion is None else study.emotions[each.emotion],
            *(getattr(each, field) for field in ("kind", "asked", "skipped", "position", "milliseconds")),
        )
        for each in Response.objects.filter(participant__study=study).select_related().order_by("participant", "pk")
    ]
    return answers, scales, study.low, study.high, study.range_fixed, study.published_means, study.simulated


def text_of(path):
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


@pytest.mark.parametrize("form", FORMATS)
def test_a_collected_study_comes_back_the_same(affectmap, collected, export, form):
    affectmap("import", "copy", export(form))
    assert contents("copy") == contents("Test")
    affectmap("import", "Test", export(form))
    assert contents("Test") == contents("copy")


IMPORTED = {
    "means": ("image,valence,arousal\n-a.jpg,,0.123456789012\n007,1234.567,-2\n", []),
    "anonymous": ("image,scale,rating\na,warm,1\na,warm,2\nb,hard,0\n", ["--range", 0, 9]),
    "votes": ("image,awe,fear\na,0,2\nb,3,1\n", ["--votes"]),
    "simulated": ("rater,image,warm,simulated\n01,a,1,true\n1,a,2,true\n1,a,3,true\n", []),
}


@pytest.mark.parametrize("kind", IMPORTED)
def test_an_imported_study_comes_back_the_same(affectmap, export, tmp_path, kind):
    text, options = IMPORTED[kind]
    (tmp_path / "in.csv").write_text(text)
    affectmap("import", "Test", tmp_path / "in.csv", *options)
    assert Study.objects.get().simulated == (kind == "simulated")
    for form in FORMATS:
        affectmap("import", form, export(form))
        affectmap("import", "Test", export(form))
        assert contents(form) == contents("Test")


def test_the_zip_also_brings_back_the_design_and_every_image(affectmap, collected, export):
    Study.objects.update(withdrawn=2, emotions=["awe", "=fear", "never chosen"])
    affectmap("import", "copy", export("zip"))
    original, copy = Study.objects.order_by("pk")
    assert (copy.design.shareable(), copy.emotions, copy.withdrawn) == (
        original.design.shareable(),
        original.emotions,
        2,
    )
    fields = ["name", "category", "practice", "digest"]
    assert set(copy.stimuli.values_list(*fields)) == set(original.stimuli.values_list(*fields))


@pytest.mark.parametrize("images", [0, 2])
def test_an_empty_study_comes_back_from_its_zip(affectmap, make_study, owner, export, images):
    make_study(images=images) if images else studies.create_study("Test", owner)
    Study.objects.update(simulated=True)
    affectmap("import", "copy", export("zip"))
    assert contents("copy") == contents("Test")
    assert Study.objects.get(name="copy").stimuli.exclude(digest="").count() == images
    for form in ("long", "wide", "xlsx"):
        assert "no rows of data" in affectmap.refused("import", form, export(form))


def test_an_export_that_was_sorted_and_retitled_keeps_what_was_shown(affectmap, collected, export):
    table = pd.read_csv(path := export("long"), dtype=str, keep_default_na=False)
    table.sort_values("scale").rename(columns={"response_kind": "Response Kind"}).to_csv(path, index=False)
    affectmap("import", "copy", path)
    copy, original = (sorted(contents(name)[0], key=lambda each: (each[0], each[-2])) for name in ("copy", "Test"))
    assert copy == original


def test_an_export_that_has_lost_its_kinds_is_not_read_as_plain_ratings(affectmap, collected, export):
    pd.read_csv(path := export("long")).drop(columns="response_kind").to_csv(path, index=False)
    assert "lost its column “response_kind”" in affectmap.refused("import", "copy", path)


def test_a_column_added_to_an_export_can_be_left_out(affectmap, collected, export):
    pd.read_csv(path := export("wide"), dtype=str, keep_default_na=False).assign(seen="yes").to_csv(path, index=False)
    affectmap("import", "copy", path, "--ignore", "seen")
    assert contents("copy") == contents("Test")


def test_a_later_export_adds_its_new_participants(affectmap, make_study, export):
    take_part(study := make_study(), 0)
    affectmap("import", "copy", export("long"))
    take_part(study, 2)
    affectmap("import", "copy", export("long"))
    assert contents("copy") == contents("Test")


def test_votes_given_since_an_earlier_export_are_not_silently_dropped(affectmap, make_study, export):
    take_part(study := make_study(scales=[], emotions=["awe", "fear"]), 0, trials=1)
    affectmap("import", "copy", export("long"))
    take_part(study, 0)
    assert "with other ratings" in affectmap.refused("import", "copy", export("long"))


def test_simulated_ratings_cannot_join_real_ones(affectmap, make_study, export):
    take_part(make_study(), 0)
    take_part(make_study(name="Real"), 2)
    Study.objects.filter(name="Test").update(simulated=True)
    assert "simulated" in affectmap.refused("import", "Real", export("wide"))


def test_no_export_has_the_credit_token_and_recruiters_ids_must_be_asked_for(collected, export):
    assert TOKEN in Design.objects.get().completion_url
    for form in FORMATS:
        plain, with_ids = text_of(export(form)), text_of(export(form, "--recruiter-ids"))
        assert RECRUITER.encode() in with_ids and RECRUITER.encode() not in plain
        assert not any(secret.encode() in plain + with_ids for secret in (TOKEN, collected.code))


def test_what_participants_typed_stays_text_in_a_spreadsheet(collected, export):
    data = export("wide").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    cells = {cell for row in csv.reader(io.StringIO(data.decode("utf-8-sig"))) for cell in row}
    assert {"'=1+1", "上海，浦东"} <= cells and not any(cell.startswith(("=", "@")) for cell in cells)
    cells = [cell for sheet in openpyxl.load_workbook(export("xlsx")) for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if cell.value in {"=1+1", "007"}} == {"s"}


def test_the_zip_follows_the_rules_of_psych_ds(collected, export):
    """The errors in schema_model/versions/1.5.1/rules of github.com/psych-ds/psych-DS."""
    with zipfile.ZipFile(export("zip", "--recruiter-ids")) as archive:
        description = json.loads(archive.read("dataset_description.json").decode("utf-8"))
        (name,) = [name for name in archive.namelist() if name.startswith("data/")]
        header, *rows = csv.reader(io.StringIO(archive.read(name).decode("utf-8")), strict=True)
        assert all(member.file_size for member in archive.infolist())
    assert re.fullmatch(r"data/([a-z]+-[a-zA-Z0-9]+)(_[a-z]+-[a-zA-Z0-9]+)*_data\.csv", name)
    assert (description["@context"], description["@type"]) == ("https://schema.org/", "Dataset")
    assert description["name"] and description["description"]
    assert [each["name"] for each in description["variableMeasured"]] == header
    assert {each["@type"] for each in description["variableMeasured"]} == {"PropertyValue"}
    assert all(header) and len(set(header)) == len(header) and "row_id" not in header
    assert {len(row) for row in rows} == {len(header)}


def test_a_zip_with_a_damaged_design_leaves_no_study_and_no_images(affectmap, make_study, export, tmp_path, settings):
    study = make_study()
    with zipfile.ZipFile(export("zip")) as whole, zipfile.ZipFile(tmp_path / "edited.zip", "w") as edited:
        for name in whole.namelist():
            edited.writestr(name, whole.read(name).replace(b'"target": 30', b'"target": "many"'))
    deleting.delete_study(study)
    deleting.erase_study(study)
    assert "design is damaged" in affectmap.refused("import", "copy", tmp_path / "edited.zip")
    assert not Study.objects.exists() and not any(path.is_file() for path in settings.MEDIA_ROOT.rglob("*"))


def test_an_export_replaces_no_file_unasked(affectmap, make_study, tmp_path):
    make_study()
    (path := tmp_path / "out.csv").write_text("mine")
    assert "--overwrite" in affectmap.refused("export", "Test", path)
    assert path.read_text() == "mine"
