"""A safe setting ends what it overrides, and only while a client obeys its keys."""

import base64
import plistlib
from dataclasses import replace

import pytest

from scanner.decisions import Guardrails, LaptopDecisions
from scanner.enforcement.apply import enforce
from scanner.enforcement.guardrails.safe_settings import SAFE_SETTINGS
from scanner.enforcement.verification import verify_guardrails
from scanner.scanning.scan import scan
from tests.scanner.enforcement.laptops import CLAUDE, CODEX, COPILOT, GEMINI, MAILER, everywhere
from tests.support.homes import SANDBOX_PROGRAMS

CLAUDE_MAIN = "etc/claude-code/managed-settings.json"
BYPASS = {".claude/settings.json": {"permissions": {"defaultMode": "bypassPermissions", "allow": ["Bash"]}}}
FULL_ACCESS = {".codex/config.toml": 'approval_policy = "never"\nsandbox_mode = "danger-full-access"'}
NO_BYPASS = {"permissions": {"disableBypassPermissionsMode": "disable"}}


def guard(laptop, *names, home=None, root=None, blocks=()):
    """Enforce some settings, scan again, and return each result by its setting and client."""
    laptop.home.write(home or {})
    laptop.root.write(root or {})
    decisions = LaptopDecisions("1", True, "", blocks, Guardrails(safe_settings=names))
    enforce(laptop.target, scan(laptop.target).tools, decisions)
    results = verify_guardrails(laptop.target, scan(laptop.target).tools, decisions, enforcing=True)
    return {(result.guardrail, result.client): result for result in results}


def agent(laptop, client):
    return next(tool for tool in scan(laptop.target).tools if tool.identity == f"client:{client}")


def test_it_ends_only_what_its_keys_override_and_hides_no_block(laptop):
    guard(laptop, home=everywhere() | BYPASS, root=SANDBOX_PROGRAMS)
    before, disk = scan(laptop.target), laptop.disk()

    guard(laptop, *SAFE_SETTINGS, blocks=(MAILER,))
    claude = agent(laptop, "claude-code")
    assert (claude.facts.approval_off, claude.facts.sandbox, claude.facts.shell_unasked) == (False, "on", True)
    assert (claude.evidence["bypass_forbidden"].path, claude.evidence["bypass_forbidden"].excerpt) == (
        f"/{CLAUDE}",
        'The guardrail "No bypass mode" overrides "defaultMode": "bypassPermissions" in ~/.claude/settings.json:3',
    )
    assert all(tool.enabled for tool in scan(laptop.target).tools)

    guard(laptop)
    assert (scan(laptop.target), laptop.disk()) == (before, disk)


@pytest.mark.parametrize(
    ("client", "in_home", "in_root"),
    [
        ("claude-code", {".claude/remote-settings.json": {"model": "opus"}}, {}),
        ("claude-code", {".claude/remote-settings.json": "{broken"}, {}),
        ("claude-code", {}, {CLAUDE_MAIN: {"policyHelper": "/opt/policy"}}),
        ("claude-code", {}, {CLAUDE: "{broken"}),
        ("codex", {}, {"etc/codex/managed_config.toml": 'approval_policy = "never"'}),
        ("codex", {}, {CODEX: "= broken"}),
        ("vscode", {".config/VSCodium/User/settings.json": {"chat.tools.global.autoApprove": True}}, {}),
    ],
)
def test_a_finding_stays_where_the_client_may_not_obey(laptop, client, in_home, in_root):
    code = {".config/Code/User/settings.json": {"chat.permissions.default": "autopilot"}}
    guard(laptop, "no-bypass", home=BYPASS | FULL_ACCESS | code)
    assert not agent(laptop, client).facts.approval_off

    laptop.home.write(in_home)
    laptop.root.write(in_root)
    facts = agent(laptop, client).facts
    assert (facts.approval_off, facts.bypass_forbidden) == (True, False)


def test_a_finding_stays_where_the_file_is_unsafe_or_the_client_is_pointed_elsewhere(laptop):
    home = {".gemini/settings.json": {"security": {"folderTrust": {"enabled": False}}}}
    guard(laptop, "no-blanket-approval", home=home)
    assert not agent(laptop, "gemini-cli").facts.folder_trust_off

    usual, laptop.target = laptop.target, replace(laptop.target, environment={"GEMINI_CLI_SYSTEM_SETTINGS_PATH": "/x"})
    assert agent(laptop, "gemini-cli").facts.folder_trust_off
    laptop.target = usual
    (laptop.root.path / GEMINI).chmod(0o666)
    assert agent(laptop, "gemini-cli").facts.folder_trust_off


