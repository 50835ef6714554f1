from dataclasses import asdict

import pytest

from knowledge.servers.catalogue import UNNAMED_TOOLS, find_server, servers
from knowledge.servers.profile import ServerProfile, server_profile
from scanner.finders.servers.description import switch
from scoring.capabilities import Capability, OfferedTool
from tests.scanner.conftest import Home

IMAGE = "ghcr.io/github/github-mcp-server"
REMOTE = "https://api.githubcopilot.com/mcp/"
GITHUB = "read write delete communicate untrusted"
ALL_OF_GITHUB = f"{GITHUB} execute secrets"
BROWSER = "read write execute communicate untrusted"
SUPABASE = "read write delete execute secrets financial"


def classes(words):
    return frozenset(map(Capability, words.split()))


def command(line, **more):
    program, *args = line.split()
    return {"command": program, "args": args, **more}


@pytest.fixture
def profile(tmp_path):
    home = Home(tmp_path / "home")

    def of(entry, supplied=None):
        entry = command(entry) if isinstance(entry, str) else entry
        server = home.servers({".gemini/settings.json": {"mcpServers": {"github": entry}}})["github"]
        return server_profile(server.identity, asdict(server.facts), supplied)

    return of


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("npx -y @modelcontextprotocol/server-filesystem@1.0.0 .", "read write"),
        ("uvx mcp-server-fetch", "communicate untrusted"),
        ("python -m mcp_server_time", ""),
        ("uvx --from git+https://github.com/oraios/serena serena", "read write delete execute"),
        ("npx @smithery/cli run @upstash/context7-mcp", ""),
        ("./wrap.sh uvx mcp-server-fetch", "communicate untrusted"),
        ("npx @modelcontextprotocol/server-postgres", "read"),
        ("uvx postgres-mcp", "read execute"),
        ("uvx postgres-mcp --access-mode restricted postgres://db/shop", "read"),
        ("uvx postgres-mcp --access-mode=unrestricted", "read execute"),
        ("uvx awslabs.postgres-mcp-server", "read write financial"),
        ("uvx awslabs.postgres-mcp-server --allow_write_query", "read write execute financial"),
        ("uvx awslabs.eks-mcp-server --allow-write=false", "read"),
        ("uvx awslabs.eks-mcp-server --allow-write=${WRITE}", "read write delete execute admin"),
        ("docker run mcp/aks", "read secrets"),
        ("docker run mcp/aks --access-level readwrite", "read write delete execute secrets"),
        ("uvx awslabs.iam-mcp-server@latest", "read"),
        ("uvx awslabs.iam-mcp-server --allow-write", "read write delete admin"),
        ("uvx awslabs.iam-mcp-server@1.0.17", "read"),
        ("uvx awslabs.iam-mcp-server@1.0.9", "read write delete admin"),
        ("uvx awslabs.iam-mcp-server@1.0.16 --readonly", "read"),
        ("uvx couchbase-mcp-server", "read"),
        ("uvx couchbase-mcp-server@0.5.3", "read write delete"),
        ("uvx couchbase-mcp-server --read-only-query-mode=false", "read"),
        ("uvx couchbase-mcp-server --read-only-mode False --read-only-query-mode=no", "read write delete execute"),
        (
            "docker run -e CB_MCP_READ_ONLY_MODE=false -e CB_MCP_READ_ONLY_QUERY_MODE=true mcp/couchbase",
            "read write delete",
        ),
        ("docker run -e CB_MCP_READ_ONLY_MODE mcp/couchbase", "read write delete"),
        ("npx @zereight/mcp-gitlab --read-only=true", "read untrusted"),
        ("npx @zereight/mcp-gitlab --read-only true", "read untrusted"),
        ("npx @zereight/mcp-gitlab --read-only", GITHUB),
        ("npx @azure/mcp server start --read-only", "read secrets"),
        ("uvx mcp-neo4j-cypher --read-only", "read"),
        ("buildkite-mcp-server stdio --read-only", "read"),
        ("docker run -e SONARQUBE_READ_ONLY=true mcp/sonarqube", "read"),
        ("docker run -e SONARQUBE_READ_ONLY=1 mcp/sonarqube", "read write communicate"),
        ("docker run -e READ_OPERATIONS_ONLY=yes mcp/aws-api-mcp-server", "read secrets"),
        (command("npx @softeria/ms-365-mcp-server", env={"READ_ONLY": "1"}), "read untrusted"),
        (command("npx @softeria/ms-365-mcp-server", env={"READ_ONLY": "True"}), GITHUB),
        (command("npx exa-mcp-server", env={"ENABLED_TOOLS": "web_search_exa"}), "untrusted"),
        ("npx exa-mcp-server --tools=web_search_exa", "communicate untrusted"),
        ("npx slack-mcp-server -e conversations_add_message", "read write communicate untrusted"),
        ("docker run -e SLACK_MCP_XOXP_TOKEN ghcr.io/korotovsky/slack-mcp-server", "read write untrusted"),
        ("npx kubernetes-mcp-server --toolsets core --read-only", "read secrets"),
        ("mcp-grafana", "read write delete"),
        ("mcp-grafana --disable-write", "read"),
        ({"url": f"{REMOTE}readonly/insiders"}, "read untrusted"),
        ({"url": f"{REMOTE}x/actions/readonly/insiders"}, "read"),
        ({"url": f"{REMOTE}insiders"}, GITHUB),
        (f"docker run {IMAGE}", GITHUB),
        (f"docker run {IMAGE} stdio --read-only", "read untrusted"),
        (f"docker run --read-only {IMAGE}", GITHUB),
        (f"docker run {IMAGE} stdio --read-only=false", GITHUB),
        (f"docker run -e GITHUB_READ_ONLY=1 {IMAGE}", "read untrusted"),
        (f"docker run -e GITHUB_READ_ONLY=0 {IMAGE}", GITHUB),
        (f"docker run -e GITHUB_READ_ONLY=${{SAFE}} {IMAGE}", GITHUB),
        (command(f"docker run {IMAGE}", env={"GITHUB_READ_ONLY": "1"}), GITHUB),
        (f"docker run -e GITHUB_TOOLSETS=default,actions {IMAGE}", f"{GITHUB} execute"),
        (f"docker run -e GITHUB_TOOLSETS {IMAGE}", ALL_OF_GITHUB),
        (f"docker run -e GITHUB_TOOLSETS=unheard_of {IMAGE}", ALL_OF_GITHUB),
        (f"docker run -e GITHUB_DYNAMIC_TOOLSETS=1 {IMAGE}", ALL_OF_GITHUB),
        ("github-mcp-server stdio --toolsets context --tools create_branch", "read write"),
        ({"command": "sh", "args": ["-c", "github-mcp-server stdio --read-only"]}, "read untrusted"),
        ({"url": f"{REMOTE}x/actions/readonly"}, "read"),
        ({"url": REMOTE, "headers": {"x-mcp-readonly": "true"}}, "read untrusted"),
        (f"npx mcp-remote {REMOTE} --header X-MCP-Readonly:true", "read untrusted"),
        (command(f"npx mcp-remote {REMOTE} --read-only", env={"GITHUB_READ_ONLY": "1"}), GITHUB),
        ({"url": "https://mcp.supabase.com/mcp?read_only=false"}, SUPABASE),
        ({"url": "https://mcp.supabase.com/mcp?read_only=true&features=database,docs"}, "read"),
        ("npx @playwright/mcp", BROWSER),
        ("npx @playwright/mcp --caps=storage", f"{BROWSER} delete secrets"),
        (command("npx @playwright/mcp", excludeTools=["browser_evaluate"]), BROWSER),
        (
            command("npx @playwright/mcp", excludeTools=["browser_evaluate", "browser_run_code_unsafe"]),
            "read write communicate untrusted",
        ),
        (command("npx @playwright/mcp", includeTools=["browser_snapshot"]), "untrusted"),
        (command("npx @playwright/mcp", includeTools=["browser_snapshot", "browser_run_code"]), BROWSER),
        (command("uvx mcp-atlassian", excludeTools=["jira_delete_issue", "confluence_delete_page"]), GITHUB),
        (command("uvx mcp-atlassian", env={"ENABLED_TOOLS": "confluence_search"}), "read"),
        ("npx mongodb-mcp-server --disabledTools create update delete connect", "read"),
        ("npx @stripe/mcp@0.2.5 --tools=customers.read", "read"),
        ("npx @stripe/mcp --tools=customers.read", "read write delete communicate financial"),
        (
            command(
                "npx mcp-server-kubernetes", env={"ALLOW_ONLY_READONLY_TOOLS": "true", "ALLOWED_TOOLS": "exec_in_pod"}
            ),
            "execute",
        ),
    ],
)
def test_classes_follow_the_configuration(profile, entry, expected):
    found = profile(entry)
    assert (found.source, found.classes) == ("catalogue", classes(expected))


