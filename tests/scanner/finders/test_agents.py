import pytest

from scanner.facts import AgentFacts
from scanner.report import to_json

CLAUDE = ".claude/settings.json"
CODEX = ".codex/config.toml"
CURSOR = ".cursor/cli-config.json"
GEMINI = ".gemini/settings.json"
VSCODE = ".config/Code/User/settings.json"
OFF = {"approval_off": True, "auto_approve": True}
KEY = "Vb7Kq2Xn9Tz4" + "Lm8Rw3Yc6Hd1"


def allow(*rules, **more):
    return {"permissions": {"allow": list(rules), **more}}


def unusual(tool):
    plain = vars(AgentFacts())
    facts = vars(tool.facts).items()
    return {name: value for name, value in facts if value != plain[name] and not str(value).startswith("default-")}


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        (CLAUDE, {}, {}),
        (CLAUDE, allow(defaultMode="bypassPermissions"), {"approval_mode": "bypassPermissions", **OFF}),
        (CLAUDE, allow(defaultMode="dontAsk"), {"approval_mode": "dontAsk"}),
        (CLAUDE, {"enableAllProjectMcpServers": True}, {"approves_project_servers": True, "auto_approve": True}),
        (
            CLAUDE,
            allow("Bash(*)", "WebFetch", "Edit"),
            dict.fromkeys(("shell_unasked", "web_unasked", "edits_unasked"), True),
        ),
        (CLAUDE, allow("Bash(npm test:*)", "Bash(python)", "WebFetch(domain:a.test)", "Edit(docs/**)", "*"), {}),
        (CLAUDE, allow("Bash(python3:*)", "Bash(bash -c *)"), {"open_ended_commands": ("bash -c", "python3")}),
        (CLAUDE, allow(deny=["Bash", "Bash(sudo:*)", "Bash(curl * | sh)"]), {}),
        (CLAUDE, allow("Bash", ask=["Bash"]), {}),
        (CLAUDE, allow(additionalDirectories=["../docs", "~/"]), {"folder_scope": "home"}),
        (CLAUDE, {"sandbox": {"excludedCommands": ["git"]}}, {}),
        (
            CLAUDE,
            {"sandbox": {"enabled": True, "excludedCommands": ["git"], "network": {"allowedDomains": ["*"]}}},
            {"sandbox": "on", "sandbox_weakeners": ("excludedCommands",), "sandbox_network": True}
            | {"sandboxed_shell_unasked": True, "by_default": ("sandboxed_shell_unasked",)},
        ),
        (CLAUDE, {"env": {"ANTHROPIC_BASE_URL": "https://api.anthropic.com"}}, {}),
        (
            CLAUDE,
            {"env": {"ANTHROPIC_BASE_URL": "http://llm.corp.test"}},
            {"model_endpoint": "http://llm.corp.test", "insecure_http": True},
        ),
        (CLAUDE, {"env": {"MY_TOKEN": KEY}}, {"plaintext_secret": True, "secret_names": ("MY_TOKEN",)}),
        (CLAUDE, allow(f"Bash(TOKEN={KEY} make)"), {"plaintext_secret": True, "secret_names": ("allow",)}),
        (CODEX, 'approval_policy = "never"', {"approval_mode": "never", "sandboxed_shell_unasked": True, **OFF}),
        (CODEX, 'sandbox_mode = "danger-full-access"', {"sandbox": "off"}),
        (CODEX, '[profiles.wild]\napproval_policy = "never"', {}),
        (
            CODEX,
            'profile = "a"\napproval_policy = "on-request"\n[profiles.a]\napproval_policy = "never"',
            {"approval_mode": "never", "sandboxed_shell_unasked": True, **OFF},
        ),
        (CODEX, "[sandbox_workspace_write]\nnetwork_access = true", {"sandbox_network": True}),
        (CODEX, '[model_providers.a]\nbase_url = "https://a.test"\nenv_key = "A_KEY_2"', {}),
        (
            CODEX,
            'model_provider = "a"\n[model_providers.a]\nbase_url = "https://a.test"',
            {"model_endpoint": "https://a.test"},
        ),
        (CURSOR, {"approvalMode": "unrestricted"}, {"approval_mode": "unrestricted", **OFF}),
        (CURSOR, allow("Shell(ls)", "Shell(node)"), {"open_ended_commands": ("node",)}),
        (".cursor/permissions.json", {"mcpAllowlist": ["*:*"]}, {"mcp_tools_unasked": True}),
        (
            GEMINI,
            {"tools": {"allowed": ["run_shell_command"], "sandbox": "docker"}},
            {"shell_unasked": True, "sandbox": "on"},
        ),
        (GEMINI, {"security": {"folderTrust": {"enabled": False}}}, {"folder_trust_off": True}),
        (GEMINI, {"mcpServers": {"a": {"command": "a", "trust": True, "env": {"TOKEN": KEY}}}}, {}),
        (VSCODE, {"chat.tools.global.autoApprove": True}, OFF),
        (VSCODE, {"chat.tools.terminal.autoApprove": {"/.*/": True}}, {"shell_unasked": True}),
        (VSCODE, {"chat.tools.terminal.autoApprove": {"/.*/": False, "bash": False, "git status": True}}, {}),
        (VSCODE, {"weather.apiKey": KEY}, {}),
    ],
)
def test_settings_give_facts_with_evidence(home, path, content, expected):
    [agent] = home.agents({path: content}).values()
    assert unusual(agent) == expected
    shown = set(expected) - {"by_default"}
    assert set(agent.evidence) == shown | ({"sandbox"} if agent.facts.sandbox == "default-off" else set())


