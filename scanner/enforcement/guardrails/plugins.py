"""Keeping plugins, and the marketplaces that they come from, to what is approved.

Each list is written whole, and only where the company has none: clients unite lists, so ours would widen theirs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from scanner.enforcement.additions import Addition, value_at
from scanner.enforcement.guardrails.gemini_extensions import GeminiExtensions
from scanner.enforcement.guardrails.plugin_list import PluginList
from scanner.enforcement.row import STOPS_APPROVED, SWITCHED_OFF, Block, Guardrail
from scanner.enforcement.sources import (
    CODEX_MANAGED_CONFIG,
    claude_sources,
    codex_device_requirements,
    company_sources,
    gemini_sources,
)

if TYPE_CHECKING:
    from scanner.enforcement.environment import PolicyEnvironment
    from scanner.enforcement.guardrails.marketplaces import Source
    from scanner.enforcement.guardrails.planner import GuardrailPlanner
    from scanner.enforcement.rules import EnforcementRule

_LIST = "strictKnownMarketplaces"
# Claude Code loads the plugins among a user's skills as from a marketplace of this name, which is also its source.
_SKILLS = "skills-dir"
# The bytes that switches may take. Users write catalogues, and Copilot stops every server if its file is over 64 KiB.
_ROOM, _ROOM_IN_COPILOT, _BYTES_AROUND_A_NAME = 200_000, 24_000, 16
# Codex's requirements have no switch for a plugin. On Windows, the user owns this file.
_CODEX_SWITCHES = dict.fromkeys(("linux", "macos"), CODEX_MANAGED_CONFIG)

_UNTIL_THE_NEXT_SCAN = "A plugin that no catalogue on the laptop lists yet runs until the next scan."
_ONLY_APPROVED = (
    "Only the marketplaces of approved plugins can be added, and their other plugins are switched off. "
    f"{_UNTIL_THE_NEXT_SCAN}"
)
_TOO_MANY = "The catalogues list more plugins than the file has room for, so some run until the next scan."
_THEIR_LIST = (
    "The company's own list of sources is kept as it is, and admits more than is approved. A plugin from one of those "
    "runs at least until the next scan."
)
_CODEX_ON_WINDOWS = (
    "Only the marketplaces of approved plugins load, but on Windows the user's own settings decide which of their "
    "plugins run."
)
_NOT_ON_THE_LIST = "Its source is not on the allow list in the client's managed settings, so it does not load."
_WOULD_STOP_APPROVED = (
    "No list is written, because it would stop an approved plugin: its source is not recorded, may hold a secret, or "
    "is of a kind that the list cannot name."
)


def _stopping_approved(rule: EnforcementRule, planner: GuardrailPlanner) -> EnforcementRule:
    """Give up a list that would stop an approved plugin, unless it holds for other people too."""
    if planner.is_shared(rule.target.client):
        return rule._replace(detail=rule.detail + STOPS_APPROVED)
    return rule.given_up(_WOULD_STOP_APPROVED)


def _with_list(rule: EnforcementRule, ours: Addition, entries: list[Any], theirs: Iterable[Any]) -> EnforcementRule:
    """Add our list to a rule, unless the company has one. `entries` are ours, as each of `theirs` has them."""
    lists = [each for each in theirs if each is not None]
    if not lists:
        return rule._replace(additions=(ours, *rule.additions))
    is_within_ours = all(isinstance(each, list) and all(entry in entries for entry in each) for each in lists)
    return rule if is_within_ours else rule._replace(detail=_THEIR_LIST)


def _override(rule: EnforcementRule, _settings: dict[str, Any], environment: PolicyEnvironment) -> str:
    """Say why unapproved plugins still run although the rule is on disk."""
    if rule.detail in (_THEIR_LIST, _CODEX_ON_WINDOWS):
        return rule.detail
    file = rule.file_lacking_a_backstop(environment)
    return f"/{file.path} does not switch off all other plugins of the marketplaces." if file else ""


def _fitting(rule: EnforcementRule, plugins: PluginList, room: int) -> tuple[EnforcementRule, list[str]]:
    """Return the plugins to switch off that there is room for, with a rule that says so if that is not all."""
    names = plugins.switched_off()
    ends = accumulate(len(name) + _BYTES_AROUND_A_NAME for name in names)
    fitting = [name for name, end in zip(names, ends) if end <= room]
    return rule if fitting == names else rule._replace(detail=f"{rule.detail} {_TOO_MANY}"), fitting


def _with_marketplaces(
    rule: EnforcementRule, plugins: PluginList, sources: list[Source], theirs: Iterable[Any], room: int
) -> EnforcementRule:
    rule, names = _fitting(rule, plugins, room)
    switches = tuple(Addition(("enabledPlugins", name), False) for name in names)
    return _with_list(rule._replace(additions=switches), Addition((_LIST,), sources), sources, theirs)


def _claude_code(rule: EnforcementRule, planner: GuardrailPlanner) -> EnforcementRule:
    plugins = PluginList("claude-code", planner)
    if plugins.left_out(ignores_logins=True) - {_SKILLS} and not (rule := _stopping_approved(rule, planner)).file:
        return rule
    sources = plugins.sources() + [{"source": _SKILLS}] * (_SKILLS in plugins.marketplace_names)
    settings = claude_sources(planner.environment)
    theirs = (each.get(key) for each in settings for key in (_LIST, "allowedMarketplaces"))
    return _with_marketplaces(rule, plugins, sources, theirs, _ROOM)


def _copilot(rule: EnforcementRule, planner: GuardrailPlanner) -> EnforcementRule:
    """Plan for Copilot CLI and VS Code, which share a file. What is installed runs on, whether or not it is listed."""
    plugins = PluginList("copilot-cli", planner)
    return _with_marketplaces(rule, plugins, plugins.sources(), _copilot_lists(planner), _ROOM_IN_COPILOT)


def _copilot_lists(planner: GuardrailPlanner) -> Iterable[Any]:
    """Yield the company's lists, with VS Code's device policy, which one in Copilot's file would replace."""
    for client, key in (("copilot-cli", _LIST), ("vscode", "ChatStrictMarketplaces")):
        yield from (each.get(key) for each in company_sources(planner.environment, planner.row(client)))


