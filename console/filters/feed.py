from datetime import timedelta
from typing import Any

from django.utils import timezone
from django_filters import rest_framework as filters

from console.filters.fields import ByGroup, Rows
from console.filters.tools import ToolFilter
from inventory.models import Laptop
from rollups.queries.feed import ChangeFeed


class FeedFilter(ToolFilter):
    """Takes tools, and gives the feed's lines. Any filter of tools leaves only the lines about those."""

    days = filters.ChoiceFilter(
        label="Period",
        choices=[("1", "1 day"), ("3", "3 days"), ("7", "7 days"), ("30", "30 days")],
        empty_label=None,
        help_text="How far back to look. Default: 1.",
    )
    group = ByGroup(label="Group", help_text="On the laptops of the group with this id, or of `none`.")
    ordering = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.form.order_fields(["days"])

    def filter_queryset(self, queryset: Rows) -> Any:
        asked = dict(self.form.cleaned_data)
        days, group = int(asked.pop("days", "") or 1), asked.pop("group", "")
        return ChangeFeed(
            since=timezone.now() - timedelta(days=days),
            tools=self.narrow(queryset, asked) if any(asked.values()) else None,
            laptops=self.filters["group"].filter(Laptop.objects.all(), group) if group else None,
        ).lines()
