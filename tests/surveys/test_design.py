"""The researcher's forms."""

import io

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from surveys import presets, wording
from surveys.models import Design, Membership, Participant, Response, Study
from tests.participant import Visitor
from tests.samples import write_images

TASK = {"target": 20, "per_participant": 5, "repeats": 1, "checks": 1, "hold_minutes": 20, "hourly_pay": 12}


def post(client, name, study, form=None, *arguments):
    return client.post(reverse(name, args=[study.pk, *arguments]), form, follow=True).text


def scale_names(study):
    return [str(scale) for scale in study.scales.all()]


def test_a_mistake_in_the_form_loses_no_uploaded_image(signed_in, tmp_path):
    files = [path.open("rb") for path in write_images(tmp_path, ["a.png", "b.png"]).glob("*.png")]
    page = signed_in.post(reverse("new-study"), {"name": "Mine", "scales": "cold|warm\nwarm|cold", "images": files})
    assert "is there twice" in page.text and not Study.objects.exists()
    form = {"name": "Mine", "scales": "cold|warm", "upload": page.context["upload"].key}
    assert "Added 2 images." in signed_in.post(reverse("new-study"), form, follow=True).text
    assert Study.objects.get().grades == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("text", ["a | b\r\n\r\nc|d\r\n", "a\tb\nc\td", "a – b\nc - d", "a-b\nc-d", "a, b\nc/d"])
def test_pairs_can_be_pasted_as_people_write_them(signed_in, make_study, text):
    study = make_study(publish=False)
    post(signed_in, "scales", study, {"scales": text, "grades": 7})
    assert scale_names(study) == ["a|b", "c|d"] and len(Study.objects.get().grades) == 7


def test_saving_the_scales_again_changes_none_of_them(signed_in, make_study):
    study = make_study(publish=False, scales=["old-fashioned", "eye-catching", "light, airy|dark, close"])
    form = signed_in.get(reverse("scales", args=[study.pk])).context["form"]
    before = scale_names(study)
    post(signed_in, "scales", study, {"scales": form["scales"].value(), "grades": 5})
    assert scale_names(study) == before


@pytest.mark.parametrize("preset", presets.SCALES)
def test_every_preset_is_accepted(signed_in, make_study, preset):
    study = make_study(publish=False, images=1)
    post(signed_in, "scales", study, {"scales": "\n".join(presets.SCALES[preset]), "grades": 5})
    assert scale_names(study) == presets.SCALES[preset]


@pytest.mark.parametrize("form", [{"grades": 2}, {"grades": 10}, {"scales": "a|b|c"}, {"emotions": "awe"}])
def test_a_bad_set_of_scales_changes_nothing(signed_in, make_study, form):
    study = make_study(publish=False)
    assert "errorlist" in post(signed_in, "scales", study, {"scales": "a|b", "grades": 5} | form)
    assert scale_names(study) == ["cold|warm", "soft|hard"]


def test_publishing_freezes_the_scales_and_a_preview_does_not(signed_in, make_study):
    study = make_study(publish=False)
    post(signed_in, "preview", study)
    post(signed_in, "scales", study, {"scales": "a|b", "grades": 5})
    assert not Participant.objects.exists()
    assert "Open to participants" in post(signed_in, "collect", study, {"status": "open"})
    assert "frozen" in post(signed_in, "scales", study, {"scales": "c|d", "grades": 5})
    post(signed_in, "collect", study, {"status": "draft"})
    assert scale_names(study) == ["a|b"] and Study.objects.get().status == "open"


def test_a_study_with_nothing_to_rate_cannot_be_opened_by_any_road(signed_in):
    signed_in.post(reverse("new-study"), {"name": "Empty"})
    study = Study.objects.get()
    assert "no images to rate" in post(signed_in, "collect", study, {"status": "open"})
    assert "no images to rate" in post(signed_in, "preview", study)
    for name in ("collect", "participants", "task", "analyse", "map", "search", "export"):
        assert signed_in.get(reverse(name, args=[study.pk])).status_code == 200
    assert Study.objects.get().status == "draft"


def test_the_planner_follows_the_form_without_saving_it(signed_in, make_study):
    url = reverse("task", args=[make_study(images=10).pk])
    assert "40 participants, about 2 minutes" in signed_in.get(url, TASK, headers={"HX-Request": "true"}).text
    assert Design.objects.get().target == 30
    forecast, minutes = signed_in.post(url, TASK, follow=True).context["forecast"], (90 + 7 * (2 + 2 * 2)) / 60
    assert (forecast.participants, forecast.minutes, forecast.warnings) == (40, minutes, [])
    assert (forecast.cost, forecast.margin) == pytest.approx((40 * minutes / 5, 1.96 / 20**0.5))