@pytest.mark.parametrize(
    ("path", "content", "sandbox"),
    [
        (CLAUDE, {"sandbox": {"enabled": False}}, "default-off"),
        (GEMINI, {"tools": {"sandbox": False}}, "default-off"),
        (VSCODE, {"chat.agent.sandbox.enabled": "off"}, "default-off"),
        (CURSOR, {"sandbox": {"mode": "disabled"}}, "default-off"),
        (".cursor/sandbox.json", {"type": "insecure_none"}, "off"),
        (CODEX, 'default_permissions = ":danger-full-access"', "off"),
    ],
)
def test_the_sandbox_is_off_only_when_a_default_one_is_removed(home, path, content, sandbox):
    [agent] = home.agents({path: content}).values()
    assert agent.facts.sandbox == sandbox


def test_a_project_can_take_the_users_sandbox_back_to_the_default(home):
    agents = home.agents({CLAUDE: {"sandbox": {"enabled": True}}, f"shop/{CLAUDE}": {"sandbox": {"enabled": False}}})
    assert [agent.facts.sandbox for agent in agents.values()] == ["on", "default-off"]


@pytest.mark.parametrize(
    ("path", "content", "is_odd"),
    [
        (CLAUDE, {"permissions": ["Bash"]}, True),
        (CLAUDE, {"sandbox": True}, True),
        (CURSOR, {"permissions": "all"}, True),
        (GEMINI, {"tools": ["run_shell_command"]}, True),
        (CODEX, '[[profiles]]\napproval_policy = "never"', True),
        (CLAUDE, {"permissions": [], "sandbox": None}, False),
        (GEMINI, {"sandbox": "docker", "tools": {"sandbox": True}, "permissions": ["a"]}, False),
        (CODEX, "approval_policy = { granular = { rules = true } }", False),
    ],
)
def test_a_section_of_the_wrong_type_is_a_problem_of_its_agent(home, path, content, is_odd):
    report = home.scan({path: content})
    [agent] = report.tools
    assert agent.partial is is_odd
    assert [(each.code, each.entry) for each in report.problems] == [("unexpected_shape", agent.name)] * is_odd


def test_a_project_that_overrides_is_listed_with_the_merged_facts(home):
    agents = home.agents(
        {
            CLAUDE: allow("WebFetch", defaultMode="bypassPermissions"),
            f"shop/{CLAUDE}": allow("Bash", defaultMode="acceptEdits"),
            "shop/.claude/settings.local.json": allow(defaultMode="plan"),
            f"blog/{CLAUDE}": {"model": "opus"},
        }
    )
    assert set(agents) == {("claude-code", None), ("claude-code", "~/shop")}
    in_shop = agents["claude-code", "~/shop"]
    assert unusual(in_shop) == {"approval_mode": "plan", "web_unasked": True, "shell_unasked": True}
    assert in_shop.depends_on == (f"~/{CLAUDE}", f"~/shop/{CLAUDE}", "~/shop/.claude/settings.local.json")


