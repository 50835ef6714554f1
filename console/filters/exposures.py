from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django_filters import rest_framework as filters

from console.filters.fields import ByGroup, WithGroups
from inventory.models import Laptop
from knowledge.advisory_queries import AdvisoryQuery
from rollups.queries.exposure import Query, exposed, read_query


class QueryField(forms.CharField):
    def clean(self, value: Any) -> Query:
        """Refuses what it cannot look for, since an empty list would say that nobody has it."""
        query = read_query(super().clean(value))
        if query is None:
            raise ValidationError(
                "Name one package or advisory: notes, @acme/notes@1.2.3, notes==1.2.3, a purl, an extension's id or "
                "CVE-2025-6514."
            )
        if isinstance(query, AdvisoryQuery) and not query.advisories:
            raise ValidationError(f"No advisory here has the id {query.name}. Import it, or name its package.")
        return query


class ByPackage(filters.CharFilter):
    field_class = QueryField

    def filter(self, qs: QuerySet[Laptop], value: Query) -> QuerySet[Laptop]:
        return exposed(qs, value)


class ExposureFilter(WithGroups):
    q = ByPackage(
        label="Package",
        required=True,
        max_length=200,
        help_text="A name, `name@version`, `name==version`, a purl, an extension's id, or an advisory's id or alias.",
    )
    state = filters.ChoiceFilter(label="State", method="by_state", choices=[("has", "Has it"), ("had", "Had it")])
    group = ByGroup(label="Group", help_text="A group's id, or `none`.")

    def by_state(self, laptops: QuerySet[Laptop], name: str, value: str) -> QuerySet[Laptop]:
        return laptops.filter(Q(has_it=value == "has"))
