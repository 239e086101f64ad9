import io
from dataclasses import fields
from functools import cache, cached_property
from importlib.metadata import version
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from django.db import models

from surveys.models import Study

from .stats.naming import adjectives
from .stats.solution import Solution
from .stats.zones import Zones

LIBRARIES = ["affectmap", "numpy", "scipy", "scikit-learn", "factor-analyzer", "onnxruntime"]
SEED = 0


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


class Computed(models.Model):
    """A result that is never changed, with what it takes to compute it again."""

    options = models.JSONField()  # as asked for
    seed = models.PositiveIntegerField()
    input_hash = models.CharField(max_length=64)
    versions = models.JSONField()
    facts = models.JSONField()  # the result's fields that are not arrays
    arrays = models.BinaryField()  # those that are, as .npz
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @classmethod
    def holding(cls, result: dict[str, Any], **columns: Any) -> Self:
        # JSON has no NaN, so a single float travels as an array too.
        arrays = {name: value for name, value in result.items() if isinstance(value, np.ndarray | np.generic | float)}
        np.savez(packed := io.BytesIO(), allow_pickle=False, **arrays)
        facts = {name: value for name, value in result.items() if name not in arrays}
        return cls(facts=facts, arrays=packed.getvalue(), versions=_versions(), seed=SEED, **columns)

    @cached_property
    def content(self) -> SimpleNamespace:
        with np.load(io.BytesIO(self.arrays), allow_pickle=False) as arrays:
            unpacked = {name: array if array.ndim else array.item() for name, array in arrays.items()}
        return SimpleNamespace(**self.facts, **unpacked)


class Space(Computed):
    """One fitted analysis. A refit is a new space."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="spaces")
    stimuli = models.JSONField()  # the id of each row of the solution's scores
    scales = models.JSONField()  # the name of each row of its loadings
    last_response = models.BigIntegerField(default=0)  # no later one is in it
    names = models.JSONField(default=dict)  # what researchers call its factors, by label; the one thing that may change

    def __str__(self) -> str:
        return f"Space {self.pk} of {self.study}"

    @cached_property
    def solution(self) -> Solution:
        return Solution(**vars(self.content))

    @property
    def labels(self) -> list[str]:
        return self.solution.labels

    @property
    def adjectives(self) -> list[str]:
        return adjectives(self.scales, self.solution.loadings)

    @property
    def titles(self) -> list[str]:
        return [self.names.get(label) or words for label, words in zip(self.labels, self.adjectives, strict=True)]


class Bootstrap(Computed):
    """How far a space could be off: the fields of LoadingIntervals, and the `regions` of its stimuli."""

    space = models.OneToOneField(Space, models.CASCADE, related_name="bootstrap")

    def __str__(self) -> str:
        return f"Bootstrap of {self.space}"


class EmotionRegions(Computed):
    """The fields of Zones, with their `names`, `adjectives` and `notes`. New ratings or votes replace it."""

    space = models.OneToOneField(Space, models.CASCADE, related_name="emotion_regions")

    def __str__(self) -> str:
        return f"Emotion regions of {self.space}"

    @cached_property
    def zones(self) -> Zones:
        return Zones(**{each.name: getattr(self.content, each.name) for each in fields(Zones)})

    @property
    def names(self) -> list[str]:
        """None, if the images are one cloud."""
        return list(self.content.names) if len(self.content.names) > 1 else []


class Precision(Computed):
    """How reliable a study's ratings are, and what more of them would bring. A new one replaces the last."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="precision")

    def __str__(self) -> str:
        return f"Precision of {self.study}"


class StoppingRule(models.Model):
    """A study's wish to admit nobody new once its values are precise enough."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="stopping_rule")
    margin = models.FloatField()  # half of a typical 95% interval, in the study's units
    pooled = models.BooleanField()  # of the estimates, or else of the plain means

    def __str__(self) -> str:
        return f"{self.study} stops at ±{self.margin}"


class Comparison(Computed):
    """Two groups of participants: the fields of Differences, and a space for each."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="comparisons")

    def __str__(self) -> str:
        return "{attribute}: {first} against {second}".format(**self.options)


class Annotation(Computed):
    """A study's predictions for its unrated stimuli, and how far to trust them. A new one replaces the last.

    It holds the fields of recognition's Report and Prediction, and those that services.annotations adds.
    """

    study = models.OneToOneField(Study, models.CASCADE, related_name="annotation")

    def __str__(self) -> str:
        return f"Annotation of {self.study}"


class Recognition(Computed):
    """The answer to one question about a study's images, with the methods that competed to give it.

    `predicted` has a row for each of `stimuli` and a column for each of `labels`; see services.recognitions. Annotating
    answers the `Question`s. A researcher may also ask for "layers" and "robustness", which their services describe.
    """

    class Question(models.TextChoices):
        SHARES = "shares", "How will people disagree?"
        GRADES = "grades", "Which grades will people give?"
        EMOTION = "emotion", "Where does the feeling come from?"
        TAGS = "tags", "Which emotions apply?"
        CATEGORY = "category", "What scene is it?"

    study = models.ForeignKey(Study, models.CASCADE, related_name="recognitions")
    question = models.CharField(max_length=10, choices=Question)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "question"], name="one_answer_per_question")]

    def __str__(self) -> str:
        return f"{self.question} of {self.study}"


class Features(models.Model):
    """One image's vector. It goes by the image's hash, so no study ever computes it a second time."""

    extractor = models.CharField(max_length=60)  # with its version
    digest = models.CharField(max_length=64)
    vector = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["extractor", "digest"], name="one_vector_per_image")]

    def __str__(self) -> str:
        return f"{self.extractor} of {self.digest}"
