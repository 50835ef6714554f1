"""A JSON document whose long lists are read from the database while it is being sent."""

import json
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import QuerySet

from console.exports.csv_files import BATCH_SIZE
from tenants.context import current_organisation_id, tenant

_INDENT = "  "


@dataclass(frozen=True)
class LazyList:
    """Rows that are still unread, with the function that makes plain data of one. Make it inside its tenant."""

    rows: QuerySet[Any]
    as_data: Callable[[Any], dict[str, Any]]
    batch_size: int = BATCH_SIZE
    organisation_id: int = field(default_factory=current_organisation_id)

    def read(self, ids: Any) -> dict[int, dict[str, Any]]:
        """Read the rows that still exist as plain data, in the order of `ids`."""
        rows = self.rows.order_by().in_bulk(ids)
        return {pk: self.as_data(rows[pk]) for pk in ids if pk in rows}

    def stream(self) -> Iterator[dict[str, Any]]:
        """Yield every row. Each batch enters the tenant, so no transaction stays open while a slow client reads."""
        with tenant(self.organisation_id):
            ids = array("q", self.rows.prefetch_related(None).values_list("pk", flat=True).iterator())
        for start in range(0, len(ids), self.batch_size):
            with tenant(self.organisation_id):
                batch = self.read(ids[start : start + self.batch_size])
            yield from batch.values()


def json_chunks(value: Any, margin: str = "\n") -> Iterator[str]:
    """Yield a value as indented JSON. A `LazyList` may stand in a dictionary, however deep, but not in a list."""
    inner = margin + _INDENT
    if isinstance(value, LazyList):
        yield "["
        for position, row in enumerate(value.stream()):
            yield f"{',' if position else ''}{inner}{_indented(row, inner)}"
        yield f"{margin}]"
    elif isinstance(value, dict):
        yield "{"
        for position, (name, each) in enumerate(value.items()):
            yield f"{',' if position else ''}{inner}{json.dumps(name)}: "
            yield from json_chunks(each, inner)
        yield f"{margin}}}"
    else:
        yield _indented(value, margin)


def _indented(value: Any, margin: str) -> str:
    # Given an `indent`, the standard library leaves its C encoder for one that is several times slower.
    compact = json.dumps(value, cls=DjangoJSONEncoder)
    return msgspec.json.format(compact, indent=len(_INDENT)).replace("\n", margin)
