"""Keeping searches, senses of words and example images."""

from collections import Counter
from typing import IO

import numpy as np
from django.contrib.auth.models import User

from jobs.errors import Refusal
from surveys.models import Study
from surveys.reading import limits
from surveys.reading.text import tidy

from .models import Example, SavedSearch, Sense
from .selectors.catalogue import catalogue_of
from .selectors.personal import senses_of
from .selectors.search import search
from .wishes import Wish

NAME_LENGTH = 100
MOST_SAVED = 200
MOST_EXAMPLES = 30  # for each user and study, beside those of their saved searches


def save_search(study: Study, user: User, name: str, wish: Wish) -> None:
    """It replaces one of the same name."""
    if not 0 < len(name := tidy(name)) <= NAME_LENGTH:
        raise Refusal(f"A search's name must have from 1 to {NAME_LENGTH} characters.")
    if SavedSearch.objects.filter(study=study, user=user).exclude(name=name).count() >= MOST_SAVED:
        raise Refusal(f"You can save {MOST_SAVED} searches of one study; remove some first.")
    SavedSearch.objects.update_or_create(study=study, user=user, name=name, defaults={"address": wish.address()})


def keep_sense(study: Study, user: User, wish: Wish) -> None:
    """Add what this search's feedback has taught to what the user means by its one word."""
    catalogue, senses = catalogue_of(study), {each.term: each.weights for each in senses_of(study, user)}
    results = search(study, catalogue, wish, 1, senses)
    if len(results.terms) != 1 or wish.like or wish.example or not results.moved:
        raise Refusal("A sense is learned from feedback on a search for one word.")
    (term,) = results.terms
    weights = Counter(senses.get(key := catalogue.vocabulary.key(term), {}))
    weights.update(catalogue.vocabulary.named(results.moved))
    fields = {"word": catalogue.vocabulary.label(term), "weights": dict(weights)}
    Sense.objects.update_or_create(study=study, user=user, term=key, defaults=fields)


def read_example(study: Study, name: str, file: IO[bytes]) -> Example:
    """It is not stored."""
    from surveys.reading.renditions import render  # the web process has no other use for Pillow

    if not (looks := catalogue_of(study).looks):
        raise Refusal("Searching by an image of your own needs the study's pixels; annotate it first.")
    if len(content := file.read(limits.IMAGE_BYTES + 1)) > limits.IMAGE_BYTES:
        raise Refusal(f"“{name}” is over the limit of {limits.IMAGE_BYTES // limits.MB} MB.")
    image = render(name, content)
    vector = looks.extractor.load()([image.display])[0].astype(np.float32).tobytes()
    return Example(study=study, thumbnail=image.thumbnail, extractor=looks.extractor.name, vector=vector)


def add_example(study: Study, user: User, name: str, file: IO[bytes]) -> Example:
    example = read_example(study, name, file)
    example.user = user
    example.save()
    saved = "".join(SavedSearch.objects.filter(study=study).values_list("address", flat=True))
    older = Example.objects.filter(study=study, user=user).order_by("-created").values_list("pk", flat=True)
    Example.objects.filter(pk__in=[pk for pk in older[MOST_EXAMPLES:] if str(pk) not in saved]).delete()
    return example
