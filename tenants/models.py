"""Organisations, their people and tokens, and the base class of every row that belongs to one organisation."""

import secrets
from datetime import timedelta
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from allauth.mfa.models import Authenticator
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models, transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django_scopes import ScopedManager

from tenants.context import current_organisation_id


class Role(models.TextChoices):
    """What a member or an API token may do. Each role includes those before it."""

    VIEWER = "viewer"
    ANALYST = "analyst"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        return Role.values.index(self) >= Role.values.index(other)


class OrganisationQuerySet(models.QuerySet["Organisation"]):
    def current(self) -> "Organisation":
        return self.get(pk=current_organisation_id())

    def lock_current(self) -> "Organisation":
        """Return the current organisation, locked until the transaction ends. Rows can still be added to it."""
        return self.select_for_update(no_key=True).current()


def new_fingerprint_key() -> str:
    return secrets.token_hex(32)


class Organisation(models.Model):
    """A company that uses this server: the tenant, with its settings."""

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    is_demo = models.BooleanField(default=False)
    collects_excerpts = models.BooleanField(default=True)
    # Scanners fingerprint credentials under it. Empty while that is switched off.
    fingerprint_key = models.CharField(max_length=64, blank=True, default=new_fingerprint_key)
    # The hosts and owners, such as `github.com/acme`, whose repositories reports may name. Empty allows all.
    repository_owners: models.JSONField[list[str]] = models.JSONField(default=list, blank=True)
    requires_sso = models.BooleanField(default=False)
    requires_totp = models.BooleanField(default=False)
    # Counts changes of decisions, defaults and holds, so that a poll can tell cheaply that there was none.
    rules_version = models.PositiveBigIntegerField(default=0)
    history_days = models.PositiveSmallIntegerField(default=400)
    created_at = models.DateTimeField(default=timezone.now)

    objects = OrganisationQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class UserManager(BaseUserManager["User"]):
    def lock_or_create(self, email: str) -> "User":
        """Return the account with this address, locked. A new one has no password."""
        return self.select_for_update().get_or_create(email=email)[0]


class User(AbstractBaseUser):
    """A person's account, which can be a member of several organisations."""

    email = models.EmailField(unique=True)
    is_active = models.BooleanField(default=True)
    # The password came from the operator, or by way of the person's mailbox. Otherwise an admin may have chosen it.
    is_verified = models.BooleanField(default=False)
    # Raising it ends every session that began with the password.
    session_epoch = models.PositiveIntegerField(default=0)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "email"

    def get_session_auth_hash(self) -> str:
        return salted_hmac("tenants.User", f"{self.session_epoch}:{self.password}", algorithm="sha256").hexdigest()

    def has_second_factor(self) -> bool:
        return bool(Authenticator.objects.filter(user=self, type=Authenticator.Type.TOTP).exists())

    def remove_second_factor(self) -> None:
        Authenticator.objects.filter(user=self).delete()

    def end_sessions(self) -> None:
        User.objects.filter(pk=self.pk).update(session_epoch=F("session_epoch") + 1)
        self.refresh_from_db(fields=["session_epoch"])


class MembershipQuerySet(models.QuerySet["Membership"]):
    """Memberships are global, so no scope narrows them. Each of these keeps to the current organisation."""

    def in_tenant(self) -> Self:
        return self.filter(organisation=current_organisation_id())

    def admins(self) -> Self:
        return self.in_tenant().filter(role=Role.ADMIN)

    def by_email(self) -> "models.QuerySet[Membership]":
        """List the members in the order of their addresses, each with `has_totp`."""
        totp = Exists(Authenticator.objects.filter(user=OuterRef("user"), type=Authenticator.Type.TOTP))
        listed = self.in_tenant().select_related("user").order_by("user__email")
        return listed.annotate(has_totp=Q(totp, accepts_password=True))


