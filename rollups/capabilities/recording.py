"""Storing the capabilities of the servers on some laptops."""

from collections.abc import Collection, Iterator

from django.db.models import Exists, OuterRef, QuerySet

from inventory.models import Configuration, Installation, Kind, ToolListCopy
from knowledge.servers.profile import server_profile, with_copies
from reach.copies import copies_by_installation
from reach.tool_lists import supplied_by_configuration
from rollups.capabilities.models import CapabilitySet, ConfigurationCapabilities, LaptopCapabilities
from tenants.bulk import insert

_ROWS_AT_ONCE = 200


def record_capabilities(laptop_ids: Collection[int]) -> None:
    """Bring these laptops' servers up to date. Whatever changes a capability also enqueues their blast radii."""
    servers = Installation.objects.filter(laptop__in=laptop_ids, tool__kind=Kind.MCP_SERVER)
    rows = ConfigurationCapabilities.objects.filter(configuration__in=servers.values("configuration"))
    stored = dict(rows.values_list("configuration", "capabilities__names"))
    known = {pk: (tool_id, names) for pk, tool_id, names in _known_capabilities(servers)}

    if now_unknown := stored.keys() - known.keys():
        ConfigurationCapabilities.objects.filter(configuration__in=now_unknown).delete()
    if changed := {pk: (tool_id, names) for pk, (tool_id, names) in known.items() if stored.get(pk) != names}:
        ids = _set_ids(set(changed.values()))
        links = ({"configuration_id": pk, "capabilities_id": ids[each]} for pk, each in changed.items())
        insert(ConfigurationCapabilities, links, replace_on=["configuration_id"])
    _record_copies(laptop_ids, servers.filter(enabled=True))


def _record_copies(laptop_ids: Collection[int], servers: QuerySet[Installation]) -> None:
    rows = LaptopCapabilities.objects.filter(laptop__in=laptop_ids)
    columns = ("laptop", "capabilities__tool", "capabilities__names", "is_known", "pk")
    stored = {row[:-1]: row[-1] for row in rows.values_list(*columns)}
    known: dict[tuple[int, int, str], bool] = {}
    for place, is_known in _copied_capabilities(servers):
        known[place] = is_known or known.get(place, False)
    wanted = {(*place, is_known) for place, is_known in known.items()}

    if gone := stored.keys() - wanted:
        LaptopCapabilities.objects.filter(pk__in=[stored[each] for each in gone]).delete()
    if new := wanted - stored.keys():
        ids = _set_ids({(tool_id, names) for _, tool_id, names, _ in new})
        links = (
            {"laptop_id": laptop_id, "capabilities_id": ids[tool_id, names], "is_known": is_known}
            for laptop_id, tool_id, names, is_known in new
        )
        insert(LaptopCapabilities, links)


def _copied_capabilities(servers: QuerySet[Installation]) -> Iterator[tuple[tuple[int, int, str], bool]]:
    """Yield the laptop's id, the tool's and the classes wherever copies add to a server, and whether that is all."""
    if not (copies := copies_by_installation(servers)):
        return
    with_a_copy = servers.filter(Exists(ToolListCopy.objects.filter(installation=OuterRef("pk"))))
    supplied = supplied_by_configuration(with_a_copy.values_list("configuration", flat=True))
    for each in with_a_copy.select_related("configuration", "tool").iterator(_ROWS_AT_ONCE):
        identity, facts = each.reported_identity, each.configuration.facts
        profile = server_profile(identity, facts, supplied.get(each.configuration_id))
        profile = with_copies(profile, identity, facts, copies.get(each.pk))
        if profile.copied_classes or profile.source == "laptop":
            yield (each.laptop_id, each.tool_id, CapabilitySet.names_of(profile.classes)), profile.is_known


def _known_capabilities(servers: QuerySet[Installation]) -> Iterator[tuple[int, int, str]]:
    """Yield the id, the tool's id and the names of the capabilities of each configuration that something describes."""
    ids = set(servers.values_list("configuration", flat=True))
    supplied = supplied_by_configuration(ids)
    for each in Configuration.objects.filter(pk__in=ids).select_related("tool").iterator(_ROWS_AT_ONCE):
        profile = server_profile(each.identity, each.facts, supplied.get(each.pk))
        if profile.source:
            yield each.pk, each.tool_id, CapabilitySet.names_of(profile.classes)


def _set_ids(wanted: set[tuple[int, str]]) -> dict[tuple[int, str], int]:
    """Return the ids of sets, by the tool's id and the names, storing those that are new."""
    insert(CapabilitySet, ({"tool_id": tool_id, "names": names} for tool_id, names in wanted), skip_existing=True)
    stored = CapabilitySet.objects.filter(tool__in={tool_id for tool_id, _ in wanted})
    return {(tool_id, names): pk for pk, tool_id, names in stored.values_list("pk", "tool", "names")}
