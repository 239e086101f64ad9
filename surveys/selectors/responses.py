"""Responses as arrays."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from django.db import connection
from django.db.models import Count, Q, QuerySet
from numpy.typing import NDArray

from surveys.grades import unpack
from surveys.models import Response, Study

from .studies import real_participants

CHUNK = 5000
# Other fields are read as doubles. Those that can be empty need a floating type, for NaN.
NARROW = {"participant": "i8", "kind": "i1", "skipped": "?", "emotion": "f4", "asked": "f4", "position": "f4"}


@dataclass(frozen=True)
class Responses:
    """A row per response, in both: `facts` has the fields asked for, and `grades` a column per scale."""

    facts: pd.DataFrame
    grades: NDArray[np.float64]


def all_responses(study: Study) -> QuerySet[Response]:
    return Response.objects.filter(participant__in=real_participants(study))


def counted_responses(study: Study, *who: Q) -> QuerySet[Response]:
    """What norms are made of: first responses, drop-outs' too, of participants who are not excluded."""
    included = real_participants(study).filter(*who, excluded="")
    return Response.objects.filter(participant__in=included, kind=Response.Kind.RATING)


def vote_counts(study: Study) -> QuerySet:
    """How many `votes` each `stimulus` has for each `emotion`."""
    return counted_responses(study).exclude(emotion=None).values("stimulus", "emotion").annotate(votes=Count("pk"))


def load(responses: QuerySet[Response], scales: int, *fields: str) -> Responses:
    """Read numeric fields and grades in chunks, so that millions of rows never exist as Python objects."""
    if not responses.ordered:  # sums and seeded draws must not depend on the order that a database happens to choose
        responses = responses.order_by("participant_id", "pk")
    sql, parameters = responses.values_list(*fields, "grades").query.sql_with_params()
    row = np.dtype([*((name, NARROW.get(name, float)) for name in fields), ("grades", object)])
    # A bytearray grows in place, whereas joining chunks would hold everything twice.
    columns, grades, count = {name: bytearray() for name in fields}, bytearray(), 0
    with connection.chunked_cursor() as cursor:
        cursor.execute(sql, parameters)
        while len(rows := np.array(cursor.fetchmany(CHUNK), row)):
            for name, column in columns.items():
                column += rows[name].tobytes()
            grades += unpack(rows["grades"].tolist(), scales).tobytes()
            count += len(rows)
    facts = pd.DataFrame({name: np.frombuffer(column, row[name]) for name, column in columns.items()}, copy=False)
    return Responses(facts, np.frombuffer(grades).reshape(count, scales))