class Membership(models.Model):
    """A person's role in one organisation."""

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    # False for one who joined through the provider: another organisation's admin may have set the account's password.
    accepts_password = models.BooleanField(default=True)
    # A digest of the provider's own name for the person, from their first sign-in through it.
    sso_subject = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = MembershipQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "organisation"], name="one_membership_each")]

    def __str__(self) -> str:
        return f"{self.user} as {self.role}"

    @property
    def can_decide(self) -> bool:
        return Role(self.role).includes(Role.ANALYST)

    @property
    def is_admin(self) -> bool:
        return Role(self.role).includes(Role.ADMIN)


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def open(self) -> Self:
        """List the current organisation's invitations that were neither accepted nor revoked, expired ones too."""
        return self.filter(organisation=current_organisation_id(), ended_at=None).order_by("-pk")

    def usable(self) -> Self:
        """Keep the invitations whose link still works, whichever organisation made them."""
        return self.filter(ended_at=None, expires_at__gt=timezone.now())


class Invitation(models.Model):
    """An invitation to join an organisation. Only a digest of its link's secret is kept.

    It is global, because it is the link that names the tenant.
    """

    class Delivery(models.TextChoices):
        LINK = "link"
        EMAIL = "email"
        FAILED = "failed"

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="invitations")
    email = models.EmailField()
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    delivery = models.CharField(max_length=10, choices=Delivery)
    created_by = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    # Accepted, revoked or replaced. The audit log says which.
    ended_at = models.DateTimeField(null=True, blank=True)

    objects = InvitationQuerySet.as_manager()

    def __str__(self) -> str:
        return self.email

    def end(self) -> bool:
        """Stop the link from working. Return False if another request has done so first."""
        return bool(Invitation.objects.open().filter(pk=self.pk).update(ended_at=timezone.now()))

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()


class TokenQuerySet(models.QuerySet["Token"]):
    def issued_by_hand(self) -> Self:
        """List the current organisation's enrolment and API tokens, newest first."""
        own = self.filter(organisation=current_organisation_id(), kind__in=Token.ISSUED_BY_HAND)
        return own.prefetch_related("group").order_by("-pk")

    def stemming_from(self, email: str) -> list["Token"]:
        """List the API tokens that a person made, and those made with them in turn, even by one since revoked."""
        makers, found = {email}, []
        for token in self.issued_by_hand().filter(kind=Token.Kind.API).order_by("pk"):
            if token.created_by in makers:
                makers.add(token.actor)
                found.append(token)
        return found


class Token(models.Model):
    """A bearer token: for enrolling laptops, for one laptop, or for the API. Only a digest of its secret is kept.

    It is global, because it is the token that names the tenant.
    """

    class Kind(models.TextChoices):
        ENROL = "enrol", "Enrolment"
        LAPTOP = "laptop", "Laptop"
        API = "api", "API"

    ISSUED_BY_HAND = (Kind.ENROL, Kind.API)

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="tokens")
    kind = models.CharField(max_length=10, choices=Kind)
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=20)
    label = models.CharField(max_length=200, blank=True)
    role = models.CharField(max_length=10, choices=Role, blank=True)
    laptop_limit = models.PositiveIntegerField(null=True, blank=True)
    laptop_count = models.PositiveIntegerField(default=0)
    group = models.ForeignKey("Group", models.PROTECT, null=True, blank=True, related_name="+")
    created_by = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    objects = TokenQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.label} ({self.prefix}…)" if self.label else f"{self.prefix}…"

    @property
    def actor(self) -> str:
        """The token's name in the audit log."""
        return f"token {self}"

    @property
    def status(self) -> str:
        if self.revoked_at:
            return "revoked"
        if self.expires_at and self.expires_at <= timezone.now():
            return "expired"
        if self.laptop_limit is not None and self.laptop_count >= self.laptop_limit:
            return "used up"
        return "active"


if TYPE_CHECKING:
    from django.db.models import Manager as _Scoped
else:
    _Scoped = type(ScopedManager(organisation="organisation"))

_Row = TypeVar("_Row", bound=models.Model, covariant=True)


class TenantManager(_Scoped[_Row]):
    """The manager of django-scopes, as a class with a name, which the type checker needs."""


class TenantRow(models.Model):
    """A row that belongs to one organisation, and can be read or made only inside its context."""

    organisation = models.ForeignKey(
        Organisation, models.CASCADE, related_name="+", default=current_organisation_id, editable=False
    )

    objects = TenantManager()

    class Meta:
        abstract = True