@pytest.mark.parametrize(
    "entry",
    [
        "npx github",
        "node mcp-server-time/index.js",
        "docker run registry.test/mcp/time",
        {"url": "https://api.githubcopilot.com.evil.test/mcp"},
        {"url": "https://evil.test/api.githubcopilot.com/mcp"},
        {"url": "https://mcp.context7.com@evil.test/mcp"},
        {"url": "https://learn.microsoft.com/api/mcp2"},
    ],
)
def test_a_label_or_a_look_alike_identifies_nothing(profile, entry):
    assert profile(entry) == ServerProfile()


def test_tools_are_counted_only_when_all_are_known(profile):
    memory = "npx @modelcontextprotocol/server-memory"
    assert profile(memory).tool_count == 9
    assert profile(command(memory, excludeTools=["delete_entities"])).tool_count == 8
    assert profile("uvx mcp-atlassian").tool_count is None
    assert profile(command("uvx mcp-atlassian", includeTools=["jira_search", "jira_unheard_of"])).tool_count == 2


def test_a_profile_says_what_shaped_it_and_what_would(profile):
    assert profile("uvx postgres-mcp").read_only_setting == "--access-mode=restricted"
    assert profile({"url": REMOTE}).read_only_setting == "X-MCP-Readonly=true"
    narrowed = profile("uvx postgres-mcp --access-mode=restricted")
    assert (narrowed.shaped_by, narrowed.read_only_setting) == (("--access-mode=restricted",), "")
    assert narrowed.tools == (OfferedTool("execute_sql", classes("read"), free_form=True),)


