"""Every API route, against everyone who might call it."""

import re
from pathlib import Path

import jsonschema
import pytest
from django.db import transaction
from django.utils import timezone

from console.api.urls import urlpatterns
from console.exports.lists import LISTS
from tests.support.assessments import SAVED_ASSISTANT
from tests.support.company import call, exception, policy
from tests.support.filled_company import FAILED_POLICY, PACKAGE, fill, names_ours, with_query

ROLES = ["viewer", "analyst", "admin"]
PUBLIC = ["/schema", "/docs"]
NAME_A_TOOL = ["/decisions", "/decisions/bulk", "/decision-previews", "/exceptions"]
BODIES = {
    "/enrol": {"name": "new"},
    "/reports": {"version": 1, "tools": [], "problems": []},
    "/tokens": {"kind": "api"},
    "/laptop/enforcement": {"enforcing": True, "proofs": []},
    **{route: {"action": "block", "reason": "Unsafe"} for route in NAME_A_TOOL[:3]},
    "/reviews/confirm": {"reason": "Fine"},
    "/reviews/{review}/confirm": {"seen": ["not what it gained"], "reason": "Fine"},
    "/defaults": {"critical": "block", "high": None, "medium": None, "low": None},
    "/guardrails": {"approved_only": {"plugin": "observe"}, "safe_settings": ["no-bypass"]},
    "/groups/{group}/guardrails": {"approved_only": {}, "safe_settings": [], "exempt_from": ["no-bypass"]},
    "/access-requests/{request}/answer": {"grant": True},
    "/groups/{group}": {"observe": True},
    "/groups": {"name": "Sales"},
    "/laptops/{laptop}/move": {"group": None},
    "/policies": policy("new-rule", "facts.elevated"),
    "/policy-previews": policy("new-rule", "facts.elevated"),
    "/policies/{own_policy}": {"score": 4},
    "/policies/{own_policy}/preview": {"score": 4},
    **dict.fromkeys(("/imports/policies", "/policy-import-previews"), policy("new-rule", "facts.elevated")),
    "/exceptions": exception(None, "fl.mcp.shell-command-string"),
    "/tools/{tool}/capabilities": {"tools": [{"name": "read_file"}], "classes": {}},
    "/blast-radii/{agent}/accept": {"setup": "not what was seen", "reason": "Needed"},
    **dict.fromkeys(("/assessments", "/assessments/score", "/assessments/{assessment}"), SAVED_ASSISTANT),
    "/settings": {"excerpts": False},
    "/laptops/{laptop}/owner": {"owner_name": "Ann", "owner_email": "ann@example.test"},
    "/origins/{origin}/owner": {"owner_name": "Ann", "owner_email": "ann@example.test"},
    "/roster/imports": b"Host name\nnew\n",
    "/roster/imports/{upload}/apply": {"replace": True},
    "/roster/confirm-groups": {"matched_before": "2026-01-01T00:00Z"},
    "/retirement-previews": {},
    "/retirements": {"count": 1},
    "/retirements/rule": {"silent_days": 30},
    "/install-scripts": {},
    **{route: {"policy": FAILED_POLICY} for route in ("/campaigns", "/campaign-previews")},
    "/alert-destinations": {"channel": "email", "name": "SOC", "recipients": ["soc@example.test"]},
    "/alert-destinations/{destination}": {"enabled": False},
    "/members/{member}": {"role": "analyst"},
    "/invitations": {"email": "ann@example.test", "role": "viewer"},
    "/sign-in-rules": {"requires_totp": True},
    "/sign-in-rules/provider": {"issuer": "https://login.example.test", "client_id": "a", "client_secret": "b"},
}
# Method, route, who may call it (a role and those above it, or a kind of token), and the status that they get.
ROUTES = [
    ("POST", "/enrol", "enrol", 201),
    ("POST", "/reports", "laptop", 200),
    ("GET", "/laptop/settings", "laptop", 200),
    ("GET", "/laptop/decisions", "laptop", 200),
    ("POST", "/laptop/enforcement", "laptop", 200),
    ("GET", "/risk", "viewer", 200),
    ("GET", "/risk/history", "viewer", 200),
    ("GET", "/causes", "viewer", 200),
    ("GET", "/causes/{cause}", "viewer", 200),
    ("GET", "/credentials", "viewer", 200),
    ("GET", "/credentials/{credential}/copies", "viewer", 200),
    ("GET", "/origins", "viewer", 200),
    ("GET", "/origins/{origin}", "viewer", 200),
    ("PUT", "/origins/{origin}/owner", "admin", 204),
    ("GET", "/tools", "viewer", 200),
    ("GET", "/tools/{tool}", "viewer", 200),
    ("GET", "/tools/{tool}/capabilities", "viewer", 200),
    ("PUT", "/tools/{tool}/capabilities", "analyst", 200),
    ("PATCH", "/tools/{tool}/capabilities", "analyst", 200),
    ("DELETE", "/tools/{tool}/capabilities", "analyst", 204),
    ("GET", "/blast-radii", "viewer", 200),
    ("GET", "/blast-radii/{agent}", "viewer", 200),
    ("POST", "/blast-radii/{agent}/accept", "analyst", 400),
    ("POST", "/assessments/score", "viewer", 200),
    ("GET", "/assessments", "viewer", 200),
    ("POST", "/assessments", "analyst", 201),
    ("GET", "/assessments/{assessment}", "viewer", 200),
    ("PUT", "/assessments/{assessment}", "analyst", 200),
    ("POST", "/assessments/{assessment}/archive", "analyst", 200),
    ("GET", "/laptops", "viewer", 200),
    ("GET", "/laptops/{laptop}", "viewer", 200),
    ("POST", "/laptops/{laptop}/retire", "admin", 204),
    ("POST", "/laptops/{laptop}/move", "admin", 204),
    ("GET", "/groups", "viewer", 200),
    ("POST", "/groups", "admin", 201),
    ("PATCH", "/groups/{group}", "admin", 200),
    ("GET", "/installations", "viewer", 200),
    ("GET", "/changes", "viewer", 200),
    ("GET", "/policies", "viewer", 200),
    ("GET", "/policies/{policy}", "viewer", 200),
    ("POST", "/policies", "admin", 201),
    ("PATCH", "/policies/{own_policy}", "admin", 200),
    ("DELETE", "/policies/{own_policy}", "admin", 204),
    ("POST", "/policies/{own_policy}/preview", "admin", 200),
    ("POST", "/policy-previews", "admin", 200),
    ("GET", "/exports/policies.yaml", "viewer", 200),
    ("POST", "/imports/policies", "admin", 200),
    ("POST", "/policy-import-previews", "admin", 200),
    ("GET", "/exceptions", "viewer", 200),
    ("POST", "/exceptions", "analyst", 201),
    ("DELETE", "/exceptions/{exception}", "analyst", 204),
    ("GET", "/failed-policies", "viewer", 200),
    ("GET", "/decisions", "viewer", 200),
    ("POST", "/decisions", "analyst", 201),
    ("DELETE", "/decisions/{decision}", "analyst", 204),
    ("GET", "/decisions/{decision}", "viewer", 200),
    ("POST", "/decisions/bulk", "analyst", 201),
    ("POST", "/decision-previews", "analyst", 200),
    ("GET", "/reviews", "viewer", 200),
    ("POST", "/reviews/{review}/confirm", "analyst", 400),
    ("POST", "/reviews/confirm", "analyst", 400),
    ("GET", "/tool-list-changes/{tool_list_change}", "viewer", 200),
    ("GET", "/defaults", "viewer", 200),
    ("PUT", "/defaults", "admin", 200),
    ("GET", "/access-requests", "viewer", 200),
    ("POST", "/access-requests/{request}/answer", "analyst", 200),
    ("GET", "/tools/{tool}/enforcement", "viewer", 200),
    ("GET", "/unenforced-blocks", "viewer", 200),
    ("GET", "/guardrails", "viewer", 200),
    ("PUT", "/guardrails", "admin", 200),
    ("GET", "/groups/{group}/guardrails", "viewer", 200),
    ("PUT", "/groups/{group}/guardrails", "admin", 200),
    ("GET", "/guardrails/{guardrail}/laptops", "viewer", 200),
    ("GET", "/guardrails/{guardrail}/unapproved", "viewer", 200),
    ("GET", "/exports/enforcement.mobileconfig", "viewer", 200),
    ("GET", "/exports/enforcement.reg", "viewer", 200),
    ("GET", "/tokens", "admin", 200),
    ("POST", "/tokens", "admin", 201),
    ("DELETE", "/tokens/{token}", "admin", 204),
    ("GET", "/settings", "admin", 200),
    ("PATCH", "/settings", "admin", 200),
    ("GET", "/audit-events", "admin", 200),
    ("DELETE", "/laptops/{laptop}", "admin", 204),
    ("PUT", "/laptops/{laptop}/owner", "admin", 204),
    ("DELETE", "/groups/{group}", "admin", 400),
    ("POST", "/install-scripts", "admin", 200),
    ("GET", "/search", "viewer", 200),
    ("GET", "/exposures", "viewer", 200),
    ("GET", "/feed", "viewer", 200),
    ("GET", "/roster", "viewer", 200),
    ("DELETE", "/roster", "admin", 204),
    ("GET", "/roster/rows", "viewer", 200),
    ("POST", "/roster/imports", "admin", 201),
    ("GET", "/roster/imports/{upload}/rows", "admin", 200),
    ("POST", "/roster/imports/{upload}/apply", "admin", 200),
    ("POST", "/roster/confirm-groups", "admin", 200),
    ("POST", "/retirement-previews", "admin", 200),
    ("GET", "/retirements", "admin", 200),
    ("POST", "/retirements", "admin", 201),
    ("GET", "/retirements/rule", "admin", 200),
    ("PUT", "/retirements/rule", "admin", 200),
    ("GET", "/risk/groups", "viewer", 200),
    ("GET", "/trends", "viewer", 200),
    ("GET", "/management-report", "viewer", 200),
    ("GET", "/campaigns", "viewer", 200),
    ("POST", "/campaigns", "analyst", 201),
    ("POST", "/campaign-previews", "analyst", 200),
    ("GET", "/campaigns/{campaign}", "viewer", 200),
    ("GET", "/campaigns/{campaign}/groups", "viewer", 200),
    ("GET", "/campaigns/{campaign}/laptops", "viewer", 200),
    ("POST", "/campaigns/{campaign}/close", "analyst", 200),
    ("POST", "/campaigns/{campaign}/retry", "analyst", 200),
    ("GET", "/alert-destinations", "admin", 200),
    ("POST", "/alert-destinations", "admin", 201),
    ("GET", "/alert-destinations/{destination}", "admin", 200),
    ("PATCH", "/alert-destinations/{destination}", "admin", 200),
    ("DELETE", "/alert-destinations/{destination}", "admin", 204),
    ("POST", "/alert-destinations/{destination}/test", "admin", 202),
    ("POST", "/alert-destinations/{destination}/secret", "admin", 400),
    ("GET", "/alert-deliveries", "admin", 200),
    ("POST", "/alert-deliveries/{delivery}/retry", "admin", 202),
    ("GET", "/events", "admin", 200),
    ("GET", "/members", "admin", 200),
    ("PATCH", "/members/{member}", "admin", 200),
    ("DELETE", "/members/{member}", "admin", 204),
    ("GET", "/invitations", "admin", 200),
    ("POST", "/invitations", "admin", 201),
    ("DELETE", "/invitations/{invitation}", "admin", 204),
    ("GET", "/sign-in-rules", "admin", 200),
    ("PATCH", "/sign-in-rules", "admin", 200),
    ("PUT", "/sign-in-rules/provider", "admin", 200),
    ("DELETE", "/sign-in-rules/provider", "admin", 204),
]
# An export has the role of its list.
EXPORTS = [
    ("GET", f"/exports{route}.csv", who, status)
    for method, route, who, status in ROUTES
    if method == "GET" and re.sub("{.*}", "*", route[1:]) in {re.sub("<.*>", "*", name) for name in LISTS}
]
# They take a file, a whole saved assessment, or what a newer scanner may have added to.
OPEN_BODIES = [
    *(
        ("POST", route)
        for route in ("/enrol", "/reports", "/laptop/enforcement", "/imports/policies", "/roster/imports")
    ),
    ("POST", "/policy-import-previews"),
    ("POST", "/assessments/score"),
    ("PUT", "/tools/{tool}/capabilities"),
]


