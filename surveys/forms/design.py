"""How a study is run: the task, the background questions, the words and the recruiter."""

from typing import Any
from urllib.parse import parse_qs, urlsplit

from django import forms
from django.core.validators import RegexValidator

from surveys import wording
from surveys.models import Design
from surveys.reading.text import fold

from .fields import LinesField, Plain


class DesignForm(Plain, forms.ModelForm):
    def save(self, commit: bool = True) -> Design:
        """Only its own fields, so that two colleagues on two pages do not undo each other."""
        self.instance.save(update_fields=self._meta.fields)
        return self.instance


class TaskForm(DesignForm):
    class Meta:
        model = Design
        fields = [
            "target",
            "per_participant",
            "repeats",
            "checks",
            "viewing_seconds",
            "hold_minutes",
            "hourly_pay",
            "allow_skip",
        ]
        labels = {
            "target": "Ratings for each image",
            "per_participant": "Images for each participant",
            "repeats": "Repeated images",
            "checks": "Attention checks",
            "viewing_seconds": "Viewing time in seconds",
            "hold_minutes": "Minutes before a drop-out",
            "hourly_pay": "Pay for an hour",
            "allow_skip": "Participants may skip an image, which is stored as missing",
        }
        help_texts = {
            "target": "Nobody new is admitted once every image has this many.",
            "per_participant": "The least rated first, with each category in proportion.",
            "repeats": "Shown twice to measure consistency; the first answer counts.",
            "checks": "Each asks plainly for one grade on every line.",
            "viewing_seconds": "The image is then hidden. Blank keeps it in view. A clip plays to its end.",
            "hold_minutes": "After this long in silence, a participant's images go to others.",
            "hourly_pay": "In your currency, with the recruiter's fee. For the planner only.",
        }


class RecruitingForm(DesignForm):
    id_parameter = forms.SlugField(
        label="Name of the id in the link",
        required=False,
        max_length=50,
        help_text="Leave it blank unless you changed the service's own.",
    )
    completion_url = forms.URLField(
        label="Completion link",
        required=False,
        max_length=1000,
        assume_scheme="https",
        validators=[RegexValidator("^https?://", "The link must start with https://.")],
        help_text="Prolific's completion URL, SONA's client-side completion URL, or Connect's redirect URL.",
    )

    class Meta:
        model = Design
        fields = ["recruiter", "completion_url", "completion_code", "id_parameter"]
        labels = {"recruiter": "Where participants come from"}
        help_texts = {"completion_code": "Shown, like the link, only once every answer is stored."}
        widgets = {"recruiter": forms.RadioSelect}

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        recruiter, url = self.cleaned_data["recruiter"], self.cleaned_data["completion_url"]
        is_client_side = urlsplit(url).path.lower().endswith("webstudy_credit.aspx")
        if recruiter == Design.Recruiter.SONA and not (
            is_client_side and "credit_token" in parse_qs(urlsplit(url).query)
        ):
            self.add_error(
                "completion_url", "Paste SONA's client-side link, with webstudy_credit.aspx and its credit_token."
            )
        elif Design(recruiter=recruiter).recruited and not (url or self.cleaned_data["completion_code"]):
            self.add_error("completion_url", "Without a completion link or code, participants could not be paid.")


class WordsForm(Plain, forms.Form):
    language = forms.RegexField(
        r"^[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*$",
        max_length=35,
        help_text="Its code, such as en, de, zh-Hans or ar. Screen readers and fonts go by it.",
    )
    right_to_left = forms.BooleanField(required=False, label="Written from right to left")

    def __init__(self, data: Any, design: Design) -> None:
        initial = design.words | {"language": design.language, "right_to_left": design.right_to_left}
        super().__init__(data, initial=initial)
        self.design = design
        for key, phrase in (wording.PASSAGES | wording.PHRASES).items():
            is_long = key in wording.PASSAGES and key != "title"
            widget = forms.Textarea({"rows": 6, "dir": "auto"}) if is_long else forms.TextInput({"dir": "auto"})
            self.fields[key] = forms.CharField(
                label=phrase.label, required=bool(phrase.text), max_length=50_000, widget=widget
            )

    def passages(self) -> list[forms.BoundField]:
        return [self[key] for key in wording.PASSAGES]

    def phrases(self) -> list[forms.BoundField]:
        return [self[key] for key in wording.PHRASES]

    def clean_check(self) -> str:
        if "{number}" not in self.cleaned_data["check"]:
            raise forms.ValidationError("Keep {number}, which becomes the grade to choose.")
        return self.cleaned_data["check"]

    def save(self) -> None:
        words = {key: self.cleaned_data[key].replace("\r\n", "\n") for key in wording.DEFAULTS}
        Design.objects.filter(pk=self.design.pk).update(
            wording={key: text for key, text in words.items() if text != wording.DEFAULTS[key]},
            language=self.cleaned_data["language"],
            right_to_left=self.cleaned_data["right_to_left"],
        )


class QuestionForm(Plain, forms.Form):
    text = forms.CharField(label="Question", max_length=1000, widget=forms.TextInput({"dir": "auto"}))
    name = forms.CharField(label="Column name in your data", max_length=50)
    options = LinesField(label="Answers to choose from", required=False, help_text="One to a line; none for free text.")

    def clean_name(self) -> str:
        return fold(self.cleaned_data["name"])


class Questions(forms.BaseFormSet):
    def clean(self) -> None:
        names = [] if any(self.errors) else [question["name"] for question in self.questions()]
        if len(set(names)) < len(names):
            raise forms.ValidationError("Two questions have the same column name.")

    def questions(self) -> list[dict[str, Any]]:
        kept = (form.cleaned_data for form in self.forms if form.cleaned_data and not form.cleaned_data["DELETE"])
        return [{key: question[key] for key in ("name", "text", "options")} for question in kept]


QuestionsForm = forms.formset_factory(QuestionForm, Questions, extra=1, can_delete=True, max_num=50, validate_max=True)
