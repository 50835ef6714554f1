"""The filters of members and tokens."""

from django_filters import rest_framework as filters

from console.filters.base import ListFilter
from console.filters.fields import TextSearch
from tenants.models import Role, Token


class MemberFilter(ListFilter):
    q = TextSearch("user__email")
    role = filters.ChoiceFilter(choices=Role.choices, label="Role")


class TokenFilter(filters.FilterSet):
    kind = filters.ChoiceFilter(label="Kind", choices=[(kind.value, kind.label) for kind in Token.ISSUED_BY_HAND])
