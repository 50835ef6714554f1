"""Who belongs to an organisation, and in which role."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.crypto import get_random_string

from tenants import audit
from tenants.context import current_organisation_id, tenant
from tenants.models import Membership, Role, User

_UNMISTAKABLE_CHARACTERS = "abcdefghjkmnpqrstuvwxyz23456789"


@transaction.atomic
def add_member(email: str, role: str, *, actor: str) -> str | None:
    """Returns a generated password, or None for someone who already has an account and keeps theirs."""
    email = email.strip().lower()
    User(email=email).clean_fields(exclude=["password"])
    user, is_new = User.objects.get_or_create(email=email)
    membership, joined = Membership.objects.get_or_create(
        organisation_id=current_organisation_id(), user=user, defaults={"role": role}
    )
    if not joined:
        raise ValidationError(f"{email} is already a member, as {membership.role}.")
    audit.record(actor, "member.added", email, role=role)
    return _set_generated_password(user) if is_new else None


@transaction.atomic
def change_role(email: str, role: str, *, actor: str) -> None:
    membership = _membership_to_change(email, stays_admin=role == Role.ADMIN)
    audit.record(actor, "member.role_changed", membership.user.email, before=membership.role, after=role)
    membership.role = role
    membership.save(update_fields=["role"])


@transaction.atomic
def remove_member(email: str, *, actor: str) -> None:
    membership = _membership_to_change(email, stays_admin=False)
    audit.record(actor, "member.removed", membership.user.email, role=membership.role)
    membership.delete()


@transaction.atomic
def reset_password(email: str, *, actor: str) -> str:
    user = User.objects.filter(email=email.strip().lower()).first()
    if user is None:
        raise ValidationError(f"Nobody has the address {email}.")
    for membership in user.memberships.all():
        with tenant(membership.organisation_id):
            audit.record(actor, "member.password_reset", user.email)
    return _set_generated_password(user)


def _membership_to_change(email: str, *, stays_admin: bool) -> Membership:
    members = Membership.objects.filter(organisation=current_organisation_id())
    admins = list(members.filter(role=Role.ADMIN).select_for_update())
    membership = members.filter(user__email=email.strip().lower()).first()
    if membership is None:
        raise ValidationError(f"{email} is not a member.")
    if admins == [membership] and not stays_admin:
        raise ValidationError(f"{email} is the last admin. Make another first.")
    return membership


def _set_generated_password(user: User) -> str:
    password = "-".join(get_random_string(5, _UNMISTAKABLE_CHARACTERS) for _ in range(4))
    user.set_password(password)
    user.save(update_fields=["password"])
    return password
