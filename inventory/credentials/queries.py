"""Each credential with its name, its holders and its status, and the lookup of one by its secret."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import (
    Case,
    Count,
    F,
    Max,
    Min,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextChoices,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Cast, Coalesce, Lower, NullIf

from inventory.models import Credential, CredentialCopy, Laptop, bulky_laptop_fields
from scanner.fingerprints import fingerprint
from scanner.fingerprints.secrets import random_secret, written_secrets
from scanner.redaction.text import secrets_in_text
from tenants.models import Organisation


class CredentialStatus(TextChoices):
    SHARED = "shared", "Shared"
    SINGLE = "single", "One person"
    RETIRED = "retired", "Only on retired laptops"
    GONE = "gone", "Gone everywhere"


def credentials() -> QuerySet[Credential]:
    """Return every credential that a laptop has or had, those of the most people first."""
    held = Q(copies__removed_at=None)
    # Accounts' names repeat across laptops, so only an owner's address shows two laptops to be one person's.
    owner = NullIf(Lower("copies__laptop__owner_email"), Value(""), output_field=TextField())
    person = Coalesce(owner, Cast("copies__laptop", TextField()))
    return (
        Credential.objects.alias(retired_count=Count("copies", filter=~held & Q(copies__stale=True)))
        .annotate(
            name=_commonest("name"),
            kind=_commonest("kind"),
            laptop_count=Count("copies__laptop", filter=held, distinct=True),
            person_count=Count(person, filter=held, distinct=True),
            first_seen_at=Min("copies__first_seen_at"),
            gone_at=Case(When(laptop_count=0, then=Max("copies__removed_at"))),
            status=Case(
                When(person_count__gt=1, then=Value(CredentialStatus.SHARED)),
                When(person_count=1, then=Value(CredentialStatus.SINGLE)),
                When(retired_count__gt=0, then=Value(CredentialStatus.RETIRED)),
                default=Value(CredentialStatus.GONE),
            ),
        )
        .filter(first_seen_at__isnull=False)
        .order_by("-person_count", "-laptop_count", "-pk")
    )


def copies_of(credential: Credential) -> QuerySet[CredentialCopy]:
    """Return where a credential is, and then where it was."""
    copies = credential.copies.select_related("laptop", "tool").defer(*bulky_laptop_fields("laptop__"))
    return copies.order_by(F("removed_at").desc(nulls_first=True), "laptop__name", "pk")


def count_laptops_without_fingerprints() -> int:
    return Laptop.objects.in_service().filter(sends_fingerprints=False).count()


def find_credential(written: str) -> Credential | None:
    """Return the credential that has this secret. Raise ValidationError if no scanner could have reported it."""
    if not (key := Organisation.objects.current().fingerprint_key):
        raise ValidationError("Credential fingerprints are switched off, under Settings → Enrolment.")
    # People paste the whole line that leaked.
    within = [each for each, _ in written_secrets(written, secrets_in_text(written))]
    if len(within) > 1:
        raise ValidationError("This holds several secrets. Look up one at a time.")
    secrets = filter(None, map(random_secret, (written, *within)))
    if not (fingerprints := {fingerprint(each.text, key) for each in secrets}):
        raise ValidationError("This cannot be looked up: only a secret that is too random to guess gets a fingerprint.")
    return credentials().filter(fingerprint__in=fingerprints).first()


def _commonest(column: str) -> Subquery:
    copies: QuerySet[Any, Any] = CredentialCopy.objects.filter(credential=OuterRef("pk")).values(column)
    counted = copies.annotate(count=Count("pk", filter=~Q((column, ""))))
    return Subquery(counted.order_by("-count", column).values(column)[:1])
