"""Issues, checks and revokes tokens."""

import hashlib
import secrets
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import OperationalError, transaction
from django.db.models import F, Q
from django.utils import timezone

from tenants import audit
from tenants.context import current_organisation_id
from tenants.events import EventType
from tenants.models import Group, Role, Token

MAX_LAPTOP_LIMIT = 10_000_000

_LAST_USE_PRECISION = timedelta(minutes=1)


class TokenRefused(Exception):
    pass


class IssuedToken(NamedTuple):
    token: Token
    secret: str


def issue_token(
    kind: str,
    *,
    actor: str,
    label: str = "",
    role: str = "",
    expires_at: datetime | None = None,
    laptop_limit: int | None = None,
    group: Group | None = None,
) -> IssuedToken:
    """Validate a token's terms, make it, and record that in the audit log."""
    if role and kind != Token.Kind.API:
        raise ValidationError({"role": "Only an API token has a role."})
    if laptop_limit is not None and kind != Token.Kind.ENROL:
        raise ValidationError({"laptop_limit": "Only an enrolment token has a limit of laptops."})
    if laptop_limit is not None and not 1 <= laptop_limit <= MAX_LAPTOP_LIMIT:
        raise ValidationError({"laptop_limit": f"The limit must be from 1 to {MAX_LAPTOP_LIMIT:,}."})
    if group and kind != Token.Kind.ENROL:
        raise ValidationError({"group": "Only an enrolment token has a group."})
    if expires_at and expires_at <= timezone.now():
        raise ValidationError({"expires_at": "The expiry must be in the future."})
    if kind == Token.Kind.API:
        role = role or Role.VIEWER
    with transaction.atomic():
        issued = create_token(
            kind,
            created_by=actor,
            label=label,
            role=role,
            expires_at=expires_at,
            laptop_limit=laptop_limit,
            group=group,
        )
        expiry = expires_at and expires_at.isoformat(timespec="seconds")
        terms = {
            "kind": kind,
            "role": role,
            "expires_at": expiry,
            "laptop_limit": laptop_limit,
            "group": group and group.name,
        }
        audit.record(
            actor, EventType.TOKEN_CREATED, issued.token, **{name: value for name, value in terms.items() if value}
        )
    return issued


def create_token(kind: str, **fields: object) -> IssuedToken:
    """Make a token with no check and no audit entry, as for a laptop that enrols."""
    return rotate_secret(Token(organisation_id=current_organisation_id(), kind=kind, **fields))


def rotate_secret(token: Token) -> IssuedToken:
    """Give a token a new secret and save it. Any earlier secret stops working."""
    # The prefix lets secret scanners, and people, tell what a leaked token is.
    prefix = f"fl_{token.kind}_"
    secret = prefix + secrets.token_hex(24)
    token.digest, token.prefix = digest_of(secret), secret[: len(prefix) + 6]
    token.clean_fields(exclude=["organisation"])
    token.save()
    return IssuedToken(token, secret)


def find_token(secret: str) -> Token:
    """Return the token that a secret belongs to, or raise `TokenRefused` with the reason."""
    token = Token.objects.filter(digest=digest_of(secret)).first()
    if token is None:
        raise TokenRefused("This token is not known to this server.")
    if token.status == "revoked":
        raise TokenRefused("This token has been revoked.")
    if token.status == "expired":
        raise TokenRefused(f"This token expired on {token.expires_at:%Y-%m-%d at %H:%M} UTC.")
    if token.kind == Token.Kind.API:
        _note_use(token)
    return token


def _note_use(token: Token) -> None:
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at >= _LAST_USE_PRECISION:
        with suppress(OperationalError):  # reading goes on while nothing can be written, as on a full disk
            Token.objects.filter(pk=token.pk, last_used_at=token.last_used_at).update(last_used_at=now)


def spend_enrolment(token: Token) -> None:
    """Count a laptop against an enrolment token, in one update, so that many at once cannot pass its limit."""
    is_under_limit = Q(laptop_limit=None) | Q(laptop_count__lt=F("laptop_limit"))
    if not Token.objects.filter(is_under_limit, pk=token.pk).update(laptop_count=F("laptop_count") + 1):
        raise TokenRefused(f"This enrolment token has reached its limit of laptops ({token.laptop_limit}).")


@transaction.atomic
def revoke_token(token: Token, *, actor: str) -> None:
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit.record(actor, EventType.TOKEN_REVOKED, token, kind=token.kind)


def digest_of(secret: str) -> str:
    # 192 random bits cannot be guessed, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
