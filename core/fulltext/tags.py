"""An exact match in a JSON list of strings, which Django's `contains` cannot do on SQLite."""

from typing import Any

from django.db.models import BooleanField, F, Func, Value


class HasTag(Func):
    function = "jsonb_exists"
    output_field = BooleanField()

    def __init__(self, column: str, tag: str) -> None:
        super().__init__(F(column), Value(tag))

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "EXISTS (SELECT 1 FROM json_each(%(expressions)s)"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") WHERE value = ", **context)
