"""The base of every list's filters, which knows what a page's menus should offer.

A menu offers only the values that the organisation has. The address, the API and exports accept the others too.
"""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.core.cache.backends.locmem import LocMemCache
from django.db.models import Exists, QuerySet
from django_filters import rest_framework as filters

from console.filters.fields import ByClient, ByGroup, ByReference, Choices, Ordering, Rows
from inventory.models import Installation
from policies.models import Policy
from rollups.models import CompanyRisk
from scanner.terminal import printable
from tenants.context import current_organisation_id
from tenants.models import Group, Organisation

# To learn that a value is absent can take a pass over all laptops. Above this many, the answer is kept for a while.
LARGE_FLEET = 1000
# In the process, since the shared cache is a table, and a page must still open when the database's disk is full.
_recent_choices = LocMemCache("filter-menus", {"TIMEOUT": 300})


class ListFilter(filters.FilterSet):
    """The filters of a list that a page shows."""

    # Filters that offer all their values, because those are not the organisation's or are dear to look for.
    always_offered: tuple[str, ...] = ()
    grows_with_fleet = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for each in self.filters.values():
            if isinstance(each, ByGroup):
                each.accept(Group.objects.all())

    def rows_with(self, name: str, value: str) -> Rows:
        """Select the rows whose existence shows that the organisation has a filter's value."""
        rows: Rows = self.filters[name].filter(self.queryset, self.filters[name].field.clean(value))
        return rows

    def referenced_policies(self) -> QuerySet[Policy]:
        """Select the policies whose tags and references are offered."""
        return Policy.objects.filter(total__isnull=False)

    def menus(self, page: str) -> Iterator[forms.BoundField]:
        """Yield the fields that have something to choose. A chosen value stays in its menu, even if it is absent."""
        offered = self._choices_kept_for(page) if self.grows_with_fleet and _is_large_fleet() else self._choices()
        for name, each in self._selects().items():
            field = self.form[name]
            known = list(field.field.widget.choices)
            choices = each.in_use() if isinstance(each, ByGroup) else offered[name]
            chosen = field.value() if name in self.form.cleaned_data else None
            if chosen and chosen not in dict(choices):
                choices = [*choices, (chosen, dict(known).get(chosen) or printable(chosen))]
            if len(choices) > 1:
                field.field.widget.choices = choices
                yield field

    def _selects(self) -> dict[str, filters.Filter]:
        selects = (name for name, field in self.form.fields.items() if isinstance(field.widget, forms.Select))
        return {name: self.filters[name] for name in selects if not isinstance(self.filters[name], Ordering)}

    def _choices_kept_for(self, page: str) -> dict[str, Choices]:
        choices: Any = _recent_choices.get_or_set(f"{current_organisation_id()}:{page}", self._choices)
        return dict(choices)

    def _choices(self) -> dict[str, Choices]:
        found: dict[str, Choices] = {}
        to_look_for: dict[str, Choices] = {}
        for name, each in self._selects().items():
            if isinstance(each, ByClient):
                found[name] = each.in_use()
            elif isinstance(each, ByReference):
                found[name] = each.in_use(self.referenced_policies())
            elif name in self.always_offered:
                found[name] = list(each.field.widget.choices)
            elif not isinstance(each, ByGroup):
                to_look_for[name] = list(each.field.widget.choices)
        return found | self._present(to_look_for)

    def _present(self, candidates: dict[str, Choices]) -> dict[str, Choices]:
        """Keep the choices that have rows, and the empty one. It takes one query."""
        asked = [(name, value) for name, choices in candidates.items() for value, _ in choices if value]
        if not asked:
            return candidates
        probes = (Exists(self.rows_with(name, value)) for name, value in asked)
        answers = Organisation.objects.filter(pk=current_organisation_id()).values_list(*probes).get()
        absent = {pair for pair, is_present in zip(asked, answers, strict=True) if not is_present}
        return {
            name: [(value, label) for value, label in choices if (name, value) not in absent]
            for name, choices in candidates.items()
        }


class ThroughInstallations(ListFilter):
    """Filters of which those in `of_installations` must all hold for one and the same installation of a row."""

    of_installations: tuple[str, ...]

    def installations(self) -> QuerySet[Installation]:
        """Select the installations of the row that `OuterRef("pk")` names."""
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


def _is_large_fleet() -> bool:
    return (CompanyRisk.objects.order_by("-day").values_list("laptop_count", flat=True).first() or 0) > LARGE_FLEET
