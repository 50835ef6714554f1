"""The safe settings that an admin can turn on, and each client's own managed keys for them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from scanner.clients.row import Client
from scanner.enforcement.additions import is_contradicted, value_at
from scanner.enforcement.guardrails.safe_keys import SafeKeys
from scanner.enforcement.row import Guardrail
from scanner.enforcement.sources import CODEX_MANAGED_CONFIG, codex_device_requirements

if TYPE_CHECKING:
    from scanner.enforcement.environment import PolicyEnvironment
    from scanner.enforcement.rules import EnforcementRule

# These names are stored and sent, so they never change.
NO_BYPASS = "no-bypass"
NO_BLANKET_APPROVAL = "no-blanket-approval"
REQUIRE_SANDBOX = "require-sandbox"
MANAGED_HOOKS_ONLY = "managed-hooks-only"


class SafeSetting(NamedTuple):
    title: str
    # What it does, and what people lose by it. Whole sentences.
    meaning: str
    # The fact that holds where it is in force.
    fact: str
    # Whether a client has the risk at all.
    concerns: Callable[[Client], bool]


def _has_keys_or_reads(name: str, fact: str) -> Callable[[Client], bool]:
    return lambda client: name in SAFE_KEYS.get(client.id, ()) or any(rule.fact == fact for rule in client.agent_rules)


SAFE_SETTINGS = {
    NO_BYPASS: SafeSetting(
        "No bypass mode",
        "An agent cannot be run with all approvals switched off, so scripts that rely on that mode stop working. "
        "Rules that allow single tools, or every shell command, still apply.",
        "bypass_forbidden",
        _has_keys_or_reads(NO_BYPASS, "approval_off"),
    ),
    NO_BLANKET_APPROVAL: SafeSetting(
        "No blanket approval of projects' servers",
        "No setting lets every project's servers start unasked. People approve each server, or each folder, once.",
        "blanket_approval_forbidden",
        _has_keys_or_reads(NO_BLANKET_APPROVAL, "approves_project_servers"),
    ),
    REQUIRE_SANDBOX: SafeSetting(
        "A required sandbox",
        "An agent's commands run inside its sandbox. Those that write outside the project, or need the network, fail "
        "or ask first. Try it on one group before the whole company.",
        "sandbox_required",
        _has_keys_or_reads(REQUIRE_SANDBOX, "sandbox"),
    ),
    MANAGED_HOOKS_ONLY: SafeSetting(
        "Only managed hooks",
        "Hooks from users, projects and plugins do not run: nor those that you have allowed, nor those that guard "
        "against mistakes. Hooks in managed settings, such as Fleetlens's own, still do.",
        "managed_hooks_only",
        lambda client: any(file.hooks for file in client.files) or bool(client.hook_scripts),
    ),
}


def _codex_override(rule: EnforcementRule, _settings: dict[str, Any], environment: PolicyEnvironment) -> str:
    """Say whether a device manager, or the older form of managed settings, allows what we forbid. Both rank higher."""
    device = codex_device_requirements(environment, rule.target.user)
    legacy = environment.managed_settings(CODEX_MANAGED_CONFIG)
    for keys, _, _ in rule.additions:
        theirs = value_at(device, *keys)
        if theirs is False or (isinstance(theirs, list) and any(each in _CODEX_FORBIDDEN for each in theirs)):
            return f"A device manager's `{keys[0]}` outranks the file, and says otherwise."
        if legacy.get(_CODEX_LEGACY_KEYS.get(keys[0], "")) in _CODEX_FORBIDDEN:
            return f"The company's own /{CODEX_MANAGED_CONFIG.path} outranks the file, and says otherwise."
    return ""


def _vscode_override(rule: EnforcementRule, _settings: dict[str, Any], environment: PolicyEnvironment) -> str:
    place, user = rule.target.row.file_owner(rule.target.identity).device_policy, rule.target.user
    stronger = (environment.device_policy(place, user), *environment.user_policies(place, user))
    is_undone = any(is_contradicted(policy, each) for policy in stronger for each in rule.additions)
    return "A device manager's or the user's own policy for Copilot says otherwise." if is_undone else ""


_ANY = ".*"
_BYPASS_DISABLED = {"permissions.disableBypassPermissionsMode": "disable"}
_ONLY_MANAGED_HOOKS = {"allowManagedHooksOnly": True}
_CLAUDE_FILES = ("managed-settings.json", "managed-settings.d/[!.]*.json")
_CODEX_LEGACY_KEYS = {"allowed_approval_policies": "approval_policy", "allowed_sandbox_modes": "sandbox_mode"}
_CODEX_FORBIDDEN = ("never", "danger-full-access", "external-sandbox")
_CODEX_SANDBOXES = {"allowed_sandbox_modes": ["read-only", "workspace-write"]}
_MOVED_BY_VARIABLE = "A user who sets `GEMINI_CLI_SYSTEM_SETTINGS_PATH` escapes it."

# By client, and then by setting.
SAFE_KEYS: dict[str, dict[str, SafeKeys]] = {
    "claude-code": {
        NO_BYPASS: SafeKeys(
            "The client ignores bypass mode, from a flag or a file, and asks as usual. Its auto mode stays.",
            _BYPASS_DISABLED,
            ends={"approval_off": _ANY, "approval_mode": "bypassPermissions", "bypass_accepted": _ANY},
            merged_files=_CLAUDE_FILES,
        ),
        NO_BLANKET_APPROVAL: SafeKeys(
            "The client ignores `enableAllProjectMcpServers`. A server that is approved by name still starts, and a "
            "run with `-p` starts all of a project's servers.",
            {"enableAllProjectMcpServers": False},
            ends={"approves_project_servers": _ANY},
            merged_files=_CLAUDE_FILES,
        ),
        REQUIRE_SANDBOX: SafeKeys(
            "Shell commands run in the sandbox, which approves none of them by itself. Where it is unavailable, the "
            "client refuses to start. A user's `excludedCommands` still run outside it.",
            {
                "sandbox.enabled": True,
                "sandbox.failIfUnavailable": True,
                "sandbox.allowUnsandboxedCommands": False,
                "sandbox.filesystem.disabled": False,
                # Otherwise, switching the sandbox on would also stop the client from asking.
                "sandbox.autoAllowBashIfSandboxed": False,
            },
            ends={
                "sandbox_weakeners": r"allowUnsandboxedCommands|filesystem\.disabled",
                "sandboxed_shell_unasked": _ANY,
            },
            sandboxes=True,
            works_on_windows=False,
            merged_files=_CLAUDE_FILES,
        ),
        MANAGED_HOOKS_ONLY: SafeKeys(
            "Only managed hooks run, and those of plugins that managed settings switch on. A user's status line stops "
            "too; credential helpers do not.",
            _ONLY_MANAGED_HOOKS,
            merged_files=_CLAUDE_FILES,
        ),
    },
    "codex": {
        NO_BYPASS: SafeKeys(
            "The client refuses `never` and full access, under which it would never ask either. Whoever has full "
            "access falls back to a read-only sandbox, and any granular approval policy to `on-request`.",
            {"allowed_approval_policies": ["on-request", "untrusted"], **_CODEX_SANDBOXES},
            ends={"approval_off": _ANY, "approval_mode": "never", "bypass_accepted": _ANY, "sandbox": "off"},
            sandboxes=True,
            forbidden=_CODEX_FORBIDDEN,
            override=_codex_override,
        ),
        REQUIRE_SANDBOX: SafeKeys(
            "The client refuses full access, and falls back to a read-only sandbox. If approvals are off too, it "
            "refuses to start, unless bypass mode is also forbidden. A user can still approve a command outside it.",
            _CODEX_SANDBOXES,
            ends={"sandbox": "off"},
            sandboxes=True,
            forbidden=_CODEX_FORBIDDEN,
            override=_codex_override,
        ),
        MANAGED_HOOKS_ONLY: SafeKeys(
            "Only managed hooks run. A user's `notify` program still does.",
            {"allow_managed_hooks_only": True},
            override=_codex_override,
        ),
    },
    "gemini-cli": {
        NO_BYPASS: SafeKeys(
            "The client refuses to start with `--yolo`. A user's policy that allows every tool still applies. "
            + _MOVED_BY_VARIABLE,
            {"security.disableYoloMode": True},
        ),
        NO_BLANKET_APPROVAL: SafeKeys(
            "The client loads a folder's servers only once the folder is trusted. In any other, a run with `-p` "
            f"refuses to start without `--skip-trust`. {_MOVED_BY_VARIABLE}",
            {"security.folderTrust.enabled": True},
            ends={"folder_trust_off": _ANY},
        ),
        REQUIRE_SANDBOX: SafeKeys(
            "Tools run in the sandbox, and a user can grant one more. A run with `-p` can hang at that question. "
            + _MOVED_BY_VARIABLE,
            {"security.toolSandboxing": True},
            sandboxes=True,
            works_on_windows=False,
        ),
    },
    "copilot-cli": {
        NO_BYPASS: SafeKeys(
            "The client ignores `--allow-all` and its like, and asks as usual. `--allow-tool` then takes a server's "
            "tools only one by one.",
            _BYPASS_DISABLED,
        ),
        MANAGED_HOOKS_ONLY: SafeKeys("Only managed hooks run.", _ONLY_MANAGED_HOOKS),
    },
    "vscode": {
        NO_BYPASS: SafeKeys(
            "The editor turns off global auto-approval, Bypass and Autopilot.",
            _BYPASS_DISABLED,
            ends={"approval_off": _ANY, "approval_mode": "autoApprove|autopilot"},
        ),
        MANAGED_HOOKS_ONLY: SafeKeys("Only managed hooks run.", _ONLY_MANAGED_HOOKS, override=_vscode_override),
    },
}


def _guardrails(client: str) -> dict[str, Guardrail]:
    return {name: keys.as_guardrail() for name, keys in SAFE_KEYS[client].items()}


_COPILOTS_SANDBOX = Guardrail(
    "Copilot's `sandbox` key is not written: it locks out Copilot CLI before 1.0.93 and VS Code before 1.141, and "
    "stops every command on a laptop that lacks one of the sandbox's many prerequisites."
)

CLAUDE_CODE = _guardrails("claude-code")
CODEX = _guardrails("codex")
COPILOT_CLI = {**_guardrails("copilot-cli"), REQUIRE_SANDBOX: _COPILOTS_SANDBOX}
VSCODE = {**_guardrails("vscode"), REQUIRE_SANDBOX: _COPILOTS_SANDBOX}
GEMINI_CLI = {
    **_guardrails("gemini-cli"),
    MANAGED_HOOKS_ONLY: Guardrail("Its only switch stops all hooks, managed ones and Fleetlens's own among them."),
}
CURSOR = {
    NO_BYPASS: Guardrail("It has no managed setting on the laptop for its approval mode."),
    REQUIRE_SANDBOX: Guardrail("It has no managed setting on the laptop for its sandbox."),
    MANAGED_HOOKS_ONLY: Guardrail("It runs managed hooks beside all others, and has no managed key to stop those."),
}
