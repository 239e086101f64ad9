"""JSON is kept as text, as SQLite keeps it. jsonb sorts an object's keys, and their order is that of our columns."""

import json
from typing import Any

from django.db.backends.postgresql import base, operations
from django.db.models.fields.json import KeyTransform


class DatabaseOperations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: type[json.JSONEncoder] | None) -> str:
        return json.dumps(value, cls=encoder)


class DatabaseWrapper(base.DatabaseWrapper):
    data_types = base.DatabaseWrapper.data_types | {"JSONField": "text"}
    ops_class = DatabaseOperations


def _look_up_key(self: Any, compiler: Any, connection: DatabaseWrapper) -> tuple[str, list[Any]]:
    column, parameters, keys = self.preprocess_lhs(compiler, connection)
    return f"(({column})::jsonb {self.postgres_nested_operator} %s)", [*parameters, keys]


KeyTransform.as_postgresql = _look_up_key  # type: ignore[assignment, method-assign]