class Group(TenantRow):
    """A group of laptops, such as a department or a site.

    A laptop is in one at most. Its enrolment token or an admin puts it there, never the laptop itself.
    """

    MAX_NAME_LENGTH = 100

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    # The name without case, since SQLite folds only ASCII letters.
    key = models.TextField()

    class Meta:
        ordering = ["key"]
        constraints = [models.UniqueConstraint(fields=["organisation", "key"], name="one_group_per_name")]

    def __str__(self) -> str:
        return self.name


class IdentityProvider(TenantRow):
    """The OpenID Connect provider through which an organisation's members sign in."""

    issuer = models.CharField(max_length=500)
    client_id = models.CharField(max_length=500)
    sealed_secret = models.TextField()
    # For a directory whose admins set every address, and which therefore never verifies one.
    trusts_unverified_email = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation"], name="one_provider_each")]

    def __str__(self) -> str:
        return self.issuer


class AuditEvent(TenantRow):
    """An entry of the audit log. It is append-only: triggers in the database refuse to change or delete a row."""

    at = models.DateTimeField(default=timezone.now)
    actor = models.TextField()
    action = models.CharField(max_length=50)
    subject = models.TextField()
    details: models.JSONField[dict[str, Any]] = models.JSONField(default=dict)

    class Meta:
        indexes = [models.Index(fields=["organisation", "-id"], name="audit_newest_first")]

    def __str__(self) -> str:
        return f"{self.actor}: {self.action} {self.subject}"


class Event(TenantRow):
    """One thing that happened, whoever or whatever did it. Alerts and both feeds read these."""

    at = models.DateTimeField(default=timezone.now)
    # The name of an `EventType`.
    kind = models.CharField(max_length=50)
    actor = models.TextField(blank=True)
    subject = models.TextField()
    details: models.JSONField[dict[str, Any]] = models.JSONField(default=dict)
    # Its place in the feed, given by one writer after it has committed. Ids commit out of order, so a cursor on them
    # would skip some.
    position = models.BigIntegerField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation", "position"], name="one_event_per_position")]
        indexes = [
            models.Index(fields=["organisation", "kind", "at"], name="event_kind"),
            models.Index(fields=["organisation", "id"], condition=Q(position=None), name="event_unnumbered"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"


class SubmissionQuerySet(models.QuerySet["Submission"]):
    def claim(self, digest: str, browser: str) -> tuple["Submission", bool]:
        """Return a form's submission, and whether this caller made it. Call this outside any transaction."""
        now = timezone.now()
        fresh = {"browser": browser, "expires_at": now + Submission.ABANDONED_AFTER}
        submission, is_first = self.get_or_create(pk=digest, defaults=fresh)
        if submission.expires_at > now:
            return submission, is_first
        self.expired().delete()
        return self.claim(digest, browser)

    def expired(self) -> Self:
        return self.filter(expires_at__lte=timezone.now())


class Submission(models.Model):
    """One press of a form's button, and the answer that it got.

    Global, because signing in is a form too. It names nobody, and its answer is sealed under a key that only the
    request itself yields, so the database and the server's secret key together do not open it.
    """

    # Counted from its answer. A second click can come only until the next page has loaded.
    KEPT_FOR = timedelta(minutes=2)
    # Counted from its arrival, for one whose process died before it answered.
    ABANDONED_AFTER = timedelta(minutes=10)

    digest = models.CharField(max_length=64, primary_key=True)
    # A digest of its CSRF cookie.
    browser = models.CharField(max_length=64)
    # Empty while the form is being acted on.
    sealed_answer = models.TextField(blank=True)
    expires_at = models.DateTimeField()

    objects = SubmissionQuerySet.as_manager()

    def __str__(self) -> str:
        return self.digest

    @transaction.atomic
    def finish(self, sealed_answer: str) -> None:
        """Store the answer, for a second click to get."""
        # The browser's earlier ones go: whoever switches something off, on and off again means the last.
        Submission.objects.filter(browser=self.browser).exclude(sealed_answer="").delete()
        self.sealed_answer, self.expires_at = sealed_answer, timezone.now() + self.KEPT_FOR
        self.save()
