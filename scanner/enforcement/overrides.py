"""The sources of policy that outrank our files, and what a device manager has blocked."""

from __future__ import annotations

import base64
from typing import Any

from scanner.enforcement.additions import holds, is_contradicted, list_item, value_at
from scanner.enforcement.environment import PolicyEnvironment, settings_in
from scanner.enforcement.managed import FILES
from scanner.enforcement.rules import BLOCKLIST, DENY_LIST, MERGE_LIST, EnforcementRule
from scanner.enforcement.support import CHROMIUM_BROWSERS
from scanner.enforcement.targets import RuleTarget
from scanner.files.syntax import UnreadableError
from scanner.files.toml import TomlFile

_HOOKS_OFF = "The company's managed settings switch hooks off."
_SWITCHED_ON = "A stronger source of managed settings switches it on."
_BLOCKING_MODES = ("blocked", "removed")


def override_of(rule: EnforcementRule, settings: dict[str, Any], around: PolicyEnvironment) -> str:
    """What voids a rule that `settings`, its file, holds. Empty if nothing does."""
    client = rule.subject.client
    if client == "claude-code":
        return _claude_code(rule, around)
    if client == "codex":
        return _codex(around.device_policy(client, rule.subject.user))
    if client in CHROMIUM_BROWSERS:
        return _chromium(rule, settings, around)
    if client == "copilot-cli" and _is_switched_on(rule, around.device_policy(client, rule.subject.user)):
        return _SWITCHED_ON
    if client == "vscode" and rule.subject.kind == "mcp_server":
        return _vscode(rule, around)
    if client == "gemini-cli" and rule.hooks:
        return _gemini_hook(settings, around.gemini_user_settings(rule.subject.user), around.hook_command(client))
    return ""


def is_blocked_by_device_policy(subject: RuleTarget, around: PolicyEnvironment) -> bool:
    policy = around.device_policy(subject.client, subject.user)
    if not subject.names:
        return False
    name = subject.names[0]
    if subject.client == "vscode":
        return value_at(policy, "AllowedExtensions", name) is False
    if subject.client == "firefox":
        is_on = around.os != "macos" or policy.get("EnterprisePoliciesEnabled") is True
        return is_on and _mode(policy, name) == "blocked"
    is_listed = name in _items(policy, BLOCKLIST) and not _is_admitted(policy, name)
    return is_listed or _mode(policy, name) in _BLOCKING_MODES


def _claude_code(rule: EnforcementRule, around: PolicyEnvironment) -> str:
    """The strongest source that sets anything is the only one, unless it asks for merging."""
    user, ours = rule.subject.user, around.root / FILES["claude-code"][around.os].path
    device = around.device_policy("claude-code", user)
    sources = {
        "Settings from Claude's admin console": around.claude_remote_settings(user),
        "A device manager's settings": device.get("Settings") if around.os == "windows" else device,
    }
    stronger = {name: each for name, each in sources.items() if isinstance(each, dict) and set(each) - {"$schema"}}
    for name, top in list(stronger.items())[:1]:
        if top.get("managedSourcesBehavior") != "merge" and not all(holds(top, each) for each in rule.additions):
            return f'{name} replace the managed files. Set "managedSourcesBehavior": "merge" there.'
    drop_ins = around.beside("claude-code", "[!.]*.json")
    later = [*(each for name, each in drop_ins.items() if name > ours.name), *stronger.values()]
    if any(_is_switched_on(rule, each) for each in later):
        return _SWITCHED_ON
    weakest_first = [settings_in(ours.parent.with_name("managed-settings.json")), *drop_ins.values()]
    merged = {key: value for each in (*weakest_first, *reversed(stronger.values())) for key, value in each.items()}
    if merged.get("policyHelper"):
        return "The output of the company's policy helper replaces the managed files."
    return _HOOKS_OFF if rule.hooks and merged.get("disableAllHooks") is True else ""


def _is_switched_on(rule: EnforcementRule, stronger: dict[str, Any]) -> bool:
    """In Claude Code and Copilot CLI, deny lists add up across sources. Other values do not."""
    return any(is_contradicted(stronger, addition) for addition in rule.additions if not addition.listed)


def _vscode(rule: EnforcementRule, around: PolicyEnvironment) -> str:
    """VS Code takes each of Copilot's keys whole from the strongest source that has it, and the file is the weakest."""
    user = rule.subject.user
    if DENY_LIST in (device := around.device_policy("copilot-cli", user)):
        source, policies = "A device manager's", [device]
    else:
        source, policies = "The user's own", around.user_policies("copilot-cli", user)
    if all(_denies(policy, rule.subject) for policy in policies if DENY_LIST in policy):
        return ""
    return (
        f"{source} `{DENY_LIST}` for Copilot replaces the list in the file. Add the server there, or remove that key."
    )


def _denies(policy: dict[str, Any], subject: RuleTarget) -> bool:
    entries = [*({"serverName": name} for name in subject.names), *filter(None, [subject.launch])]
    return any(holds(policy, list_item(DENY_LIST, entry)) for entry in entries)


def _gemini_hook(system: dict[str, Any], users: dict[str, Any], command: str | None) -> str:
    pinned = value_at(system, "hooksConfig", "enabled")
    if pinned is False or _disables(system, command):
        return _HOOKS_OFF
    is_off = (pinned is None and value_at(users, "hooksConfig", "enabled") is False) or _disables(users, command)
    return "The user's settings switch the hook off." if is_off else ""


def _disables(settings: dict[str, Any], command: str | None) -> bool:
    return holds(settings, list_item("hooksConfig.disabled", command))


def _codex(policy: dict[str, Any]) -> str:
    try:
        requirements = TomlFile(base64.b64decode(policy.get("requirements_toml_base64", "")).decode()).value
    except (ValueError, TypeError, UnreadableError):
        return "A device manager's requirements outrank the file, and cannot be read."
    if (
        value_at(requirements, "hooks", "PreToolUse") is not None
        or value_at(requirements, "features", "hooks") is False
    ):
        return "A device manager's requirements replace the hooks in the file."
    return ""


def _chromium(rule: EnforcementRule, settings: dict[str, Any], around: PolicyEnvironment) -> str:
    """Each policy comes from the last file that sets it."""
    client, name = rule.subject.client, rule.subject.names[0]
    files = {**around.beside(client, "*"), FILES[client][around.os].name: settings}
    policy = {key: value for _, each in sorted(files.items()) for key, value in each.items()}
    if _is_admitted(policy, name):
        return "Another of the browser's policies allows or installs it, and outranks the blocklist."
    if name not in _items(policy, BLOCKLIST) and not {BLOCKLIST, "*"} & set(_items(policy, MERGE_LIST)):
        return f"A later policy file replaces the blocklist. Add {BLOCKLIST} to its {MERGE_LIST}."
    return ""


def _is_admitted(policy: dict[str, Any], name: str) -> bool:
    if mode := _mode(policy, name):
        return mode not in _BLOCKING_MODES
    return any(each.partition(";")[0] == name for each in _items(policy, "ExtensionInstallForcelist"))


def _mode(policy: dict[str, Any], name: str) -> Any:
    """A key may be several ids, with commas between them."""
    entries = policy.get("ExtensionSettings")
    keys = [key for key in entries if name in map(str.strip, key.split(","))] if isinstance(entries, dict) else []
    return next(filter(None, (value_at(entries, key, "installation_mode") for key in keys)), None)


def _items(policy: dict[str, Any], key: str) -> list[str]:
    return [each for each in policy[key] if isinstance(each, str)] if isinstance(policy.get(key), list) else []
