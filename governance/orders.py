"""What one laptop is told. What else the company runs is not a laptop's business."""

import hashlib
from collections import defaultdict
from dataclasses import replace

import msgspec

from governance.holds import is_held
from governance.models import Decision
from governance.resolution import blocks_on_dropped, winning_blocks, with_ruling
from inventory.models import Installation, Kind, Laptop
from scanner.decisions import InstallationRef, LaptopDecision, LaptopDecisions

# These can be denied before they are installed. And Firefox uninstalls what is blocked, which must not lift the block.
_DENIED_AHEAD = (Kind.IDE_EXTENSION, Kind.BROWSER_EXTENSION)
_DEFAULT_REASON = (
    "It has not been reviewed, and the company does this by default at the risk that it has on this laptop."
)


def orders_for(laptop: Laptop, link: str) -> LaptopDecisions:
    ruled = with_ruling(Installation.objects.filter(laptop=laptop)).filter(decision__isnull=False)
    rows = ruled.values_list("tool__kind", "tool__identity", "decision", "decision_id", "user", "path", "name")
    decided = {(kind, identity): pk for kind, identity, pk in blocks_on_dropped(_DENIED_AHEAD, laptop)}
    by_default: dict[tuple[str, str, str], list[InstallationRef]] = defaultdict(list)
    for kind, identity, action, decision_id, *entry in rows.order_by("key"):
        if decision_id:
            decided[kind, identity] = decision_id
        else:
            by_default[kind, identity, action].append(InstallationRef(*entry))

    decisions = Decision.objects.in_bulk(decided.values())
    winners = {
        (each.kind, each.identity): each
        for each in winning_blocks(_DENIED_AHEAD, laptop=laptop.pk, group=laptop.group_id)
    } | {tool: decisions[pk] for tool, pk in decided.items()}
    each_tool = [
        *(LaptopDecision(kind, identity, won.action, won.reason) for (kind, identity), won in sorted(winners.items())),
        *(
            LaptopDecision(kind, identity, action, _DEFAULT_REASON, tuple(entries))
            for (kind, identity, action), entries in sorted(by_default.items())
        ),
    ]
    orders = LaptopDecisions(enforce=not is_held(laptop.group_id), link=link, orders=tuple(each_tool))
    return replace(orders, revision=hashlib.sha256(msgspec.json.encode(orders)).hexdigest()[:32])
