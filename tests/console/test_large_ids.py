"""A number beyond any id, in the path, the query and the body of every page and route."""

import re

import pytest
from django.db import transaction
from django.test import Client

from console.api.urls import urlpatterns
from console.ui.urls import in_organisation
from inventory.models import Installation, Laptop
from tests.console.test_api_access import BODIES, NAME_A_TOOL, ROUTES
from tests.console.test_page_access import FORM
from tests.console.test_query_budgets import THINGS
from tests.support.company import call
from tests.support.filled_company import FAILED_POLICY, PACKAGE, fill
from tests.support.homes import AUTO_APPROVED

HUGE = 10**22
# Those that pages read, beside the API's own.
PAGE_FIELDS = ["installation", "agent", "tools", "laptops", "changes", "groups", "invitations", "seen", "revision"]


@pytest.fixture
def ids(acme):
    return fill(acme)


@pytest.fixture
def schema():
    return call("GET", "/schema").json()


def status_of(request, *args, **options):
    with transaction.atomic():
        answer = request(*args, **options)
        answer.getvalue()
        transaction.set_rollback(True)
    return answer.status_code


def path_of(url, ids):
    return re.sub(r"([\w-]+)/<.*?>", lambda found: f"{found[1]}/{ids[THINGS[found[1]]]}", str(url.pattern))


def numbers_in(fields):
    """By each field that takes a number or a list of them: a value that is too large."""
    huge = {name: HUGE for name, field in fields.items() if field.get("type") in ("integer", ["integer", "null"])}
    return huge | {name: [HUGE] for name, field in fields.items() if field.get("items", {}).get("type") == "integer"}


def body_fields(schema, operation):
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
    return schema["components"]["schemas"].get(body.get("$ref", "").rpartition("/")[2], {}).get("properties", {})


def query_fields(operation):
    return {each["name"]: each["schema"] for each in operation.get("parameters", []) if each["in"] == "query"}


def test_in_a_path_it_is_not_found(acme, ids, subtests):
    beyond = {name: HUGE if isinstance(value, int) else value for name, value in ids.items()}
    browser, api = acme.browser("admin"), Client(headers={"Authorization": f"Bearer {acme.token(role='admin')}"})
    for client, root, urls in ((browser, "/o/acme", in_organisation), (api, "/api/v1", urlpatterns)):
        for path in (f"{root}/{path_of(url, beyond)}" for url in urls if "<int:" in str(url.pattern)):
            with subtests.test(path):
                methods = ("GET", "POST", "PUT", "PATCH", "DELETE")
                assert {status_of(client.generic, method, path) for method in methods} - {405} == {404}


def test_no_route_fails_on_one_in_its_query_or_body(acme, ids, schema, subtests):
    operations = {re.sub("{.*}", "*", path): each for path, each in schema["paths"].items()}
    for method, route, caller, _ in ROUTES:
        operation = operations["/api/v1" + re.sub("{.*}", "*", route)][method.lower()]
        token = acme.laptop_token("acme-1") if caller == "laptop" else acme.token(role="admin")
        path, body = route.format(**ids), BODIES.get(route)
        if route in NAME_A_TOOL:
            body = body | ({"tools": [ids["tool"]]} if route.endswith("bulk") else {"tool": ids["tool"]})
        asked = query_fields(operation)
        for name in {*numbers_in(asked), *(name for name in asked if "group" in name)}:
            with subtests.test(f"{method} {route}?{name}"):
                needed = f"&q={PACKAGE}" if "exposures" in route else ""
                assert status_of(call, method, f"{path}?{name}={HUGE}{needed}", token) < 500
        for name, value in numbers_in(body_fields(schema, operation)).items():
            with subtests.test(f"{method} {route} {name}"):
                assert status_of(call, method, path, token, body | {name: value}) < 500


def test_no_page_fails_on_one_in_its_query_or_form(acme, ids, schema, subtests):
    """All fields at once on every page; and each alone where a page has it, since one fault would hide the next."""
    operations = [each for path in schema["paths"].values() for each in path.values()]
    names = {name for each in operations for name in numbers_in(query_fields(each) | body_fields(schema, each))}
    names.update(PAGE_FIELDS)
    browser = acme.browser("admin")
    sound = FORM | {"tools": ids["tool"], "laptops": ids["laptop"], "policy": FAILED_POLICY, "count": 1}
    for url in in_organisation:
        path = f"/o/acme/{path_of(url, ids)}"
        page = browser.get(path).getvalue().decode(errors="replace") if url.name else ""
        its_own = names.intersection(re.findall(r'(?:name="|[?;&])(\w+)[="]', page))
        for huge in (names, *([name] for name in sorted(its_own))) if url.name else ():
            with subtests.test(f"{path} {'all' if huge is names else huge}"):
                fields = dict.fromkeys(huge, HUGE)
                assert status_of(browser.get, path, fields) < 500
                assert status_of(browser.post, path, sound | fields) < 500


def test_it_matches_no_row_and_hides_none(acme):
    acme.report("ann", AUTO_APPROVED)
    with acme.inside():
        laptop = Laptop.objects.get()
        assert list(Laptop.objects.filter(pk__in=[HUGE, laptop.pk, -HUGE])) == [laptop]
        assert not Installation.objects.filter(laptop=HUGE).exists()
        assert Installation.objects.exclude(laptop=HUGE).count() == Installation.objects.count()
        assert Installation.objects.filter(laptop__in=[HUGE, laptop]).count() == laptop.installations.count() > 0
