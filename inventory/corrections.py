"""How each revision of the facts reads the same files differently from the one before.

A fact that a revision only adds needs no entry. Keep each entry narrow: a real change that fits one, in a laptop's
first report after its upgrade, sends no alert.
"""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import fields
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from inventory.models import Kind
from scanner.enforcement.guardrails.safe_facts import GUARDRAIL_FACTS, facts_changed_by
from scanner.enforcement.guardrails.safe_settings import SAFE_SETTINGS
from scanner.facts.content import ContentFacts
from scanner.report import Report, Tool

# With the tool's identity among them.
FactValues = Mapping[str, Any]


class FactCorrection(NamedTuple):
    """Facts that may change, for tools of some kinds, when a scanner is upgraded to `revision`."""

    revision: int
    kinds: tuple[Kind, ...]
    # Takes the older facts and the newer.
    applies: Callable[[FactValues, FactValues], bool]
    may_change: tuple[str, ...]


class NewDiscovery(NamedTuple):
    """Tools that scanners before `revision` overlooked."""

    revision: int
    # Takes a report, and the paths of its tools that somebody may have added or changed.
    among: Callable[[Report, Container[str]], Iterator[Tool]]


def _same_content(old: FactValues, new: FactValues) -> bool:
    return bool(old["digest"]) and old["digest"] == new["digest"]


def _name_ran_on(old: FactValues, new: FactValues) -> bool:
    """Return whether stray lines of front matter were taken for more of the name."""
    name = re.escape(_last_part(new["identity"]))
    return bool(re.search(f"[:/][\"']?{name}[\"']? ", old["identity"]))


def _launcher_was_unknown(old: FactValues, new: FactValues) -> bool:
    line = " ".join([old["command"], *old["args"]]).lower().replace("_", "-")
    return (
        old["identity"].startswith(("program:", "local:"))
        and bool(re.search(r"\b(mise|rtx|deno)\b", line))
        and _last_part(new["identity"]).lower().replace("_", "-") in line
    )


def _secret_was_none(old: FactValues, new: FactValues) -> bool:
    return set(new.get("secret_names", ())) < set(old.get("secret_names", ())) or (
        old["plaintext_secret"] and not new["plaintext_secret"]
    )


def _version_was_unknown(old: FactValues, _: FactValues) -> bool:
    return not old["version"]


def _another_client_reads_it(old: FactValues, new: FactValues) -> bool:
    return not old["tools_unasked"] and "tools_unasked" in new["by_default"]


def _denials_were_unread(old: FactValues, new: FactValues) -> bool:
    return not old["disabled_tools"] and bool(new["disabled_tools"])


def _same_command(old: FactValues, new: FactValues) -> bool:
    return (old["command"], list(old["args"])) == (new["command"], list(new["args"]))


def _content_is_not_known(_: FactValues, __: FactValues) -> bool:
    """Memory has no digest of its text, so a new reading cannot be told from a new line."""
    return True


def _managed_settings_override(_: FactValues, new: FactValues) -> bool:
    return any(new.get(fact) for fact in GUARDRAIL_FACTS)


def _overridden_facts(kind: Kind) -> tuple[str, ...]:
    return tuple(fact for name in SAFE_SETTINGS for fact in facts_changed_by(name, kind))


def _skills_within_skills(report: Report, changed: Container[str]) -> Iterator[Tool]:
    """Yield the skills inside an unchanged skill: they are part of its digest, so they are as old as it is."""
    skills = [(PurePosixPath(tool.source.path).parent, tool) for tool in report.tools if tool.kind == Kind.SKILL]
    unchanged = {folder for folder, tool in skills if tool.source.path not in changed}
    return (tool for folder, tool in skills if not unchanged.isdisjoint(folder.parents))


def _agents_without_settings(report: Report, _: Container[str]) -> Iterator[Tool]:
    return (tool for tool in report.tools if tool.kind == Kind.AGENT and "agent_type" in tool.evidence)


def _last_part(identity: str) -> str:
    return re.split("[:/]", identity)[-1]


_TEXTS = (Kind.SKILL, Kind.AGENT_TOOL)
_SIGNALS = tuple(fact.name for fact in fields(ContentFacts))
_FROM_A_TEXT = (
    *_SIGNALS,
    *("sends_input", "destinations", "insecure_http"),
    *("shell_unasked", "declares_hooks", "tools", "approved_tools", "approval_mode", "approval_off"),
    *("packages", "floating_packages", "insecure_source"),
)
_FROM_A_LAUNCHER = (
    *("identity", "launcher", "bridge", "url", "ecosystem", "package", "version", "pinned", "unpinned_source"),
    *("shell_wrapper", "folder_scope", "folder_in_project"),
)
_FROM_A_SECRET = ("plaintext_secret", "secret_names", "credential_grade", "production", "signal_digest")

CORRECTIONS = [
    FactCorrection(2, _TEXTS, _same_content, _FROM_A_TEXT),
    FactCorrection(2, (Kind.MEMORY_STORE,), _content_is_not_known, (*_SIGNALS, "signal_digest")),
    FactCorrection(2, (Kind.MCP_SERVER,), _same_command, ("download_and_run", "encoded_command")),
    FactCorrection(2, _TEXTS, _name_ran_on, ("identity", "origin")),
    FactCorrection(2, (Kind.MCP_SERVER,), _launcher_was_unknown, _FROM_A_LAUNCHER),
    FactCorrection(2, (Kind.AGENT, Kind.MCP_SERVER, Kind.MEMORY_STORE, *_TEXTS), _secret_was_none, _FROM_A_SECRET),
    FactCorrection(2, (Kind.AGENT,), _version_was_unknown, ("version", "package")),
    FactCorrection(2, (Kind.MCP_SERVER,), _another_client_reads_it, ("tools_unasked", "by_default")),
    FactCorrection(2, (Kind.MCP_SERVER,), _denials_were_unread, ("disabled_tools",)),
    FactCorrection(2, (Kind.AGENT,), _managed_settings_override, _overridden_facts(Kind.AGENT)),
    FactCorrection(2, (Kind.MCP_SERVER,), _managed_settings_override, _overridden_facts(Kind.MCP_SERVER)),
]
DISCOVERIES = [NewDiscovery(2, _skills_within_skills), NewDiscovery(2, _agents_without_settings)]
