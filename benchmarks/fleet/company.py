"""The organisation that is measured. Import this only once Django is set up."""

from django.db import transaction
from django.test import Client as Browser

from benchmarks.fleet.client import BenchmarkClient, for_each
from inventory.models import Laptop
from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from rollups.organisations import create_organisation
from tenants.context import tenant
from tenants.groups import get_or_create_group
from tenants.members import add_member
from tenants.models import Organisation, User
from tenants.tokens import issue_token

GROUPS = 10

_ACTOR = "benchmark"


class Company:
    def __init__(self, slug: str, port: int) -> None:
        self.slug, email = slug, f"admin@{slug}.example.com"
        self.id = (Organisation.objects.filter(slug=slug).first() or create_organisation(slug, actor=_ACTOR)).pk
        with tenant(self.id):
            if not User.objects.filter(email=email).exists():
                add_member(email, "admin", actor=_ACTOR)
            groups = [get_or_create_group(f"Group {number}", actor=_ACTOR) for number in range(GROUPS)]
            self._enrolment_tokens = [issue_token("enrol", actor=_ACTOR, group=each).secret for each in groups]
            api_token = issue_token("api", actor=_ACTOR, role="admin").secret
        browser = Browser()
        browser.force_login(User.objects.get(email=email))
        self.client = BenchmarkClient(port, api_token, browser.cookies.output(attrs=[], header="", sep=";").strip())

    @property
    def size(self) -> int:
        with tenant(self.id):
            return Laptop.objects.count()

    def enrol(self, numbers: range) -> dict[int, str]:
        """Enrol laptops, and return their tokens by laptop number."""

        def enrol_one(number: int) -> str:
            token = self._enrolment_tokens[number % GROUPS]
            return str(self.client.api("/enrol", {"name": f"laptop-{number}"}, token=token)["token"])

        tokens = dict(zip(numbers, for_each(enrol_one, numbers), strict=True))
        self.client.wait_until_settled()
        return tokens

    def send(self, reports: dict[str, bytes]) -> None:
        for_each(lambda token: self.client.send("POST", "/api/v1/reports", reports[token], token), reports)

    def roll_up(self, *, only_unscored: bool = False) -> None:
        with tenant(self.id), transaction.atomic():
            laptops = Laptop.objects.filter(risk=None) if only_unscored else Laptop.objects.all()
            enqueue({Job.Stage.LAPTOP: laptops.values_list("pk", flat=True)})
            wake_pipeline()
