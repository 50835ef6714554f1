"""Where approved plugins were reviewed to come from. A marketplace chooses its own name, so a laptop goes by these."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from governance.models import Decision, Review
from governance.traits import origin_trait
from inventory.models import Configuration, Kind, Laptop
from scanner.decisions import Approval


def with_reviewed_origins(approvals: Sequence[Approval], laptop: Laptop) -> tuple[Approval, ...]:
    """Give each plugin's approval the origins that an allow in the laptop's scope covers."""
    plugins = [each.identity for each in approvals if each.kind == Kind.AGENT_TOOL]
    of_plugins = {"tool__kind": Kind.AGENT_TOOL, "tool__identity__in": plugins}
    allows = Decision.objects.allows().ranked(laptop=laptop.pk, group=laptop.group_id)
    reviews = Review.objects.filter(decision__in=allows, **of_plugins)
    covered = {(tool_id, trait) for tool_id, traits in reviews.values_list("tool", "covered") for trait in traits}
    reported = Configuration.objects.filter(**of_plugins).values_list("tool", "tool__identity", "facts__origin")
    origins = defaultdict(set)
    for tool_id, identity, origin in reported.distinct():
        if (tool_id, origin_trait(origin).id) in covered:
            origins[Kind.AGENT_TOOL.value, identity].add(origin)
    return tuple(replace(each, origins=tuple(sorted(origins[each.kind, each.identity]))) for each in approvals)
