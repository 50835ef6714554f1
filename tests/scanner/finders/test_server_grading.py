"""The facts from which a blast radius is computed."""

import base64

import pytest

RANDOM = "Zq8Lm3Vx7Tb2Rk9Wd4Hs6Nc1"
FILES = "@modelcontextprotocol/server-filesystem"
NOTES = {"command": "notes"}


def env(**variables):
    return {"command": "notes", "env": variables}


def web_token(claims):
    return f"eyJhbGciOiJIUzI1NiJ9.{base64.urlsafe_b64encode(claims.encode()).decode().rstrip('=')}.{RANDOM}"


@pytest.mark.parametrize(
    ("entry", "grade", "production"),
    [
        (NOTES, "", False),
        (env(API_KEY="your-key-here", TOKEN="", MAX_TOKENS="4000", HERE="${PWD}"), "", False),
        (env(STRIPE_KEY="sk_live_xxxxxxxxxxxxxxxx"), "", False),
        (env(KEY_FILE="/path/to/key.json"), "", False),
        (["notes", "postgres://postgres:password@localhost/shop"], "", False),
        ({"command": "docker", "args": ["run", "-e", "TOKEN", "notes"], "env": {"TOKEN": "<token>"}}, "", False),
        (env(API_KEY=RANDOM), "some", False),
        (env(TOKEN="${TOKEN}", NODE_ENV="production"), "some", False),
        (env(TOKEN="op://work/notes/token"), "some", False),
        (["sh", "-c", "TOKEN=$(op read 'op://work/notes') notes"], "some", False),
        (["npx", "mcp-remote", "https://a.test", "--header", "Authorization:${A}"], "some", False),
        (env(AWS_PROFILE="dev"), "some", False),
        (env(GOOGLE_APPLICATION_CREDENTIALS="~/keys/notes.json"), "some", False),
        (["docker", "run", "--user", "root", "-e", "TOKEN", "notes"], "some", False),
        (["notes", "${DATABASE_URL}"], "some", False),
        (["npx", "mcp-remote", "https://a.test", "--header", "Authorization: Bearer ${A}"], "some", False),
        ({"url": "https://a.test/prod/mcp", "headers": {"Authorization": "Bearer ${A}"}}, "some", False),
        (env(SUPABASE_KEY=web_token('{"role":"anon"}')), "some", False),
        *(
            (env(TOKEN=RANDOM, DB_HOST=host), "some", False)
            for host in ("product.test", "non-prod.test", "preprod.test", "NonProd", "liveblocks.io", "LiveKit")
        ),
        (env(TOKEN=RANDOM, LIVE_RELOAD="true", AUTH_URL="https://login.live.com"), "some", False),
        (["notes", "postgres://app:prod-Xk29@db.test/shop"], "some", False),
        (["notes", "postgres://postgres:Xk29@db.test/shop"], "broad", False),
        (env(MYSQL_USER="root", MYSQL_PASSWORD="${PASSWORD}"), "broad", False),
        (env(CONNECTION="Server=db;User Id=sa;Password=Xk29"), "broad", False),
        (env(SUPABASE_SERVICE_ROLE_KEY="${KEY}"), "broad", False),
        *((env(KEY=web_token(f'{{"a":"{pad}","role":"service_role"}}')), "broad", False) for pad in ("", "a", "aa")),
        (env(SLACK_TOKEN=f"xoxc-{RANDOM}"), "broad", False),
        (["notes", f"--api-key=sk_live_{RANDOM}"], "production", True),
        (["notes", "postgres://app:Xk29@db.prod.corp.test/shop"], "production", True),
        (["sh", "-c", "notes postgres://app:${PW}@db.test/shop_production"], "production", True),
        (env(PGHOST="prod-db", PGPASSWORD="${PW}"), "production", True),
        (env(TOKEN="${PROD_TOKEN}"), "production", True),
        (env(AWS_PROFILE="acme-live"), "production", True),
        (["ssh", "deploy@prod-1", "notes"], "production", True),
        ({"url": "https://mcp.prod.corp.test"}, "", True),
        (env(PAYPAL_ENVIRONMENT="PRODUCTION"), "", True),
        (["notes", "--db-path", "~/data/prod.db"], "", True),
    ],
)
def test_credentials_are_graded_before_redaction(home, entry, grade, production):
    server = home.server(entry)
    assert (server.facts.credential_grade, server.facts.production) == (grade, production)
    assert ("credential_grade" in server.evidence, "production" in server.evidence) == (bool(grade), production)
    assert RANDOM not in repr(server)
    assert "Xk29" not in repr(server)


def test_a_variable_that_codex_passes_on_is_a_credential(home):
    text = '[mcp_servers.a]\nurl = "https://a.test"\nbearer_token_env_var = "PROD_A"'
    assert home.servers({".codex/config.toml": text})["a"].facts.credential_grade == "production"


