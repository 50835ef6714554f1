"""What a server tells an agent of each of its tools, and how two lists of those differ."""

import hashlib
from collections.abc import Iterator, Sequence

import msgspec

from scanner.report import ListedTool, without_descriptions

#: Characters of one text, and of all texts, in the audit log's entry for a tool list.
MAX_AUDITED_TEXT, MAX_AUDITED = 1000, 20_000

_CONTEXT = 100
_UNSEEN = "digest of the text that was not sent"

# By the tool's name, and then by part, such as `description` or `input schema`.
Definitions = dict[str, dict[str, str]]


class TextChange(msgspec.Struct, frozen=True):
    """Something that has a name, before and after. It is empty where it was not there."""

    name: str
    before: str
    after: str


def definition_digest(name: str, definition: dict[str, str]) -> str:
    return hashlib.sha256(msgspec.json.encode([name, definition], order="sorted")).hexdigest()[:32]


def changes_between(before: Definitions, after: Definitions) -> list[TextChange]:
    """List the tools added and removed, and then each part that differs: of the tools that stay, and of those."""
    added, removed = sorted(after.keys() - before.keys()), sorted(before.keys() - after.keys())
    changes = [TextChange("tools added", "", ", ".join(added)), TextChange("tools removed", ", ".join(removed), "")]
    for name in (*sorted(before.keys() & after.keys()), *added, *removed):
        old, new = before.get(name, {}), after.get(name, {})
        changes += (TextChange(f"{part} of {name}", old.get(part, ""), new.get(part, "")) for part in sorted(old | new))
    return [each for each in changes if each.before != each.after]


def changes_in_copy(before: tuple[ListedTool, ...], after: tuple[ListedTool, ...]) -> list[TextChange]:
    """List how two cached lists differ. Where the text that differs was cut or withheld, its digests stand for it."""
    if not all(any(tool.description for tool in tools) for tools in (before, after)):
        # One was sent while excerpts were off.
        before, after = without_descriptions(before), without_descriptions(after)
    old, new = ({tool.name: _parts_of(tool) for tool in tools} for tools in (before, after))
    digests = {tool.name: tool.digest for tool in before}
    for tool in after:
        if old.get(tool.name) == new[tool.name] and digests[tool.name] != tool.digest:
            old[tool.name][_UNSEEN], new[tool.name][_UNSEEN] = digests[tool.name], tool.digest
    return changes_between(old, new)


def abridged(changes: Sequence[TextChange]) -> Iterator[TextChange]:
    """Yield as many changes as an audit entry holds, with long texts cut to where they begin to differ."""
    room = MAX_AUDITED
    for change in changes:
        is_long = max(len(change.before), len(change.after)) > MAX_AUDITED_TEXT
        start = max(0, shared_start(change.before, change.after) - _CONTEXT) if is_long else 0
        before, after = _excerpt(change.before, start), _excerpt(change.after, start)
        if (room := room - len(change.name) - len(before) - len(after)) < 0:
            return
        yield TextChange(change.name, before, after)


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """Count the characters, or the words, that two texts begin with alike."""
    differences = (at for at, (mine, theirs) in enumerate(zip(one, other, strict=False)) if mine != theirs)
    return next(differences, min(len(one), len(other)))


def _parts_of(tool: ListedTool) -> dict[str, str]:
    parameters = {
        f"parameter {each.name}": f"({each.type or 'any'}) {each.description}".strip() for each in tool.parameters
    }
    return {"description": tool.description, **parameters}


def _excerpt(text: str, start: int) -> str:
    end = start + MAX_AUDITED_TEXT
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
