from django_filters import rest_framework as filters

from console.filters.fields import ById


class ReviewFilter(filters.FilterSet):
    origin_id = ById("tool__origin__id", label="Repository or pack", help_text="Those of its own tools.")