@pytest.mark.parametrize(
    ("images", "warning"), [(2, "Fewer than 3"), (6, "cannot be factor analysed"), (7, "unstable")]
)
def test_the_planner_warns_of_a_design_that_cannot_be_analysed(signed_in, make_study, images, warning):
    assert warning in signed_in.get(reverse("task", args=[make_study(images, presets.FABRIC).pk])).text


def test_questions_are_added_from_presets_or_written_and_can_be_removed(signed_in, make_study):
    study, count = make_study(), {"form-TOTAL_FORMS": 1, "form-INITIAL_FORMS": 0}
    post(signed_in, "questions", study, count | {"form-0-options": "", "preset": "gender"})
    assert Design.objects.get().questions == [presets.QUESTIONS["gender"]]
    own = {"form-0-name": "Field", "form-0-text": "Your field?", "form-0-options": "art\r\nscience"}
    post(signed_in, "questions", study, count | own | {"preset": "age"})
    written = {"name": "field", "text": "Your field?", "options": ["art", "science"]}
    assert Design.objects.get().questions == [written, presets.QUESTIONS["age"]]
    post(signed_in, "questions", study, count | own | {"form-INITIAL_FORMS": 1, "form-0-DELETE": "on"})
    assert Design.objects.get().questions == []


def test_new_words_reach_the_participant(signed_in, make_study):
    study, form = make_study(), wording.DEFAULTS | {"language": "de", "warning": "Spinnen\r\n\r\nund Blut"}
    assert "Keep {number}" in post(signed_in, "words", study, form | {"check": "Wähle 2"})
    post(signed_in, "words", study, form)
    assert "<p>Spinnen</p>" in Visitor(study).page.text and list(Design.objects.get().wording) == ["warning"]


def test_an_image_that_was_dealt_cannot_be_removed(signed_in, make_study):
    study = make_study(per_participant=1)
    dealt = Visitor(study).agree().participant.plan[0][1]
    assert "answers are never deleted" in post(signed_in, "stimulus", study, {"remove": ""}, dealt)
    post(signed_in, "stimulus", study, {"remove": ""}, study.stimuli.exclude(pk=dealt).first().pk)
    assert study.stimuli.count() == 3 and study.stimuli.filter(pk=dealt).exists()


def test_categories_come_from_a_file(signed_in, make_study):
    study, table = make_study(), io.BytesIO(b"File;Category\nSAD_00.png;rain\n")
    table.name = "categories.csv"
    assert "category of 1 image" in post(signed_in, "categories", study, {"table": table})
    assert sorted(study.stimuli.values_list("category", flat=True)) == ["glad", "glad", "rain", "sad"]


def test_a_copy_has_the_design_but_no_answers_and_outlives_its_original(signed_in, make_study, settings):
    study = make_study(grades=7, repeats=1, emotions=["awe", "fear"])
    Visitor(study).agree().rate(extra={"emotion": 0})
    post(signed_in, "copy", study)
    assert "Nothing was deleted" in post(signed_in, "delete", study, {"confirm": "yes"})
    post(signed_in, "delete", study, {"confirm": "test"})
    copy = Study.objects.get()
    assert (copy.status, len(copy.grades), copy.design.repeats, copy.emotions) == ("draft", 7, 1, ["awe", "fear"])
    assert signed_in.get(reverse("display", args=[copy.pk, copy.stimuli.first().pk])).status_code == 200
    post(signed_in, "delete", copy, {"confirm": copy.name})
    for each in (study, copy):
        signed_in.post(reverse("deleted"), {"study": each.pk, "erase": ""})
    assert not Response.objects.exists() and not any(path.is_file() for path in settings.MEDIA_ROOT.rglob("*"))


def test_sharing_gives_and_takes_a_role_but_leaves_an_owner(signed_in, make_study, owner):
    study, colleague = make_study(), User.objects.create_user("colleague")
    post(signed_in, "sharing", study, {"user": colleague.pk, "role": Membership.Role.EDIT})
    assert study.memberships.get(user=colleague).role == Membership.Role.EDIT
    assert "needs an owner" in post(signed_in, "sharing", study, {"user": owner.pk, "remove": ""})
    post(signed_in, "sharing", study, {"user": colleague.pk, "remove": ""})
    assert study.memberships.get().user == owner


def test_an_imported_study_is_opened_only_on_a_known_range_which_then_stays(affectmap, signed_in, tmp_path):
    def add(*ratings):
        (tmp_path / "r.csv").write_text("rater,image,warmth\n" + "".join(f"r{n},a.png,{n}\n" for n in ratings))
        return "import", "Old", tmp_path / "r.csv", "--images", write_images(tmp_path / "images", ["a.png"])

    affectmap(*add(2, 5))
    assert "run from 2 to 5" in post(signed_in, "collect", Study.objects.get(), {"status": "open"})
    affectmap(*add(1))
    assert "Open to participants" in post(signed_in, "collect", Study.objects.get(), {"status": "open"})
    assert "outside the range 1 to 5" in affectmap.refused(*add(7))
