"""The organisation's settings, its sign-in rules and its identity provider."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.serializers import StrictSerializer
from console.operations.retention.repository_limit import MAX_OWNERS, limit_repository_names
from console.operations.retention.rules import MAX_DAYS, MIN_DAYS, history_days, keep_history_for
from console.sign_in.oidc import redirect_uri
from governance.enforcement.holds import enforcement_is_on, set_hold
from inventory.ingest import set_excerpt_collection, set_fingerprint_collection
from tenants.models import IdentityProvider, Organisation, Role
from tenants.sign_in import MAX_SECRET_LENGTH, change_requirements, remove_provider, set_provider


class CollectionSerializer(serializers.Serializer[Any]):
    excerpts = serializers.BooleanField(help_text="Whether evidence quotes laptops' files.")
    repository_owners = serializers.ListField(
        child=serializers.CharField(),
        max_length=MAX_OWNERS,
        required=False,
        help_text="The hosts and owners, such as `github.com/acme`, whose repositories are named. The files of any "
        "other count as personal. Empty names every repository.",
    )


class LaptopSettingsSerializer(CollectionSerializer):
    fingerprint_key = serializers.CharField(
        required=False, allow_blank=True, help_text="For fingerprints of credentials. Empty if those are switched off."
    )


def laptop_settings() -> dict[str, Any]:
    organisation = Organisation.objects.current()
    return _collection(organisation) | {"fingerprint_key": organisation.fingerprint_key}


def _collection(organisation: Organisation) -> dict[str, Any]:
    return {"excerpts": organisation.collects_excerpts, "repository_owners": organisation.repository_owners}


class SettingsSerializer(StrictSerializer, CollectionSerializer):
    fingerprints = serializers.BooleanField(
        required=False, help_text="Whether laptops send keyed fingerprints of the credentials in their files."
    )
    enforcement = serializers.BooleanField(help_text="False withdraws every warning, block and guardrail.")
    history_days = serializers.IntegerField(
        min_value=MIN_DAYS, max_value=MAX_DAYS, help_text="History that is older than this is deleted for good."
    )


@extend_schema(responses=SettingsSerializer)
class SettingsView(TenantView):
    role_to_read = Role.ADMIN

    def get(self, request: Request) -> Response:
        """The organisation's settings. For admins."""
        organisation = Organisation.objects.current()
        settings = _collection(organisation) | {
            "fingerprints": bool(organisation.fingerprint_key),
            "enforcement": enforcement_is_on(),
            "history_days": history_days(),
        }
        return Response(SettingsSerializer(settings).data)

    @extend_schema(request=SettingsSerializer)
    def patch(self, request: Request) -> Response:
        """Change the settings that are named. For admins.

        Switching excerpts or fingerprints off erases those that are stored, and a limit on repositories erases the
        other names.
        """
        serializer = SettingsSerializer(data=request.data, partial=True)
        serializer.is_valid(raise_exception=True)
        # First, since it alone can still be refused, and then nothing else may have changed.
        if "repository_owners" in serializer.validated_data:
            limit_repository_names(serializer.validated_data["repository_owners"], actor=self.token.actor)
        if "history_days" in serializer.validated_data:
            keep_history_for(serializer.validated_data["history_days"], actor=self.token.actor)
        if "excerpts" in serializer.validated_data:
            set_excerpt_collection(serializer.validated_data["excerpts"], actor=self.token.actor)
        if "fingerprints" in serializer.validated_data:
            set_fingerprint_collection(serializer.validated_data["fingerprints"], actor=self.token.actor)
        if "enforcement" in serializer.validated_data:
            set_hold(None, not serializer.validated_data["enforcement"], actor=self.token.actor)
        return self.get(request)


class ProviderSerializer(StrictSerializer, serializers.ModelSerializer[IdentityProvider]):
    client_secret = serializers.CharField(
        max_length=MAX_SECRET_LENGTH,
        write_only=True,
        required=False,
        help_text="Never shown again. Leave it out to keep the stored one, if the issuer and client id stay.",
    )
    trusts_unverified_email = serializers.BooleanField(
        required=False,
        help_text="Link a member by an address that the provider has not verified. It has no effect with Google. "
        "Left out, it stays as it was, and is false for a new issuer or client id.",
    )

    class Meta:
        model = IdentityProvider
        fields = ["issuer", "client_id", "client_secret", "trusts_unverified_email"]


class SignInRulesSerializer(StrictSerializer):
    requires_sso = serializers.BooleanField(help_text="An admin must have signed in through the provider first.")
    requires_totp = serializers.BooleanField(help_text="Of those who sign in with a password.")
    provider = ProviderSerializer(read_only=True, allow_null=True)
    redirect_uri = serializers.CharField(read_only=True, help_text="To register with the provider.")


@extend_schema(responses=SignInRulesSerializer)
class SignInRulesView(TenantView):
    role_to_read = Role.ADMIN

    def get(self, request: Request) -> Response:
        """How members sign in. For admins."""
        organisation = Organisation.objects.current()
        rules = {
            "requires_sso": organisation.requires_sso,
            "requires_totp": organisation.requires_totp,
            "provider": IdentityProvider.objects.first(),
            "redirect_uri": redirect_uri(request, organisation.slug),
        }
        return Response(SignInRulesSerializer(rules).data)

    @extend_schema(request=SignInRulesSerializer)
    def patch(self, request: Request) -> Response:
        """Change the requirements that are named. They bind open sessions too, but no token. For admins."""
        serializer = SignInRulesSerializer(data=request.data, partial=True)
        serializer.is_valid(raise_exception=True)
        change_requirements(**serializer.validated_data, actor=self.token.actor)
        return self.get(request)


class ProviderView(TenantView):
    @extend_schema(request=ProviderSerializer, responses=ProviderSerializer)
    def put(self, request: Request) -> Response:
        """Set the OpenID Connect provider. It is first contacted when someone signs in. For admins."""
        serializer = ProviderSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        return Response(ProviderSerializer(set_provider(**serializer.validated_data, actor=self.token.actor)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Remove the provider, and end the sessions that came through it. For admins."""
        remove_provider(actor=self.token.actor)
        return Response(status=204)
