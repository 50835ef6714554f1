"""Walks through a table in batches and deletes from it, whichever other tables have come to point at it."""

from collections.abc import Collection
from typing import Any

from django.db.models import Exists, ForeignKey, Model, OuterRef, QuerySet

BATCH_SIZE = 2000


def next_ids(rows: QuerySet[Any], after: int, size: int | None = None) -> list[int]:
    return list(rows.filter(pk__gt=after).order_by("pk").values_list("pk", flat=True)[: size or BATCH_SIZE])


def foreign_keys_to(model: type[Model]) -> list[ForeignKey[Any, Any]]:
    relations = (field for field in model._meta.get_fields(include_hidden=True) if field.auto_created)
    return [each.remote_field for each in relations if isinstance(each.remote_field, ForeignKey)]


def unreferenced(rows: QuerySet[Any], ids: tuple[int, int], apart_from: Collection[type[Model]]) -> QuerySet[Any]:
    """Keep the rows in a range of ids that no other row points at.

    Each subquery repeats the range, or PostgreSQL may read a whole table for every batch.
    """
    rows = rows.filter(pk__range=ids)
    for key in foreign_keys_to(rows.model):
        if key.model not in apart_from:
            referring = key.model._base_manager.filter(**{key.name: OuterRef("pk"), f"{key.name}__pk__range": ids})
            rows = rows.filter(~Exists(referring))
    return rows


def delete_without_cascade(rows: QuerySet[Any]) -> None:
    """Delete rows in one statement, taking nothing along.

    If another transaction has begun to use a row, the foreign key fails whichever commits second. `delete()` would
    instead take along what that transaction has just committed.
    """
    rows._raw_delete(rows.db)
