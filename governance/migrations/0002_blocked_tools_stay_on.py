"""The first release stored a tool as switched off once our own block was on its laptop's disk."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Min, Q
from django.utils import timezone

CLIENTS = ("gemini-cli", "copilot-cli", "chrome", "chromium", "edge", "brave")
LAPTOP_STAGE, REACH_STAGE = 3, 5


def switch_back_on(apps: Apps, schema_editor: BaseDatabaseSchemaEditor | None) -> None:
    Change, Mark = apps.get_model("inventory", "Change"), apps.get_model("inventory", "Mark")
    proofs = apps.get_model("governance", "Proof").objects.select_related("tool")
    now, laptops = timezone.now(), set()
    for proof in proofs.filter(action="block", state__in=("enforced", "overridden"), client__in=CLIENTS).iterator():
        for installation, configuration_id in _read_as_off(apps, proof):
            Change.objects.create(
                **_place(installation),
                at=now,
                action="changed" if installation.enabled else "switched_on",
                before_id=installation.configuration_id,
                after_id=configuration_id,
                by_upgrade=True,
            )
            installation.enabled, installation.configuration_id = True, configuration_id
            installation.enabled_in = sorted([*installation.enabled_in, proof.client])
            installation.save(update_fields=["enabled", "enabled_in", "configuration"])
            laptops.add((proof.organisation_id, proof.laptop_id))
    Mark.objects.bulk_create(
        Mark(stage=stage, organisation_id=organisation_id, subject_id=laptop_id, since=now)
        for organisation_id, laptop_id in laptops
        for stage in (LAPTOP_STAGE, REACH_STAGE)
    )


def _read_as_off(apps: Apps, proof: Any) -> Iterator[tuple[Any, int]]:
    """Each installation that was not off before the block, with the configuration that it should have."""
    covered = Q(tool=proof.tool_id)
    if proof.tool.identity.startswith("plugin:"):
        covered |= Q(configuration__facts__plugin=proof.tool.identity.removeprefix("plugin:"))
    for each in apps.get_model("inventory", "Installation").objects.filter(covered, laptop=proof.laptop_id):
        if proof.client not in each.clients or proof.client in each.enabled_in:
            continue
        history = apps.get_model("inventory", "Change").objects.filter(**_place(each)).order_by("pk")
        if each.enabled:  # in another client, so no switch was recorded
            yield each, each.configuration_id
        elif history.filter(action__in=("added", "switched_off"), at__gte=_blocked_since(apps, proof)).exists():
            last: Any = history.last()
            yield each, last.before_id if last.action == "switched_off" else each.configuration_id


def _blocked_since(apps: Apps, proof: Any) -> datetime:
    rulings = apps.get_model("governance", "Ruling").objects.filter(laptop=proof.laptop_id, tool=proof.tool_id)
    if identity := rulings.values_list("decision__identity", flat=True).first():
        blocks = apps.get_model("governance", "Decision").objects.filter(identity=identity, action="block")
        first = blocks.filter(organisation=proof.organisation_id).aggregate(at=Min("created_at"))
    else:
        defaults = apps.get_model("tenants", "AuditEvent").objects.filter(action="defaults.changed")
        first = defaults.filter(organisation=proof.organisation_id).aggregate(at=Min("at"))
    return first["at"] or timezone.now()


def _place(installation: Any) -> dict[str, Any]:
    return {name: getattr(installation, name) for name in ("organisation_id", "laptop_id", "tool_id", "name", "path")}


class Migration(migrations.Migration):
    dependencies = [("governance", "0001_initial"), ("inventory", "0002_upgrades")]

    operations = [migrations.RunPython(switch_back_on, migrations.RunPython.noop)]