@pytest.fixture
def ids(acme):
    return fill(acme) | {"enrolment_secret": acme.token("enrol")}


def published(route):
    return re.sub("{.*}", "{name}" if "{guardrail}" in route else "{id}", route)


def named_in_body(route, ids):
    """What only the filled organisation can know."""
    return {
        **{route: {"tool": ids["tool"]} for route in NAME_A_TOOL},
        "/decisions/bulk": {"tools": [ids["tool"]]},
        "/reviews/confirm": {"reviews": [{"id": ids["review"], "seen": ["not what it gained"]}]},
        **{route: {"laptops": [ids["laptop"]]} for route in ("/retirements", "/retirement-previews")},
        **{route: {"due_on": str(timezone.now().date())} for route in ("/campaigns", "/campaign-previews")},
        "/install-scripts": {"token": ids["enrolment_secret"]},
    }.get(route)


def attempt(method, route, token, ids, **more):
    body = BODIES.get(route) if method not in ("GET", "DELETE") else None
    if isinstance(body, dict):
        body = body | (named_in_body(route, ids) or {}) | more
    if (method, route) == ("PATCH", "/tools/{tool}/capabilities"):
        del body["tools"]
    with transaction.atomic():
        answer = call(method, with_query(route.format(**ids)), token, body)
        answer.body = answer.getvalue()
        transaction.set_rollback(True)
    return answer


