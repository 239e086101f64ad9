"""How a study is run."""

from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.forms.models import model_to_dict

from surveys import wording

from .studies import Study


class Design(models.Model):
    class Recruiter(models.TextChoices):
        LINK = "link", "A plain link, with a completion code if you give one"
        PROLIFIC = "prolific", "Prolific"
        SONA = "sona", "SONA"
        CONNECT = "connect", "CloudResearch Connect"
        KIOSK = "kiosk", "Kiosk: one lab computer, one participant after another"

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="design")

    target = models.PositiveSmallIntegerField(default=30, validators=[MinValueValidator(1), MaxValueValidator(30_000)])
    enough = models.PositiveSmallIntegerField(null=True, blank=True)  # a lower target, set by stopping at a precision
    per_participant = models.PositiveSmallIntegerField(
        default=40, validators=[MinValueValidator(1), MaxValueValidator(2000)]
    )
    repeats = models.PositiveSmallIntegerField(default=0, validators=[MaxValueValidator(100)])
    checks = models.PositiveSmallIntegerField(default=0, validators=[MaxValueValidator(20)])
    viewing_seconds = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(0.1), MaxValueValidator(600)]
    )
    allow_skip = models.BooleanField(default=False)
    hold_minutes = models.PositiveSmallIntegerField(
        default=20, validators=[MinValueValidator(1), MaxValueValidator(30_000)]
    )
    hourly_pay = models.FloatField(default=12, validators=[MinValueValidator(0), MaxValueValidator(1e7)])

    questions = models.JSONField(default=list)  # each has a name, a text and its options (none for free text)
    wording = models.JSONField(default=dict)  # where it differs from the defaults
    language = models.CharField(max_length=35, default="en")
    right_to_left = models.BooleanField(default=False)

    recruiter = models.CharField(max_length=10, choices=Recruiter, default=Recruiter.LINK)
    id_parameter = models.CharField(max_length=50, blank=True)
    completion_url = models.CharField(max_length=1000, blank=True)  # may hold a secret: never export it
    completion_code = models.CharField(max_length=100, blank=True)

    def __str__(self) -> str:
        return f"Design of {self.study}"

    @property
    def words(self) -> dict[str, str]:
        """Everything that a participant reads."""
        return wording.DEFAULTS | self.wording

    @property
    def goal(self) -> int:
        """The ratings of each image after which nobody new is admitted."""
        return min(self.target, self.enough or self.target)

    def shareable(self) -> dict[str, Any]:
        """The settings that a copy or an export takes along: all but what earns a participant their pay."""
        return model_to_dict(self, exclude=["study", "enough", "completion_url", "completion_code"])

    @property
    def recruited(self) -> bool:
        """Whether an outside service sends the participants, counts their places and pays them."""
        return self.recruiter in {self.Recruiter.PROLIFIC, self.Recruiter.SONA, self.Recruiter.CONNECT}
