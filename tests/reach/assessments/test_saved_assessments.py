import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from scoring.assessment.questions import CAPABILITIES, CONTROLS
from tests.support.assessments import SAVED_ASSISTANT, SUPPORT_ASSISTANT, assistant_with
from tests.support.homes import FETCH, desktop, files_in, npx

HARMLESS = {each.key: "no" for each in CAPABILITIES} | {each.key: "yes" for each in CONTROLS}
FORM = HARMLESS | {"name": "Helper", "owner": "IT", "save": ""}


def agent_on(company, laptop, files):
    company.report(laptop, files)
    return company.rows(f"/blast-radii?q={laptop}")[0]["id"]


def checked(page):
    return dict(re.findall(r'name="(\w+)" value="(\w+)" checked', page))


def review(company, pk):
    found = company.get(f"/assessments/{pk}")["review"]
    return {each["question"]: [(source["name"], source["path"]) for source in each["sources"]] for each in found}


def test_only_saving_stores_and_each_revision_is_kept(acme):
    assert acme.call("POST", "/assessments/score", SUPPORT_ASSISTANT).json()["score"] == 31
    refused = acme.call("POST", "/assessments", SAVED_ASSISTANT | assistant_with(limits="soon"))
    assert list(refused.json()["error"]["fields"]) == ["limits"]
    unsaved = acme.browser("viewer").post("/o/acme/assessments/new", HARMLESS | {"pays": "yes"})
    assert "3 / 25" in unsaved.text
    assert acme.browser("viewer").post("/o/acme/assessments/new", FORM).status_code == 403
    unfinished = acme.browser("analyst").post("/o/acme/assessments/new", FORM | {"pays": ""})
    assert (unfinished.status_code, "Unanswered: Can it spend" in unfinished.text) == (400, True)
    assert acme.rows("/assessments") == []

    first = acme.call("POST", "/assessments", SAVED_ASSISTANT).json()
    route = f"/assessments/{first['id']}"
    second = acme.call("PUT", route, first | assistant_with(approval="yes")).json()
    assert [(each["score"], each["level"]) for each in second["revisions"]] == [(27, "high"), (31, "critical")]
    assert "in the meantime" in acme.call("PUT", route, first).text
    assert "in the meantime" in acme.browser("analyst").post(f"/o/acme{route}/revise", FORM | {"revision": 1}).text
    assert "from partial to yes" in acme.page(route[1:])
    assert "exfiltration_path" in acme.page(f"{route[1:]}?revision=1")
    actions = [event["action"] for event in acme.rows("/audit-events?q=assessment")]
    assert actions == ["assessment.revised", "assessment.saved"]
    assert acme.settle()["score"] is None


def test_files_fill_in_only_what_they_can_tell(acme, rival):
    def filled(laptop, files):
        return checked(acme.page(f"assessments/new?agent={agent_on(acme, laptop, files)}"))

    web = dict.fromkeys(("untrusted_content", "sends_out", "third_party_tools"), "yes")
    ruled_out = dict.fromkeys(("private_data", "changes_data", "pays", "runs_code", "autonomous"), "no")
    assert filled("known", desktop(fetch=FETCH)) == web | ruled_out
    assert filled("bounded", desktop(fetch=FETCH, other=npx("unheard-of-mcp"))) == web
    coder = filled("coder", {"shop/.mcp.json": {"mcpServers": {"fetch": FETCH}}, "wiki/.mcp.json": {"mcpServers": {}}})
    assert coder.items() >= web.items()
    assert not coder.keys() & {"runs_code", "changes_data", "decides_about_people"}

    ours = acme.rows("/blast-radii?q=known")[0]["id"]
    assert re.search(r"claude_desktop_config.json:\d", acme.page(f"assessments/new?agent={ours}"))
    for agent in (ours, "x", 10**30):
        assert rival.browser("admin").get(f"/o/rival/assessments/new?agent={agent}").status_code == 404
    assert rival.call("POST", "/assessments", SAVED_ASSISTANT | {"agent": ours}).status_code == 400


