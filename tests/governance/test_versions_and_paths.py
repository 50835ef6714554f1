import csv
from datetime import timedelta
from hashlib import sha512
from html import unescape
from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client
from django.utils import timezone

from governance.models import Decision, EnforcementStatus
from governance.models.decisions import configurations_named_by
from inventory.models import Configuration
from tests.support.company import call
from tests.support.homes import npx

MAILER, SENTRY = "pkg:npm/mailer", "remote:mcp.sentry.test/mcp"
DIGEST = "sha256:" + "ab" * 32


def report(company, laptop="one", **servers):
    company.report(laptop, {".claude.json": {"mcpServers": servers}})


def remote(url):
    return {"type": "http", "url": f"https://{url}"}


def image(name):
    return {"command": "docker", "args": ["run", "-i", name]}


def post(company, action, identity=MAILER, path="/decisions", **terms):
    body = {"kind": "mcp_server", "identity": identity, "action": action, "reason": "Reviewed"} | terms
    return company.call("POST", path, body)


def decide(company, *args, **terms):
    answer = post(company, *args, **terms)
    assert answer.status_code == 201, answer.content
    return answer.json()["id"]


def actions(company):
    """Return the action on each decided server by its name. The console and the laptop must agree."""
    servers = company.rows("/installations?kind=mcp_server")
    orders = call("GET", "/laptop/decisions", company.laptop_token("one")).json()["orders"]
    polled = {}
    for order in orders:
        its = [row for row in servers if row["identity"] == order["identity"]]
        polled |= {entry["name"]: order["action"] for entry in order.get("only") or its}
    assert polled == {row["name"]: row["decision"] for row in servers if row["decision"]}
    return polled


def reached_by(company, decision_id):
    """Return the servers that a decision covers. Its rule in SQL, in Python and from the tools' side must agree."""
    with company.inside():
        decision = Decision.objects.get(pk=decision_id)
        every = list(Configuration.objects.all())
        covered = {each for each in every if decision in Decision.objects.for_configuration(each)}
        assert covered == set(configurations_named_by([decision]))
        assert covered == {
            each for each in every if decision.covers(each.tool, each.identity) and decision.covers_version(each)
        }
        return {installation.name for each in covered for installation in each.installations.all()}


def states(company):
    return [row["state"] for row in reversed(company.rows("/decisions"))]


