"""ORM lookups for what a request can name: a number too large to be an id, and a list of any length.

Such a number matches no row. Django sees to that for `pk=` alone: with a foreign key or a list, SQLite's driver would
raise.
"""

import json
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db.models import BigAutoField, BigIntegerField, Field, ForeignKey
from django.db.models.fields.related_lookups import RelatedExact, RelatedIn
from django.db.models.lookups import In

# Far enough below the limit for a statement with several lists. Shorter ones stay, since the planner can count those.
_MAX_PARAMETERS = 4000


def register_id_lookups() -> None:
    Field.register_lookup(AnyLengthIn)
    ForeignKey.register_lookup(KeyExact)
    ForeignKey.register_lookup(KeyIn)
    BigAutoField.register_lookup(IdIn)


class AnyLengthIn(In):
    """An `__in` lookup that hands SQLite a long list as one JSON parameter.

    SQLite refuses a statement with more than 32,766 parameters, unless it was built for more. A batch of laptops can
    have more tools than that.
    """

    def process_rhs(self, compiler: Any, connection: Any) -> Any:
        sql, values = super().process_rhs(compiler, connection)
        is_long = connection.vendor == "sqlite" and self.rhs_is_direct_value() and len(values) > _MAX_PARAMETERS
        if is_long and all(isinstance(value, int | str) for value in values):
            return "(SELECT value FROM json_each(%s))", [json.dumps(values)]
        return sql, values


class KeyExact(RelatedExact):
    def process_rhs(self, compiler: Any, connection: Any) -> Any:
        if _overflows(self.rhs):
            raise EmptyResultSet
        return super().process_rhs(compiler, connection)


class IdIn(AnyLengthIn):
    def get_prep_lookup(self) -> Any:
        ids = super().get_prep_lookup()
        return [each for each in ids if not _overflows(each)] if isinstance(ids, list) else ids


class KeyIn(IdIn, RelatedIn):
    pass


def _overflows(value: object) -> bool:
    return isinstance(value, int) and abs(value) > BigIntegerField.MAX_BIGINT
