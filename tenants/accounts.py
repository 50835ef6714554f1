"""A person's password and second factor, which belong to no one organisation."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.crypto import get_random_string

from tenants import audit
from tenants.context import tenant
from tenants.events import EventType
from tenants.models import User

_UNMISTAKABLE_CHARACTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def clean_email(email: str) -> str:
    email = email.strip().lower()
    User(email=email).clean_fields(exclude=["password"])
    return email


def issue_password(user: User) -> str:
    """Give the account a generated password, which the operator takes to its owner."""
    if not user.is_verified:
        # Whoever held an invitation's link may have set these up.
        user.remove_second_factor()
    password = "-".join(get_random_string(5, _UNMISTAKABLE_CHARACTERS) for _ in range(4))
    user.set_password(password)
    user.is_verified = True
    user.save(update_fields=["password", "is_verified"])
    return password


@transaction.atomic
def reset_password(email: str, *, actor: str) -> str:
    user = _existing_account(email)
    user.memberships.update(accepts_password=True)
    record_for_account(user, actor, EventType.MEMBER_PASSWORD_RESET)
    return issue_password(user)


@transaction.atomic
def reset_second_factor(email: str, *, actor: str) -> None:
    user = _existing_account(email)
    if not user.has_second_factor():
        raise ValidationError(f"{user.email} has no second factor.")
    user.remove_second_factor()
    user.end_sessions()
    record_for_account(user, actor, EventType.MEMBER_TOTP_RESET, before={"totp": True}, after={"totp": False})


@transaction.atomic
def record_for_account(user: User, actor: str, action: EventType, **details: object) -> None:
    """Record an action in the audit log of each organisation that knows the person by their password."""
    for membership in user.memberships.filter(accepts_password=True):
        with tenant(membership.organisation_id):
            audit.record(actor, action, user.email, **details)


def _existing_account(email: str) -> User:
    user = User.objects.select_for_update().filter(email=email.strip().lower()).first()
    if user is None:
        raise ValidationError(f"Nobody has the address {email}.")
    return user
