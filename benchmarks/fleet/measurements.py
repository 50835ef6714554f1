"""Each figure of one fleet size. CPU is that of web, workers, beat, Redis and PostgreSQL together."""

import sys
import time
from collections.abc import Callable
from statistics import median

import psycopg

from benchmarks.fleet import pages
from benchmarks.fleet.client import for_each
from benchmarks.fleet.company import Company
from benchmarks.fleet.reports import report_of
from benchmarks.fleet.services import Services

Figures = dict[str, float]

SAMPLE = 300
BARE_CALLS = 3000
PAGE_ROUNDS = 5


def say(progress: str) -> None:
    print(time.strftime("%H:%M:%S"), progress, file=sys.stderr, flush=True)


def every_few_seconds(what: str) -> Callable[[int], None]:
    return lambda pending: None if int(time.time()) % 20 else say(f"  {what}: {pending:,} jobs pending")


class Measurements:
    def __init__(self, services: Services, company: Company) -> None:
        self.services, self.company, self.client = services, company, company.client

    def reports(self, numbers: range) -> Figures:
        """Add laptops to the fleet, and return the CPU milliseconds of each sort of report."""
        tokens = self.company.enrol(numbers)
        first = {token: report_of(number) for number, token in tokens.items()}
        edited = {token: report_of(number, edit=1) for number, token in tokens.items()}

        def poll(token: str) -> None:
            self.client.send("GET", f"/api/v1/laptop/decisions?since={polled[token]}", token=token)

        figures = {
            "a first report": self._cpu("first reports", lambda: self.company.send(first)) / len(first),
            "a bare view": self._cpu("bare views", self._call_bare_view) / BARE_CALLS,
            "an unchanged report": self._cpu("unchanged", lambda: [self.company.send(first) for _ in range(5)])
            / 5
            / len(first),
            "a report with one change": self._cpu("changed reports", lambda: self.company.send(edited)) / len(edited),
        }
        polled = {token: self.client.api("/laptop/decisions", token=token)["revision"] for token in first}
        return figures | {"a quiet poll": self._cpu("polls", lambda: for_each(poll, polled)) / len(polled)}

    def one_laptop(self, number: int) -> Figures:
        [token] = self.company.enrol(range(number, number + 1)).values()
        costs = [
            self._cpu("", lambda edit=edit: self.company.send({token: report_of(number, edit=edit)}))
            for edit in range(6)
        ]
        return {"one changed laptop, alone": median(costs[1:])}

    def full_rollup(self) -> Figures:
        def group_by() -> None:
            with psycopg.connect(self.services.superuser_url) as database:
                grouped = "SELECT tool_id, count(DISTINCT laptop_id) AS laptops FROM inventory_installation GROUP BY 1"
                database.execute(f"SELECT max(laptops) FROM ({grouped}) AS tools")
            time.sleep(0.2)  # until the server's process has ended and been counted

        return {
            "one GROUP BY": median(self._cpu("", group_by) for _ in range(3)),
            "a full rollup": self._cpu("a full rollup", self.company.roll_up),
        }

    def policy_edit(self, neighbour: Company, round_number: int) -> Figures:
        """Time a page, and another organisation's report, while a policy edit is worked through."""
        [token] = neighbour.enrol(range(round_number, round_number + 1)).values()
        during: Figures = {}

        def edit() -> None:
            rule = {"title": "A house rule", "kind": "mcp_server", "group": "house-rules", "score": 4}
            self.client.api(
                "/policies", {"id": f"rule-{round_number}", "condition": 'facts.package == "@playwright/mcp"', **rule}
            )
            during["a page during an edit"] = _wall(lambda: self.client.send("GET", f"/o/{self.company.slug}/tools"))
            during["a neighbour's report during an edit"] = _wall(
                lambda: (neighbour.send({token: report_of(round_number)}), neighbour.client.wait_until_settled())
            )

        return {"a new policy": self._cpu("a new policy", edit), **during}

    def pages(self) -> Figures:
        """Time each page on an idle server by the wall clock, since the CPU clock is too coarse for one request."""
        say("pages")
        return {
            name: _quickest(lambda path=path: self.client.send("GET", path))
            for name, path in pages.addresses(self.company).items()
        }

    def memory(self) -> Figures:
        say("an export")
        self.client.send("GET", "/api/v1/exports/tools.csv")
        return {f"MiB, {name}": peak for name, peak in self.services.peak_mebibytes().items()}

    def _call_bare_view(self) -> None:
        for_each(lambda _: self.client.send("GET", "/bare"), range(BARE_CALLS))

    def _cpu(self, what: str, work: Callable[[], object]) -> float:
        """Return the CPU milliseconds spent until every score reflects the work."""
        before = self.services.cpu_seconds()
        work()
        self.client.wait_until_settled(every_few_seconds(what))
        spent = {name: seconds - before[name] for name, seconds in self.services.cpu_seconds().items()}
        if what:
            say(f"{what}: " + ", ".join(f"{name} {seconds:.1f} s" for name, seconds in spent.items()))
        return 1000 * sum(spent.values())


def _wall(work: Callable[[], object]) -> float:
    started_at = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started_at)


def _quickest(work: Callable[[], object]) -> float:
    first = _wall(work)
    return first if first > 3000 else min(_wall(work) for _ in range(PAGE_ROUNDS))