def tokens_of(company, laptop):
    tokens = {role: company.token(role=role) for role in ROLES}
    return tokens | {"enrol": company.token("enrol"), "laptop": company.laptop_token(laptop)}


def test_the_table_holds_every_route_and_method():
    served = {
        (method.upper(), "/" + re.sub("<.*>", "*", str(url.pattern)))
        for url in urlpatterns
        for method in ("get", "post", "put", "patch", "delete")
        if hasattr(url.callback.cls, method) and method in url.callback.cls.http_method_names
    }
    listed = {(method, re.sub("{.*}", "*", route)) for method, route, *_ in ROUTES + EXPORTS}
    assert served == listed | {("GET", route) for route in PUBLIC}


def test_the_manual_names_every_route():
    manual = Path(__file__).parents[2].joinpath("docs/reference/routes.md").read_text()
    named = set(re.findall(r"(/[\w/{}.-]+)`", manual))
    assert {published(route) for _, route, *_ in ROUTES} - named == set()


def test_who_may_call_and_that_the_answer_fits_the_schema(acme, ids, subtests):
    """The least role stands for those above it. The test of another organisation calls as an admin."""
    tokens, schema = tokens_of(acme, "acme-1"), call("GET", "/schema").json()
    for method, route, who, status in ROUTES + EXPORTS:
        with subtests.test(f"{method} {route}"):
            allowed = ROLES[ROLES.index(who) :] if who in ROLES else [who]
            refused = {token: 403 for name, token in tokens.items() if name not in allowed}
            refused |= {None: 401, "fl_api_" + "0" * 48: 401}
            assert {token: attempt(method, route, token, ids).status_code for token in refused} == refused

            answer = attempt(method, route, tokens[who], ids)
            assert answer.status_code == status, answer.body
            promised = schema["paths"]["/api/v1" + published(route)][method.lower()]["responses"]
            promised = promised["4XX" if status >= 400 else str(status)]
            if answer.get("Content-Type") == "application/json":
                shape = promised["content"]["application/json"]["schema"] | {"components": schema["components"]}
                jsonschema.Draft202012Validator(shape).validate(answer.json())


