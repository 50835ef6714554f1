"""An organisation's sign-in rules and identity provider, and which member that provider vouches for.

A provider's word counts in its own organisation alone.
"""

from dataclasses import dataclass
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction
from django.views.decorators.debug import sensitive_variables

from tenants import audit
from tenants.events import EventType
from tenants.invitations import accept_invitation
from tenants.models import IdentityProvider, Invitation, Membership, Organisation, User
from tenants.sealing import seal
from tenants.tokens import digest_of

DISCOVERY_PATH = "/.well-known/openid-configuration"
MAX_SECRET_LENGTH = 2000


@sensitive_variables("client_secret")
@transaction.atomic
def set_provider(
    issuer: str, client_id: str, client_secret: str = "", trusts_unverified_email: bool | None = None, *, actor: str
) -> IdentityProvider:
    """Store the organisation's provider.

    A secret or a trust that is not given stays as it was, but never passes to another issuer or client.
    """
    organisation = Organisation.objects.lock_current()
    issuer = issuer.removesuffix(DISCOVERY_PATH)
    if not is_safe_address(issuer) or "?" in issuer:
        raise ValidationError({"issuer": "Give an https:// address, with no user, query or fragment."})
    provider = IdentityProvider.objects.first() or IdentityProvider()
    before = _for_the_log(provider) if provider.pk else None
    if (provider.issuer, provider.client_id) != (issuer, client_id):
        if not client_secret:
            raise ValidationError({"client_secret": "A new issuer or client id needs its secret."})
        _unlink_members(organisation)
        provider.issuer, provider.client_id, provider.trusts_unverified_email = issuer, client_id, False
    if trusts_unverified_email is not None:
        provider.trusts_unverified_email = trusts_unverified_email
    if client_secret:
        provider.sealed_secret = seal(client_secret)
    if client_secret or _for_the_log(provider) != before:
        provider.save()
        secret = "replaced" if client_secret else "kept"
        audit.record(
            actor, EventType.PROVIDER_SET, provider, before=before, after=_for_the_log(provider), secret=secret
        )
    return provider


@transaction.atomic
def remove_provider(*, actor: str) -> None:
    organisation = Organisation.objects.lock_current()
    if provider := IdentityProvider.objects.first():
        _unlink_members(organisation)
        audit.record(actor, EventType.PROVIDER_REMOVED, provider, before=_for_the_log(provider))
        provider.delete()


@transaction.atomic
def change_requirements(*, requires_sso: bool | None = None, requires_totp: bool | None = None, actor: str) -> None:
    organisation = Organisation.objects.lock_current()
    before = {"requires_sso": organisation.requires_sso, "requires_totp": organisation.requires_totp}
    changes = {"requires_sso": requires_sso, "requires_totp": requires_totp}
    after = before | {name: value for name, value in changes.items() if value is not None}
    if requires_sso and not organisation.requires_sso and not provider_is_verified():
        raise ValidationError({"requires_sso": "An admin must first sign in through the provider, to show it works."})
    if after != before:
        Organisation.objects.filter(pk=organisation.pk).update(**after)
        audit.record(actor, EventType.SIGN_IN_CHANGED, "Sign-in requirements", before=before, after=after)


def provider_is_verified() -> bool:
    """Say whether an admin has signed in through the provider, which shows that it works."""
    return Membership.objects.admins().exclude(sso_subject="").exists()


def is_safe_address(url: str) -> bool:
    """Say whether a provider's address is HTTPS, or plain HTTP on this machine, with no user or fragment."""
    try:
        URLValidator(["https", "http"])(url)
        parts = urlsplit(url)
    except (ValidationError, ValueError):
        return False
    is_private = parts.scheme == "https" or parts.hostname in ("localhost", "127.0.0.1", "::1")
    return is_private and url.isascii() and url.isprintable() and "@" not in parts.netloc and "#" not in url


def _unlink_members(organisation: Organisation) -> None:
    """Unlink everyone from the provider, which ends their sessions. An admin must be able to sign in without it."""
    if organisation.requires_sso:
        raise ValidationError("Stop requiring single sign-on before you replace or remove the provider.")
    if provider_is_verified() and not Membership.objects.admins().filter(accepts_password=True).exists():
        raise ValidationError("No admin could sign in without this provider. First invite one who sets a password.")
    Membership.objects.in_tenant().update(sso_subject="")


def _for_the_log(provider: IdentityProvider) -> dict[str, str | bool]:
    return {name: getattr(provider, name) for name in ("issuer", "client_id", "trusts_unverified_email")}


@dataclass(frozen=True)
class ProviderIdentity:
    """A person as the provider describes them."""

    subject: str
    email: str
    # Why the address cannot be taken for theirs, if it cannot.
    doubt: str


@transaction.atomic
def authenticate_member(provider: IdentityProvider, identity: ProviderIdentity) -> Membership:
    """Return the member whom the provider vouches for, and link them on their first sign-in.

    The address is trusted once. From then on the subject decides, since addresses are renamed and reused.
    """
    unchanged = IdentityProvider.objects.filter(issuer=provider.issuer, client_id=provider.client_id)
    if not unchanged.select_for_update().first():
        raise ValidationError("The provider was changed during the sign-in. Try again.")
    subject = digest_of(f"{provider.issuer}\n{provider.client_id}\n{identity.subject}")
    membership = Membership.objects.in_tenant().filter(sso_subject=subject).first() or _link(identity, subject)
    if not membership.user.is_active:
        raise ValidationError("This account has been switched off.")
    audit.record(membership.user.email, EventType.MEMBER_SIGNED_IN, membership.user.email, method="single sign-on")
    return membership


def _link(identity: ProviderIdentity, subject: str) -> Membership:
    if identity.doubt:
        raise ValidationError(identity.doubt)
    # Outside ASCII, lowering the case turns some addresses into other people's.
    if not (identity.email and identity.email.isascii() and identity.email.isprintable()):
        raise ValidationError("The provider gave no usable email address. It must send the claim “email”.")
    email = identity.email.lower()
    membership = Membership.objects.in_tenant().filter(user__email=email).first() or _join_by_invitation(email)
    if membership.sso_subject:
        raise ValidationError(
            f"{email} is linked to someone else at the provider. Ask to be removed and invited again."
        )
    membership.sso_subject = subject
    membership.save(update_fields=["sso_subject"])
    audit.record(email, EventType.MEMBER_LINKED_TO_PROVIDER, email, before={"sso": False}, after={"sso": True})
    return membership


def _join_by_invitation(email: str) -> Membership:
    invitation = Invitation.objects.open().usable().filter(email=email).first()
    if invitation is None:
        raise ValidationError(f"{email} is not a member of this organisation. Ask an admin for an invitation.")
    return accept_invitation(invitation, User.objects.lock_or_create(email), accepts_password=False)
