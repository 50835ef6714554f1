import json
import subprocess
import sys

import pytest

from scanner.enforcement.hook_rules import hook_files, installed_rules
from scanner.enforcement.row import HookRule

MESSAGE = 'Sends "mail" to Zürich.\nSee https://fleetlens.example/me/abc'
DENIAL = {"permissionDecision": "deny", "permissionDecisionReason": MESSAGE}
WARNING = {"systemMessage": MESSAGE}
NESTED_DENIAL = {**WARNING, "hookSpecificOutput": {"hookEventName": "PreToolUse", **DENIAL}}
CODEX_CALL = {"tool_name": "mcp__mailer__send", "tool_input": {}}


@pytest.fixture
def install(tmp_path):
    def write(*rules):
        for name, content in hook_files(rules).items():
            (tmp_path / name).write_bytes(content)

    return write


@pytest.fixture
def ask(tmp_path):
    def run(client, call):
        done = subprocess.run(
            [sys.executable, "-I", "-S", str(tmp_path / "hook.py"), client],
            input=call if isinstance(call, bytes) else json.dumps(call).encode(),
            env={"HOME": str(tmp_path)},
            capture_output=True,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout) if done.stdout else None

    return run


def server(client, name="mailer", action="block"):
    return HookRule(client, "mcp_server", name, action, MESSAGE)


@pytest.mark.parametrize(
    ("client", "call", "blocked", "warned"),
    [
        ("claude-code", {**CODEX_CALL, "mcp_server": {"name": "mailer"}}, NESTED_DENIAL, WARNING),
        ("codex", CODEX_CALL, NESTED_DENIAL, WARNING),
        (
            "gemini-cli",
            {"tool_name": "mcp_mailer_send", "mcp_context": {"server_name": "mailer"}},
            {**WARNING, "decision": "deny", "reason": MESSAGE},
            WARNING,
        ),
        ("copilot-cli", {"toolName": "mailer-send", "toolArgs": {}}, DENIAL, None),
        (
            "cursor",
            {"tool_name": "send", "mcp_server_name": "mailer"},
            {"permission": "deny", "user_message": MESSAGE, "agent_message": MESSAGE},
            None,
        ),
    ],
)
def test_each_client_is_answered_in_its_own_form_and_nothing_is_granted(install, ask, client, call, blocked, warned):
    for action, expected in (("block", blocked), ("warn", warned), ("allow", None)):
        install(server(client, action=action), server("another-client"))
        assert ask(client, call) == expected


@pytest.mark.parametrize(
    ("client", "name", "neighbour", "call", "blocked"),
    [
        ("claude-code", "a.b", None, {"tool_name": "mcp__a_b__send", "mcp_server": {"name": "a_b"}}, False),
        ("claude-code", "a.b", None, {"tool_name": "mcp__a_b__send", "mcp_server": {"name": "a.b"}}, True),
        ("claude-code", "a.b-c", None, {"tool_name": "mcp__a_b-c__send"}, True),
        ("gemini-cli", "mail", None, {"tool_name": "mcp_mail_eu_x", "mcp_context": {"server_name": "mail_eu"}}, False),
        ("codex", "mail", None, {"tool_name": "mcp__mailer__send"}, False),
        ("codex", "mail", None, {"tool_name": "mcp__mail_eu__send"}, False),
        ("codex", "mail", None, {"tool_name": "mcp__mail__eu__send"}, True),
        ("codex", "mail", "mail__eu", {"tool_name": "mcp__mail__eu__send"}, False),
        ("codex", "a-b", "a_b", {"tool_name": "mcp__a_b__send"}, True),
        ("codex", "my.mailer", "my_mailer", {"tool_name": "mcp__my_mailer_b8947ca77429__send"}, True),
        ("codex", "my.mailer", "my_mailer", {"tool_name": "mcp__my_mailer_1ea0fcd5d6a4__send"}, False),
        ("copilot-cli", "Zü x", None, {"toolName": "xn--Z-x-hoa-send"}, True),
        ("copilot-cli", "mail", "mail.eu", {"toolName": "mail-eu-send"}, False),
        ("copilot-cli", "mail.eu", "mail", {"toolName": "mail-eu-send"}, True),
        ("copilot-cli", "mail.eu", "mail", {"toolName": "mail-send"}, False),
    ],
)
def test_servers_named_alike_are_told_apart(install, ask, client, name, neighbour, call, blocked):
    install(server(client, name), server(client, neighbour or "notes", "allow"))
    assert bool(ask(client, call)) == blocked


