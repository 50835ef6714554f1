"""The filters of credentials."""

from django.db.models import Q
from django_filters import rest_framework as filters

from console.display_names import CREDENTIAL_KINDS
from console.filters.base import ListFilter
from console.filters.fields import ById, Rows
from inventory.credentials.queries import CredentialStatus
from inventory.models import CredentialCopy


class CredentialFilter(ListFilter):
    q = filters.CharFilter(
        label="Search", method="by_words", max_length=200, help_text="Part of any name that it goes by, or of its kind."
    )
    kind = filters.ChoiceFilter(label="Kind", method="by_copy", choices=list(CREDENTIAL_KINDS.items()))
    status = filters.ChoiceFilter(label="Status", choices=CredentialStatus.choices)
    laptop = ById(label="Laptop", method="by_copy", help_text="One that has it, or had it.")

    always_offered = ("status",)
    grows_with_fleet = True

    def by_words(self, credentials: Rows, name: str, value: str) -> Rows:
        return _with_copy(credentials, Q(name__icontains=value) | Q(kind__icontains=value))

    def by_copy(self, credentials: Rows, name: str, value: object) -> Rows:
        return _with_copy(credentials, Q((name, value)))

    def rows_with(self, name: str, value: str) -> Rows:
        return CredentialCopy.objects.filter(kind=value)


def _with_copy(credentials: Rows, condition: Q) -> Rows:
    return credentials.filter(pk__in=CredentialCopy.objects.filter(condition).values("credential"))
