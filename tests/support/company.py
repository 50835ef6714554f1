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


class Company:
    def __init__(self, slug, tmp_path_factory):
        self.slug = slug
        self.id = create_organisation(slug, actor="test").pk
        self.new_folder = lambda: tmp_path_factory.mktemp("home")
        self.token = cache(self.new_token)
        self.laptop_token = cache(self._enrol)
        self.browser = cache(self._sign_in)

    def inside(self):
        return tenant(self.id)

    def new_token(self, kind="api", **terms):
        with self.inside():
            return issue_token(kind, actor="test", **terms).secret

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

    def tool(self, name):
        (tool,) = [row for row in self.rows("/tools") if row["name"] == name]
        return self.get(f"/tools/{tool['id']}")

    def laptop(self, name):
        (laptop,) = [row for row in self.rows("/laptops") if row["name"] == name]
        return self.get(f"/laptops/{laptop['id']}")

    def decide(self, name, action, reason="Reviewed"):
        answer = self.call("POST", "/decisions", {"tool": self.tool(name)["id"], "action": action, "reason": reason})
        assert answer.status_code == 201, answer.content
        self.settle()
        return answer.json()

    def ask_for(self, name, laptop):
        """As its employee would, for a tool that is warned about or blocked. Returns the request's id."""
        tool, laptop = self.tool(name)["id"], self.laptop(laptop)["id"]
        with self.inside():
            return request_access(Laptop.objects.get(pk=laptop), Tool.objects.get(pk=tool).digest, "For my work").pk

    def add_policy(self, key, condition, **fields):
        answer = self.call("POST", "/policies", policy(key, condition, **fields))
        assert answer.status_code == 201, answer.content
        self.settle()
        return answer.json()

    def except_finding(self, name, policy, **terms):
        answer = self.call("POST", "/exceptions", exception(self.tool(name)["id"], policy, **terms))
        assert answer.status_code == 201, answer.content
        self.settle()
        return answer.json()

    def page(self, path="", role="admin"):
        answer = self.browser(role).get(f"/o/{self.slug}/{path}")
        assert answer.status_code == 200
        return answer.text

    def _enrol(self, name):
        return call("POST", "/enrol", self.token("enrol"), {"name": name}).json()["token"]

    def _sign_in(self, role):
        email = f"{role}@{self.slug}.test"
        with self.inside():
            add_member(email, role, actor="test")
        client = Client()
        client.force_login(User.objects.get(email=email))
        return client
