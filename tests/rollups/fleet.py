"""A company that remembers what it was sent, so that the oracle can judge its totals."""

from django.db import connection
from django.utils import timezone

from jobs import queue
from jobs.models import Job
from rollups import pipeline
from rollups.tasks import sweep
from tests.rollups.oracle import Sent, assert_totals
from tests.support.company import call


class Fleet:
    def __init__(self, company):
        self.company = company
        self.ids, self.tokens, self.sent = {}, {}, {}

    def enrol(self, name):
        if name not in self.ids:
            answer = call("POST", "/enrol", self.company.token("enrol"), {"name": name}).json()
            self.ids[name], self.tokens[name] = self.company.laptop(name)["id"], answer["token"]
            self.sent[self.ids[name]] = Sent()
        return self.ids[name]

    def send(self, name, report):
        pk = self.enrol(name)
        assert call("POST", "/reports", self.tokens[name], report).status_code == 200
        self.sent[pk] = self.sent[pk]._replace(report=report)

    def report(self, name, files):
        self.send(name, self.company.scan(files))

    def move(self, name, group):
        pk = self.enrol(name)
        self.change("POST", f"/laptops/{pk}/move", {"group": group})
        self.sent[pk] = self.sent[pk]._replace(group=group)

    def remove(self, name, for_good=False):
        laptop = f"/laptops/{self.enrol(name)}"
        self.change(*(("DELETE", laptop) if for_good else ("POST", f"{laptop}/retire")))
        del self.sent[self.ids.pop(name)]

    def change(self, method, path, body=None):
        answer = self.company.call(method, path, body)
        assert answer.status_code < 300, answer.content
        return answer.json() if answer.content else None

    def begin(self, stage):
        """As a worker does, up to the moment before it takes the lock. Returns the rest of its work."""
        with self.company.inside():
            batch = queue.claim_batch(stage, timezone.now())
        if batch is None:
            return lambda: None
        store = pipeline.prepare(self.company.id, batch)
        return lambda: pipeline.commit_batch(self.company.id, batch, store)

    def let_retries_fall_due(self):
        with self.company.inside():
            Job.objects.update(due_at=timezone.now())
            return Job.objects.due().exists()

    def assert_totals(self, never_judged=()):
        """Once the pipeline has done all that it can."""
        while self.let_retries_fall_due():
            sweep()
        with self.company.inside(), connection.cursor() as cursor:
            assert Job.objects.values("stage", "subject_id").distinct().count() == len(never_judged)
            assert_totals(cursor, self.company.id, self.sent, never_judged)
