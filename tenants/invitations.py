"""Invitations. An admin may see the link, so holding it proves nothing to any other organisation."""

import logging
import secrets
from datetime import timedelta
from functools import partial
from typing import NamedTuple
from uuid import uuid4

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from tenants import audit
from tenants.accounts import clean_email
from tenants.events import EventType
from tenants.mail import MAIL_FAULTS, describe_mail_fault, one_line, plain_email
from tenants.models import Invitation, Membership, Organisation, User
from tenants.tokens import digest_of

#: Life of an invitation.
LIFETIME = timedelta(days=7)
#: Invitations from one organisation in 24 hours.
MOST_A_DAY = 200
PATH = "invitation/"

logger = logging.getLogger(__name__)


class IssuedInvitation(NamedTuple):
    invitation: Invitation
    link: str | None  # None when it is emailed: nobody else may then see it


class JoinRequirements(NamedTuple):
    """What the holder of a link must do to join with a password."""

    sign_in: bool
    choose_password: bool


@transaction.atomic
def invite(email: str, role: str, *, server_url: str, actor: str) -> IssuedInvitation:
    """Invite an address, replacing any earlier invitation to it. The link is emailed if a mail server is set."""
    email, now = clean_email(email), timezone.now()
    organisation = Organisation.objects.lock_current()
    if organisation.memberships.filter(user__email=email).exists():
        raise ValidationError({"email": f"{email} is already a member."})
    if organisation.invitations.filter(created_at__gt=now - timedelta(days=1)).count() >= MOST_A_DAY:
        raise ValidationError(f"An organisation can make {MOST_A_DAY} invitations in 24 hours.")
    revoke_invitations(Invitation.objects.open().filter(email=email), actor=actor)
    secret = secrets.token_urlsafe(32)
    invitation = organisation.invitations.create(
        email=email,
        role=role,
        digest=digest_of(secret),
        delivery=Invitation.Delivery.EMAIL if settings.EMAIL_URL else Invitation.Delivery.LINK,
        created_by=actor,
        expires_at=now + LIFETIME,
    )
    audit.record(actor, EventType.INVITATION_CREATED, email, after={"role": role, "delivery": invitation.delivery})
    link = f"{server_url}/{PATH}{secret}"
    if not settings.EMAIL_URL:
        return IssuedInvitation(invitation, link)
    transaction.on_commit(partial(_send, invitation, link))
    return IssuedInvitation(invitation, None)


@transaction.atomic
def revoke_invitations(invitations: QuerySet[Invitation], *, actor: str) -> None:
    for invitation in invitations:
        if invitation.end():
            audit.record(actor, EventType.INVITATION_REVOKED, invitation, before={"role": invitation.role})


def find_invitation(secret: str) -> Invitation | None:
    return Invitation.objects.usable().select_related("organisation").filter(digest=digest_of(secret)).first()


def join_requirements(email: str) -> JoinRequirements:
    user = User.objects.filter(email=email).first()
    if user is None:
        return JoinRequirements(sign_in=False, choose_password=True)
    password_is_in_use = user.is_verified or user.memberships.filter(accepts_password=True).exists()
    # An unverified password is replaced, since the admin who invited them before may know it.
    return JoinRequirements(sign_in=password_is_in_use, choose_password=not user.is_verified)


@transaction.atomic
def join_with_password(invitation: Invitation, *, signed_in_as: int | None, new_password: str) -> User:
    """Accept an invitation for someone who signs in by password, once they have met its `JoinRequirements`."""
    user = User.objects.lock_or_create(invitation.email)
    steps = join_requirements(user.email)
    if invitation.organisation.requires_sso:
        raise ValidationError("This organisation requires single sign-on.")
    if not user.is_active:
        raise ValidationError("This account has been switched off.")
    if steps.sign_in and signed_in_as != user.pk:
        raise ValidationError(f"Sign in as {user.email} first.")
    if steps.choose_password:
        validate_password(new_password, user)
        if user.check_password(new_password):
            raise ValidationError("Choose a password other than the present one.")
        if not steps.sign_in:
            user.remove_second_factor()
        user.set_password(new_password)
        user.is_verified = invitation.delivery != Invitation.Delivery.LINK
        user.save(update_fields=["password", "is_verified"])
    accept_invitation(invitation, user, accepts_password=True)
    return user


def accept_invitation(invitation: Invitation, user: User, *, accepts_password: bool) -> Membership:
    if not invitation.end():
        raise ValidationError("This invitation has been used or revoked.")
    membership = Membership.objects.create(
        organisation_id=invitation.organisation_id, user=user, role=invitation.role, accepts_password=accepts_password
    )
    audit.record(
        user.email, EventType.MEMBER_ADDED, user.email, after={"role": invitation.role}, by=invitation.created_by
    )
    return membership


def _send(invitation: Invitation, link: str) -> None:
    name = one_line(invitation.organisation.name)
    body = (
        f"You are invited to join {name} on Fleetlens, as {invitation.role}:\n\n{link}\n\n"
        f"The link works once, until {invitation.expires_at:%d %B %Y, %H:%M} UTC. Do not pass it on.\n"
    )
    try:
        plain_email(f"Join {name} on Fleetlens", body, to=[invitation.email], key=str(uuid4())).send()
    except MAIL_FAULTS as fault:
        logger.warning("Invitation %s could not be emailed. %s", invitation.pk, describe_mail_fault(fault))
        invitation.delivery = Invitation.Delivery.FAILED
        invitation.save(update_fields=["delivery"])
