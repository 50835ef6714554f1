"""Who belongs to an organisation, and in which role."""

from django.core.exceptions import ValidationError
from django.db import transaction

from tenants import audit
from tenants.accounts import clean_email, issue_password
from tenants.context import current_organisation_id
from tenants.events import EventType
from tenants.invitations import revoke_invitations
from tenants.models import Invitation, Membership, Role, Token, User
from tenants.tokens import revoke_token


@transaction.atomic
def add_member(email: str, role: str, *, actor: str) -> str | None:
    """Add a member, for the operator. Return a generated password, or None if they keep their own verified one."""
    user = User.objects.lock_or_create(clean_email(email))
    membership, joined = Membership.objects.get_or_create(
        organisation_id=current_organisation_id(), user=user, defaults={"role": role}
    )
    if not joined:
        raise ValidationError(f"{user.email} is already a member, as {membership.role}.")
    revoke_invitations(Invitation.objects.open().filter(email=user.email), actor=actor)
    audit.record(actor, EventType.MEMBER_ADDED, user.email, after={"role": role})
    return None if user.is_verified else issue_password(user)


@transaction.atomic
def change_role(email: str, role: str, *, actor: str) -> None:
    membership = _membership_to_change(email, stays_admin=role == Role.ADMIN)
    if membership.role == role:
        return
    email = membership.user.email
    audit.record(actor, EventType.MEMBER_ROLE_CHANGED, email, before={"role": membership.role}, after={"role": role})
    membership.role = role
    membership.save(update_fields=["role"])
    if role != Role.ADMIN:
        _revoke_credentials(email, Role(role), actor)


@transaction.atomic
def remove_member(email: str, *, actor: str) -> None:
    membership = _membership_to_change(email, stays_admin=False)
    audit.record(actor, EventType.MEMBER_REMOVED, membership.user.email, before={"role": membership.role})
    _revoke_credentials(membership.user.email, None, actor)
    membership.delete()


def _revoke_credentials(email: str, role_left: Role | None, actor: str) -> None:
    """Revoke the API tokens and invitations of a person's making that give more than they now have: they saw those."""
    tokens = Token.objects.stemming_from(email)
    for token in tokens:
        if not (role_left and role_left.includes(Role(token.role))):
            revoke_token(token, actor=actor)
    makers = [email, *(token.actor for token in tokens)]
    revoke_invitations(Invitation.objects.open().filter(created_by__in=makers), actor=actor)


def _membership_to_change(email: str, *, stays_admin: bool) -> Membership:
    admins = list(Membership.objects.admins().order_by("pk").select_for_update())
    membership = Membership.objects.in_tenant().filter(user__email=email.strip().lower()).first()
    if membership is None:
        raise ValidationError(f"{email} is not a member.")
    if admins == [membership] and not stays_admin:
        raise ValidationError(f"{email} is the last admin. Make another first.")
    return membership
