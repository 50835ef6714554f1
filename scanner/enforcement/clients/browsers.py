"""Browsers, whose policies block extensions. Only on Linux is that policy a file that the scanner can write."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from scanner.enforcement.additions import Addition, list_item, value_at
from scanner.enforcement.environment import PolicyEnvironment, paths_matching
from scanner.enforcement.guardrails import extensions
from scanner.enforcement.row import Block, DevicePolicy, EnforcedClient, Guardrail, ManagedFile
from scanner.finders.extensions.hosts import HOSTS
from scanner.host.own_files import CHROMIUM_DROP_IN, CHROMIUM_POLICIES

if TYPE_CHECKING:
    from scanner.enforcement.rules import EnforcementRule
    from scanner.enforcement.targets import RuleTarget

CHROMIUM_EXTENSION_ID = r"pkg:chrome-extension/([a-p]{32})"

_BLOCKLIST, _MERGE_LIST = "ExtensionInstallBlocklist", "PolicyListMultipleSourceMergeList"
_BLOCKING_MODES = ("blocked", "removed")
_FIREFOX_FOLDERS = ("usr/lib", "usr/lib64", "usr/share", "opt")


def _merge_blocklists(
    rule: EnforcementRule, _spared: list[RuleTarget], environment: PolicyEnvironment
) -> Iterator[tuple[ManagedFile, Addition]]:
    """Have the browser merge blocklists. Else one source's replaces another's: ours the company's, or theirs ours."""
    file = _drop_in(rule.target.client)
    earlier = [each for other, each in environment.other_drop_ins(file, "*").items() if other < file.name]
    theirs = (policy for each in earlier if isinstance(each.get(_MERGE_LIST), list) for policy in each[_MERGE_LIST])
    return ((file, list_item(_MERGE_LIST, policy)) for policy in (*theirs, _BLOCKLIST))


def _chromium_override(rule: EnforcementRule, settings: dict[str, Any], environment: PolicyEnvironment) -> str:
    """Say what outranks our blocklist. Each policy comes from the last file that sets it."""
    file, names = _drop_in(rule.target.client), rule.target.names
    files = {**environment.other_drop_ins(file, "*"), file.name: settings}
    policy = {key: value for _, each in sorted(files.items()) for key, value in each.items()}
    if any(_is_admitted(policy, name) for name in names):
        return "Another of the browser's policies allows or installs a blocked extension, and outranks the blocklist."
    if set(names) - set(_items(policy, _BLOCKLIST)) and not {_BLOCKLIST, "*"} & set(_items(policy, _MERGE_LIST)):
        return f"A later policy file replaces the blocklist. Add {_BLOCKLIST} to its {_MERGE_LIST}."
    return ""


def _chromium_blocks(policy: dict[str, Any], name: str, _os: str) -> bool:
    is_listed = name in _items(policy, _BLOCKLIST) and not _is_admitted(policy, name)
    return is_listed or _installation_mode(policy, name) in _BLOCKING_MODES


def _firefox_blocks(policy: dict[str, Any], name: str, os: str) -> bool:
    is_on = os != "macos" or policy.get("EnterprisePoliciesEnabled") is True
    return is_on and _installation_mode(policy, name) == "blocked"


def _firefox_obstacle(environment: PolicyEnvironment) -> str:
    folders = (environment.root / folder for folder in _FIREFOX_FOLDERS)
    if any(paths_matching(folder, "firefox*/distribution/policies.json") for folder in folders):
        return "Firefox has a policies.json in its own folder, which a file in /etc would displace."
    return ""


def _is_admitted(policy: dict[str, Any], name: str) -> bool:
    if mode := _installation_mode(policy, name):
        return mode not in _BLOCKING_MODES
    return any(each.partition(";")[0] == name for each in _items(policy, "ExtensionInstallForcelist"))


def _installation_mode(policy: dict[str, Any], name: str) -> Any:
    """Return what `ExtensionSettings` says of an extension. A key may be several ids, with commas between them."""
    entries = policy.get("ExtensionSettings")
    keys = [key for key in entries if name in map(str.strip, key.split(","))] if isinstance(entries, dict) else []
    return next(filter(None, (value_at(entries, key, "installation_mode") for key in keys)), None)


def _items(policy: dict[str, Any], key: str) -> list[str]:
    return [each for each in policy[key] if isinstance(each, str)] if isinstance(policy.get(key), list) else []


def _drop_in(browser: str) -> ManagedFile:
    return ManagedFile(f"{CHROMIUM_POLICIES[browser]}/{CHROMIUM_DROP_IN}", own=True)


def _built_on_chromium(browser: str, macos_domain: str, registry_key: str) -> EnforcedClient:
    return EnforcedClient(
        browser,
        file={"linux": _drop_in(browser)},
        blocks={
            "browser_extension": Block("The browser's policy disables it.", lambda name: [list_item(_BLOCKLIST, name)])
        },
        guardrails=extensions.CHROMIUM,
        extension_id=CHROMIUM_EXTENSION_ID,
        backstops=_merge_blocklists,
        override=_chromium_override,
        device_policy=DevicePolicy(macos_domain, registry_key, _chromium_blocks),
    )


CHROMIUM_FAMILY = (
    _built_on_chromium("chrome", "com.google.Chrome", r"Google\Chrome"),
    _built_on_chromium("chromium", "org.chromium.Chromium", "Chromium"),
    _built_on_chromium("edge", "com.microsoft.Edge", r"Microsoft\Edge"),
    _built_on_chromium("brave", "com.brave.Browser", r"BraveSoftware\Brave"),
)

FIREFOX = EnforcedClient(
    "firefox",
    file={"linux": ManagedFile("etc/firefox/policies/policies.json")},
    blocks={
        "browser_extension": Block(
            "The browser's policy uninstalls it.",
            lambda name: [Addition(("policies", "ExtensionSettings", name, "installation_mode"), "blocked")],
        )
    },
    guardrails=extensions.FIREFOX,
    extension_id=r"firefox-addon:([\w.-]*@[\w.-]+|\{[0-9a-fA-F-]{36}\})",
    obstacle=_firefox_obstacle,
    device_policy=DevicePolicy("org.mozilla.firefox", r"Mozilla\Firefox", _firefox_blocks),
)

_NO_POLICY = Guardrail("Fleetlens writes no policy for this browser.", users=extensions.browser_users)
OTHER_BROWSERS = tuple(
    EnforcedClient(host.id, guardrails={"browser_extension": _NO_POLICY})
    for host in HOSTS
    if host.family != "jetbrains" and host.id not in (*CHROMIUM_POLICIES, FIREFOX.id)
)
