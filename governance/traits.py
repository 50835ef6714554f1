"""Traits, which a reviewer weighs in a tool: its findings, capabilities, version, tool list and content."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from django.db.models import Case, Min, Q, QuerySet, When
from msgspec.structs import replace

from governance.models.reviews import NO_TOOL_LIST, Trait, TraitKind, trait_id
from inventory.identities import plugin_of, without_origin
from inventory.models import Configuration, Installation, Kind, Tool
from knowledge.servers.profile import server_profile
from policies.engine import Outcome
from policies.models import Finding
from reach.models import ToolList
from reach.tool_lists import lists_by_configuration

# Only servers have classes of capability. For other kinds, these facts say what the tool may do.
_GRANTS: dict[str, dict[str, str]] = {
    Kind.BROWSER_EXTENSION: {
        "all_sites": "It may read and change every site.",
        "ai_sites": "It may read and change this AI chat site.",
        "strong_permissions": "It has this permission in the browser.",
    },
    Kind.IDE_EXTENSION: {
        "provides_tools": "It gives the editor's agent tools to call.",
        "provides_mcp_servers": "It gives the editor's agent MCP servers.",
        "provides_models": "It adds models to the editor's chat.",
    },
    Kind.AGENT_TOOL: {"brings": "The plugin holds these.", "approved_tools": "It may use this without asking."},
}

IS_PLUGIN = Q(kind=Kind.AGENT_TOOL, identity__startswith="plugin:")

_HAVE_CONTENT = (Kind.SKILL, Kind.AGENT_TOOL)
_OTHER_CONTENT = "It differs from every copy that was reviewed."
_MOST_CONFIGURATIONS = 100


class Variant(NamedTuple):
    """A tool's installations that have the same scope and traits, and so are reviewed as one.

    A plugin also has a variant for each of its hooks, commands, subagents and skills, with only the content of that.
    """

    # The tool itself, or the plugin's part.
    tool_id: int
    # The tool's own, also for a part.
    configuration: Configuration
    group_id: int | None
    # Null unless that laptop was asked for.
    laptop_id: int | None
    enabled: bool
    evaluated: bool
    # Some file was not read, and the digests do not tell which.
    content_is_unsure: bool
    traits: list[Trait]


def variants_of(
    tool_ids: Collection[int], *, apart: Collection[int] = (), on: Collection[int] | None = None
) -> dict[int, list[Variant]]:
    """Return each tool's variants, on all laptops or only those in `on`. Laptops in `apart` get their own."""
    installations = Installation.objects.all() if on is None else Installation.objects.filter(laptop__in=on)
    variants = defaultdict(list)
    for variant in _variants(installations.filter(tool__in=tool_ids), apart, _traits_by_configuration):
        variants[variant.tool_id].append(variant)
    own = {each.configuration for of_tool in variants.values() for each in of_tool}
    for plugin in sorted((each for each in own if each.facts.get("tool_type") == "plugin"), key=lambda each: each.pk):
        # Each version of the plugin answers for the parts beside it.
        laptops = installations.filter(configuration=plugin).values("laptop")
        parts = Installation.objects.filter(tool__in=parts_of(plugin.tool), laptop__in=laptops)
        variants[plugin.tool_id] += (
            each._replace(configuration=plugin, evaluated=True)
            for each in _variants(parts, apart, _content_by_configuration)
        )
    return dict(variants)


def traits_of(variants: Iterable[Variant]) -> dict[str, Trait]:
    """Return all the traits of some variants, by id."""
    traits: dict[str, Trait] = {}
    configurations = defaultdict[str, set[int]](set)
    for trait in (trait for variant in variants for trait in variant.traits):
        traits[trait.id] = trait
        configurations[trait.id].update(trait.configurations)
    return {
        pk: replace(trait, configurations=tuple(sorted(configurations[pk])[:_MOST_CONFIGURATIONS]))
        for pk, trait in traits.items()
    }


def parts_of(tool: Tool) -> list[int]:
    """Return the ids of a plugin's hooks, commands, subagents and skills. Any other tool has none."""
    if not (tool.origin_id and tool.kind == Kind.AGENT_TOOL and tool.identity.startswith("plugin:")):
        return []
    beside_it = Tool.objects.filter(origin=tool.origin_id, kind__in=_HAVE_CONTENT).exclude(pk=tool.pk)
    plugin = without_origin(tool.identity)
    return [pk for pk, identity in beside_it.values_list("pk", "identity") if plugin_of(identity) == plugin]


def content_of(configuration: Configuration) -> Trait | None:
    """Return the content of a skill, a hook, a command or a subagent."""
    facts = configuration.facts
    if configuration.tool.kind not in _HAVE_CONTENT or not facts.get("digest"):
        return None
    content = Trait(TraitKind.CONTENT, facts["digest"], _OTHER_CONTENT)
    if configuration.tool.kind == Kind.SKILL:
        return content
    occasion = facts["event"], facts["matcher"]
    whole = trait_id("files", facts["digest"], *occasion)
    if not facts.get("entry_digest"):
        return replace(content, parts=(whole,))
    scripts = (trait_id("script", each) for each in facts["script_digests"])
    return replace(content, parts=(trait_id("entry", facts["entry_digest"], *occasion), *scripts), coarse_part=whole)


