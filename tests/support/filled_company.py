"""An organisation with rows in every list. All that it names begins with its slug, so that a leak shows."""

from datetime import timedelta

from django.utils import timezone

from alerts.messages import process_next_events
from alerts.models import Delivery
from campaigns.tasks import advance
from rollups.totals.company import score_company
from rollups.trends.recording import record_trends
from tenants.members import add_member
from tenants.models import Membership
from tests.support.assessments import SAVED_ASSISTANT
from tests.support.clones import clone
from tests.support.company import call, exception, policy
from tests.support.homes import AUTO_APPROVED, SECRET, desktop, npx
from tests.support.snapshots import built_once

FAILED_POLICY = "fl.mcp.shell-command-string"
PACKAGE = "mailer"
EXTENSION = {"name": "helper", "publisher": "odd", "version": "1.0.0", "displayName": "AI assistant"}


@built_once
def fill(company, numbers=(1,)):
    """Adds one of each thing for each number, and sends nothing. Returns the ids of the last, by the thing's name.

    Each laptop has the tools of all the numbers, so that the lists within a laptop or a tool grow as well.
    """
    names = [f"{company.slug}-{number}" for number in numbers]
    for name in names:
        ids = _set_up(company, name)
    _report(company, names)
    roster = "\n".join(["Host name,Email,Group", *(f"{name},{name}@{company.slug}.test,{name}" for name in names)])
    _made(company, f"/roster/imports/{_made(company, '/roster/imports', roster.encode())['id']}/apply", {})
    tools = {row["name"]: row["id"] for row in company.rows("/tools")}
    for name in names:
        ids |= _govern(company, name, tools)
    ids |= {"tool": tools["reports"], "decision": company.decide("reports", "warn", names[0])["id"]}
    company.call("PUT", f"/tools/{ids['tool']}/capabilities", [{"name": f"{name}-run_command"} for name in names])
    provider = {"issuer": f"https://{names[0]}.test", "client_id": names[0], "client_secret": "unused"}
    company.call("PUT", "/sign-in-rules/provider", provider)
    guardrails = {"approved_only": {"ide_extension": "enforce"}, "safe_settings": [], "confirm_empty": True}
    company.call("PUT", "/guardrails", guardrails)
    _report(company, names, with_secrets=True)
    advance(company.id)
    with company.inside():
        process_next_events()
        Delivery.objects.update(type="digest", state=Delivery.State.FAILED, due_at=None)
        for number in numbers:
            score_company(timezone.now().date() - timedelta(days=number))
    record_trends(company.id, timezone.now())
    return ids | {
        "policy": FAILED_POLICY,
        "guardrail": "ide_extension",
        "cause": company.rows("/causes?origin=repository")[0]["id"],
        "credential": company.rows("/credentials")[0]["id"],
        "origin": company.rows("/origins")[0]["id"],
        "configuration": company.rows(f"/installations?tool={ids['tool']}")[0]["configuration"],
        "tool_list_change": company.rows("/audit-events?q=tool_list.supplied")[0]["details"]["tool_list_change"],
        "review": company.rows("/reviews")[0]["id"],
        "upload": _made(company, "/roster/imports", roster.encode())["id"],
    }


def names_ours(route):
    """Every organisation has the built-in policies and the guardrails."""
    return "{" in route.replace("{policy}", "").replace("{guardrail}", "")


def with_query(path):
    """A search needs something to find."""
    return f"{path}?q={PACKAGE}" if path.endswith(("search", "exposures", "exposures.csv")) else path


def _set_up(company, name):
    email = f"{name}@{company.slug}.test"
    with company.inside():
        add_member(email, "viewer", actor="test")
    group = _made(company, "/groups", {"name": name})["id"]
    destination = _made(company, "/alert-destinations", {"channel": "email", "name": name, "recipients": [email]})["id"]
    _made(company, "/tokens", {"kind": "enrol", "label": name, "group": group})
    spare = call("POST", "/enrol", company.token("enrol"), {"name": f"{name}-spare"}).json()["id"]
    _made(company, "/retirements", {"laptops": [spare], "count": 1})
    return {
        "group": group,
        "destination": destination,
        "delivery": _made(company, f"/alert-destinations/{destination}/test")["id"],
        "member": Membership.objects.get(user__email=email).pk,
        "invitation": _made(company, "/invitations", {"email": f"new-{email}", "role": "viewer"})["id"],
        "token": _made(company, "/tokens", {"kind": "api", "label": name})["id"],
        "own_policy": _made(company, "/policies", policy(name, "!facts.pinned", title=name, score=2))["id"],
    }


def _report(company, names, with_secrets=False):
    servers = [f"{name}-{fate}" for name in names for fate in ("allowed", "blocked")]
    files = AUTO_APPROVED | clone("work/shop", remote=f"git@git.example.com:{company.slug}-web/shop.git")
    files |= {".vscode/extensions/odd.helper-1.0.0/package.json": EXTENSION}
    for name in names:
        files |= clone(f"work/{name}", {"CLAUDE.md": "Be brief."}, remote=f"git@git.example.com:web/{name}.git")
    entries = {each: npx(each) for each in [*servers, PACKAGE]}
    for number, entry in enumerate(entries.values() if with_secrets else ()):
        entry["env"] = {"GITHUB_TOKEN": f"{SECRET}{number}"}
    files |= desktop(**entries)
    report = company.scan(files, fingerprint_key=company.fingerprint_key(names[0]))
    for name in names:
        company.send(name, report)
    company.settle()


def _govern(company, name, tools):
    laptop = company.laptop(name)["id"]
    agent = company.rows(f"/blast-radii?laptop={laptop}")[0]["id"]
    _made(company, "/decisions", {"tool": tools[f"{name}-allowed"], "action": "allow", "reason": name})
    _made(company, "/decisions", {"tool": tools[f"{name}-blocked"], "action": "block", "reason": name})
    return {
        "laptop": laptop,
        "agent": agent,
        "request": company.ask_for(f"{name}-blocked", name),
        "exception": _made(company, "/exceptions", exception(tools[f"{name}-allowed"], name, reason=name))["id"],
        "assessment": _made(company, "/assessments", SAVED_ASSISTANT | {"name": name, "agent": agent})["id"],
        "campaign": _made(company, "/campaigns", {"policy": name, "due_on": str(timezone.now().date())})["id"],
    }


def _made(company, path, body=None):
    answer = company.call("POST", path, body)
    assert answer.status_code < 300, (path, answer.content)
    return answer.json()
