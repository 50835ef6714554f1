"""A client's settings files, merged as the client merges them, and its rules matched against them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from scanner.clients.row import SettingRule
from scanner.files.document import Document, Node
from scanner.redaction import redact_args
from scanner.report import Evidence

_MAX_VALUE_LENGTH = 4000


@dataclass(frozen=True)
class Layer:
    """One file's settings, and how strongly they count."""

    node: Node
    # Layers of equal strength are alternatives, such as two profiles of an editor: either may be in use.
    strength: float = 0


@dataclass(frozen=True)
class SettingMatch:
    """A value that a rule matched, and where it stands."""

    text: str
    node: Node
    strength: float = 0
    # No file sets it, and `node` is only where it would stand.
    by_default: bool = False

    @property
    def evidence(self) -> Evidence:
        if self.by_default:
            return Evidence(self.node.document.path, None, f"{self.node.name}: {self.text} (by default)")
        value = self.node.value
        if isinstance(value, dict):
            return self.node.evidence(...)
        return self.node.evidence(redact_args([value])[0] if isinstance(value, str) else value)


class Settings:
    """A client's settings in one scope, merged from its layers."""

    def __init__(self, layers: Iterable[Layer], profile: str | None = None) -> None:
        self._layers = sorted(layers, key=lambda layer: -layer.strength)
        if profile:
            keys = self._keys(profile)
            chosen = [Layer(node, layer.strength + 0.5) for layer in self._layers if (node := layer.node.find(*keys))]
            self._layers = sorted([*self._layers, *chosen], key=lambda layer: -layer.strength)
        self._values = cache(self._merged)

    def matches(self, rules: Iterable[SettingRule], server: str = "") -> dict[str, list[SettingMatch]]:
        """Return the matches for each fact that has any: those that a file sets, then the defaults."""
        found: dict[str, list[SettingMatch]] = {}
        for rule in rules:
            matches = list(self._matching(rule, server))
            exceptions = (SettingRule(rule.fact, key, pattern) for key, pattern in rule.unless)
            if matches and not any(any(self._matching(exception, server)) for exception in exceptions):
                found.setdefault(rule.fact, []).extend(matches)
        return {fact: sorted(matches, key=lambda match: match.by_default) for fact, matches in found.items()}

    def sets_any(self, rules: Iterable[SettingRule]) -> bool:
        """Tell whether any setting that the rules read is set, to whatever value."""
        return any(
            self._values_at(key, rule.only_in)
            for rule in rules
            for key in (rule.key, *rule.otherwise, *dict(rule.unless), *re.findall(r"\{(\w+)\}", rule.key))
        )

    def setting_of(self, rules: Iterable[SettingRule], fact: str) -> SettingMatch | None:
        """Return the first value that a file gives to a key of a fact's rules, whether or not it matches."""
        values = (each for rule in rules if rule.fact == fact for each in self._values_at(rule.key, rule.only_in))
        return next(values, None)

    def _matching(self, rule: SettingRule, server: str) -> Iterator[SettingMatch]:
        # Clients keep a server's name in lower case, or write its other characters as `_`.
        for name in dict.fromkeys((server, server.lower()) if "{server}" in rule.key else (server,)):
            for value in self._deciding(rule, name):
                if _cannot_match(rule.pattern, name, value.text):
                    continue
                match = re.fullmatch(_naming(rule.pattern, name), value.text[:_MAX_VALUE_LENGTH])
                if match and all(_holds_beside(value.node, *condition) for condition in rule.beside):
                    text = rule.gives or _group_of_name(rule, value.node, name) or match[match.lastindex or 0]
                    yield replace(value, text=text)

    def _deciding(self, rule: SettingRule, server: str) -> list[SettingMatch]:
        """Return the values of the first of a rule's keys that the strongest file sets, else its default."""
        candidates = (self._values_at(key, rule.only_in, server) for key in (rule.key, *rule.otherwise))
        if set_ones := list(filter(None, candidates)):
            return max(set_ones, key=lambda values: values[0].strength)
        documents = [layer.node.document for layer in self._layers]
        if rule.default is None or any(document.unread for document in documents):
            return []
        setting = _split(rule.key, server)[0]
        return [
            SettingMatch(rule.default, Node(next(iter(documents), Document("", "")), (setting,), None), by_default=True)
        ]

    def _keys(self, key: str, server: str = "") -> tuple[str, ...]:
        def fill(name: str) -> str:
            return server if name == "server" else next((value.text for value in self._merged((name,), "")), "")

        return tuple(fill(part[1:-1]) if part.startswith("{") else part for part in key.split("."))

    def _values_at(self, key: str, only_in: str, server: str = "") -> list[SettingMatch]:
        path, names = _split(key, server)
        return self._values(self._keys(path, server), only_in, names)

    def _merged(self, keys: tuple[str, ...], only_in: str, names: str = "") -> list[SettingMatch]:
        """Merge a key's values. Lists add up; a plain value or a map's member comes from the strongest layer."""
        values: list[SettingMatch] = []
        deciding: dict[str | None, float] = {}
        layers = [each for each in self._layers if only_in in each.node.document.path]
        for layer, node in [(each, selected) for each in layers for selected in _select(each.node, keys, names)]:
            strength = layer.strength
            if isinstance(node.value, list):
                items = (leaf for leaf in node.leaves() if _names_the_item(leaf, node))
                values += [SettingMatch(item.text.strip(), item, strength) for item in items]
            elif isinstance(node.value, dict):
                for member in node.children():
                    if deciding.setdefault(member.name, strength) == strength and _is_on(member.value):
                        values.append(SettingMatch(member.name, member, strength))
            elif "*" in keys or deciding.setdefault(node.name if names else None, strength) == strength:
                values.append(SettingMatch(node.text.strip(), node, strength))
        return values