def versions_of(configuration: Configuration) -> list[Trait]:
    """Return the version that a tool runs or asks for and, if that floats, the one in its launcher's cache."""
    facts = configuration.facts
    # Agents update themselves every week, and an organisation allows the product.
    if configuration.tool.kind == Kind.AGENT:
        return []
    asked = configuration.version or facts.get("version")
    meanings = {
        facts.get("cached_version"): "No version is fixed, and this one has been fetched.",
        asked: "It was not there when the tool was reviewed.",
    }
    return [Trait(TraitKind.VERSION, name, text) for name, text in meanings.items() if name and name != "latest"]


def origin_trait(origin: str) -> Trait:
    """Return where a plugin comes from. A marketplace chooses its own name, so the identity does not tell."""
    return Trait(TraitKind.ORIGIN, origin or "a folder on a laptop", "The plugin comes from here.")


def _variants(
    installations: QuerySet[Installation],
    apart: Collection[int],
    traits_by_configuration: Callable[[dict[int, Configuration]], dict[int, list[Trait]]],
) -> Iterator[Variant]:
    rows = list(
        installations.annotate(own=Case(When(laptop__in=apart, then="laptop")))
        .values_list("configuration", "configuration__evaluation", "laptop__group", "own", "enabled", "stale")
        .annotate(first=Min("pk"))
        .order_by("first")
    )
    configurations = Configuration.objects.select_related("tool").in_bulk({row[0] for row in rows})
    traits = traits_by_configuration(configurations)
    for pk, evaluation, group_id, laptop_id, enabled, stale, first in rows:
        configuration, tool = configurations[pk], configurations[pk].tool
        shown = [
            replace(trait, installation=first, tool=tool.pk, subject=tool.name, configurations=(pk,))
            for trait in traits[pk]
        ]
        is_unsure = stale and tool.kind == Kind.AGENT_TOOL and not configuration.facts.get("entry_digest")
        yield Variant(tool.pk, configuration, group_id, laptop_id, enabled, evaluation is not None, is_unsure, shown)


def _content_by_configuration(configurations: dict[int, Configuration]) -> dict[int, list[Trait]]:
    return {pk: [content] if (content := content_of(each)) else [] for pk, each in configurations.items()}


def _traits_by_configuration(configurations: dict[int, Configuration]) -> dict[int, list[Trait]]:
    lists, traits = lists_by_configuration(configurations), _content_by_configuration(configurations)
    for pk, each in configurations.items():
        traits[pk] += [*versions_of(each), *_grants(each)]
        if each.tool.kind == Kind.MCP_SERVER:
            traits[pk] += _traits_of_server(each, lists.get(pk))
        elif each.facts.get("tool_type") == "plugin" and (each.facts["origin"] or each.facts["side_loaded"]):
            traits[pk].append(origin_trait(each.facts["origin"]))
    failed = Finding.objects.filter(configuration__in=configurations, outcome=Outcome.FAILED)
    for finding in failed.select_related("policy"):
        traits[finding.configuration_id] += _traits_in_finding(finding)
    return traits


def _traits_in_finding(finding: Finding) -> Iterator[Trait]:
    """Yield a finding's policy and each of its advisories: accepting one flaw does not accept the next."""
    # A flaw in a common library would reopen every allow at once.
    if finding.is_remark_on_dependencies:
        return
    yield Trait(TraitKind.POLICY, finding.policy.key, finding.policy.title)
    for advisory in finding.advisories:
        yield Trait(TraitKind.ADVISORY, str(advisory["name"]), str(advisory["summary"]))


def _traits_of_server(configuration: Configuration, supplied: ToolList | None) -> Iterator[Trait]:
    profile = server_profile(configuration.identity, configuration.facts, supplied.offered_tools if supplied else None)
    for capability in sorted(profile.classes, key=lambda each: each.value):
        yield Trait(TraitKind.CAPABILITY, capability.value, capability.meaning)
    if supplied:
        digests = tuple(supplied.definition_digests)
        detail = "It tells the agent something that no reviewed list did."
        yield Trait(TraitKind.TOOL_LIST, trait_id(*digests), detail, parts=digests)
    else:
        yield NO_TOOL_LIST


def _grants(configuration: Configuration) -> Iterator[Trait]:
    facts = configuration.facts
    for fact, meaning in _GRANTS.get(configuration.tool.kind, {}).items():
        if facts.get(fact) is True:
            yield Trait(TraitKind.CAPABILITY, fact, meaning)
        else:
            yield from (Trait(TraitKind.CAPABILITY, f"{fact}: {each}", meaning) for each in facts.get(fact) or ())