class TestVersions:
    def test_an_allow_covers_only_what_cannot_become_another_version(self, acme):
        asked = {"old": "1.2.3", "v": "v1.2.3", "new": "1.10.0", "beta": "1.3.0-beta.1", "major": "2.0.0"}
        asked |= {"caret": "^1.2.0", "latest": "latest", "open": ">=1.2.3"}
        servers = {name: npx(f"mailer@{version}") for name, version in asked.items()} | {"bare": npx("mailer")}
        tags = {"tag": ":1.2.3", "alpine": ":1.2.3-alpine", "minor": ":1.2", "digest": f":1.2.3@{DIGEST}", "edge": ""}
        servers |= {name: image(f"corp/mailer{tag}") for name, tag in tags.items()}
        servers["bridge"] = {"command": "npx", "args": ["mcp-remote@1.2.3", "https://mcp.sentry.test/mcp"]}
        cache = f".npm/_npx/{sha512(b'mailer').hexdigest()[:16]}"
        cached = {f"{cache}/node_modules/mailer/package.json": {"name": "mailer", "version": "1.2.3"}}
        acme.report("one", {".claude.json": {"mcpServers": servers}} | cached)
        with acme.inside():
            assert Configuration.objects.filter(facts__cached_version="1.2.3").exists()
            assert not Configuration.objects.get(tool__identity=SENTRY).version

        for identity, versions, names in [
            (MAILER, "1.2.3", {"old", "v"}),
            (MAILER, "1.x", {"old", "v", "new", "caret"}),
            (MAILER, ">1.9", {"new", "major"}),
            (MAILER, "v1.3.0-beta.1", {"beta"}),
            ("pkg:docker/corp/mailer", "1.2.3", {"tag", "alpine"}),
            ("pkg:docker/corp/mailer", "1.2.3-alpine", {"alpine"}),
            ("pkg:docker/corp/mailer", "~1.2", {"tag", "alpine", "minor"}),
            ("pkg:docker/corp/mailer", DIGEST, {"digest"}),
        ]:
            assert reached_by(acme, decide(acme, "allow", identity, versions=versions)) == names, versions
        assert actions(acme).keys() == servers.keys() - {"latest", "open", "bare", "edge", "bridge"}

    def test_allows_of_versions_stand_beside_each_other_and_a_block_until_the_next_general_decision(self, acme):
        report(acme, a=npx("mailer@1.0.0"), b=npx("mailer@2.0.0"), c=npx("mailer@3.0.0"))
        decide(acme, "block")
        decide(acme, "allow", versions="1.0.0")
        decide(acme, "allow", versions="2.x")
        decide(acme, "allow", versions="v1.0.0")
        assert actions(acme) == {"a": "allow", "b": "allow", "c": "block"}
        assert states(acme) == ["in_force", "replaced", "in_force", "in_force"]
        assert acme.tool("a")["decision"] == "block"

        decide(acme, "warn", expires_at=(timezone.now() + timedelta(days=1)).isoformat())
        assert set(actions(acme).values()) == {"warn"}
        assert states(acme).count("in_force") == 4

        decide(acme, "allow")
        decide(acme, "allow", versions="3")
        assert actions(acme) == {"c": "allow"}
        assert states(acme) == ["replaced"] * 6 + ["in_force"]

    def test_a_new_version_is_undecided_in_the_queue_and_stopped_where_only_the_approved_run(self, acme):
        report(acme, mailer=npx("mailer@1.0.0"))
        decide(acme, "allow", versions="1.0.0")
        guardrails = {"approved_only": {"mcp_server": "enforce"}, "safe_settings": []}
        assert acme.call("PUT", "/guardrails", guardrails).status_code == 200
        assert (acme.tool("mailer")["decision"], acme.tool("mailer")["governed"]) == ("allow", True)
        assert "mailer" not in acme.names("/tools?decision=needed")
        assert actions(acme) == {"mailer": "allow"}

        report(acme, mailer=npx("mailer@1.0.1"))
        assert (acme.tool("mailer")["decision"], acme.tool("mailer")["governed"]) == (None, False)
        assert "mailer" in acme.names("/tools?decision=needed")
        assert actions(acme) == {"mailer": "block"}
        page = acme.page(f"tools/{acme.tool('mailer')['id']}")
        assert "<code>1.0.1</code>" in page.partition("Still undecided")[2]

        decide(acme, "allow", versions="1.0.1")
        assert "mailer" not in acme.names("/tools?decision=needed")

    def test_the_form_offers_the_fleets_versions_and_previews_what_is_left_out(self, acme):
        report(acme, mailer=npx("mailer@1.0.0"))
        report(acme, "two", mailer=npx("mailer"))
        tool = acme.tool("mailer")["id"]
        page = acme.page(f"tools/{tool}")
        assert '<option value="1.0.0">1 laptop</option>' in page
        assert 'name="paths"' not in page

        preview = post(acme, "allow", path="/decision-previews", versions="1.0.0").json()
        assert (preview["laptop_count"], preview["narrower_count"]) == (1, 0)
        assert "On 1 the version is not pinned" in preview["warnings"][0]

        for action in ("block", "allow"):
            acme.browser("analyst").post(
                f"/o/acme/tools/{tool}", {"action": action, "reason": "Read", "versions": "<2"}
            )
        assert [row["versions"] for row in acme.rows("/decisions")] == ["<2", ""]
        assert "in versions &lt;2" in acme.page("decisions")
        assert "&lt;2" in acme.page("audit-log")

    def test_a_blocked_extension_is_free_in_the_allowed_version_alone(self, acme):
        identity = "pkg:vscode-extension/github/copilot"
        decide(acme, "block", identity, kind="ide_extension")
        decide(acme, "allow", identity, kind="ide_extension", versions="~1.2")
        for version, action in (("1.2.9", "allow"), ("1.10.0", "block")):
            manifest = {"publisher": "GitHub", "name": "copilot", "version": version}
            acme.report(version, {f".vscode/extensions/github.copilot-{version}/package.json": manifest})
            polled = call("GET", "/laptop/decisions", acme.laptop_token(version)).json()
            assert [(each["identity"], each["action"]) for each in polled["orders"]] == [(identity, action)]
            assert ("Reviewed" in Client().get(polled["link"]).text) == (action == "block")

    def test_stored_configurations_get_their_versions(self, acme):
        report(acme, old=npx("mailer@1.0.0"), new=npx("mailer@2.0.0"))
        with acme.inside():
            Configuration.objects.update(version="", version_start="", version_end="")
            import_module("inventory.migrations.0008_versions_of_stored_configurations").set_versions(apps, None)
        assert reached_by(acme, decide(acme, "allow", versions="1.x")) == {"old"}

    def test_what_cannot_be_meant_is_refused_with_its_cause(self, acme):
        decide(acme, "block", "pkg:npm/malware", overrides=True)
        for action, identity, terms, cause in [
            ("allow", MAILER, {"versions": "latest"}, "is no version or range"),
            ("allow", MAILER, {"versions": ">=2 <1"}, "No version is all of"),
            ("allow", MAILER, {"versions": "1.0.0 || 2.0.0"}, "one allow for each"),
            ("allow", MAILER, {"versions": "^1.0.0-beta"}, "pre-release by itself"),
            ("block", MAILER, {"versions": "1.0.0"}, "Only an allow"),
            ("allow", "pkg:npm/*", {"versions": "1.0.0"}, "belong to one tool"),
            ("allow", SENTRY, {"versions": "1.0.0"}, "has no versions"),
            ("allow", "pkg:npm/malware", {"versions": "1.0.0"}, "overriding block"),
            ("allow", MAILER, {"covers_paths": True}, "Only a remote server"),
            ("allow", f"{SENTRY}*", {"covers_paths": True}, "Only a remote server"),
        ]:
            answer = post(acme, action, identity, **terms)
            assert answer.status_code == 400, terms
            assert cause in answer.text


