"""A study, who may see it, and what is rated on what."""

import math
import secrets
from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.urls import reverse

from surveys.reading.limits import NAME_LENGTH
from surveys.reading.pairs import Poles
from surveys.reading.ranges import Range

FEWEST_GRADES, MOST_GRADES = 3, 9
UNDO_TIME = timedelta(days=30)  # from deleting a study to erasing it


def new_code() -> str:
    return secrets.token_urlsafe(9)


class LiveStudies(models.Manager["Study"]):
    def get_queryset(self) -> models.QuerySet["Study"]:
        return super().get_queryset().filter(deleted=None)


class LiveMemberships(models.Manager["Membership"]):
    def get_queryset(self) -> models.QuerySet["Membership"]:
        return super().get_queryset().filter(study__deleted=None)


class Study(models.Model):
    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    name = models.CharField(max_length=NAME_LENGTH)
    code = models.CharField(max_length=20, unique=True, default=new_code)  # the secret part of its link
    # While it has one, anybody can see its map and search, with this in place of its id in their URLs.
    public_code = models.CharField(max_length=30, unique=True, null=True)  # noqa: DJ001
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    simulated = models.BooleanField(default=False)
    published_means = models.BooleanField(default=False)  # its ratings are means, with no participants behind them
    # The range of all its scales. Until it is fixed, it is merely the range seen so far.
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    range_fixed = models.BooleanField(default=False)
    emotions = models.JSONField(default=list)  # the choices of the "which emotion?" question
    withdrawn = models.PositiveIntegerField(default=0)  # participants who had their data erased
    revision = models.PositiveIntegerField(default=0)  # counts every change to the data but a participant's answer
    created = models.DateTimeField(auto_now_add=True)
    deleted = models.DateTimeField(null=True)

    objects = LiveStudies()
    even_deleted = models.Manager["Study"]()

    is_public_view = False  # whether it was reached by its public code

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("map", args=[self.ref]) if self.is_public_view else reverse("study", args=[self.pk])

    @property
    def ref(self) -> int | str:
        """What stands for it in the links of a page that the public may see."""
        return str(self.public_code) if self.is_public_view else self.pk

    @property
    def kept_until(self) -> datetime | None:
        return self.deleted and self.deleted + UNDO_TIME

    @property
    def range(self) -> Range | None:
        return None if self.low is None or self.high is None else Range(self.low, self.high, self.range_fixed)

    @property
    def bounds(self) -> tuple[float | None, float | None]:
        return self.range.bounds if self.range else (None, None)

    @property
    def places(self) -> int:
        """The decimals that pages give a value: two on five grades, and none on a range of hundreds."""
        span = (self.high or 0) - (self.low or 0)
        return min(8, max(0, 2 - math.floor(math.log10(span / 2)))) if span > 0 else 2

    @property
    def grades(self) -> list[int]:
        """The values that a participant chooses from; none if the range is not 3 to 9 whole grades."""
        if self.low is None or self.high is None or self.low % 1 or self.high % 1:
            return []
        grades = range(int(self.low), int(self.high) + 1)
        return list(grades) if FEWEST_GRADES <= len(grades) <= MOST_GRADES else []

    def touch(self) -> None:
        """Mark its data as changed. Inside a transaction, this also holds off other writers to the study."""
        Study.even_deleted.filter(pk=self.pk).update(revision=models.F("revision") + 1)
        self.refresh_from_db(fields=["revision"])


class Membership(models.Model):
    class Role(models.IntegerChoices):
        VIEW = 1, "Can view"
        EDIT = 2, "Can edit"
        OWNER = 3, "Owner"

    study = models.ForeignKey(Study, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    role = models.PositiveSmallIntegerField(choices=Role)

    objects = LiveMemberships()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.study}"


class Scale(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="scales")
    position = models.PositiveSmallIntegerField()  # its index in a response's grades
    low = models.CharField(max_length=NAME_LENGTH, blank=True)
    high = models.CharField(max_length=NAME_LENGTH)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["study", "position"], name="one_scale_per_position")]

    def __str__(self) -> str:
        return self.poles.name

    @property
    def poles(self) -> Poles:
        return Poles(self.low, self.high)


class Stimulus(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="stimuli")
    name = models.TextField()  # as imported; never shown to a participant
    category = models.TextField(blank=True)
    practice = models.BooleanField(default=False)
    digest = models.CharField(max_length=64, blank=True)  # the original's SHA-256; blank without an image file
    media_type = models.CharField(max_length=20, blank=True)  # of the rendition that is displayed
    colour = models.CharField(max_length=7, blank=True)  # its average, as #rrggbb
    seconds = models.FloatField(null=True)  # a clip's length

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_stimulus_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_clip(self) -> bool:
        return self.seconds is not None