def _split(key: str, server: str) -> tuple[str, str]:
    """Split a key into its dotted part and, if it ends in one, its pattern for the names of members."""
    path, _, names = key.partition(".<")
    return path, _naming(names.removesuffix(">"), server)


def _select(node: Node, keys: tuple[str, ...], names: str) -> list[Node]:
    if not names:
        return node.select(*keys)
    members = (member for parent in node.select(*keys) for member in parent.children())
    return [member for member in members if re.fullmatch(names, member.name[:_MAX_VALUE_LENGTH])]


def _cannot_match(pattern: str, server: str, text: str) -> bool:
    """Rule out a setting that does not mention a server, which saves compiling a pattern for each server."""
    must_name_it = "{server}" in pattern and "|" not in pattern
    return must_name_it and re.split(r"[^\w-]", server)[0].lower() not in text.lower()


def _naming(pattern: str, server: str) -> str:
    if "{server}" not in pattern:
        return pattern
    spellings = (server, re.sub(r"[^\w-]", "_", server))
    return pattern.replace("{server}", f"(?:{'|'.join(map(re.escape, spellings))})")


def _group_of_name(rule: SettingRule, member: Node, server: str) -> str | None:
    names = _split(rule.key, server)[1]
    match = re.fullmatch(names, member.name[:_MAX_VALUE_LENGTH]) if names else None
    return match[1] if match and match.lastindex else None


def _holds_beside(node: Node, key: str, pattern: str) -> bool:
    member = node.beside(key)
    text = " ".join(leaf.text for leaf in member.leaves()) if member else ""
    return bool(re.fullmatch(pattern, text[:_MAX_VALUE_LENGTH]))


def _names_the_item(leaf: Node, items: Node) -> bool:
    """Tell whether a leaf names a list's item: a plain value, or an object such as `{"serverName": "mail"}`."""
    return leaf.name in (items.name, "serverName")


def _is_on(value: object) -> bool:
    if isinstance(value, dict):
        return any(key.startswith("approve") and member is True for key, member in value.items())
    return value is True
