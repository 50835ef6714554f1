import pytest

from tests.support.homes import npx

NOTES = {"notes": npx("notes")}
SERVERS = {"mcpServers": NOTES}
TOML = '[mcp_servers.notes]\ncommand = "npx"\nargs = ["notes"]\n'
ENTRY = "notes:\n      command: npx\n      args: [notes]\n---\nReview.\n"
HOOKS = {"hooks": {"Stop": [{"command": "say done"}]}}
COPILOT = ".copilot/permissions-config.json"
AGY = ".gemini/antigravity-cli/settings.json"


@pytest.mark.parametrize(
    ("os", "path", "content", "client"),
    [
        ("windows", "AppData/Local/Claude-3p/claude_desktop_config.json", SERVERS, "claude-desktop"),
        ("linux", "shop/.claude/agents/a.md", f"---\nmcpServers:\n  - mail\n  - {ENTRY}", "claude-code"),
        ("linux", ".gemini/agents/a.md", f"---\nmcpServers:\n  {ENTRY}", "gemini-cli"),
        ("macos", "Library/Application Support/VSCodium/User/profiles/a/mcp.json", {"servers": NOTES}, "vscode"),
        ("windows", "scoop/persist/vscode/data/user-data/User/mcp.json", {"servers": NOTES}, "vscode"),
        ("linux", "shop/shop.code-workspace", {"settings": {"mcp": {"servers": NOTES}}}, "vscode"),
        ("linux", "shop/.devcontainer.json", {"customizations": {"vscode": {"mcp": {"servers": NOTES}}}}, "vscode"),
        ("linux", "shop/.github/mcp.json", SERVERS, "copilot-cli"),
        ("linux", ".codex/work.config.toml", TOML, "codex"),
        ("linux", "shop/.codex/agents/a.toml", TOML, "codex"),
        ("linux", ".gemini/antigravity/mcp_config.json", SERVERS, "antigravity"),
        ("linux", "shop/.agents/mcp_config.json", SERVERS, "antigravity"),
    ],
)
def test_servers_are_found(home, os, path, content, client):
    report = home.scan({path: content}, os=os)
    [server] = [tool for tool in report.tools if tool.kind == "mcp_server"]
    assert (server.name, server.identity, server.clients, report.problems) == ("notes", "pkg:npm/notes", (client,), ())


@pytest.mark.parametrize("path", [".devcontainer/devcontainer.json", ".agents/hooks.json", ".github/agents/a.md"])
def test_a_file_with_a_generic_name_lists_no_agent(home, path):
    assert home.agents({f"shop/{path}": {"customizations": {"vscode": {"extensions": []}}}}) == {}


def test_a_users_file_is_not_another_clients_project_file(home):
    tools = home.scan({".claude/settings.json": HOOKS, ".copilot/settings.json": {}}).tools
    [hook] = [tool for tool in tools if tool.kind == "agent_tool"]
    assert (hook.project, hook.clients) == (None, ("claude-code",))


def test_an_opened_workspace_file_leads_to_its_project(home):
    path = "a/b/c/d/e/shop.code-workspace"
    files = {
        ".config/Code/User/workspaceStorage/a1/workspace.json": {"workspace": f"file:///home/bob/{path}"},
        path: {"settings": {"chat.tools.autoApprove": True}},
    }
    assert home.agents(files)["vscode", "~/a/b/c/d/e"].facts.approval_off


def policy(*lines, decision="allow"):
    return {".gemini/policies/mine.toml": "\n".join(["[[rule]]", f"decision = '{decision}'", *lines])}


def approvals(*items):
    return {COPILOT: {"locations": {"/home/bob/shop": {"tool_approvals": items}}}}


SHELL = "toolName = 'run_shell_command'"


@pytest.mark.parametrize(
    ("files", "facts"),
    [
        (policy("toolName = '*'"), {"approval_off", "auto_approve"}),
        (policy("toolName = '*'", "mcpName = 'notes'"), set()),
        (policy("toolName = '*'", "mcpName = '*'"), {"mcp_tools_unasked"}),
        (policy("toolName = ['replace', 'web_fetch']", "modes = ['default']"), {"edits_unasked", "web_unasked"}),
        (policy(SHELL), {"shell_unasked"}),
        (policy(SHELL, decision="deny"), set()),
        (policy(SHELL, "modes = ['yolo']"), set()),
        (policy(SHELL, "commandPrefix = 'git status'"), set()),
        (policy(SHELL, "commandPrefix = ['git', 'python3']"), {"open_ended_commands"}),
        (approvals({"kind": "write"}), {"edits_unasked"}),
        (approvals({"kind": "commands", "commandIdentifiers": ["node:*"]}), {"open_ended_commands"}),
        (approvals({"kind": "commands", "commandIdentifiers": ["git:*"]}), set()),
        ({AGY: {"toolPermission": "always-proceed"}}, {"approval_mode", "approval_off", "auto_approve"}),
        ({AGY: {"permissions": {"allow": ["command(*)"]}}}, {"shell_unasked"}),
        ({AGY: {"permissions": {"allow": ["command(*)"], "ask": ["command(*)"]}}}, set()),
    ],
)
def test_approval_rules(home, files, facts):
    shown = (fact for agent in home.agents(files).values() for fact in agent.evidence)
    assert set(shown) - {"sandbox"} == facts


@pytest.mark.parametrize(
    ("files", "unasked"),
    [
        (approvals({"kind": "mcp", "serverName": "notes", "toolName": None}), True),
        (approvals({"kind": "mcp", "serverName": "notes", "toolName": "read"}), False),
        (policy("toolName = '*'", "mcpName = 'notes'"), True),
        (policy("toolName = 'read'", "mcpName = 'notes'"), False),
    ],
)
def test_a_whole_server_is_approved(home, files, unasked):
    path = "shop/.github/mcp.json" if COPILOT in files else ".gemini/settings.json"
    assert home.servers(files | {path: SERVERS})["notes"].facts.tools_unasked is unasked


@pytest.mark.parametrize(
    ("requirements", "expected"),
    [
        ("allowed_approval_policies = ['never']\n[mcp_servers.notes]\nidentity.command = 'npx'", (True, "off", True)),
        ("allowed_approval_policies = ['on-request']", (False, "off", True)),
        ("allowed_sandbox_modes = ['read-only']\n[mcp_servers]", (True, "on", False)),
    ],
)
def test_codex_requirements_overrule_the_user(home, root, requirements, expected):
    root.write({"etc/codex/requirements.toml": requirements})
    home.write({".codex/config.toml": f"approval_policy = 'never'\nsandbox_mode = 'danger-full-access'\n{TOML}"})
    facts = home.agents(root=root.path)["codex", None].facts
    assert (facts.approval_off, facts.sandbox, home.servers(root=root.path)["notes"].enabled) == expected
