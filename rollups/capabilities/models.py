from typing import ClassVar, Self

from django.db import models
from django.db.models import Exists, OuterRef, Q

from inventory.models import Configuration, Installation, Laptop, Tool
from scoring.capabilities import Capability, sort_capabilities
from tenants.models import TenantManager, TenantRow


class CapabilitySetQuerySet(models.QuerySet["CapabilitySet"]):
    def switched_on(self) -> Self:
        """Keep the sets that some laptop has switched on, and annotate `is_conclusive`.

        A laptop's copy speaks for no other, so a set that only copies give is conclusive once every laptop has one. The
        database stops at the first installation that decides.
        """
        uses = ConfigurationCapabilities.objects.filter(capabilities=OuterRef("pk"))
        in_use = Exists(uses.filter(configuration__installations__enabled=True))
        copied = Exists(LaptopCapabilities.objects.filter(capabilities=OuterRef("pk")))
        known = LaptopCapabilities.objects.filter(is_known=True, laptop=OuterRef("laptop"))
        elsewhere = Installation.objects.filter(tool=OuterRef("tool"), enabled=True)
        undescribed = elsewhere.filter(~Exists(known.filter(capabilities__tool=OuterRef("tool"))))
        return self.filter(in_use | copied).annotate(is_conclusive=in_use | ~Exists(undescribed))

    def conclusive(self) -> Self:
        return self.switched_on().filter(Q(is_conclusive=True))

    def with_any(self, *classes: Capability) -> Self:
        return self.filter(Q(*(("names__contains", f" {each} ") for each in classes), _connector=Q.OR))


CapabilitySetManager = TenantManager.from_queryset(CapabilitySetQuerySet)


class CapabilitySet(TenantRow):
    """The classes of capability that some configurations of a server have. A server has few, however many laptops."""

    tool = models.ForeignKey(Tool, models.CASCADE, related_name="capability_sets", db_index=False)
    # Each name between spaces.
    names = models.CharField(max_length=200)

    objects: ClassVar[CapabilitySetManager["CapabilitySet"]] = CapabilitySetManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tool", "names"], name="one_capability_set_per_names")]

    def __str__(self) -> str:
        return f"tool {self.tool_id}:{self.names}"

    @staticmethod
    def names_of(classes: frozenset[Capability]) -> str:
        return f" {' '.join(sort_capabilities(classes))} "

    @property
    def classes(self) -> set[Capability]:
        return set(map(Capability, self.names.split()))


class ConfigurationCapabilities(TenantRow):
    """Which set a server's configuration has. One that neither the catalogue nor a tool list describes has no row."""

    configuration = models.OneToOneField(Configuration, models.CASCADE, related_name="+")
    capabilities = models.ForeignKey(CapabilitySet, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"capabilities of configuration {self.configuration_id}"


class LaptopCapabilities(TenantRow):
    """Which set a server has on one laptop, where that laptop's copies of its tool list tell more than is known."""

    laptop = models.ForeignKey(Laptop, models.CASCADE, related_name="+", db_index=False)
    capabilities = models.ForeignKey(CapabilitySet, models.CASCADE, related_name="+")
    # False if the server may grant more there.
    is_known = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["laptop", "capabilities"], name="one_set_per_laptop")]

    def __str__(self) -> str:
        return f"capabilities on laptop {self.laptop_id}"