class TestPaths:
    def test_an_address_covers_what_is_beneath_it_and_nothing_that_only_looks_so(self, acme):
        beneath = ("/mcp", "/mcp/org/project", "/mcp/group%2Fproject", "/mcp/a%20b%20c", "/mcp/v1.2")
        outside = ("/mcp-other", "/MCP/org", ".evil.test/mcp/org", ":8443/mcp/org", "", "/mcp/../admin")
        outside += ("/mcp/%2e%2E/admin", "/mcp/.%2e/admin", "/mcp/%252e%252e/a", "/mcp/..\\admin", "/mcp/.\t./admin")
        variables = ("/mcp/${ORG}", "/mcp/{env:ORG}")
        paths = {f"s{number}": path for number, path in enumerate((*beneath, *outside, *variables))}
        report(acme, **{name: remote(f"mcp.sentry.test{path}") for name, path in paths.items()})

        for action, expected in (("allow", beneath), ("block", beneath + variables)):
            made = decide(acme, action, SENTRY, covers_paths=True)
            assert {paths[name] for name in reached_by(acme, made)} == set(expected)
            assert {paths[name] for name in actions(acme)} == set(expected)
        assert acme.call("DELETE", f"/decisions/{made}").status_code == 204
        assert actions(acme) == {}

    def test_it_ranks_by_its_length_beneath_and_as_exact_for_the_address(self, acme):
        paths = {"top": "", "org": "/org", "deep": "/team/a", "own": "/own"}
        report(acme, **{name: remote(f"mcp.sentry.test/mcp{path}") for name, path in paths.items()})
        decide(acme, "warn", f"{SENTRY}/team/*")
        decide(acme, "block", f"{SENTRY}/own")
        decide(acme, "allow", SENTRY, covers_paths=True)
        decide(acme, "block", "remote:mcp.sentry.test", covers_paths=True)
        decide(acme, "block", f"{SENTRY}*")
        assert actions(acme) == {"top": "allow", "org": "allow", "deep": "warn", "own": "block"}
        assert acme.tool("org")["decision"] == "allow"

        decide(acme, "warn", SENTRY)
        assert actions(acme) == {"top": "warn", "org": "allow", "deep": "warn", "own": "block"}
        decide(acme, "allow", SENTRY)
        assert actions(acme) == {"top": "allow", "org": "block", "deep": "warn", "own": "block"}

    def test_narrowing_a_block_to_its_address_ends_the_statuses_beneath(self, acme):
        report(acme, org=remote("mcp.sentry.test/mcp/org"))
        for covers_paths, expected in ((True, ["pending"]), (False, [])):
            decide(acme, "block", SENTRY, covers_paths=covers_paths)
            acme.settle()
            with acme.inside():
                assert [each.state for each in EnforcementStatus.objects.all()] == expected

    @pytest.mark.parametrize(
        ("paths", "names"), [("address", {"top"}), ("beneath", {"top", "org"}), ("host", {"top", "org", "sse"})]
    )
    def test_the_form_offers_the_address_its_paths_or_its_host(self, acme, paths, names):
        urls = {"top": "mcp.sentry.test/mcp", "org": "mcp.sentry.test/mcp/org", "sse": "mcp.sentry.test/sse"}
        report(acme, **{name: remote(url) for name, url in urls.items()})
        tool, browser = acme.tool("top")["id"], acme.browser("analyst")
        assert '<option value="beneath" selected>' in acme.page(f"tools/{tool}")

        form = {"tools": tool, "action": "allow", "reason": "Ours", "paths": paths}
        preview = unescape(browser.post("/o/acme/decisions/preview", form).text)
        assert (f"cover {len(names)} tools" in " ".join(preview.split())) == (paths != "address")
        browser.post(f"/o/acme/tools/{tool}", form)
        assert actions(acme).keys() == names
        (exported,) = csv.DictReader(acme.call("GET", "/exports/decisions.csv").getvalue().decode().splitlines())
        assert exported["covers_paths"].lower() == str(paths != "address").lower()