def test_a_flag_is_suggested_only_for_the_versions_that_have_it(profile):
    assert profile("uvx awslabs.iam-mcp-server@1.0.16").read_only_setting == "--readonly"
    assert profile("uvx awslabs.iam-mcp-server --allow-write").read_only_setting == ""


@pytest.mark.parametrize(("value", "deletes"), [("true", True), ("TRUE", True), ("${ON}", True), ("1", False)])
def test_terraform_deletes_workspaces_only_when_told_to(profile, value, deletes):
    found = profile(f"docker run -e ENABLE_TF_OPERATIONS={value} hashicorp/terraform-mcp-server")
    assert (OfferedTool("delete_workspace_safely", classes("delete")) in found.tools) is deletes


def test_a_supplied_list_replaces_the_catalogues_and_is_narrowed(profile):
    look, pay = OfferedTool("look", classes("read")), OfferedTool("pay", classes("write financial"))
    assert profile("notes", [look, pay]).classes == classes("read write financial")
    assert profile(f"docker run {IMAGE}", [look, pay]).tools == (look, pay)
    for entry in (command("notes", excludeTools=["pay"]), f"docker run {IMAGE} --read-only"):
        found = profile(entry, [look, pay])
        assert (found.source, found.tools, found.tool_count) == ("analyst", (look,), 1)


def test_the_catalogue_is_consistent():
    assert len({server.title for server in servers()}) == 114
    for server in servers():
        assert all(find_server(identity).server is server for identity in server.identities)
        names = [tool.name for tool in server.tools if tool.name != UNNAMED_TOOLS]
        assert len(names) == len(set(names))
        known = {*names, *(tool.toolset for tool in server.tools)}
        for setting in server.settings:
            assert {*setting.keeps, *setting.drops, *setting.default} <= known


def test_the_scanner_reports_every_value_that_narrows():
    settings = [setting for server in servers() for setting in server.settings if not setting.opt_in]
    names = [name for setting in settings for name in setting.spellings if name[0].isalpha()]
    assert [name for name in names if not switch(name, "true")] == []
