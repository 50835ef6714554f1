"""Unread is not clean: what becomes of an installation that a report could not wholly see.

One that the report does not mention is kept. One that it read in part is merged with what its unread files said before.
Nobody knows which of the two would win, so the riskier does. A broken file then neither lowers a score, nor hides what
has changed in another file since.
"""

from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

from inventory.models import Installation, Kind, Laptop
from scanner.enforcement.guardrails.safe_facts import GUARDRAIL_FACTS, agent_facts_under
from scanner.enforcement.guardrails.safe_settings import SAFE_SETTINGS
from scanner.report import (
    LISTS_OMITTED,
    MAX_LIST_LENGTH,
    TOOLS_OMITTED,
    WHOLE_LAPTOP,
    Evidence,
    Origin,
    Problem,
    ScanCoverage,
    Source,
    Tool,
    place_digest,
)

# Facts that are each gathered from several files, and whose evidence names only the first.
_GATHERED: dict[str, tuple[str, ...]] = {
    Kind.AGENT: ("open_ended_commands", "sandbox_weakeners", "secret_names"),
    Kind.MCP_SERVER: ("approved_tools", "disabled_tools", "disabled_by_client", "poisoned_tools"),
    Kind.AGENT_TOOL: ("scripts", "packages", "floating_packages", "destinations", "brings"),
}
# Facts that come from other files than the tool's own, and have no evidence to say which.
_FROM_ELSEWHERE = ("cached_version", "origin", "brings")
_ONLY_IN_A_SANDBOX = ("sandbox_network", "sandboxed_shell_unasked", "sandbox_weakeners")
# Each of these facts is confined to one project if the second holds too.
_CONFINED_BY = {
    "folder_scope": "folder_in_project",
    "approves_project_servers": "approval_in_project",
    "starts_unasked": "approval_in_project",
}
# Graded facts, each from the safest to the riskiest.
_SCALES = {
    "folder_scope": ("", "folder", "home", "root"),
    "credential_grade": ("", "some", "broad", "production"),
    "sandbox": ("on", "default-on", "", "default-off", "off"),
}


class UnreadFiles:
    """The files, users and kinds of tool that one report could not see."""

    def __init__(self, problems: Iterable[Problem], covered: ScanCoverage | None = None) -> None:
        self._covered = covered
        self._problems: dict[str, list[Problem]] = {}
        for problem in problems:
            if problem.code != LISTS_OMITTED and not (problem.code == TOOLS_OMITTED and self._omitted):
                self._problems.setdefault(problem.path.rstrip("/"), []).append(problem)

    @property
    def has_problems(self) -> bool:
        return bool(self._problems)

    def proves_absence(self, installation: Installation) -> bool:
        """Return whether the report would have listed the installation if it were still there."""
        user, name, path = installation.user, installation.name, installation.path
        leading_to_it = {*installation.depends_on}.difference(installation.shaped_by) | {path}
        return (
            self._covers(user, installation.tool.kind)
            and not self._omits(installation)
            and not any(self.hides(each, user, name) for each in leading_to_it)
        )

    def coverage_gaps(self, kept: Iterable[tuple[str, str]]) -> list[Problem]:
        """Return a problem for each pair of user and kind in `kept` that the report did not cover.

        With these, a laptop's page can say why installations under no other problem are stale.
        """
        gaps = sorted(each for each in kept if not self._covers(*each))
        return [
            Problem("not_covered", "~", f"The last report did not cover the user {user} ({Kind(kind).label}).", user)
            for user, kind in gaps
        ]

    def completed(self, tool: Tool, installation: Installation) -> Tool:
        """Return the tool as reported, merged with its last reading if any of its files is unread."""
        named = (each for path in {*tool.depends_on, *installation.depends_on} for each in self._problems.get(path, ()))
        if not tool.partial and not any(each.entry is None and each.user in (None, tool.user) for each in named):
            return tool
        return merge_with_last_reading(
            tool, installation, lambda path: not self._problems or self.hides(path, tool.user, tool.name)
        )

    @cached_property
    def _omitted(self) -> frozenset[str]:
        return frozenset(self._covered.omitted if self._covered else ())

    def _omits(self, each: Installation) -> bool:
        if not self._omitted:
            return False
        # Only a tool with an origin can need its configuration, which is not loaded.
        identity = each.reported_identity if each.tool.origin_id else each.tool.identity
        return place_digest(each.user, each.project, identity, each.path, each.name) in self._omitted

    def _covers(self, user: str, kind: str) -> bool:
        covered = self._covered
        return covered is None or ((covered.all_users or user in covered.users) and kind in covered.kinds)

    def hides(self, path: str, user: str, name: str) -> bool:
        """Return whether a problem covers a path, for this user's tool of this name."""
        parts = path.split("/")
        places = (WHOLE_LAPTOP, *("/".join(parts[:depth]) for depth in range(1, len(parts) + 1)))
        above = (problem for place in places for problem in self._problems.get(place, ()))
        return any(each.user in (None, user) and each.entry in (None, name) for each in above)