def _codex(rule: EnforcementRule, planner: GuardrailPlanner) -> EnforcementRule:
    assert rule.file is not None
    plugins, environment = PluginList("codex", planner), planner.environment
    in_file = environment.company_settings(rule.file)
    # Codex unpacks or fetches its maker's other marketplaces itself.
    stops_approved = any(not name.startswith("openai-") for name in plugins.left_out(ignores_logins=False))
    if stops_approved and not (rule := _stopping_approved(rule, planner)).file:
        return rule
    if file := _CODEX_SWITCHES.get(environment.os):
        rule, names = _fitting(rule, plugins, _ROOM)
        rule = rule._replace(backstops=tuple((file, _off_in_codex(name)) for name in names))
    else:
        rule = rule._replace(detail=_CODEX_ON_WINDOWS)
    entries = list(dict.fromkeys(filter(None, map(_codex_entry, plugins.sources()))))
    sources = {f"fleetlens-{number}": dict(entry) for number, entry in enumerate(entries, start=1)}
    ours = Addition(("marketplaces",), {"restrict_to_allowed_sources": True, "allowed_sources": sources})
    on_devices = (codex_device_requirements(environment, user) for user in environment.homes)
    theirs = (_codex_list(value_at(each, "marketplaces")) for each in (in_file, *on_devices))
    return _with_list(rule, ours, list(sources.values()), theirs)


def _codex_entry(source: Source) -> tuple[tuple[str, str], ...]:
    if source["source"] == "directory":
        return ("source", "local"), ("path", source["path"])
    return ("source", "git"), ("url", source.get("url") or f"https://github.com/{source['repo']}.git")


def _codex_list(table: Any) -> Any:
    """Return the sources that a table of the company's keeps to, or the table itself if it restricts nothing."""
    sources = value_at(table, "allowed_sources") or {}
    is_a_list = value_at(table, "restrict_to_allowed_sources") is True and isinstance(sources, dict)
    return list(sources.values()) if is_a_list else table


def _off_in_codex(name: str) -> Addition:
    return Addition(("plugins", name), {"enabled": False})


def _gemini_cli(rule: EnforcementRule, planner: GuardrailPlanner) -> EnforcementRule:
    assert rule.file is not None
    security = [each.get("security") for each in gemini_sources(planner.environment, rule.file)]
    extensions = GeminiExtensions(planner)
    local, remote = extensions.local_patterns(), extensions.remote_patterns()
    if not extensions.admit_all_approved(local | remote) and not (rule := _stopping_approved(rule, planner)).file:
        return rule
    # Any list lifts that ban, and an empty one allows everything.
    bans_remote = any(value_at(each, "blockGitExtensions") is True for each in security)
    patterns = sorted(local if bans_remote else local | remote) or ["^$"]
    theirs = (value_at(each, "allowedExtensions") or None for each in security)
    rule = _with_list(rule, Addition(("security", "allowedExtensions"), patterns), patterns, theirs)
    stopped = extensions.stopped_by(patterns) if rule.additions else ()
    return rule._replace(stops=dict.fromkeys(stopped, _NOT_ON_THE_LIST))


def _guardrail(
    detail: str, plan: Callable[[EnforcementRule, GuardrailPlanner], EnforcementRule]
) -> dict[str, Guardrail]:
    return {"plugin": Guardrail(detail, plan, _override)}


CODEX_BLOCK = Block(SWITCHED_OFF, lambda name: [_off_in_codex(name)], _CODEX_SWITCHES)

CLAUDE_CODE = _guardrail(f"{_ONLY_APPROVED} One passed with `--plugin-dir` is not stopped.", _claude_code)
COPILOT_CLI = _guardrail(
    f"{_ONLY_APPROVED} One passed with `--plugin-dir`, or installed earlier without a marketplace, is not stopped.",
    _copilot,
)
VSCODE = _guardrail(
    "Only the marketplaces of approved plugins can be used. Fleetlens does not list the plugins that VS Code itself "
    "has installed, so one that it has already may still run.",
    _copilot,
)
CODEX = _guardrail(_ONLY_APPROVED, _codex)
GEMINI_CLI = _guardrail(
    "Only extensions from an approved source install or load. The source is read from a record that the user can edit.",
    _gemini_cli,
)
