"""How a trait differs from what was reviewed. It is worked out once, since history does not keep the earlier state."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.db.models import Q, QuerySet

from governance.models import Review
from governance.models.reviews import Trait, TraitKind
from governance.traits import content_of, versions_of
from inventory.models import Change, Configuration, Installation
from reach.models import ToolListChange
from reach.tool_definitions import Definitions, TextChange, changes_between, definition_digest
from reach.tool_lists import lists_by_configuration

_LOOKED_THROUGH = 50
_SHOWN_OF_A_DIGEST = 12
_NOT_COMPARED = ("digest", "entry_digest", "script_digests", "tool_type", "hook_type", "plugin", "project_file")


def changes_in(trait: Trait, review: Review) -> tuple[TextChange, ...]:
    if trait.kind not in (TraitKind.TOOL_LIST, TraitKind.CONTENT, TraitKind.VERSION):
        return ()
    # A report may have removed it since its traits were read.
    if not (installation := Installation.objects.filter(pk=trait.installation).select_related("tool").first()):
        return ()
    covered = set(review.covered)
    if trait.kind == TraitKind.TOOL_LIST:
        return tuple(_in_tool_list(installation, covered))
    replaced = replaced_by(installation)
    covered.update(*review.decision.reviews.filter(tool__in=replaced).values_list("covered", flat=True))
    earlier = _earlier_configurations(installation, replaced)
    if trait.kind == TraitKind.VERSION:
        reviewed = (version.name for each in earlier for version in versions_of(each) if version.is_among(covered))
        return (TextChange("version", next(reviewed, ""), trait.name),)
    copies = (each.facts for each in earlier if (content := content_of(each)) and content.is_among(covered))
    return tuple(_in_facts(next(copies, {}), installation.configuration.facts))


def replaced_by(installation: Installation) -> list[int]:
    """Return the ids of the hooks that went as this one came: a command is in its identity, so an edit looks so."""
    event = installation.configuration.facts.get("event")
    removed = _history(installation).filter(action=Change.Action.REMOVED, at=installation.first_seen_at)
    return list(removed.filter(before__facts__event=event).values_list("tool", flat=True)) if event else []


def _history(installation: Installation) -> QuerySet[Change]:
    return Change.objects.filter(laptop=installation.laptop_id, path=installation.path)


def _earlier_configurations(installation: Installation, replaced: list[int]) -> Iterator[Configuration]:
    """Yield what an installation may have been when it was reviewed, the likeliest first."""
    tool = installation.tool
    changes = _history(installation).filter(tool__in=[tool.pk, *replaced]).select_related("before__tool")
    yield from (each.before for each in changes.order_by("-pk")[:_LOOKED_THROUGH] if each.before)
    namesakes = Configuration.objects.filter(Q(tool=tool) | Q(tool__in=tool.predecessors()))
    yield from namesakes.select_related("tool").order_by("-pk")[:_LOOKED_THROUGH]


def _in_facts(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[TextChange]:
    """Yield the files whose digests differ, and then the other facts that do."""
    by_file = all("entry_digest" in facts for facts in (before, after) if facts)
    old, new = (_digests(facts, by_file=by_file) for facts in (before, after))
    for name in new | old:
        if old.get(name) != new.get(name):
            yield TextChange(name, old.get(name, "")[:_SHOWN_OF_A_DIGEST], new.get(name, "")[:_SHOWN_OF_A_DIGEST])
    for name in sorted((before or after).keys() & after.keys() - set(_NOT_COMPARED)):
        if (was := _in_words(before.get(name))) != (now := _in_words(after[name])):
            yield TextChange(name, was, now)


def _digests(facts: Mapping[str, Any], *, by_file: bool) -> dict[str, str]:
    if not facts:
        return {}
    if not by_file:
        return {"files": facts["digest"]}
    scripts = (each.partition(" ") for each in facts["script_digests"])
    own = "entry" if facts["tool_type"] == "hook" else "text"
    return {own: facts["entry_digest"]} | {f"script {path}": digest for digest, _, path in scripts}


def _in_words(value: object) -> str:
    return ", ".join(value) if isinstance(value, list) else "yes" if value is True else str(value or "")


def _in_tool_list(installation: Installation, covered: set[str]) -> list[TextChange]:
    def is_reviewed(definitions: Definitions) -> bool:
        return bool(definitions) and all(definition_digest(*each) in covered for each in definitions.items())

    tool, pk = installation.tool, installation.configuration_id
    history = ToolListChange.objects.filter(Q(tool=tool) | Q(tool__in=tool.predecessors())).order_by("-pk")
    earlier = history.values_list("before", flat=True)[:_LOOKED_THROUGH].iterator(chunk_size=1)
    supplied = lists_by_configuration([pk]).get(pk)
    return changes_between(next(filter(is_reviewed, earlier), {}), supplied.definitions if supplied else {})
