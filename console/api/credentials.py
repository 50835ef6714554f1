from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import generics, serializers

from console.api.base import TenantView
from console.filters.credentials import CredentialFilter
from inventory.credentials.queries import CredentialStatus, copies_of, credentials
from inventory.models import Credential, CredentialCopy


class CredentialSerializer(serializers.ModelSerializer[Credential]):
    name = serializers.CharField(allow_blank=True, help_text="The commonest variable, header or option that holds it.")
    kind = serializers.CharField(allow_blank=True, help_text="Such as `github`. Empty unless its prefix tells.")
    status = serializers.ChoiceField(CredentialStatus.choices)
    laptop_count = serializers.IntegerField(help_text="Of those that have it now.")
    person_count = serializers.IntegerField(help_text="Their owners. A laptop without one counts as a person.")
    first_seen_at = serializers.DateTimeField()
    gone_at = serializers.DateTimeField(allow_null=True, help_text="Since when no laptop in service has it.")

    class Meta:
        model = Credential
        fields = ["id", "name", "kind", "status", "laptop_count", "person_count", "first_seen_at", "gone_at"]


class CredentialCopySerializer(serializers.ModelSerializer[CredentialCopy]):
    laptop = serializers.IntegerField(source="laptop_id")
    laptop_name = serializers.CharField(source="laptop.name")
    owner_email = serializers.CharField(source="laptop.owner_email", allow_blank=True)
    tool = serializers.IntegerField(source="tool_id")
    tool_name = serializers.CharField(source="tool.name")
    stale = serializers.BooleanField(
        help_text="It may still be there: its file was not read or, with `removed_at`, its laptop was retired."
    )

    class Meta:
        model = CredentialCopy
        fields = [
            *("id", "laptop", "laptop_name", "owner_email", "user", "tool", "tool_name", "name", "path", "line"),
            *("first_seen_at", "removed_at", "stale"),
        ]


class CredentialList(TenantView, generics.ListAPIView[Credential]):
    """The secrets that laptops have or had in plain text, told apart by fingerprints; the most shared first."""

    queryset = Credential.objects.none()
    serializer_class = CredentialSerializer
    filterset_class = CredentialFilter

    def get_queryset(self) -> QuerySet[Credential]:
        return credentials()


class CredentialCopyList(TenantView, generics.ListAPIView[CredentialCopy]):
    """Where a credential is, and then where it was."""

    queryset = CredentialCopy.objects.none()
    serializer_class = CredentialCopySerializer
    filter_backends = ()

    def get_queryset(self) -> QuerySet[CredentialCopy]:
        return copies_of(get_object_or_404(Credential, pk=self.kwargs["pk"]))