@pytest.mark.parametrize(
    ("entry", "scope", "in_project"),
    [
        (["npx", FILES, ".", "${workspaceFolder}/docs", "~/shop/site.test", "src"], "folder", True),
        (["npx", FILES, ".", "../other"], "folder", False),
        (["npx", FILES, "~/shopping"], "folder", False),
        (["npx", FILES, "${input:folder}"], "folder", False),
        (["npx", FILES, ".", "~"], "home", False),
        (["uvx", "mcp-server-git", "--repository", "api"], "folder", True),
        (["docker", "run", "-v", "${workspaceFolder}:/work", "mcp/git", "--repository", "/work"], "folder", True),
        (env(EXCEL_FILES_PATH="~/sheets"), "folder", False),
        (["docker", "run", "-v", "~/.kube/config:/config", "-v", "./shop.db:/shop.db", "notes"], "", False),
        (["node", "~/notes/dist", "--config", "~/.notes/config", "--db-path", "~/notes/data"], "", False),
    ],
)
def test_folders(home, entry, scope, in_project):
    facts = home.server(entry).facts
    assert (facts.folder_scope, facts.folder_in_project) == (scope, in_project)


@pytest.mark.parametrize(
    ("entry", "switches"),
    [
        (env(READ_ONLY=True, TOOLSETS="a, b", REGION="eu", TOOLS_DIR="/a"), ("READ_ONLY=true", "TOOLSETS=a,b")),
        (env(READ_ONLY_PASSWORD="hunter", READ_ONLY_USER="bob", TOOLS="db://a:b@c"), ("TOOLS=[redacted]",)),
        (env(TOOLS=f"a,{RANDOM}"), ("TOOLS=[redacted]",)),
        (["env", "READ_ONLY=1", "notes"], ("READ_ONLY=1",)),
        ({"command": "docker", "args": ["run", "-e", "TOOLS=a", "notes"], "env": {"READ_ONLY": "1"}}, ("TOOLS=a",)),
        (["npx", "mcp-remote", "https://a.test", "--header", "X-MCP-Readonly: true"], ("X-MCP-Readonly=true",)),
    ],
)
def test_only_switches_keep_their_values(home, entry, switches):
    server = home.server(entry)
    assert server.facts.switches == switches
    assert server.evidence["switches"].line


@pytest.mark.parametrize(
    ("path", "key", "listed", "kept"),
    [
        (".gemini/settings.json", "includeTools", ["b", "a"], ("a", "b")),
        (".copilot/mcp-config.json", "tools", ["a"], ("a",)),
        (".copilot/mcp-config.json", "tools", ["a", "*"], ()),
        (".cursor/mcp.json", "includeTools", ["a"], ()),
    ],
)
def test_an_allow_list_counts_where_its_client_reads_it(home, path, key, listed, kept):
    assert home.servers({path: {"mcpServers": {"it": NOTES | {key: listed}}}})["it"].facts.only_tools == kept


PERMISSIONS = {
    "permissions": {
        "allow": ["mcp__it__read", "mcp__it__send", "mcp__it__erase", "mcp__other__list"],
        "ask": ["mcp__it__send"],
        "deny": ["mcp__it__erase"],
    }
}


def test_a_clients_rules_for_single_tools(home):
    server = home.servers({".claude.json": {"mcpServers": {"it": NOTES}}, ".claude/settings.json": PERMISSIONS})["it"]
    assert (server.facts.approved_tools, server.facts.disabled_tools) == (("read",), ("erase",))
    assert server.evidence["disabled_tools"].path == "~/.claude/settings.json"


def test_a_tool_is_disabled_only_if_every_client_denies_it(home):
    files = {"shop/.mcp.json": {"mcpServers": {"it": NOTES}}, ".claude/settings.json": PERMISSIONS}
    assert home.servers(files)["it"].facts.disabled_tools == ("erase",)
    assert home.servers({".copilot/settings.json": {}})["it"].facts.disabled_tools == ()


def test_a_whole_server_may_be_denied(home):
    settings = {"permissions": {"allow": ["mcp__it__read"], "deny": ["mcp__it"]}}
    facts = home.servers({".claude.json": {"mcpServers": {"it": NOTES}}, ".claude/settings.json": settings})["it"].facts
    assert (facts.approved_tools, facts.disabled_tools) == ((), ("*",))


@pytest.mark.parametrize(
    ("settings", "unasked", "by_default"),
    [
        ({"sandbox": {"enabled": True}}, True, True),
        ({"sandbox": {"enabled": True, "autoAllowBashIfSandboxed": True}}, True, False),
        ({"sandbox": {"enabled": True, "autoAllowBashIfSandboxed": False}}, False, False),
        ({"sandbox": {"enabled": True}, "permissions": {"deny": ["Bash"]}}, False, False),
        ({"sandbox": {"autoAllowBashIfSandboxed": True}}, False, False),
    ],
)
def test_commands_in_a_sandbox(home, settings, unasked, by_default):
    [agent] = home.agents({".claude/settings.json": settings}).values()
    assert (agent.facts.sandboxed_shell_unasked, bool(agent.facts.by_default)) == (unasked, by_default)
