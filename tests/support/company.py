"""An organisation, driven as its users and scanners drive it: real files, the real scanner, the API."""

import json
from datetime import timedelta
from functools import cache

from django.test import Client
from django.utils import timezone

from governance.access_requests import request_access
from inventory.models import Laptop, Tool
from rollups.organisations import create_organisation
from rollups.tasks import sweep
from tenants.context import tenant
from tenants.members import add_member
from tenants.models import User
from tenants.tokens import issue_token
from tests.support.homes import scan_home, sent_from
from tests.support.snapshots import built_once


def call(method, path, token=None, body=None, **extra):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body)
    return Client().generic(method, f"/api/v1{path}", data, "application/json", headers=headers, **extra)


def policy(key, condition, **fields):
    usual = {"title": "A house rule", "kind": "mcp_server", "group": "house-rules", "score": 9.5}
    return {"id": key, "condition": condition, **usual, **fields}


def exception(tool, policy, **terms):
    next_week = (timezone.now() + timedelta(days=7)).isoformat()
    return {"tool": tool, "policy": policy, "reason": "Read it: harmless", "expires_at": next_week, **terms}


@built_once
def _create(company):
    return create_organisation(company.slug, actor="test").pk


class Company:
    def __init__(self, slug, tmp_path_factory):
        self.slug, self.tokens = slug, {}
        self.id = _create(self)
        self.new_folder = lambda: tmp_path_factory.mktemp("home")
        self.browser = cache(self._sign_in)

    def inside(self):
        return tenant(self.id)

    def new_token(self, kind="api", **terms):
        with self.inside():
            return issue_token(kind, actor="test", **terms).secret

    def token(self, kind="api", **terms):
        """Return the same token each time for the same terms."""
        key = (kind, *sorted(terms.items()))
        if key not in self.tokens:
            self.tokens[key] = self.new_token(kind, **terms)
        return self.tokens[key]

    def laptop_token(self, name):
        """Return a laptop's token, enrolling it the first time."""
        if name not in self.tokens:
            self.tokens[name] = call("POST", "/enrol", self.token("enrol"), {"name": name}).json()["token"]
        return self.tokens[name]

    def fingerprint_key(self, laptop):
        return call("GET", "/laptop/settings", self.laptop_token(laptop)).json()["fingerprint_key"]

    def scan(self, files, **options):
        return scan_home(self.new_folder(), files, **options)

    def send(self, laptop, report):
        return call("POST", "/reports", self.laptop_token(laptop), report)

    def report(self, laptop, files, **options):
        """Scan, send as the scanner does, and settle. Returns the numbers added, changed and removed."""
        answer = self.send(laptop, sent_from(self.new_folder(), files, **options))
        assert answer.status_code == 200, answer.content
        self.settle()
        return tuple(answer.json().values())

    def settle(self):
        sweep()
        risk = self.get("/risk")
        assert risk["pending"] == 0
        return risk

    def call(self, method, path, body=None):
        return call(method, path, self.token(role="admin"), body)

    def get(self, path):
        answer = self.call("GET", path)
        assert answer.status_code == 200, answer.content
        return answer.json()

    def rows(self, path):
        return self.get(path)["results"]

    def names(self, path):
        return [row["name"] for row in self.rows(path)]

    def id_of(self, path, name):
        (row,) = [row for row in self.rows(path) if row["name"] == name]
        return row["id"]

    def tool(self, name):
        return self.get(f"/tools/{self.id_of('/tools', name)}")

    def laptop(self, name):
        return self.get(f"/laptops/{self.id_of('/laptops', name)}")

    def decide(self, name, action, reason="Reviewed"):
        tool = self.id_of("/tools", name)
        answer = self.call("POST", "/decisions", {"tool": tool, "action": action, "reason": reason})
        assert answer.status_code == 201, answer.content
        self.settle()
        return answer.json()

    def ask_for(self, name, laptop):
        """As its employee would, for a tool that is warned about or blocked. Returns the request's id."""
        tool, laptop = self.id_of("/tools", name), self.id_of("/laptops", laptop)
        with self.inside():
            return request_access(Laptop.objects.get(pk=laptop), Tool.objects.get(pk=tool).digest, "For my work").pk

    def add_policy(self, key, condition, **fields):
        answer = self.call("POST", "/policies", policy(key, condition, **fields))
        assert answer.status_code == 201, answer.content
        self.settle()
        return answer.json()

    def except_finding(self, name, policy, **terms):
        answer = self.call("POST", "/exceptions", exception(self.id_of("/tools", name), policy, **terms))
        assert answer.status_code == 201, answer.content
        self.settle()
        return answer.json()

    def page(self, path="", role="admin"):
        """Return a page's HTML with its white space collapsed, since templates wrap their sentences."""
        answer = self.browser(role).get(f"/o/{self.slug}/{path}")
        assert answer.status_code == 200
        return " ".join(answer.text.split())

    def _sign_in(self, role):
        email = f"{role}@{self.slug}.test"
        with self.inside():
            add_member(email, role, actor="test")
        client = Client()
        client.force_login(User.objects.get(email=email))
        return client
