"""The kinds of filter that several lists use."""

import re
from collections.abc import Callable
from typing import Any

from django import forms
from django.db.models import Exists, F, Q, QuerySet
from django.http import Http404, QueryDict
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema_field

from policies.models import Policy
from rollups.models import UNSCORED, GroupTotal, LaptopRisk
from scanner.clients import CLIENTS
from scanner.finders.extensions.hosts import HOSTS
from scanner.finders.models.stores import STORES
from scanner.terminal import printable
from scoring.levels import SCORE_RANGES, Level
from tenants.models import Group

Rows = QuerySet[Any]
Choices = list[tuple[str, str]]

LEVELS = [(level.value, level.title()) for level in Level]
_MAX_ID_DIGITS = 18


class TextSearch(filters.CharFilter):
    def __init__(self, *fields: str) -> None:
        names = " or ".join(field.rpartition("__")[2].replace("_", " ") for field in fields)
        super().__init__(label="Search", help_text=f"Part of the {names}.", max_length=200)
        self.searched = fields

    def filter(self, qs: Rows, value: str) -> Rows:
        spellings = {value, value.replace("@", "%40")}  # a purl escapes the @ of an npm scope
        matches = Q(*((f"{field}__icontains", text) for field in self.searched for text in spellings), _connector=Q.OR)
        return qs.filter(matches) if value else qs


class ByLevel(filters.ChoiceFilter):
    def filter(self, qs: Rows, value: str) -> Rows:
        if value == UNSCORED:
            return qs.filter(score=None)
        return qs.filter(score__range=SCORE_RANGES[Level(value)]) if value else qs


class ByStoredLevel(filters.ChoiceFilter):
    """The risk level of tools or laptops, as their totals store it."""

    def __init__(self) -> None:
        super().__init__("risk__level_name", label="Risk level", choices=[*LEVELS, (UNSCORED, "No score")])


class ById(filters.NumberFilter):
    field_class = forms.IntegerField


@extend_schema_field(str)
class ByGroup(filters.Filter):
    """A group. Not a `ChoiceFilter`, whose choices the schema would publish as if all organisations had them."""

    field_class = forms.ChoiceField

    def accept(self, groups: QuerySet[Group]) -> None:
        self.field.choices = [("", "All"), ("none", "No group"), *((str(each.pk), each.name) for each in groups)]

    def in_use(self) -> Choices:
        """List the groups, with "No group" only if it tells some rows from others."""
        everything, no_group, *groups = self.field.choices
        return [everything, no_group, *groups] if groups and self.has_ungrouped() else [everything, *groups]

    def has_ungrouped(self) -> bool:
        return GroupTotal.objects.filter(group_id=GroupTotal.NO_GROUP, laptop_count__gt=0).exists()

    def filter(self, qs: Rows, value: str) -> Rows:
        return qs.filter(**{self.field_name: None if value == "none" else value}) if value else qs


def group_asked_for(query: QueryDict) -> Group | None:
    """Return the one group that an address names, or None for the whole company."""
    if not (asked := query.get("group")):
        return None
    if asked.isdecimal() and len(asked) <= _MAX_ID_DIGITS and (group := Group.objects.filter(pk=int(asked)).first()):
        return group
    raise Http404("This organisation has no such group.")


class InForce(filters.TypedChoiceFilter):
    def __init__(self) -> None:
        choices = [("", "All"), ("true", "Yes"), ("false", "No")]
        super().__init__(
            "ended_at", "isnull", label="In force", choices=choices, coerce=lambda answer: answer == "true"
        )


class ByClient(filters.ChoiceFilter):
    def __init__(self, field_name: str = "clients") -> None:
        names = {each.id: each.name for rows in (STORES, HOSTS, CLIENTS) for each in rows}
        choices = sorted(names.items(), key=lambda choice: choice[1].casefold())
        super().__init__(
            field_name, label="Client", choices=choices, help_text="The client, browser or editor that has it."
        )

    def in_use(self) -> Choices:
        """List the clients on some laptop, from the laptops' totals."""
        found = {client for each in LaptopRisk.objects.values_list("clients", flat=True).distinct() for client in each}
        return [(value, label) for value, label in self.field.choices if not value or value in found]

    def filter(self, qs: Rows, value: str) -> Rows:
        # SQLite cannot look into JSON lists. An id holds no quote, so its quoted text is a whole item.
        return qs.filter(**{f"{self.field_name}__icontains": f'"{value}"'}) if value else qs


class ByReference(filters.CharFilter):
    """An item of a policy's list. SQLite cannot look into JSON lists, and there are only a few hundred policies.

    `failing` gives the condition for a row to fail one of some policies. Without it, the rows are the policies.
    """

    LISTS = {"tags": ("Tag", "secrets"), "cwe": ("CWE", "CWE-78"), "owasp": ("OWASP", "LLM01:2025")}

    def __init__(
        self, name: str, failing: Callable[[list[int]], Q | Exists] = lambda ids: Q(pk__in=ids), **options: Any
    ) -> None:
        label, example = self.LISTS[name]
        usual = {
            "label": label,
            "widget": forms.Select,
            "max_length": 200,
            "help_text": f"A policy's, such as `{example}`.",
        }
        super().__init__(name, **usual | options)
        self.failing = failing

    def in_use(self, policies: QuerySet[Policy]) -> Choices:
        """List these policies' items, with the numbers in them sorted by value."""
        items = {item for each in policies.values_list(self.field_name, flat=True) for item in each}
        ordered = sorted(items, key=lambda item: re.sub(r"\d+", lambda number: number[0].zfill(9), item.casefold()))
        return [("", "All"), *((item, printable(item)) for item in ordered)]

    def filter(self, qs: Rows, value: str) -> Rows:
        if not value:
            return qs
        lists = Policy.objects.values_list("pk", self.field_name)
        return qs.filter(self.failing([pk for pk, items in lists if value.lower() in map(str.lower, items)]))


class Ordering(filters.ChoiceFilter):
    """A list's order. Rows without a value go last either way, and the list's own order breaks ties.

    `indexed` gives the column behind a field, where an index holds it and it is never null.
    """

    def __init__(self, *fields: str, **indexed: str) -> None:
        choices = [(sign + field, sign + field) for field in (*fields, *indexed) for sign in ("", "-")]
        super().__init__(choices=choices, label="Order", help_text="A minus reverses it. Default: worst first.")
        self.indexed = indexed

    def filter(self, qs: Rows, value: str) -> Rows:
        if not value:
            return qs
        name = value.removeprefix("-")
        column = F(self.indexed.get(name, name))
        direction = column.desc if value.startswith("-") else column.asc
        return qs.order_by(direction(nulls_last=None if name in self.indexed else True), *qs.query.order_by)
