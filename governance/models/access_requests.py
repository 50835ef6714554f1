from typing import ClassVar, Self

from django.db import models
from django.utils import timezone

from governance.models.decisions import MAX_REASON_LENGTH, Decision, DecisionQuerySet
from inventory.models import Installation, Kind, Laptop, bulky_laptop_fields
from tenants.models import TenantManager, TenantRow


class AccessRequestQuerySet(models.QuerySet["AccessRequest"]):
    def open(self) -> Self:
        return self.filter(state=AccessRequest.State.OPEN)

    def queue(self) -> Self:
        """List open requests first, the oldest leading, and then the latest answers."""
        requests = self.select_related("laptop__group", "decision").defer(*bulky_laptop_fields("laptop__"))
        return requests.order_by(models.F("answered_at").desc(nulls_first=True), "pk")


AccessRequestManager = TenantManager.from_queryset(AccessRequestQuerySet)


class AccessRequest(TenantRow):
    """An employee's request to use a tool that is blocked, warned about or not approved on their laptop."""

    class State(models.TextChoices):
        OPEN = "open"
        GRANTED = "granted"
        DECLINED = "declined"

    laptop = models.ForeignKey(Laptop, models.CASCADE, related_name="access_requests")
    # Not a `Tool`: an extension can be blocked before any laptop has it.
    kind = models.CharField(max_length=30, choices=Kind)
    identity = models.TextField()
    tool_digest = models.CharField(max_length=64)
    # As this laptop names it.
    name = models.TextField()
    reason = models.CharField(max_length=MAX_REASON_LENGTH)
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    answer = models.CharField(max_length=MAX_REASON_LENGTH, blank=True)
    answered_by = models.TextField(blank=True)
    answered_at = models.DateTimeField(null=True, blank=True)
    # The allow that granted it.
    decision = models.ForeignKey(Decision, models.SET_NULL, null=True, blank=True, related_name="+")

    objects: ClassVar[AccessRequestManager["AccessRequest"]] = AccessRequestManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["laptop", "tool_digest"], condition=models.Q(state="open"), name="one_open_request_per_tool"
            )
        ]

    def __str__(self) -> str:
        return f"{self.identity} on {self.laptop}"

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN

    def installations(self) -> models.QuerySet[Installation]:
        """Return what was asked for on the laptop, even if that has since been told apart by its repository."""
        is_it = models.Q(tool__digest=self.tool_digest) | models.Q(configuration__reported_digest=self.tool_digest)
        return self.laptop.installations.filter(is_it)

    def decisions(self) -> DecisionQuerySet:
        """Return the decisions in force for this tool on this laptop. The first wins."""
        if installed := self.installations().first():
            on_its_tool = Decision.objects.for_configuration(installed.configuration)
        else:
            on_its_tool = Decision.objects.naming(self.kind, self.identity, self.tool_digest)
        return on_its_tool.ranked(laptop=self.laptop_id, group=self.laptop.group_id)