def test_another_organisation_learns_nothing(ids, rival, subtests):
    tokens = tokens_of(rival, "theirs")
    for method, route, who, status in ROUTES + EXPORTS:
        with subtests.test(f"{method} {route}"):
            answer = attempt(method, route, tokens["admin" if who in ROLES else who], ids)
            if names_ours(route):
                assert answer.status_code == 404
            else:
                assert answer.status_code == (400 if method == "POST" and named_in_body(route, ids) else status)
            text = answer.body.replace(b"\0", b"").decode(errors="replace")
            assert not re.search(rf'acme[-.\'"]|"reports"|{PACKAGE}|"score":7\.3|"warn"', text)


def test_a_misspelt_field_is_refused(acme, ids, subtests):
    for method, route, *_ in ROUTES:
        if method not in ("GET", "DELETE") and route in BODIES and (method, route) not in OPEN_BODIES:
            with subtests.test(f"{method} {route}"):
                answer = attempt(method, route, acme.token(role="admin"), ids, expires="2030-01-01")
                assert (answer.status_code, "expires" in answer.json()["error"]["fields"]) == (400, True)


def test_a_session_is_no_api_token(acme):
    assert acme.browser("admin").get("/api/v1/risk").status_code == 401


@pytest.mark.parametrize(
    "path", ["/healthz", "/fleetlens-scan.pyz", "/fleetlens-scan.pyz.sha256", *(f"/api/v1{route}" for route in PUBLIC)]
)
def test_public_routes_need_no_token(db, client, path):
    assert client.get(path).status_code == 200
