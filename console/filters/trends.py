from django.db.models import QuerySet
from django_filters import rest_framework as filters

from rollups.models import CompanyRisk
from rollups.trends.models import Period
from rollups.trends.selectors import within


class HistoryFilter(filters.FilterSet):
    days = filters.ChoiceFilter(
        label="Period", method="by_period", choices=Period.choices, help_text="How far to look back. Default: all."
    )

    def by_period(self, history: QuerySet[CompanyRisk], name: str, value: str) -> QuerySet[CompanyRisk]:
        return within(Period(int(value)), history)