@pytest.mark.parametrize(("name", "shared"), [("settings.json", True), ("settings.local.json", False)])
def test_only_a_projects_shared_file_counts_as_redirecting_the_model(home, name, shared):
    agents = home.agents({f"shop/.claude/{name}": {"env": {"ANTHROPIC_BASE_URL": "https://llm.corp.test"}}})
    assert agents["claude-code", "~/shop"].facts.model_endpoint_from_project is shared


@pytest.mark.parametrize(
    ("files", "clients"),
    [
        ({}, []),
        ({"shop/.mcp.json": {}}, ["claude-code"]),
        ({"shop/.cursor/mcp.json": "{broken"}, ["cursor"]),
        ({"shop/.vscode/settings.json": {"editor.tabSize": 2, "http.proxyStrictSSL": False}}, ["vscode"]),
        ({VSCODE: {"claudeCode.initialPermissionMode": "plan"}}, ["claude-code", "vscode"]),
        ({".copilot/mcp-config.json": {}}, ["copilot-cli"]),
    ],
)
def test_a_clients_own_file_lists_it_once(home, files, clients):
    assert sorted(home.agents(files)) == [(client, None) for client in clients]


def test_managed_settings_overrule_the_user_but_list_no_agent(home, root):
    root.write({"etc/claude-code/managed-settings.d/10.json": allow(disableBypassPermissionsMode="disable")})
    assert home.agents(root=root.path) == {}

    [agent] = home.agents({CLAUDE: allow(defaultMode="bypassPermissions")}, root=root.path).values()
    assert not agent.facts.approval_off
    assert "/etc/claude-code/managed-settings.d/10.json" in agent.depends_on


def test_a_cautious_profile_does_not_hide_a_reckless_one(home):
    files = {
        VSCODE: {"chat.tools.global.autoApprove": False},
        ".config/Code/User/profiles/a1/settings.json": {"chat.tools.global.autoApprove": True},
    }
    assert home.agents(files)["vscode", None].facts.approval_off


CLINE = ".cline/data/globalState.json"
GOOSE = ".config/goose/config.yaml"
OPENCLAW = ".openclaw/openclaw.json"
OPENCODE = ".config/opencode/opencode.json"
ZED = ".config/zed/settings.json"
ASKS = {"permission": "ask"}
CLAW_ASKS = {"tools": {"exec": {"ask": "always"}}}
EVERYTHING = ("approval_off", "edits_unasked", "shell_unasked", "web_unasked")


def holds(*facts):
    return dict.fromkeys(facts, True)


def by_default(*facts):
    return holds(*facts) | {"by_default": facts}


def other(home, path, content):
    """The unusual facts of the one agent, beside VS Code, that a file lists."""
    (agent,) = (tool for (client, _), tool in home.agents({path: content}).items() if client != "vscode")
    assert all(agent.evidence[fact].path == f"~/{path}" for fact, value in unusual(agent).items() if value is True)
    return {fact: value for fact, value in unusual(agent).items() if fact not in ("agent_type", "approval_mode")}


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        (GOOSE, "GOOSE_MODEL: a", by_default("approval_off")),
        (GOOSE, "GOOSE_MODE: auto", OFF),
        (GOOSE, "GOOSE_MODE: smart_approve", {}),
        (GOOSE, "GOOSE_MODE: [", {}),
        (OPENCODE, {}, by_default(*EVERYTHING)),
        (OPENCODE, {"permission": "allow"}, OFF | holds(*EVERYTHING)),
        (OPENCODE, {"permission": {"*": "allow", "doom_loop": "ask"}}, OFF | holds(*EVERYTHING)),
        (OPENCODE, {"permission": {"*": "ask", "bash": "allow"}}, holds("shell_unasked")),
        (OPENCODE, {"permission": {"bash": {"*": "ask", "ls *": "allow"}}}, by_default("edits_unasked", "web_unasked")),
        (OPENCODE, {"tools": {"bash": False, "edit": False}}, by_default("web_unasked")),
        (OPENCODE, ASKS, {}),
        (OPENCODE, {"permissions": [{"action": "*", "resource": "*", "effect": "ask"}]}, {}),
        (OPENCLAW, {}, by_default("approval_off")),
        (OPENCLAW, "{tools: {exec: {mode: 'full'}}}", OFF),
        (OPENCLAW, "{tools: {exec: {security: 'allowlist'}}}", {}),
        (OPENCLAW, "{tools: {profile: 'messaging'}}", {}),
        (CLINE, {}, by_default("edits_unasked", "web_unasked")),
        (CLINE, {"autoApprovalSettings": {"enabled": False}}, {}),
        (
            CLINE,
            {"autoApprovalSettings": {"actions": {"editFiles": False, "executeSafeCommands": True}}},
            holds("shell_unasked") | by_default("web_unasked"),
        ),
        (".config/amp/settings.json", {}, by_default("approval_off")),
        (".config/kilo/kilo.json", {}, {}),
        (".config/kilo/kilo.json", {"permission": "allow"}, OFF | holds(*EVERYTHING)),
    ],
)
def test_a_default_is_told_from_a_setting(home, path, content, expected):
    assert other(home, path, content) == expected


