"""A column's values as JSON, in a form that is the same for every database."""

import binascii
from collections.abc import Sequence
from typing import Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper

# A cursor gives and takes these as JSON has them. A JSONField stays text, which tells its null from SQL's.
PLAIN = (
    models.BooleanField,
    models.CharField,
    models.FloatField,
    models.IntegerField,
    models.JSONField,
    models.TextField,
)


def encode(field: models.Field, values: Sequence[Any], database: BaseDatabaseWrapper) -> Sequence[Any]:
    if isinstance(field, models.ForeignKey):
        return encode(field.target_field, values, database)
    if isinstance(field, PLAIN):
        return values
    if isinstance(field, models.BinaryField):
        return [None if value is None else binascii.b2a_base64(value, newline=False).decode() for value in values]
    for convert in database.ops.get_db_converters(field.cached_col):
        values = [convert(value, field.cached_col, database) for value in values]
    return [None if value is None else str(value) for value in values]


def decode(field: models.Field, values: Sequence[Any], database: BaseDatabaseWrapper) -> Sequence[Any]:
    if isinstance(field, models.ForeignKey):
        return decode(field.target_field, values, database)
    if isinstance(field, PLAIN):
        return values
    if isinstance(field, models.BinaryField):
        return [None if value is None else binascii.a2b_base64(value, strict_mode=True) for value in values]
    return [field.get_db_prep_save(field.to_python(value), database) for value in values]
