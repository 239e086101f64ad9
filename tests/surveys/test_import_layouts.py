"""The plain layouts, as people save them."""

import unicodedata

import pandas as pd
import pytest

from surveys.models import Participant, Response, Stimulus, Study

LONG = """rater,gender,image,scale,rating
p1,female,café.jpg,cold|warm,1.5
p1,female,dune.jpg,cold|warm,4
p2,male,café.jpg,cold|warm,2.5
p2,male,dune.jpg,cold|warm,
"""
NORMS = {("café.jpg", "cold|warm"): (2, 2), ("dune.jpg", "cold|warm"): (1, 4)}


@pytest.fixture
def file(tmp_path):
    def write(content, name="ratings.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def load(affectmap, file):
    """Import this text into the study `s`, and give each norm's n and mean."""

    def run(content, *options):
        affectmap("import", "s", file(content) if isinstance(content, str | bytes) else content, *options)
        run.said = affectmap.said
        norms = affectmap.table("table", "s", "norms").fillna({"n": 0})
        return {(row.image, row.scale): (row.n, row.mean) for row in norms.itertuples()}

    return run


@pytest.fixture
def refusal(affectmap, file):
    """The message for this text, having checked that nothing was stored."""

    def run(content, *options):
        before = [model.objects.count() for model in (Study, Stimulus, Participant, Response)]
        message = affectmap.refused("import", "s", file(content), *options)
        assert [model.objects.count() for model in (Study, Stimulus, Participant, Response)] == before
        return message

    return run


SAVED = {
    "utf-8 with a mark": LONG.encode("utf-8-sig"),
    "utf-16 with tabs": LONG.replace(",", "\t").encode("utf-16"),
    "bare carriage returns": LONG.replace("\n", "\r"),
    "semicolons and decimal commas": LONG.replace(",", ";").replace(".5", ",5"),
    "excel's hint": "sep=;\r\n" + LONG.replace(",", ";"),
    "a title and blank rows": "Ratings, wave 1\nFile,ratings.csv\n\n" + LONG.replace("\n", "\n,,,,\n"),
    "stray spaces": LONG.replace(",", " , "),
    "synonyms": LONG.replace("rater,gender,image,scale,rating", "Subject ID,Gender,FileName,Scale,Response"),
    "decomposed accents": unicodedata.normalize("NFD", LONG),
    "files joined end to end": LONG.replace("p2,", LONG.splitlines()[0] + "\np2,", 1),
    "a very long cell": LONG.replace("rating\n", "rating,note\n").replace("1.5", "1.5," + "x" * 200_000),
    "NA for missing": LONG.removesuffix("\n") + "NA",
    "row numbers, and a cell that reads photo": "\n".join(
        f"{at or ''},{'photo' if at else 'kind'},{line}" for at, line in enumerate(LONG.splitlines())
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_gives_the_same_norms_however_it_was_saved(load, way):
    assert load(SAVED[way]) == NORMS


def test_a_workbook_is_read_from_the_sheet_that_has_ratings(load, file, tmp_path):
    with pd.ExcelWriter(book := tmp_path / "book.xlsx") as writer:
        pd.DataFrame({"About": ["Wave 1"]}).to_excel(writer, sheet_name="notes")
        pd.read_csv(file(LONG)).to_excel(writer, sheet_name="data", startrow=3, startcol=1)
    assert load(book) == NORMS


def test_two_sheets_of_ratings_need_one_named(affectmap, load, file, tmp_path):
    with pd.ExcelWriter(book := tmp_path / "book.xlsx") as writer:
        pd.read_csv(file(LONG)).assign(rating=1).to_excel(writer, sheet_name="pilot")
        pd.read_csv(file(LONG)).to_excel(writer, sheet_name="main")
    assert "--sheet" in affectmap.refused("import", "s", book)
    assert load(book, "--sheet", "Main") == NORMS


def test_a_legacy_encoding_must_be_named(load, refusal):
    assert refusal(LONG.encode("cp1252")).startswith("Row 2 of “ratings.csv” is not UTF-8")
    assert load(LONG.encode("cp1252"), "--encoding", "windows-1252") == NORMS


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", [], "is empty"),
        ("image,warm\n", [], "no rows of data"),
        ("colour,warm\nred,1\n", [], "--image-column"),
        ("file,stimulus,warm\na,b,1\n", [], "could each be the image"),
        ('Title\n\nimage,note,warm\na,"two\nlines",1\n\nb,,9\n', ["--range", 1, 5], "Row 6: the rating 9 is outside"),
        ("image,warm\na,1\nb,about 2\n", [], "Row 3: “about 2” in column “warm” is not a number"),
        ('image,warm\na,"1,234"\n', [], "could be thousands or decimals"),
        ("image,warm\na,1\nb,2,5\n", [], "Row 3 has more cells"),
        ("image,warm\n" + "".join(f"{n},1\n" for n in range(200)) + "b,2,5,6,7\n", [], "Row 202 has more cells"),
        ('image,warm\na,1\n"b,2\nc,3\n', [], "Row 3 opens a quotation mark"),
        ("image,warm\na,1\n,2\n", [], "Row 3 has an answer but nothing in column “image”"),
        ("image,warm\na,1\nb,2\nTotal,3\n", [], "Row 4 (“Total”) looks like a summary"),
        ("image,warm,Warm\na,1,2\n", [], "both named"),
        ("image,warm\na,1\na,2\n", [], "Row 3: “a” already has a mean"),
        ("rater,gender,image,warm\n1,f,a,1\n1,m,b,2\n", [], "Row 3: participant “1” has the gender"),
        ("image,warm\na,1\n", ["--range", 5, 1], "from a lower number to a higher"),
        ("image,awe\na,1.5\n", ["--votes"], "Row 2: 1.5 in column “awe” is not a count"),
        ("image,awe,fear,Total\na,1,2,3\n", ["--votes"], "Column “Total” looks like a summary"),
        ("image;awe\na;1.000\n", ["--votes"], "could be thousands or decimals"),
        ("image,awe\na,1\nA,2\n", ["--votes"], "Row 3: “a” already has its votes"),
        ("image,kind\na,wet\nA,dry\n", ["--label", "kind"], "Row 3: “a” is “dry” here and “wet” above"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause_and_its_row(refusal, content, options, cause):
    assert cause in refusal(content, *options)


def test_without_raters_every_numeric_column_is_a_published_mean(load):
    assert load("file,value,age,note\na,1.5,2,x\n") == {("a", "value"): (0, 1.5), ("a", "age"): (0, 2)}
    assert Study.objects.get().published_means


def test_a_participants_times_and_whereabouts_are_not_scales(load):
    norms = load("rater,age,latitude,trial,rt,image,long\n1,30,51.4,1,812,a,3\n")
    assert norms == {("a", "long"): (1, 3)}
    assert "Columns not used: “latitude”, “trial” and “rt”" in load.said


def test_a_column_can_be_declared_a_scale(load):
    assert load("rater,image,age\n1,a,30\n1,b,60\n", "--grades", "age") == {
        ("a", "age"): (1, 30),
        ("b", "age"): (1, 60),
    }


@pytest.mark.parametrize(("heading", "first", "second"), [("question", "warm", "hard"), ("scale", 1, 2)])
def test_a_long_file_with_an_unknown_scale_column_is_not_read_as_repeats(load, refusal, heading, first, second):
    text = f"rater,image,{heading},rating\n1,a,{first},1\n1,a,{second},5\n"
    assert f"differ in “{heading}”" in refusal(text)
    assert load(text, "--scale-column", heading) == {("a", first): (1, 1), ("a", second): (1, 5)}
    assert Study.objects.get().scales.count() == 2


def test_only_groupings_of_participants_are_kept_unasked(load):
    rows = [f"{n},{'ab'[n % 2]},555-010{n},192.0.2.1,land{n},a,warm,3" for n in range(4)]
    load("\n".join(["rater,group,contact,computer,country,image,scale,rating", *rows]), "--attribute", "country")
    assert Participant.objects.get(label="1").attributes == {"group": "b", "country": "land1"}


TURNED = "rater,image,left,right,rating\n1,a,cold,warm,{}\n2,a,Warm,Cold,{}\n"


@pytest.mark.parametrize(
    ("grades", "options", "mean"),
    [((2, 4), ["--range", 1, 7], 3), ((1, 5), [], 1), ((-3, 3), [], -3), ((0, 10), ["--range", 0, 100], 45)],
)
def test_a_pair_met_the_other_way_round_is_turned(load, grades, options, mean):
    assert load(TURNED.format(*grades), *options) == {("a", "cold|warm"): (2, mean)}


def test_a_pair_is_never_turned_about_a_guessed_midpoint(refusal):
    assert "--range" in refusal(TURNED.format(2, 5))


def test_a_later_file_is_turned_to_the_studys_pairs(load):
    load("rater,image,cold|warm\n1,a,2\n", "--range", 1, 7)
    assert load("rater,image,warm-cold\n2,a,4\n") == {("a", "cold|warm"): (2, 3)}


def test_a_range_can_be_given_by_importing_the_file_again(load):
    load(LONG)
    assert load(LONG, "--range", 1, 7) == NORMS
    assert Study.objects.values_list("low", "high", "range_fixed").get() == (1, 7, True)


def test_a_later_file_must_fit_the_range(load, refusal):
    load(LONG, "--range", 1, 5)
    assert "outside the range 1 to 5" in refusal("rater,image,cold|warm\np3,dune.jpg,7\n")
    assert "cannot join" in refusal("rater,image,cold|warm\np3,dune.jpg,2\n", "--range", 1, 7)


def test_only_a_participants_first_rating_counts(load):
    assert load("rater,image,warm\n1,a,2\n1,a,5\n") == {("a", "warm"): (1, 2)}
    assert Response.objects.filter(kind=Response.Kind.REPEAT).count() == 1


def test_means_and_individual_ratings_are_not_mixed(load, refusal):
    load(LONG)
    assert "cannot mix" in refusal("image,cold|warm\ndune.jpg,2\n")


def test_a_file_without_raters_is_known_again_when_it_has_been_sorted(load):
    load("image,scale,rating\na,warm,1\nb,hard,2\na,warm,3\n")
    assert load("image,scale,rating\nB,hard,2\na,warm,3\na,warm,1.0\n")["a", "warm"] == (2, 2)
    assert load("image,scale,rating\nb,hard,1\na,warm,3\na,warm,2\n")["a", "warm"] == (4, 2.25)


def test_votes_are_known_again_in_another_order(affectmap, load):
    load("image,awe,fear\na,2,0\nb,1,3\n", "--votes")
    load("image,Fear,Awe\nb,3,1\na,0,2\n", "--votes")
    assert affectmap("table", "s", "votes") == "image,awe,fear\na,2,0\nb,1,3\n"
    load("image,fear,awe\na,2,0\nb,1,3\n", "--votes")
    assert affectmap("table", "s", "votes") == "image,awe,fear\na,2,2\nb,4,4\n"


def test_a_later_export_adds_only_what_is_new(load):
    load(LONG)
    norms = load(LONG.removesuffix("\n") + "2\np3,male,dune.jpg,cold|warm,3\n")
    assert norms == NORMS | {("dune.jpg", "cold|warm"): (3, 3)}
    assert Response.objects.count() == 5


@pytest.mark.parametrize(("raters", "norm"), [("new", (2, 3)), ("same", (1, 2))])
def test_a_reused_id_with_other_ratings_must_be_explained(load, refusal, raters, norm):
    load("rater,image,warm\n1,a,2\n")
    assert "--raters new" in refusal("rater,image,warm\n1,a,4\n")
    assert load("rater,image,warm\n1,a,4\n", "--raters", raters) == {("a", "warm"): norm}
    assert Response.objects.count() == 2


def _wave(raters, prefix=None, shift=0):
    ids = [f"{prefix}{rater}," if prefix else "" for rater in range(raters)]
    rows = [f"{ids[r]}i{i},warm,{(r * i + i + shift) % 5}" for r in range(raters) for i in range(10)]
    return "\n".join([f"{'rater,' if prefix else ''}image,scale,rating", *rows])


@pytest.mark.parametrize(
    ("first", "later", "options"),
    [
        (_wave(3), _wave(4), []),
        (_wave(3, "p"), _wave(4, "renamed"), []),
        ("image,awe,fear\na,12,9\n", "image,awe,fear\na,13,9\n", ["--votes"]),
    ],
    ids=["no ids", "other ids", "votes"],
)
def test_a_later_export_that_ids_cannot_match_is_not_counted_twice(load, refusal, first, later, options, monkeypatch):
    monkeypatch.setattr("surveys.services.import_overlap.BATCH", 2)
    load(first, *options)
    assert "seems to repeat" in refusal(later, *options)
    load(later, *options, "--raters", "new")
    assert load.said.startswith("Imported")


@pytest.mark.parametrize("prefixes", [(None, None), ("p", "q")])
def test_a_second_wave_is_added_without_a_question(load, prefixes):
    load(_wave(3, prefixes[0]))
    assert load(_wave(4, prefixes[1], shift=1))["i0", "warm"] == (7, pytest.approx(4 / 7))


def test_labels_set_the_categories_of_the_studys_images(load, refusal):
    load(LONG)
    assert "Row 3: the study has no image “lake”" in refusal("file,kind\ndune,dry\nlake,wet\n", "--label", "kind")
    load("file,kind\nDUNE,dry\ncafé.jpg,\n", "--label", "kind")
    assert dict(Stimulus.objects.values_list("name", "category")) == {"café.jpg": "", "dune.jpg": "dry"}


def test_scales_may_be_named_by_numbers(affectmap, owner, tmp_path):
    (tmp_path / "r.csv").write_text("image,01,2.50\na,1,2\nb,3,4\n")
    affectmap("import", "S", tmp_path / "r.csv")
    assert [line.split(",")[:4] for line in affectmap("table", "S", "norms").splitlines()[1:3]] == [
        ["a", "01", "", "1"],
        ["a", "2.50", "", "2"],
    ]