def merge_with_last_reading(tool: Tool, installation: Installation, is_unread: Callable[[str], bool]) -> Tool:
    """Return a partly read tool with the stored facts of its unread files, the riskier value winning."""
    held = _held_facts(tool, installation, is_unread)
    facts, evidence, last_evidence = asdict(tool.facts), _reported_evidence(tool), _stored_evidence(installation)
    last_defaults, defaults = installation.configuration.facts.get("by_default", ()), set(facts.get("by_default", ()))
    for name, last in held.items():
        was_default, is_chosen = name in last_defaults, bool(facts[name]) and name not in defaults
        if was_default and is_chosen:
            continue
        facts[name] = _joined(name, last, tool, installation)
        if name in last_evidence and (facts[name] == last or name not in evidence):
            evidence[name] = last_evidence[name]
        (defaults.add if was_default else defaults.discard)(name)
    if "by_default" in facts:
        facts["by_default"] = tuple(sorted(defaults))
    for name in held.keys() & _CONFINED_BY.keys():
        confined = _CONFINED_BY[name]
        is_wide = getattr(tool.facts, name) and not getattr(tool.facts, confined)
        facts[confined] = confined in held and not is_wide
        if is_wide and confined in held and name in tool.evidence:
            evidence[name] = _reported_evidence(tool)[name]
    source, origin = tool.source, tool.origin
    if source.path != installation.path:
        source, origin = Source(installation.path, installation.line), _stored_origin(installation)
    return replace(
        tool,
        facts=replace(tool.facts, **facts),
        evidence={
            name: replace(place, origin=None) if place.origin == origin else place
            for name, place in evidence.items()
            if facts[name] or name in tool.evidence
        },
        source=source,
        origin=origin,
        clients=tuple(sorted({*tool.clients, *installation.clients})),
        enabled_in=tuple(sorted({*tool.enabled_in, *installation.enabled_in})),
        enabled=tool.enabled or installation.enabled,
        depends_on=tuple(sorted({*tool.depends_on, *installation.depends_on})),
        shaped_by=tuple(
            path for path in tool.shaped_by if path in installation.shaped_by or path not in installation.depends_on
        ),
        partial=True,
    )


def with_last_origins(tools: dict[str, Tool], laptop: Laptop, revision: int) -> dict[str, Tool]:
    """Give each tool whose origin could not be read the one that the same scanner found before. Both go by key."""
    if not (unknown := {key for key, tool in tools.items() if tool.origin is None}):
        return tools
    stored = laptop.installations.filter(facts_revision=revision, origin__isnull=False).select_related("origin")
    return tools | {
        each.key: replace(tools[each.key], origin=_stored_origin(each))
        for each in stored.iterator()
        if each.key in unknown
    }


def _reported_evidence(tool: Tool) -> dict[str, Evidence]:
    """Return a tool's evidence with each origin written out, since the merged tool may have another."""
    return {name: replace(place, origin=place.origin or tool.origin) for name, place in tool.evidence.items()}


def _stored_evidence(installation: Installation) -> dict[str, Evidence]:
    own = _stored_origin(installation)
    return {
        name: Evidence(
            place["path"], place["line"], place["excerpt"], Origin(**place["origin"]) if "origin" in place else own
        )
        for name, place in installation.evidence.items()
    }


def _stored_origin(installation: Installation) -> Origin | None:
    kind: Any = installation.origin_kind
    return Origin(kind, installation.origin_name, installation.origin_root) if kind else None


def _held_facts(tool: Tool, installation: Installation, is_unread: Callable[[str], bool]) -> dict[str, Any]:
    """Return the stored facts that may have come from a file that is now unread."""

    def came_from_unread(name: str) -> bool:
        if name in installation.places:
            return is_unread(installation.places[name]["path"])
        return name in _FROM_ELSEWHERE or is_unread(installation.path)

    # While any file of settings is unread, the scanner assumes none of the client's defaults.
    defaults = installation.configuration.facts.get("by_default", ())
    last = installation.configuration.facts
    # The scanner calls an agent dormant only if it could look at all that would show the client. Likewise, a guardrail
    # holds only while it is seen to, and then overrides whatever an unread file says.
    never_held = {"by_default", "dormant", *GUARDRAIL_FACTS}
    if last.get("sandbox_required") and not tool.facts.sandbox_required:
        never_held.add("sandbox")
    return {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in _under_guardrails(last, tool).items()
        if value and name not in never_held
        if came_from_unread(name)
        or name in defaults
        or (name in _ONLY_IN_A_SANDBOX and came_from_unread("sandbox"))
        or (name in _GATHERED.get(tool.kind, ()) and getattr(tool.facts, name))
    }


def _under_guardrails(last: dict[str, Any], tool: Tool) -> dict[str, Any]:
    """Return an agent's stored facts, as the guardrails that are now in force leave them."""
    for name, setting in SAFE_SETTINGS.items():
        if tool.kind == Kind.AGENT and getattr(tool.facts, setting.fact):
            last = agent_facts_under(name, tool.identity.removeprefix("client:"), last)
    return last


def _joined(name: str, last: Any, tool: Tool, installation: Installation) -> Any:
    """Return the riskier of a fact's stored and reported values."""
    now = getattr(tool.facts, name)
    if name in _GATHERED.get(tool.kind, ()):
        return last if set(now) <= set(last) else tuple(sorted({*last, *now}))[:MAX_LIST_LENGTH]
    if name == "asks_in" and tool.facts.tools_unasked:
        return tuple(client for client in last if client in now or client not in tool.enabled_in)
    if scale := _SCALES.get(name):
        # A client's default has no line, and only stands in for the setting that was not read.
        is_set = name in tool.evidence and tool.evidence[name].line is not None
        return now if is_set and {last, now} <= set(scale) and scale.index(now) > scale.index(last) else last
    is_a_setting = name in installation.places and name != "version"
    return last if is_a_setting or not now else now
