from django.db import models
from django.utils import timezone

from inventory.models import Tool
from tenants.models import TenantRow

MAX_REASON_LENGTH = 1000


class Decision(TenantRow):
    """Never edited: a later decision, or a withdrawal, ends it."""

    class Action(models.TextChoices):
        ALLOW = "allow"
        WARN = "warn"
        BLOCK = "block"

    tool = models.ForeignKey(Tool, models.CASCADE, related_name="decisions")
    action = models.CharField(max_length=10, choices=Action)
    reason = models.CharField(max_length=MAX_REASON_LENGTH)
    author = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tool"], condition=models.Q(ended_at=None), name="one_decision_in_force")
        ]

    def __str__(self) -> str:
        return f"{self.action} {self.tool}"
