import re

import pytest
from django.utils.html import strip_tags

from tests.support.homes import AUTO_APPROVED, SECRET, desktop, npx


def words(html):
    return " ".join(strip_tags(html.partition("<main")[2].replace("<", " <")).split())


def test_a_tools_page_shows_the_arithmetic_the_evidence_and_the_fix(acme):
    acme.report("one", AUTO_APPROVED)
    text = words(acme.page(f"tools/{acme.tool('reports')['id']}"))
    assert re.search(r"9\.0 .* × 1 9\.00 .* 7\.0 .* × 0\.6 4\.20 .* 6\.5 .* Not counted .* 13\.20 .* High 7\.3", text)
    assert "Not counted its group is counted above" in text
    assert "~/.claude/settings.json:5" in text
    assert "Fix. Remove enableAllProjectMcpServers" in text
    assert "for 1 laptop" in text


def test_a_policy_leads_to_the_evidence_of_a_laptop_that_fails_it(acme):
    acme.report("leaky", desktop(notes=npx("notes-mcp@1.0.0", env={"TOKEN": SECRET})))
    acme.report("floating", desktop(notes=npx("notes-mcp")))
    link = re.search(r'href="/o/acme/(tools/\d+\?fails=[^"]+)"', acme.page("policies/fl.mcp.floating-version"))[1]
    assert "The installation on floating" in words(acme.page(link))
    assert "Its worst installation, on leaky" in words(acme.page(link.partition("?")[0]))


def test_a_viewer_sees_the_decision_but_no_form(acme, ids):
    page = acme.page(f"tools/{ids['tool']}", role="viewer")
    assert "Governed: warn" in page
    assert "<textarea" not in page


def test_a_refused_decision_keeps_what_was_typed(acme, ids):
    answer = acme.browser("analyst").post(f"/o/acme/tools/{ids['tool']}", {"reason": "Long thoughts"})
    assert answer.status_code == 400
    assert "Choose a decision." in answer.text
    assert "Long thoughts</textarea>" in answer.text


def test_text_from_laptops_and_people_stays_text(acme):
    hostile = "<img src=x onerror=alert(1)>\u202e"
    acme.report(
        hostile,
        desktop(**{hostile: {"command": "sh", "args": ["-c", hostile]}}) | {f"{hostile}/.mcp.json": "{"},
        user=hostile,
    )
    (tool,) = acme.rows("/tools?kind=mcp_server")
    acme.decide(tool["name"], "block", hostile)
    paths = ["", "tools", f"tools/{tool['id']}", "laptops", f"laptops/{acme.laptop(hostile)['id']}", "audit-log"]
    for path in [*paths, "policies/fl.mcp.program-is-shell", "decisions", f"decisions/bulk?tools={tool['id']}"]:
        page = acme.page(path)
        assert ("<img src=x" in page, "\u202e" in page, "alert(1)&gt;\\u202e" in page) == (False, False, True), path


def test_no_score_is_a_dash_and_never_low(acme):
    acme.report("one", desktop(clock=npx("clock-mcp@1.0.0")))
    for path in ("tools", "laptops", f"tools/{acme.tool('clock')['id']}"):
        assert ("No score, which does not mean safe" in acme.page(path), 'class="risk ' in acme.page(path)) == (
            True,
            False,
        )


@pytest.mark.parametrize("path", ["", "failed-policies", "tools", "laptops", "blast-radii"])
def test_with_nothing_enrolled_an_admin_is_offered_the_command(acme, path):
    assert "Show the enrolment command" in acme.page(path)
    assert "Ask an admin" in acme.page(path, role="viewer")


def test_a_first_report_that_waits_is_not_taken_for_no_laptop(acme):
    acme.send("one", acme.scan(AUTO_APPROVED))
    assert "Nothing has been evaluated yet" in acme.page("reviews")


def test_nothing_failing_and_nothing_matching_are_told_apart(acme):
    acme.report("one", {"work/.mcp.json": "{", ".claude/settings.json": {"sandbox": {"enabled": True}}})
    assert "No policy has failed on what was read 1 incomplete laptop may hold more" in words(
        acme.page("failed-policies")
    )
    assert "Search: zzz × Nothing matches Clear the filters" in words(acme.page("laptops?q=zzz"))


@pytest.mark.parametrize("query", ["level=severe", "page=x", "page=999", "q=%00", "installation=x&fails=%00"])
def test_a_mangled_address_still_shows_the_page(acme, ids, query):
    for path in ("tools", f"tools/{ids['tool']}"):
        assert "srv/reports" in acme.page(f"{path}?{query}")


def test_pages_forbid_inline_and_foreign_code(acme):
    policy = acme.browser("viewer").get("/o/acme/").headers["Content-Security-Policy"]
    assert ("default-src 'none'" in policy, "script-src 'self'" in policy, "unsafe" in policy) == (True, True, False)


def test_a_laptops_tools_are_filtered_by_kind_and_searched(acme):
    acme.report("one", desktop(notes=npx("notes-mcp"), clock=npx("clock-mcp")))

    def tools(query):
        page = acme.page(f"laptops/{acme.laptop('one')['id']}?{query}")
        assert re.search("3 installations (Export CSV )?All Agent 1 MCP server 2", words(page))
        return sorted(re.findall(r'\?installation=\d+"> ?([^<]+?) ?<', page))

    assert tools("kind=nonsense") == ["Claude Desktop", "clock", "notes"]
    assert [tools("kind=mcp_server"), tools("kind=mcp_server&q=not"), tools("kind=model")] == [
        ["clock", "notes"],
        ["notes"],
        [],
    ]
    assert acme.names("/installations?kind=agent") == ["Claude Desktop"]


def test_a_list_without_filters_of_its_own_still_offers_its_export(acme):
    acme.report("one", desktop(notes=npx("notes-mcp")))
    acme.call("POST", "/invitations", {"email": "new@acme.test", "role": "viewer"})
    laptop, tool = acme.laptop("one")["id"], acme.tool("notes")["id"]
    for page, export in [
        ("api-tokens", "tokens.csv?kind=api"),
        ("members", "invitations.csv"),
        ("trends?days=30", "risk/history.csv?days=30"),
        (f"laptops/{laptop}", f"installations.csv?laptop={laptop}"),
        (f"laptops/{laptop}", f"changes.csv?laptop={laptop}"),
        (f"tools/{tool}", f"installations.csv?tool={tool}"),
    ]:
        assert f'href="/o/acme/exports/{export}"' in acme.page(page)
        assert acme.browser("admin").get(f"/o/acme/exports/{export}").status_code == 200
