"""Exports of Qualtrics, jsPsych, LimeSurvey and Google Forms. Every fixture holds the same 24 made-up ratings."""

import csv
import io
from pathlib import Path

import pytest

from surveys.models import Participant
from tests.samples import write_images

TOOLS = Path(__file__).parents[1] / "fixtures" / "tools"
IMAGES = ["lake.jpg", "dune.jpg", "café.jpg"]
# By image, then scale, then participant.
GRADES = [[[(r * 2 + i * 3 + s * (r + 1)) % 5 + 1 for r in range(4)] for s in range(2)] for i in range(3)]
EXPORTS = {
    "qualtrics-loop.csv": [],
    "qualtrics-text.csv": ["--mapping", TOOLS / "qualtrics-text-mapping.csv"],
    "jspsych.csv": [],
    "limesurvey.csv": [],
    "google-forms.csv": [],
}


def rows_of(name):
    text = (TOOLS / name).read_text("utf-8-sig")
    return list(csv.reader(io.StringIO(text), delimiter=";" if name == "limesurvey.csv" else ","))


@pytest.fixture
def save(tmp_path):
    def write(rows, name="edited.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / name

    return write


def grades(affectmap):
    ratings = affectmap.table("table", "s", "ratings")
    by_image = ratings.groupby("image", sort=False)
    return [[list(each.rating) for _, each in rows.groupby("scale", sort=False)] for _, rows in by_image]


def open_questions(affectmap, file, *options):
    mapping = affectmap.table("mapping", "s", file, *options)
    return sorted(mapping.found[mapping.answer.isna()])


def forms(*columns):
    """A Google Forms export with these (heading, answers) columns."""
    times = [f"2024/03/13 10:0{at}:00 AM GMT" for at in range(len(columns[0][1]))]
    return zip(["Timestamp", *times], *([heading, *cells] for heading, cells in columns), strict=True)


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_ratings_and_nothing_that_identifies_anyone(affectmap, tmp_path, name):
    assert "secret" in (TOOLS / name).read_text("utf-8")
    affectmap("import", "s", TOOLS / name, "--images", write_images(tmp_path, IMAGES), *EXPORTS[name])
    assert grades(affectmap) == GRADES
    assert [list(each.attributes) for each in Participant.objects.all()] == [["gender"]] * 4
    stored = str(list(Participant.objects.values())).lower()
    assert not any(planted in stored for planted in ("secret", "192.0.2", "51.47", "2024"))


@pytest.mark.parametrize("name", EXPORTS)
def test_a_later_export_under_another_name_adds_only_the_new_participant(affectmap, save, name):
    last = {"jspsych.csv": 8, "limesurvey.csv": 1, "google-forms.csv": 1}.get(name, 2)
    affectmap("import", "s", save(rows_of(name)[:-last]), *EXPORTS[name])
    assert Participant.objects.count() == 3
    affectmap("import", "s", TOOLS / name, *EXPORTS[name])
    assert grades(affectmap) == GRADES


def test_the_mapping_asks_only_for_images_and_choices_that_the_file_does_not_name(affectmap):
    assert open_questions(affectmap, TOOLS / "qualtrics-loop.csv") == []
    assert open_questions(affectmap, TOOLS / "qualtrics-text.csv") == sorted(
        row[1] for row in rows_of("qualtrics-text-mapping.csv")[1:]
    )
    assert "which image is “Q3: How does" in affectmap.refused("import", "s", TOOLS / "qualtrics-text.csv")


def test_loops_that_show_library_addresses_are_mapped_by_hand(affectmap, save):
    rows = rows_of("qualtrics-loop.csv")
    for number, image in enumerate(IMAGES):
        rows[1] = [cell.replace(image, f"https://example.org/Graphic.php?IM=IM_{number}") for cell in rows[1]]
    asked = open_questions(affectmap, save(rows))
    answers = [["question", "found", "answer"], *zip(["image"] * 3, asked, [*IMAGES[:2], "-"], strict=True)]
    affectmap("import", "s", save(rows), "--mapping", save(answers, "mapping.csv"))
    assert grades(affectmap) == GRADES[:2]


@pytest.mark.parametrize("status", ["Survey Preview Spam", "Offline Survey Preview", "8"])
def test_qualtrics_previews_and_spam_are_left_out(affectmap, save, status):
    rows = rows_of("qualtrics-loop.csv")
    rows[-1][rows[0].index("Status")], rows[-1][rows[0].index("DistributionChannel")] = status, "anonymous"
    affectmap("import", "s", save(rows))
    assert grades(affectmap) == GRADES


def test_qualtrics_code_for_unanswered_is_no_rating_on_a_scale_with_negative_grades(affectmap, save):
    rows = rows_of("qualtrics-loop.csv")
    rows[3][rows[0].index("1_Q3_1")], rows[4][rows[0].index("1_Q3_1")] = "-99", "-2"
    affectmap("import", "s", save(rows))
    ratings = affectmap.table("table", "s", "ratings").rating
    assert (len(ratings), ratings.min()) == (23, -2)


def test_a_qualtrics_export_without_import_ids_is_named_as_the_cause(affectmap, save):
    rows = rows_of("qualtrics-loop.csv")
    assert "third header row" in affectmap.refused("import", "s", save(rows[:2] + rows[3:]))


def test_a_self_described_gender_is_not_stored_unasked(affectmap, save):
    rows = rows_of("qualtrics-loop.csv")
    rows[3][rows[0].index("Q1_3_TEXT")] = "a long story"
    affectmap("import", "s", save(rows))
    assert "story" not in str(list(Participant.objects.values()))


def test_a_recruiters_id_becomes_a_pseudonym_under_any_heading(affectmap, save):
    rows = [[cell.replace("PROLIFIC_PID", "subject_id") for cell in row] for row in rows_of("jspsych.csv")]
    rows = [[f"{cell[6]:a>24}" if cell.endswith("pid") else cell for cell in row] for row in rows]
    affectmap("import", "s", save(rows))
    affectmap("import", "t", TOOLS / "qualtrics-loop.csv", "--rater-column", "PROLIFIC_PID")
    assert [each.label[:2] for each in Participant.objects.all()] == ["p-"] * 8


def test_jspsych_counts_from_the_lowest_grade_and_a_skipped_question_is_missing(affectmap, save):
    rows = [["trial_type", "image", "response"], ["survey-likert", "a.jpg", '{"warm":0,"hard":"","calm":4}']]
    affectmap("import", "s", save(rows), "--range", -2, 2)
    assert grades(affectmap) == [[[-2], [2]]]


def test_jspsych_runs_without_ids_are_told_apart_by_their_contents(affectmap, save):
    header, *rows = (row[:4] + row[5:] for row in rows_of("jspsych.csv"))
    affectmap("import", "s", save([header, *rows[:8]]))
    affectmap("import", "s", save([header, *rows[8:16]]))
    affectmap("import", "s", save([header, *rows], "joined.csv"))
    assert grades(affectmap) == GRADES


def test_jspsych_may_show_the_image_in_the_trial_before(affectmap, save):
    rows = [
        ["trial_type", "stimulus", "response"],
        ["image-keyboard-response", "img/a.jpg", "null"],
        ["survey-likert", "", '{"warm":1}'],
        ["html-keyboard-response", "<p>Now about you.</p>", " "],
        ["survey-likert", "", '{"tired":4}'],
    ]
    affectmap("import", "s", save(rows))
    assert affectmap("table", "s", "norms").splitlines()[1:] == ["img/a.jpg,warm,1,2,,2,,"]


def test_limesurvey_is_read_in_another_language(affectmap, save):
    rows = rows_of("limesurvey.csv")
    rows[0][:7] = ["Antwort ID", "Datum", "Letzte Seite", "Sprache", "Startwert", "Zugangscode", "Rechner"]
    for row in rows[1:]:
        row[6] = "192.0.2.1"  # a lab has one address
    affectmap("import", "s", save(rows))
    assert list(Participant.objects.values_list("label", flat=True)) == ["11", "12", "13", "14"]
    assert "192.0.2" not in str(list(Participant.objects.values()))


def test_limesurveys_codes_are_asked_about(affectmap, save):
    rows = [["id", "lake[SQ001]", "dune[SQ001]"], [1, "AO01", "AO02"]]
    assert open_questions(affectmap, save(rows)) == ["AO01", "AO02", "SQ001"]


def test_a_total_row_is_no_participant(affectmap, save):
    rows = [["id", "lake[warm]", "dune[warm]"], [1, 2, 3], [2, 2, 3], ["Total", 4, 6]]
    assert "Row 4 (“Total”)" in affectmap.refused("import", "s", save(rows))


@pytest.mark.parametrize(
    ("choices", "asked"),
    [
        (["1 - cold", "2", "warm (5)"], []),
        (["2 (cold)", "0", "2 (warm)"], ["2 (cold)", "2 (warm)"]),
        (["1 (cold)", "5 (warm)", "Don't know (6)"], ["Don't know (6)"]),
        (["Agree", "1 or 2", "3"], ["1 or 2", "Agree"]),
    ],
)
def test_a_choices_text_gives_a_number_only_when_it_is_sure(affectmap, save, choices, asked):
    assert open_questions(affectmap, save(forms(("a [feel]", choices), ("b [feel]", choices)))) == asked


def test_a_word_that_ends_two_pairs_is_asked_for_each(affectmap, save):
    file = save(forms(("a [dark|light]", ["Light"]), ("a [light|heavy]", ["Light"])))
    assert open_questions(affectmap, file) == ["Light on dark|light", "Light on light|heavy"]


def test_linear_scales_with_one_title_are_mapped_to_images(affectmap, save):
    assert open_questions(affectmap, save(forms(("Warmth", [1, 2]), ("Warmth", [3, 4])))) == ["Warmth", "Warmth (2)"]
