"""Responses as arrays."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from django.db import connection
from django.db.models import Count, QuerySet
from numpy.typing import NDArray

from surveys.grades import unpack
from surveys.models import Response, Study

from .studies import real_participants

CHUNK = 50_000


@dataclass(frozen=True)
class Responses:
    """A row per response, in both: `facts` has the fields asked for, and `grades` a column per scale."""

    facts: pd.DataFrame
    grades: NDArray[np.float64]


def all_responses(study: Study) -> QuerySet[Response]:
    return Response.objects.filter(participant__in=real_participants(study))


def counted_responses(study: Study) -> QuerySet[Response]:
    """What norms are made of: first responses, drop-outs' too, of participants who are not excluded."""
    included = real_participants(study).filter(excluded="")
    return Response.objects.filter(participant__in=included, kind=Response.Kind.RATING)


def vote_counts(study: Study) -> QuerySet:
    """How many `votes` each `stimulus` has for each `emotion`."""
    return counted_responses(study).exclude(emotion=None).values("stimulus", "emotion").annotate(votes=Count("pk"))


def load(responses: QuerySet[Response], scales: int, *fields: str) -> Responses:
    """Read numeric fields and grades in chunks, so that millions of rows never exist as Python objects."""
    if not responses.ordered:  # sums and seeded draws must not depend on the order that a database happens to choose
        responses = responses.order_by("participant_id", "pk")
    sql, parameters = responses.values_list(*fields, "grades").query.sql_with_params()
    facts, grades = [np.empty((0, len(fields)))], [np.empty((0, scales))]
    with connection.chunked_cursor() as cursor:
        cursor.execute(sql, parameters)
        while rows := cursor.fetchmany(CHUNK):
            facts.append(np.array([[row[at] for row in rows] for at in range(len(fields))], dtype=float).T)
            grades.append(unpack([row[-1] for row in rows], scales))
    return Responses(pd.DataFrame(np.concatenate(facts), columns=list(fields)), np.concatenate(grades))
