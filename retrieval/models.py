"""What each user keeps of their searches. None of it is seen by anybody else, or changes any value."""

import uuid

from django.conf import settings
from django.db import models

from surveys.models import Study


class Personal(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class SavedSearch(Personal):
    name = models.CharField(max_length=100)
    address = models.TextField()  # the query string of its URL

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user", "name"], name="one_search_per_name")]

    def __str__(self) -> str:
        return self.name


class Sense(Personal):
    """What else a user means by a word, as learned from their feedback."""

    term = models.TextField()  # see Vocabulary.key
    word = models.TextField()
    weights = models.JSONField()  # by the name of a scale or an emotion, to be added to the word's own

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user", "term"], name="one_sense_per_term")]

    def __str__(self) -> str:
        return self.word


class Example(Personal):
    """An image that was uploaded to search by. It is no stimulus, and a link to the search shows it to colleagues."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    thumbnail = models.BinaryField()
    extractor = models.CharField(max_length=60)
    vector = models.BinaryField()  # float32

    def __str__(self) -> str:
        return f"Example {self.pk}"