def test_a_later_scan_marks_it_for_review_until_it_is_saved_again(acme):
    agent = agent_on(acme, "one", desktop(fetch=FETCH))
    seen = re.search(r'name="seen" value="(\d+)"', acme.page(f"assessments/new?agent={agent}"))[1]
    acme.report("one", desktop(fetch=FETCH, files=files_in("/srv")))
    acme.browser("analyst").post(f"/o/acme/assessments/new?agent={agent}", FORM | {"seen": seen})
    (saved,) = acme.rows("/assessments?needs_review=true")
    files = [("files", "~/.config/Claude/claude_desktop_config.json")]
    assert review(acme, saved["id"]) == dict.fromkeys(("private_data", "changes_data", "third_party_tools"), files)
    for page in ("assessments", f"assessments/{saved['id']}", f"assessments/{saved['id']}/revise"):
        assert "A later scan contradicts 3 answers" in acme.page(page)

    assert acme.call("PUT", f"/assessments/{saved['id']}", saved).json()["needs_review"] is False
    assert "The scan disagrees" in acme.page(f"assessments/{saved['id']}")


def test_a_shell_that_stops_asking_contradicts_approval_and_sandbox(acme):
    agent = agent_on(acme, "one", {".claude/settings.json": {"sandbox": {"enabled": True}}})
    answers = {"capabilities": [each.key for each in CAPABILITIES], "controls": {each.key: "yes" for each in CONTROLS}}
    pk = acme.call("POST", "/assessments", SAVED_ASSISTANT | answers | {"agent": agent}).json()["id"]
    assert review(acme, pk) == {}
    acme.report("one", {".claude/settings.json": {"permissions": {"allow": ["Bash"]}}})
    shell = [("Its shell", "~/.claude/settings.json")]
    assert review(acme, pk) == {"approval": shell, "sandbox": shell}


def test_the_register_costs_no_more_queries_for_more_marked_rows(acme):
    counts = []
    for laptop in ("one", "two"):
        agent = agent_on(acme, laptop, desktop(fetch=FETCH))
        acme.browser("admin").post(f"/o/acme/assessments/new?agent={agent}", FORM)
        acme.report(laptop, desktop(fetch=FETCH, **{laptop: files_in("/srv")}))
        with CaptureQueriesContext(connection) as queries:
            rows, _ = acme.rows("/assessments"), acme.page("assessments")
        counts.append(len(queries))
    assert [row["review"][0]["sources"][0]["name"] for row in rows] == ["one", "two"]
    assert counts[0] == counts[1]


def test_an_archived_assessment_leaves_the_register_until_it_is_revised(acme):
    agent = agent_on(acme, "one", desktop())
    route = "/assessments/" + str(acme.call("POST", "/assessments", SAVED_ASSISTANT | {"agent": agent}).json()["id"])
    assert acme.browser("analyst").post(f"/o/acme{route}/archive").url == "/o/acme/assessments"
    archived = acme.get(route)
    assert acme.call("POST", f"{route}/archive").json() == archived
    assert archived["archived_at"] is not None

    name = SAVED_ASSISTANT["name"]
    for query, is_listed in (("", False), ("?archived=false", False), ("?archived=true", True)):
        assert (name in acme.names(f"/assessments{query}")) is is_listed
        assert (name in acme.page(f"assessments{query}")) is is_listed
        assert (name.encode() in acme.call("GET", f"/exports/assessments.csv{query}").getvalue()) is is_listed
    menu = acme.page("assessments").partition('name="archived"')[2].partition("</select>")[0]
    assert menu.count("<option") == 2
    assert "Archived on" in acme.page(route[1:])

    assert acme.call("PUT", route, archived).json()["archived_at"] is None
    assert acme.names("/assessments") == [name]
    actions = [event["action"] for event in acme.rows("/audit-events?q=assessment")]
    assert actions == ["assessment.revised", "assessment.archived", "assessment.saved"]


def test_an_archived_assessment_needs_no_review(acme):
    agent = agent_on(acme, "one", desktop(fetch=FETCH))
    acme.browser("analyst").post(f"/o/acme/assessments/new?agent={agent}", FORM)
    acme.report("one", desktop(fetch=FETCH, files=files_in("/")))
    (saved,) = acme.rows("/assessments?needs_review=true")
    assert acme.call("POST", f"/assessments/{saved['id']}/archive").json()["needs_review"] is False
