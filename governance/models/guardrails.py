from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import ClassVar, NamedTuple, Self

from django.db import models
from django.db.models import F, Q

from governance.models.enforcement import EnforcementResult
from inventory.models import Kind, Laptop
from scanner.decisions import APPROVED_ONLY_TYPES
from scanner.enforcement.guardrails.safe_settings import SAFE_SETTINGS
from tenants.models import Group, TenantManager, TenantRow


class Description(NamedTuple):
    """What a guardrail is called, and what it does."""

    title: str
    meaning: str


_OTHERS_STAY = "Extensions that are not AI tools are left alone."
# By name: the types of tool that can be kept to what is approved, and then the safe settings.
GUARDRAILS = {
    "mcp_server": Description("Approved MCP servers only", "A server starts only if an allow covers it."),
    "plugin": Description(
        "Approved plugins only", "A plugin runs only if an allow covers it, and no other marketplace can be added."
    ),
    "ide_extension": Description(
        "Approved IDE extensions only", f"An editor's AI extension runs only if an allow covers it. {_OTHERS_STAY}"
    ),
    "browser_extension": Description(
        "Approved browser extensions only", f"A browser's AI extension runs only if an allow covers it. {_OTHERS_STAY}"
    ),
    **{name: Description(setting.title, setting.meaning) for name, setting in SAFE_SETTINGS.items()},
}


class GuardrailMode(models.TextChoices):
    """How far a guardrail is on. A safe setting is either off or enforced."""

    OFF = "off"
    OBSERVE = "observe"
    ENFORCE = "enforce"


@dataclass(frozen=True)
class GuardrailModes:
    """All of an organisation's guardrails, read at once. A group follows the company unless it has its own mode."""

    # By the guardrail's name and the group's id, which is None for the company.
    stored: dict[tuple[str, int | None], str]

    def mode(self, name: str, group_id: int | None = None) -> str:
        return self.stored.get((name, group_id)) or self.stored.get((name, None), GuardrailMode.OFF)

    def own(self, group_id: int | None) -> dict[str, str]:
        """Return the modes that are set for just this group or, with None, for the company."""
        return {name: self.stored[name, group_id] for name in GUARDRAILS if (name, group_id) in self.stored}

    def names(self, mode: str, group_id: int | None) -> list[str]:
        return [name for name in GUARDRAILS if self.mode(name, group_id) == mode]

    def by_group(self, name: str) -> dict[int, str]:
        """Return the groups' own modes of a guardrail, by their ids."""
        return {pk: mode for (of, pk), mode in self.stored.items() if of == name and pk}

    def is_enforced_anywhere(self, name: str) -> bool:
        return GuardrailMode.ENFORCE in (self.mode(name), *self.by_group(name).values())

    def where_enforced(self, name: str, path: str = "") -> Q:
        """Match the laptops that are to enforce a guardrail, or the rows that lead to one by `path`."""
        groups = [pk for pk, mode in self.by_group(name).items() if mode == GuardrailMode.ENFORCE]
        enforcing = Q((f"{path}group__in", groups))
        return enforcing | self.following(name, path) if self.mode(name) == GuardrailMode.ENFORCE else enforcing

    def following(self, name: str, path: str = "") -> Q:
        """Match the laptops on which the company's mode counts."""
        return ~Q((f"{path}group__in", list(self.by_group(name))))

    def guarded_installations(self) -> Q:
        """Match the installations that run only if approved. The filter is empty if no guardrail says so."""
        types = filter(self.is_enforced_anywhere, APPROVED_ONLY_TYPES)
        return reduce(or_, (of_type(name, "tool__") & self.where_enforced(name, "laptop__") for name in types), Q())


def of_type(tool_type: str, path: str = "") -> Q:
    """Match the tools, or decisions, of one of `APPROVED_ONLY_TYPES`."""
    if tool_type == "plugin":
        return Q((f"{path}kind", Kind.AGENT_TOOL), (f"{path}identity__startswith", "plugin:"))
    return Q((f"{path}kind", tool_type))


class GuardrailQuerySet(models.QuerySet["Guardrail"]):
    def modes(self) -> GuardrailModes:
        return GuardrailModes({(name, pk): mode for name, pk, mode in self.values_list("name", "group", "mode")})


GuardrailManager = TenantManager.from_queryset(GuardrailQuerySet)


class Guardrail(TenantRow):
    """The mode of one guardrail, for a group or else the whole company."""

    # One of `GUARDRAILS`.
    name = models.CharField(max_length=50)
    group = models.ForeignKey(Group, models.CASCADE, null=True, blank=True, related_name="+")
    mode = models.CharField(max_length=10, choices=GuardrailMode)

    objects: ClassVar[GuardrailManager["Guardrail"]] = GuardrailManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organisation", "name", "group"], name="one_guardrail_per_group"),
            models.UniqueConstraint(
                fields=["organisation", "name"], condition=Q(group=None), name="one_guardrail_per_company"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.mode} {self.name} for {self.group or 'the company'}"


class GuardrailResultQuerySet(models.QuerySet["GuardrailResult"]):
    def current(self) -> Self:
        """Keep the results that go with their laptop's latest report, which may show a new client."""
        return self.filter(laptop__mode__report_digest=F("laptop__report_digest"))


GuardrailResultManager = TenantManager.from_queryset(GuardrailResultQuerySet)


class GuardrailResult(TenantRow):
    """What a laptop found on its disk for one guardrail, in one client."""

    laptop = models.ForeignKey(Laptop, models.CASCADE, related_name="guardrail_results", db_index=False)
    guardrail = models.CharField(max_length=50)
    client = models.TextField(blank=True)
    state = models.CharField(max_length=20, choices=EnforcementResult.State)
    detail = models.TextField()
    # It is the one result, of this guardrail's on this laptop, that gives the laptop its state.
    is_worst = models.BooleanField()

    objects: ClassVar[GuardrailResultManager["GuardrailResult"]] = GuardrailResultManager()

    class Meta:
        indexes = [models.Index(fields=["laptop", "guardrail"], name="guardrail_result_subject")]

    def __str__(self) -> str:
        return f"{self.guardrail} on laptop {self.laptop_id}: {self.state}"
