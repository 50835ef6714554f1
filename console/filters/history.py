"""The filters of the audit log, events, deliveries of alerts and daily totals."""

import json
from datetime import UTC, date, datetime, time

from django import forms
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django_filters import rest_framework as filters

from alerts.models import Delivery
from console.filters.base import ListFilter
from console.filters.fields import ById, Rows, TextSearch
from rollups.models import CompanyRisk, CompanyRiskQuerySet
from rollups.trends.models import Period

_DAY = forms.DateInput({"type": "date"})


class AuditFilter(ListFilter):
    q = filters.CharFilter(
        method="search", label="Search", max_length=200, help_text="Part of the actor, action, subject or details."
    )
    actor = filters.CharFilter(label="Who", max_length=300)
    action = filters.CharFilter(label="Action", max_length=50)
    since = filters.DateFilter(widget=_DAY, method="between", label="Since", help_text="The first day, in UTC.")
    until = filters.DateFilter(widget=_DAY, method="between", label="Until", help_text="The last day, in UTC.")

    def search(self, rows: Rows, name: str, text: str) -> Rows:
        # The details are searched as JSON, in which SQLite escapes what is not ASCII and PostgreSQL does not.
        in_json = {json.dumps(text, ensure_ascii=escaped)[1:-1] for escaped in (True, False)}
        places = [(f"{field}__icontains", text) for field in ("actor", "action", "subject")]
        places += [("written__icontains", spelling) for spelling in in_json]
        searchable: Rows = rows.alias(written=Cast("details", TextField()))
        return searchable.filter(Q(*places, _connector=Q.OR))

    def between(self, rows: Rows, name: str, day: date) -> Rows:
        if name == "since":
            return rows.filter(at__gte=datetime.combine(day, time.min, UTC))
        return rows.filter(at__lte=datetime.combine(day, time.max, UTC))


class EventFilter(filters.FilterSet):
    ordering = filters.OrderingFilter(fields=["position"], help_text="Default: oldest first.")


class DeliveryFilter(ListFilter):
    q = TextSearch("summary", "error")
    state = filters.ChoiceFilter(choices=Delivery.State.choices, label="State")
    destination = ById("destination__id", label="Destination")


class HistoryFilter(filters.FilterSet):
    days = filters.ChoiceFilter(
        label="Period", method="by_period", choices=Period.choices, help_text="How far to look back. Default: all."
    )

    def by_period(self, history: CompanyRiskQuerySet, name: str, value: str) -> QuerySet[CompanyRisk]:
        return history.within(int(value))
