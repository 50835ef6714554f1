"""Runs a list view batch by batch, and streams its rows as CSV cells that a spreadsheet shows and never runs."""

import csv
import io
import json
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from rest_framework.exceptions import ValidationError
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from console.api.pagination import PageQuerySerializer
from scanner.terminal import printable
from tenants.context import current_organisation_id, tenant

BATCH_SIZE = 500
INCOMPLETE = "EXPORT FAILED: this file is incomplete. Export it again."

Column = tuple[str, ...]

# Without it, Excel reads the file in the computer's legacy code page.
_BYTE_ORDER_MARK = "\ufeff"
_ID = array("q")
_MOST_BYTES_IN_MEMORY = 2**20
# Excel holds 32,767 UTF-16 units in a cell, and spills the rest into another, where it could begin a formula.
#: Characters in a cell of a CSV export, which is near Excel's limit. Longer text is cut.
_MOST_UNITS = 32_000
_CUT = "… [cut]"
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
# Where a semicolon is the list separator, Excel ignores our quotes and begins a cell after each one, and each line.
_BEFORE_FORMULA = re.compile(r'(^|[;\n])(?=[ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])')


def csv_response(view: Any) -> StreamingHttpResponse:
    """Stream a list view that is set up with its request. The first batch is read now, so a refusal has its status."""
    _refuse_unknown_filters(view)
    view._paginator = BatchPagination()
    chunks = _chunks(view, _next_batch(view), current_organisation_id())
    name = view.request.path.rpartition("/exports/")[2].removesuffix(".csv").replace("/", "-")
    disposition = content_disposition_header(True, f"{name}-{timezone.now():%Y-%m-%d}.csv")
    headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
    return StreamingHttpResponse(chunks, content_type="text/csv; charset=utf-8", headers=headers)


def _refuse_unknown_filters(view: Any) -> None:
    """Refuse a misspelt filter, which would export everything."""
    filter_class = getattr(view, "filterset_class", None)
    known = list(filter_class.base_filters) if filter_class else []
    if unknown := sorted(view.request.query_params.keys() - {*known, *PageQuerySerializer().fields}):
        fault = f"This list has no such filter. It has: {', '.join(known) or 'none'}."
        raise ValidationError({name: [fault] for name in unknown})


def _next_batch(view: Any) -> Iterable[Mapping[str, Any]]:
    rows: Iterable[Mapping[str, Any]] = view.list(view.request, **view.kwargs).data
    return rows


def _chunks(view: Any, rows: Iterable[Mapping[str, Any]], organisation_id: int) -> Iterator[str]:
    with closing(view.paginator) as batches:
        try:
            columns = list(columns_of(view.get_serializer()))
            yield _BYTE_ORDER_MARK + _lines([map(".".join, columns)])
            while True:
                yield _lines([cell(row, column) for column in columns] for row in rows)
                if not batches.has_more:
                    return
                # The view's transaction has ended, and none may stay open while a slow client reads.
                with tenant(organisation_id):
                    rows = _next_batch(view)
        except Exception:
            # Raising breaks the transfer off, but a proxy may hide that from the client.
            yield _lines([[INCOMPLETE]])
            raise


def _lines(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


class BatchPagination(BasePagination):
    """Stands in for a list view's pagination, and hands it the next batch each time that it lists.

    One query fixes which rows there are, and their order. Offsets would take quadratic time, and both they and a cursor
    on the order would lose or double a row whose score changes meanwhile.
    """

    def __init__(self) -> None:
        self.has_more = True
        self._has_begun = False
        self._ids = SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY)  # noqa: SIM115  it lives as long as the response

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        if not isinstance(queryset, QuerySet) or queryset.query.values_select or queryset.query.is_sliced:
            # Totals have no ids by which to ask for them again.
            self.has_more = False
            return list(queryset)
        if not self._has_begun:
            self._note_ids(queryset)
        ids = array(_ID.typecode, self._ids.read(BATCH_SIZE * _ID.itemsize))
        self.has_more = len(ids) == BATCH_SIZE
        rows = {row.pk: row for row in queryset.order_by().filter(pk__in=list(ids))}
        return [rows[pk] for pk in ids if pk in rows]

    def get_paginated_response(self, data: Any) -> Response:
        return Response(data)

    def close(self) -> None:
        self._ids.close()

    def _note_ids(self, queryset: QuerySet[Any]) -> None:
        ids = queryset.prefetch_related(None).values_list("pk", flat=True).iterator()
        while some := array(_ID.typecode, islice(ids, BATCH_SIZE)):
            self._ids.write(some.tobytes())
        self._ids.seek(0)
        self._has_begun = True


def columns_of(serializer: Serializer[Any]) -> Iterator[Column]:
    """Yield a serializer's columns. A nested object gets one for each of its fields."""
    for name, field in serializer.fields.items():
        if field.write_only:
            continue
        if isinstance(field, Serializer):
            yield from ((name, *inner) for inner in columns_of(field))
        else:
            yield (name,)


def cell(row: Mapping[str, Any], column: Column) -> str:
    value: Any = row
    for name in column:
        value = value.get(name)
        if value is None:
            return ""
    match value:
        case bool():
            return "true" if value else "false"
        case int() | float():
            return str(value)
        case list() if not any(isinstance(each, dict | list) for each in value):
            return _as_text(", ".join(map(str, value)))
        case list() | dict():
            return _as_text(json.dumps(value, ensure_ascii=False, default=str))
        case _:
            return _as_text(str(value))


def _as_text(text: str) -> str:
    if _NUMBER.fullmatch(text):
        return text
    shown = "\n".join(map(printable, text.replace("\r\n", "\n").split("\n")))
    harmless = _BEFORE_FORMULA.sub(r"\1'", shown)
    units = harmless.encode("utf-16-le")
    if len(units) <= 2 * _MOST_UNITS:
        return harmless
    return units[: 2 * _MOST_UNITS].decode("utf-16-le", errors="ignore") + _CUT