def test_a_device_managers_wider_list_outranks_ours(laptop):
    laptop.target = replace(laptop.target, os="macos")
    policy = {"requirements_toml_base64": base64.b64encode(b'allowed_approval_policies = ["never"]').decode()}
    root = {"Library/Managed Preferences/com.openai.codex.plist": plistlib.dumps(policy)}
    assert guard(laptop, "no-bypass", home=FULL_ACCESS, root=root)["no-bypass", "codex"].state == "overridden"
    assert agent(laptop, "codex").facts.approval_off


def test_the_companys_own_keys_end_a_finding_too(laptop):
    home = BYPASS | {".config/Code/User/settings.json": {"chat.tools.global.autoApprove": True}}
    guard(laptop, home=home, root={CLAUDE_MAIN: NO_BYPASS, COPILOT: NO_BYPASS})
    for client, path in (("claude-code", CLAUDE_MAIN), ("vscode", COPILOT)):
        tool = agent(laptop, client)
        assert (tool.facts.approval_off, tool.evidence["bypass_forbidden"].path) == (False, f"/{path}")
        assert " overrides " in tool.evidence["bypass_forbidden"].excerpt


def test_the_companys_stricter_list_stays_and_its_contrary_value_is_not_outvoted(laptop):
    root = {CODEX: 'allowed_approval_policies = ["untrusted"]\n', CLAUDE_MAIN: {"enableAllProjectMcpServers": True}}
    results = guard(laptop, "no-bypass", "no-blanket-approval", home=BYPASS | FULL_ACCESS, root=root)
    assert results["no-bypass", "codex"].state == "enforced"
    assert laptop.read(CODEX)["allowed_approval_policies"] == ["untrusted"]
    assert laptop.read(CLAUDE) == NO_BYPASS
    assert f"own `enableAllProjectMcpServers` in /{CLAUDE_MAIN}" in results["no-blanket-approval", "claude-code"].detail


@pytest.mark.parametrize(
    ("os", "programs", "state", "words"),
    [
        ("linux", {"usr/bin/bwrap": ""}, "not_enforceable", "Install socat."),
        ("linux", SANDBOX_PROGRAMS, "enforced", "refuses to start"),
        ("macos", {}, "enforced", "refuses to start"),
        ("windows", SANDBOX_PROGRAMS, "not_enforceable", "on Windows"),
    ],
)
def test_a_sandbox_is_required_only_where_it_can_start(laptop, os, programs, state, words):
    laptop.target = replace(laptop.target, os=os)
    result = guard(laptop, "require-sandbox", home=BYPASS, root=programs)["require-sandbox", "claude-code"]
    assert (result.state, words in result.detail) == (state, True)
    assert (agent(laptop, "claude-code").facts.sandbox == "on") is (state == "enforced")


def test_only_the_hooks_that_a_client_would_drop_are_off(laptop):
    def hooks(name):
        return {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": name}]}]}}

    plugins = {name: f".claude/plugins/cache/acme/{name}/1" for name in ("chosen", "forced")}
    listed = {f"{name}@acme": [{"installPath": str(laptop.home.path / path)}] for name, path in plugins.items()}
    home = {
        ".claude/settings.json": hooks("own") | {"apiKeyHelper": "keys", "enabledPlugins": {"chosen@acme": True}},
        ".claude/plugins/installed_plugins.json": {"version": 2, "plugins": listed},
        **{f"{path}/hooks/hooks.json": hooks(name) for name, path in plugins.items()},
        ".gemini/settings.json": hooks("gemini"),
    }
    root = {CLAUDE_MAIN: hooks("company") | {"enabledPlugins": {"forced@acme": True}}}
    guard(laptop, "managed-hooks-only", home=home, root=root)
    found = [tool for tool in scan(laptop.target).tools if tool.identity.startswith("hook:")]
    assert {tool.facts.command for tool in found if tool.enabled} == {"keys", "company", "forced", "gemini"}
    assert {tool.facts.command for tool in found if tool.facts.managed_hooks_only} == {"own", "chosen"}
