"""An organisation on the real services, which remembers every report that was acknowledged."""

from http.client import HTTPException
from itertools import count

from jobs.models import MAX_ATTEMPTS
from tests.rollups.oracle import Sent, assert_totals
from tests.support.homes import AUTO_APPROVED, desktop, npx, scan_home

_homes = count()


class Customer:
    def __init__(self, services, slug, enrolment_token, admin_token):
        self.services, self.slug, self.enrolment_token, self.admin_token = services, slug, enrolment_token, admin_token
        [(self.id,)] = services.sql("SELECT id FROM tenants_organisation WHERE slug = %s", slug)
        self.tokens, self.ids, self.sent = {}, {}, {}

    def scan(self, **servers):
        """A home with tools that all laptops share, and one that no report has had before."""
        name = f"rare{next(_homes)}"
        files = AUTO_APPROVED | desktop(notes=npx("notes-mcp"), **{name: npx(name)}, **servers)
        return scan_home(self.services.folder / name, files)

    def enrol(self, name):
        if name not in self.ids:
            self.tokens[name] = self.services.enrol(self.enrolment_token, name)
            own = "SELECT id FROM inventory_laptop WHERE organisation_id = %s AND name = %s"
            [(self.ids[name],)] = self.services.sql(own, self.id, name)
            self.sent[self.ids[name]] = Sent()

    def send(self, name, report=None):
        """True if it was acknowledged."""
        self.enrol(name)
        report = report or self.scan()
        try:
            status, _ = self.services.call("/api/v1/reports", self.tokens[name], report)
        except (OSError, HTTPException):
            return False
        if status == 200:
            self.sent[self.ids[name]] = Sent(report)
        return status == 200

    def call(self, path, body=None):
        status, answer = self.services.call(f"/api/v1{path}", self.admin_token, body)
        assert status < 300, answer
        return answer

    def jobs(self):
        """The attempts of each."""
        own = "SELECT attempts FROM inventory_mark WHERE organisation_id = %s"
        return [attempts for (attempts,) in self.services.sql(own, self.id)]

    def let_retries_fall_due(self):
        self.services.sql("UPDATE inventory_mark SET due_at = now() WHERE organisation_id = %s", self.id)

    def assert_totals(self, never_judged=()):
        """Once the pipeline has done all that it can, without any help."""
        left = [MAX_ATTEMPTS] * len(never_judged)
        self.services.wait_until(f"the work of {self.slug} is done", lambda: self.jobs() == left)
        with self.services.superuser() as connection:
            assert_totals(connection.cursor(), self.id, self.sent, never_judged)
