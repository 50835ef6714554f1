"""The filters of the register of assessments, for its page and the API."""

from typing import Any

from django_filters import rest_framework as filters

from console.filters.fields import ById, Rows, Search
from reach.assessments.evidence import needs_review
from scoring.assessment.red_flags import AssessmentLevel


class AssessmentFilter(filters.FilterSet):
    q = Search("name", "owner")
    level = filters.ChoiceFilter(
        label="Level", method="by_level", choices=[(str(each), each.name.title()) for each in reversed(AssessmentLevel)]
    )
    agent = ById("agent__id", label="Agent", help_text="The id of its blast radius.")
    needs_review = filters.ChoiceFilter(
        label="Needs review", method="by_review", choices=[("true", "Yes"), ("false", "No")]
    )
    archived = filters.ChoiceFilter(
        label="Archived",
        method="by_archive",
        choices=[("true", "Yes"), ("false", "No")],
        help_text="Lists the archived ones, which are otherwise left out.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # `false` is the same as not asking, so the menu has one "No".
        self.filters["archived"].field.widget.choices = [("", "No"), ("true", "Yes")]

    def filter_queryset(self, queryset: Rows) -> Any:
        is_asked = self.form.cleaned_data.get("archived")
        return super().filter_queryset(queryset if is_asked else queryset.filter(archived_at=None))

    def by_archive(self, rows: Rows, name: str, value: str) -> Rows:
        return rows.filter(archived_at__isnull=value == "false")

    def by_level(self, rows: Rows, name: str, value: str) -> Rows:
        return rows.filter(level=AssessmentLevel[value.upper()])

    def by_review(self, rows: Rows, name: str, value: str) -> Rows:
        marked = [each.pk for each in rows.exclude(agent=None) if needs_review(each)]
        return rows.filter(pk__in=marked) if value == "true" else rows.exclude(pk__in=marked)