def test_a_default_holds_with_no_settings_file(home):
    agent = home.agents({".cline/mcp.json": {}})["cline", None]
    assert agent.evidence["edits_unasked"].path == "~/.cline/mcp.json"
    assert agent.evidence["edits_unasked"].excerpt == "autoApprovalSettings.actions.editFiles: true (by default)"


def test_a_projects_general_rule_beats_the_users_particular_one(home):
    agents = home.agents({OPENCODE: {"permission": {"bash": {"*": "allow"}}}, "shop/opencode.json": ASKS})
    assert agents["opencode", None].facts.shell_unasked
    assert unusual(agents["opencode", "~/shop"]) == {}


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        (OPENCODE, ASKS | {"server": {"hostname": "0.0.0.0"}}, holds("listens_on_network")),
        (OPENCODE, ASKS | {"server": {"hostname": "127.0.0.1", "mdns": True}}, {}),
        (OPENCODE, ASKS | {"share": "auto"}, holds("publishes_sessions")),
        (
            OPENCODE,
            {"permission": {"*": "ask", "bash": {"node *": "allow", "sh *": "ask", "python": "allow"}}},
            {"open_ended_commands": ("node",)},
        ),
        (OPENCODE, {"permission": {"*": "ask", "external_directory": {"~/**": "allow"}}}, {"folder_scope": "home"}),
        (OPENCODE, ASKS | {"provider": {"a": {"options": {"baseURL": "https://openrouter.ai/api/v1"}}}}, {}),
        (OPENCODE, ASKS | {"provider": {"a": {"options": {"apiKey": "{file:~/.keys/a1b2c3d4}"}}}}, {}),
        (
            ".continue/config.yaml",
            "models:\n- apiBase: http://localhost:11434\n- apiBase: http://gpu.corp.test",
            {"model_endpoint": "http://gpu.corp.test", "insecure_http": True},
        ),
        (".continue/config.yaml", f"models:\n- apiKey: {KEY}", {"plaintext_secret": True, "secret_names": ("apiKey",)}),
        (".continue/permissions.yaml", "allow: [Bash, Write]\nask: [Write]", holds("shell_unasked")),
        (
            OPENCLAW,
            CLAW_ASKS | {"gateway": {"bind": "lan", "auth": {"mode": "none"}, "controlUi": {"allowedOrigins": ["*"]}}},
            holds("listens_on_network", "unauthenticated", "any_origin"),
        ),
        (OPENCLAW, CLAW_ASKS | {"gateway": {"bind": "custom", "customBindHost": "127.0.0.1"}}, {}),
        (OPENCLAW, CLAW_ASKS | {"channels": {"telegram": {"dmPolicy": "open"}}}, holds("open_to_strangers")),
        (OPENCLAW, CLAW_ASKS | {"channels": {"telegram": {"dmPolicy": "open", "enabled": False}}}, {}),
        (OPENCLAW, CLAW_ASKS | {"agents": {"defaults": {"sandbox": {"mode": "all"}}}}, {"sandbox": "on"}),
        (ZED, {"agent": {"always_allow_tool_actions": True}}, OFF),
        (ZED, {"agent": {"always_allow_tool_actions": True, "tool_permissions": {"default": "confirm"}}}, {}),
        (ZED, {"agent": {"tool_permissions": {"default": "allow"}}, "disable_ai": True}, {}),
        (".aider.conf.yml", "yes-always: true\nverify-ssl: false", OFF | holds("tls_verification_off")),
        (".aider.conf.yml", f"api-key:\n- gemini={KEY}", {"plaintext_secret": True, "secret_names": ("api-key",)}),
        (".aider.conf.yml", "api-key:\n- gemini=YOUR_KEY_HERE\nmap-tokens: 2048", {}),
        (".aws/amazonq/cli-agents/a.json", {"allowedTools": ["fs_read", "execute_bash"]}, holds("shell_unasked")),
        (".config/Kiro/User/settings.json", {"kiroAgent.trustedCommands": ["*"]}, holds("shell_unasked")),
        (".kiro/settings/permissions.yaml", "rules:\n- {capability: shell, effect: allow}", holds("shell_unasked")),
        (
            ".kiro/settings/permissions.yaml",
            "rules:\n- {capability: shell, effect: allow, match: [git *, npx *]}",
            {"open_ended_commands": ("npx",)},
        ),
        (VSCODE, {"roo-cline.allowedCommands": ["*"]}, holds("shell_unasked")),
        (".config/Windsurf/User/settings.json", {"windsurf.autoExecutionPolicy": "turbo"}, holds("shell_unasked")),
        (".config/amp/settings.json", {"amp.dangerouslyAllowAll": True}, OFF),
        (".config/amp/settings.json", {"amp.permissions": [{"tool": "*", "action": "allow"}]}, OFF),
        (
            ".config/amp/settings.json",
            {"amp.permissions": [{"tool": "Bash", "action": "allow", "matches": {"cmd": "git *"}}]},
            {},
        ),
        (".qwen/settings.json", {"tools": {"approvalMode": "yolo"}}, OFF),
        (".junie/allowlist.json", {"defaultBehavior": "allow"}, OFF),
        (".factory/settings.json", {"sessionDefaultSettings": {"autonomyMode": "auto-high"}}, OFF),
        (".kimi/config.toml", "default_yolo = true", OFF),
        (".vibe/config.toml", 'default_agent = "auto-approve"', OFF),
        (".qoder/settings.json", {"general": {"defaultPermissionMode": "bypass_permissions"}}, OFF),
        (
            ".warp/settings.toml",
            '[agents.execution_profiles.a]\nexecute_commands = "always_allow"',
            holds("shell_unasked"),
        ),
        (
            ".augment/settings.json",
            {"toolPermissions": [{"toolName": "launch-process", "permission": {"type": "allow"}}]},
            holds("shell_unasked"),
        ),
    ],
)
def test_settings_of_the_other_clients(home, path, content, expected):
    assert other(home, path, content) == expected


@pytest.mark.parametrize(
    "files",
    [
        {".config/opencode/opencode.json": {"permission": {"bash": {"pwd": "allow", "passwd *": "deny"}}}},
        {".config/opencode/opencode.json": {"permission": {"1password_*": "ask", "read": {"**/*password*": "deny"}}}},
        {".config/zed/settings.json": {"agent": {"tool_permissions": {"always_deny": [{"pattern": r"PASSWORD=\S+"}]}}}},
        {".claude/settings.json": {"permissions": {"allow": ["Skill(pass:read-entry)", "Bash(pwd:*)"]}}},
    ],
)
def test_a_permission_rule_is_no_password(home, files):
    [agent] = home.agents(files).values()
    assert not agent.facts.plaintext_secret


@pytest.mark.parametrize("command", ["PGPASSWORD=Tr0ub4dor9 psql *", "psql postgres://app:Tr0ub4dor9@db/shop"])
def test_a_password_in_a_rules_command_is_found_and_hidden(home, command):
    home.write({".config/opencode/opencode.json": {"permission": {"bash": {command: "allow"}}}})
    assert home.agents()["opencode", None].facts.plaintext_secret
    assert "Tr0ub4dor9" not in to_json(home.scan())
