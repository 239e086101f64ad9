"""What one user has kept of their searches."""

import re

from django.contrib.auth.models import User
from django.urls.converters import UUIDConverter

from retrieval.models import Example, SavedSearch, Sense
from surveys.models import Study


def senses_of(study: Study, user: User) -> list[Sense]:
    return [] if study.is_public_view else list(Sense.objects.filter(study=study, user=user).order_by("word"))


def saved_searches(study: Study, user: User) -> list[SavedSearch]:
    return [] if study.is_public_view else list(SavedSearch.objects.filter(study=study, user=user).order_by("name"))


def find_example(study: Study, key: str) -> Example | None:
    is_key = re.fullmatch(UUIDConverter.regex, key)
    return Example.objects.filter(study=study, pk=key).first() if is_key and not study.is_public_view else None
