import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse


class Job(models.Model):
    """One piece of long work, and how far it has come."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True)  # none for a chore
    chore = models.CharField(max_length=100, null=True, unique=True)  # what it keeps up to date  # noqa: DJ001
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="chunks")  # whose work it is part of
    title = models.TextField()
    work = models.TextField()  # the function's dotted path
    arguments = models.JSONField()
    url = models.TextField()  # where to go next: back at first, and to the result once there is one
    file = models.TextField(blank=True)  # where in storage its result waits to be downloaded
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    stage = models.TextField(blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    notes = models.JSONField(default=list)  # what the work reported, or why it failed
    cancelling = models.BooleanField(default=False)
    attempts = models.PositiveSmallIntegerField(default=0)
    heartbeat = models.DateTimeField(null=True)  # by the database's clock, since machines' clocks may differ
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def active(self) -> bool:
        return self.status in ACTIVE


ACTIVE = [Job.Status.QUEUED, Job.Status.RUNNING]