@pytest.mark.parametrize(
    ("client", "kind", "tool", "argument"),
    [
        ("claude-code", "skill", "Skill", "skill"),
        ("claude-code", "subagent", "Agent", "subagent_type"),
        ("gemini-cli", "skill", "activate_skill", "name"),
        ("gemini-cli", "subagent", "invoke_agent", "agent_name"),
    ],
)
def test_skills_and_subagents_go_by_kind_and_whole_name(install, ask, client, kind, tool, argument):
    install(HookRule(client, kind, "deploy", "warn", MESSAGE), server(client, "deploy-docs"))
    assert ask(client, {"tool_name": tool, "tool_input": {argument: "deploy"}}) == WARNING
    assert ask(client, {"tool_name": tool, "tool_input": {argument: "deploy-docs"}}) is None


def test_a_cursor_that_names_no_server_is_understood_from_its_settings(install, ask, tmp_path):
    servers = {"mailer": {"command": "npx", "args": ["mailer"]}, "notes": {"url": "https://notes.example/mcp"}}
    (tmp_path / "shop/.cursor").mkdir(parents=True)
    (tmp_path / "shop/.cursor/mcp.json").write_text(json.dumps({"mcpServers": servers}))
    install(server("cursor"))
    call = {"tool_name": "send", "workspace_roots": [str(tmp_path / "shop")]}
    assert ask("cursor", {**call, "command": "npx mailer"})["permission"] == "deny"
    assert ask("cursor", {**call, "url": "https://notes.example/mcp"}) is None


@pytest.mark.parametrize("argument", [b"9" * 5000, b'"\xff\\ud800\t"', b'{"tool_name": "Bash"}'], ids=range(3))
def test_odd_arguments_do_not_lift_a_block(install, ask, argument):
    install(server("codex"))
    call = b'\xef\xbb\xbf {"tool_name": "mcp__mailer__send", "tool_input": {"to": %s}}' % argument
    assert ask("codex", call) == NESTED_DENIAL


@pytest.mark.parametrize("call", [b"", b"{", b"[]", b'{"tool_name": 7}', b'{"mcp_server": "x"}'])
def test_input_that_makes_no_sense_lets_the_call_go_on(install, ask, call):
    install(server("codex"))
    assert ask("codex", call) is None


@pytest.mark.parametrize("content", [None, b"", b"[1]", b'{"codex": [{}]}'])
def test_lost_or_damaged_rules_let_the_call_go_on_and_verify_nothing(install, ask, tmp_path, content):
    install(server("codex"))
    rules = tmp_path / "hook-rules.json"
    rules.unlink() if content is None else rules.write_bytes(content)
    assert ask("codex", CODEX_CALL) is None
    assert installed_rules(tmp_path) == ()


@pytest.mark.parametrize(("name", "word"), [("hook.py", b"__main__"), ("hook-rules.json", b"deny")])
def test_rules_are_read_back_only_while_both_files_are_intact(install, tmp_path, name, word):
    rules = (server("codex"), server("claude-code", action="warn"))
    install(*rules)
    assert installed_rules(tmp_path) == rules
    assert hook_files(rules) == hook_files(reversed(rules))
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(word, b"other"))
    assert installed_rules(tmp_path) == ()
