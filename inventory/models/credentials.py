from typing import ClassVar, Self

from django.db import models

from inventory.models.laptops import Laptop
from inventory.models.tools import Tool
from tenants.models import TenantManager, TenantRow


class Credential(TenantRow):
    """One secret, known only by its fingerprint under the organisation's key."""

    fingerprint = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation", "fingerprint"], name="one_credential_each")]

    def __str__(self) -> str:
        return self.fingerprint[:8]


class CredentialCopyQuerySet(models.QuerySet["CredentialCopy"]):
    def held(self) -> Self:
        return self.filter(removed_at=None)


CredentialCopyManager = TenantManager.from_queryset(CredentialCopyQuerySet)


class CredentialCopy(TenantRow):
    """One place where a laptop has a credential, or had it. It outlives its installation, to say who had it."""

    credential = models.ForeignKey(Credential, models.CASCADE, related_name="copies", db_index=False)
    laptop = models.ForeignKey(Laptop, models.CASCADE, related_name="credential_copies")
    installation_key = models.CharField(max_length=64)
    tool = models.ForeignKey(Tool, models.CASCADE, related_name="+")
    user = models.TextField()
    # Its issuer, if its prefix tells, and the variable, header or option that holds it.
    kind = models.TextField(blank=True)
    name = models.TextField(blank=True)
    path = models.TextField()
    line = models.PositiveIntegerField(null=True, blank=True)
    first_seen_at = models.DateTimeField()
    # The last report could not tell whether it is still there or, with `removed_at`, its laptop was retired with it.
    stale = models.BooleanField(default=False)
    removed_at = models.DateTimeField(null=True, blank=True)

    objects: ClassVar[CredentialCopyManager["CredentialCopy"]] = CredentialCopyManager()

    class Meta:
        indexes = [models.Index(fields=["credential", "organisation", "name", "kind"], name="credential_copy_names")]

    def __str__(self) -> str:
        return f"{self.name} in {self.path}"

    @property
    def state_label(self) -> str:
        if self.removed_at:
            return "Retired with its laptop" if self.stale else "Removed"
        return "There when last read" if self.stale else "Still there"
