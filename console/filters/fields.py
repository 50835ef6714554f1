import re
from collections.abc import Callable
from typing import Any

from django import forms
from django.db.models import Exists, F, Q, QuerySet
from django.utils.choices import CallableChoiceIterator
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema_field

from inventory.models import Installation
from policies.models import Policy
from rollups.models import UNSCORED
from scanner.clients import CLIENTS
from scanner.finders.extensions.hosts import HOSTS
from scanner.finders.models.stores import STORES
from scanner.terminal import printable
from scoring.levels import SCORE_RANGES, Level
from tenants.models import Group

Rows = QuerySet[Any]

LEVELS = [(level.value, level.title()) for level in Level]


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
    """Of tools or laptops, whose totals name it."""

    def __init__(self) -> None:
        super().__init__("risk__level_name", label="Risk level", choices=[*LEVELS, (UNSCORED, "No score")])


class ById(filters.NumberFilter):
    field_class = forms.IntegerField


@extend_schema_field(str)
class ByGroup(filters.Filter):
    """Not a `ChoiceFilter`, whose choices the schema would publish as if every organisation had the same."""

    field_class = forms.ChoiceField

    def offer(self, groups: QuerySet[Group]) -> None:
        self.field.choices = [("", "All"), ("none", "No group"), *groups.values_list("pk", "name")]

    def filter(self, qs: Rows, value: str) -> Rows:
        return qs.filter(**{self.field_name: None if value == "none" else value}) if value else qs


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
        menu = forms.Select(choices=CallableChoiceIterator(lambda: _menu_of(name)))
        usual = {"label": label, "widget": menu, "max_length": 200, "help_text": f"A policy's, such as `{example}`."}
        super().__init__(name, **usual | options)
        self.failing = failing

    def filter(self, qs: Rows, value: str) -> Rows:
        if not value:
            return qs
        lists = Policy.objects.values_list("pk", self.field_name)
        return qs.filter(self.failing([pk for pk, items in lists if value.lower() in map(str.lower, items)]))


def _menu_of(name: str) -> list[tuple[str, str]]:
    items = {item for each in Policy.objects.values_list(name, flat=True) for item in each}
    in_order = sorted(items, key=lambda item: re.sub(r"\d+", lambda number: number[0].zfill(9), item.casefold()))
    return [("", "All"), *((item, printable(item)) for item in in_order)]


class WithGroups(filters.FilterSet):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for each in self.filters.values():
            if isinstance(each, ByGroup):
                each.offer(Group.objects.all())


class ThroughInstallations(WithGroups):
    """The filters named in `of_installations` must all hold for one and the same installation of a row."""

    of_installations: tuple[str, ...]

    def installations(self) -> QuerySet[Installation]:
        """Those of the row that `OuterRef("pk")` names."""
        raise NotImplementedError

    def filter_queryset(self, queryset: Rows) -> Any:
        return self.narrow(queryset, self.form.cleaned_data)

    def narrow(self, rows: Rows, asked: dict[str, Any]) -> Rows:
        installations = self.installations()
        for name, value in asked.items():
            if name in self.of_installations:
                installations = self.filters[name].filter(installations, value)
            else:
                rows = self.filters[name].filter(rows, value)
        return rows.filter(Exists(installations)) if any(map(asked.get, self.of_installations)) else rows


class Ordering(filters.ChoiceFilter):
    """Rows without a value go last either way, and the list's own order breaks ties.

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
