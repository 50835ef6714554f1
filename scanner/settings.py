"""A client's settings files, merged as the client merges them, and its rules matched against them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from scanner.clients.row import Rule
from scanner.files.document import Node
from scanner.redaction import redact_args
from scanner.report import Evidence

_MAX_VALUE_LENGTH = 4000


@dataclass(frozen=True)
class Layer:
    node: Node
    # Layers of equal strength are alternatives, such as two profiles of an editor: either may be in use.
    strength: float = 0


@dataclass(frozen=True)
class Match:
    text: str
    node: Node

    @property
    def evidence(self) -> Evidence:
        value = self.node.value
        return self.node.evidence(redact_args([value])[0] if isinstance(value, str) else _outline(value))


class Settings:
    def __init__(self, layers: Iterable[Layer], profile: str | None = None) -> None:
        self._layers = sorted(layers, key=lambda layer: -layer.strength)
        self._known_values: dict[tuple[str, ...], list[Match]] = {}
        if profile:
            keys = self._keys(profile, "")
            chosen = [Layer(node, layer.strength + 0.5) for layer in self._layers if (node := layer.node.find(*keys))]
            self._layers = sorted([*self._layers, *chosen], key=lambda layer: -layer.strength)
            self._known_values.clear()

    def matches(self, rules: Iterable[Rule], server: str = "") -> dict[str, list[Match]]:
        """The matches for each fact that has any."""
        found: dict[str, list[Match]] = {}
        for rule in rules:
            matches = list(self._matching(rule.key, rule.pattern, server))
            if matches and not any(any(self._matching(*exception, server)) for exception in rule.unless):
                found.setdefault(rule.fact, []).extend(Match(rule.gives or each.text, each.node) for each in matches)
        return found

    def sets_any(self, rules: Iterable[Rule]) -> bool:
        keys = {key for rule in rules for key in (rule.key, *(key for key, _ in rule.unless))}
        selectors = {selector for key in keys for selector in re.findall(r"\{(\w+)\}", key)}
        return any(self._values(self._keys(key, "")) for key in keys | selectors)

    def _matching(self, key: str, pattern: str, server: str) -> Iterator[Match]:
        values = self._values(self._keys(key, server)) or self._values(self._keys(key, server.lower()))
        if values:
            # Clients write other characters of a server's name as `_` in their rules.
            names = "|".join(map(re.escape, (server, re.sub(r"[^\w-]", "_", server))))
            compiled = re.compile(pattern.replace("{server}", f"(?:{names})"))
            for value in values:
                if match := compiled.fullmatch(value.text[:_MAX_VALUE_LENGTH]):
                    yield Match(match[1] if compiled.groups else match[0], value.node)

    def _keys(self, key: str, server: str) -> tuple[str, ...]:
        def fill(name: str) -> str:
            return server if name == "server" else next((value.text for value in self._values((name,))), "")

        return tuple(fill(part[1:-1]) if part.startswith("{") else part for part in key.split("."))

    def _values(self, keys: tuple[str, ...]) -> list[Match]:
        if keys not in self._known_values:
            self._known_values[keys] = list(self._merge(keys))
        return self._known_values[keys]

    def _merge(self, keys: tuple[str, ...]) -> Iterator[Match]:
        """Lists add up across layers. A plain value, or a member of a map, comes from the strongest that has it."""
        deciding: dict[str | None, float] = {}
        for layer in self._layers:
            node = layer.node.find(*keys)
            if node is None:
                continue
            if isinstance(node.value, list):
                yield from (Match(leaf.text.strip(), leaf) for leaf in node.leaves() if _names_the_item(leaf, node))
            elif isinstance(node.value, dict):
                for member in node.children():
                    if deciding.setdefault(member.name, layer.strength) == layer.strength and _is_on(member.value):
                        yield Match(member.name, member)
            elif deciding.setdefault(None, layer.strength) == layer.strength:
                yield Match(node.text.strip(), node)


def _names_the_item(leaf: Node, items: Node) -> bool:
    return leaf.name in (items.name, "serverName")


def _is_on(value: object) -> bool:
    if isinstance(value, dict):
        return any(key.startswith("approve") and member is True for key, member in value.items())
    return value is True


def _outline(value: object) -> object:
    if isinstance(value, dict):
        return {key: member for key, member in value.items() if isinstance(member, bool)}
    return value
