from django.db import models
from django.utils import timezone

from governance.models.decisions import Decision
from inventory.models import Laptop, Tool
from tenants.models import Group, TenantRow


class Hold(TenantRow):
    """While it stands, a group only observes. Without a group, it withdraws enforcement from every laptop."""

    group = models.ForeignKey(Group, models.CASCADE, null=True, blank=True, related_name="+")
    author = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"hold on {self.group or 'the company'}"


class LaptopMode(TenantRow):
    """What a laptop said with its last proofs."""

    laptop = models.OneToOneField(Laptop, models.CASCADE, related_name="mode")
    enforcing = models.BooleanField()
    # The report that the proofs go with. They say nothing of a later one, in which a server may have a new name.
    report_digest = models.CharField(max_length=64)
    proofs_digest = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"laptop {self.laptop_id} {'enforces' if self.enforcing else 'observes'}"


class LastPoll(TenantRow):
    """A digest of the orders that a laptop was last given, and of all that they rested on."""

    laptop = models.OneToOneField(Laptop, models.CASCADE, related_name="last_poll")
    stamp = models.CharField(max_length=64)
    # When the first decision that was then in force expires.
    ends_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "governance_lastorders"

    def __str__(self) -> str:
        return f"orders of laptop {self.laptop_id}"


class EnforcementResult(TenantRow):
    """What a laptop read back from its disk of one warning or block, in one client."""

    class State(models.TextChoices):
        """Worst first."""

        NOT_ENFORCEABLE = "not_enforceable", "Not enforceable"
        OVERRIDDEN = "overridden"
        PENDING = "pending"
        ENFORCED = "enforced"
        # Never a laptop's word: the server sees it in the reports.
        REMOVED = "removed"

    laptop = models.ForeignKey(Laptop, models.CASCADE, related_name="enforcement_results", db_index=False)
    tool = models.ForeignKey(Tool, models.CASCADE, related_name="+")
    action = models.CharField(max_length=10, choices=Decision.Action)
    client = models.TextField(blank=True)
    state = models.CharField(max_length=20, choices=State)
    detail = models.TextField()

    class Meta:
        db_table = "governance_proof"
        indexes = [models.Index(fields=["laptop", "tool"], name="proof_subject")]

    def __str__(self) -> str:
        return f"{self.action} of {self.tool_id} on laptop {self.laptop_id}: {self.state}"


class EnforcementStatus(TenantRow):
    """Where a warning or a block stands on one laptop. The pipeline keeps these up to date."""

    laptop = models.ForeignKey(Laptop, models.CASCADE, related_name="enforcement_statuses")
    tool = models.ForeignKey(Tool, models.CASCADE, related_name="+", db_index=False)
    # Null for a default.
    decision = models.ForeignKey(Decision, models.SET_NULL, null=True, related_name="+")
    action = models.CharField(max_length=10, choices=Decision.Action)
    # That of the laptop's worst client, and its place among the states.
    state = models.CharField(max_length=20, choices=EnforcementResult.State)
    state_rank = models.PositiveSmallIntegerField()
    # It is blocked and switched on, and no proof shows the block.
    can_run = models.BooleanField()

    class Meta:
        db_table = "governance_ruling"
        indexes = [models.Index(fields=["tool", "state_rank", "laptop"], name="ruling_worst_first")]

    def __str__(self) -> str:
        return f"{self.action} of {self.tool_id} on laptop {self.laptop_id}: {self.state}"


class EnforcementCount(TenantRow):
    """How many laptops have such a ruling."""

    tool = models.ForeignKey(Tool, models.CASCADE, related_name="+", db_index=False)
    action = models.CharField(max_length=10, choices=Decision.Action)
    state = models.CharField(max_length=20, choices=EnforcementResult.State)
    can_run = models.BooleanField()
    laptops = models.PositiveIntegerField()

    class Meta:
        db_table = "governance_rulingcount"
        constraints = [
            models.UniqueConstraint(fields=["tool", "action", "state", "can_run"], name="one_count_per_ruling")
        ]

    def __str__(self) -> str:
        return f"{self.action} of {self.tool_id}: {self.state} on {self.laptops}"
