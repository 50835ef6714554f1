"""What is measured, in order. The tests' tables of routes and pages are held complete against the URL conf."""

import gzip
import json
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import msgspec
from django.conf import settings
from django.core.management import call_command

from console.celery import app
from scanner.report import MAX_PROBLEMS, MAX_REPORT_BYTES, MAX_REPORT_VALUES, count_values
from tenants.isolation import disconnect
from tests.console import test_api_access, test_page_access
from tests.support.company import Company, call, policy
from tests.support.filled_company import fill
from tests.support.heavy_laptop import enforcement_report_for, heavy_report, reads, restrict_everything, size_of

LAPTOP = "acme-2"

Step = tuple[str, Callable[[], object]]


def steps(folder: Path, tools: int, mix: str) -> Iterator[Step]:
    """Yield the steps to measure. Each must have run before the next is asked for."""
    settings.ALLOWED_HOSTS.append("testserver")
    app.loader.import_default_modules()
    call_command("migrate", verbosity=0)
    company = Company("acme", SimpleNamespace(mktemp=lambda name: Path(tempfile.mkdtemp(dir=folder))))
    ids = fill(company, (1, 2)) | {"enrolment_secret": company.token("enrol")}
    company.browser("admin")
    token = company.laptop_token(LAPTOP)
    link = call("GET", "/laptop/decisions", token).json()["link"]
    agents = company.rows(f"/blast-radii?laptop={ids['laptop']}")
    ids["agent"] = next(each["id"] for each in agents if each["name"] == "Claude Code")

    def stored(name: str, request: Callable[[], Any]) -> Iterator[Step]:
        yield name, partial(_answered, request)
        yield f"The worker, after: {name}", partial(_work, company)

    yield from stored("A first report", partial(_send, token, _report(folder, tools, mix, "1.0.0")))
    restrict_everything(company)
    yield "The worker, after: Defaults for every level", partial(_work, company)
    yield "The laptop's decisions", partial(_answered, partial(call, "GET", "/laptop/decisions", token))
    enforcement_report = _elsewhere(_enforcement_report, folder, token)
    yield from stored(
        "Its enforcement report", lambda: call("POST", "/laptop/enforcement", token, enforcement_report.read_bytes())
    )
    every_skill = policy("no-shell", "facts.shell_unasked", kind="skill")
    yield from stored("A policy that every skill fails", partial(company.call, "POST", "/policies", every_skill))

    for path, read in reads(company, ids, link):
        yield f"GET {path}", partial(_answered, read)
    yield from _writes(company, ids)

    yield from stored("A report that changes every tool", partial(_send, token, _report(folder, tools, mix, "2.0.0")))
    yield from stored("Deleting the laptop", partial(company.call, "DELETE", f"/laptops/{ids['laptop']}"))


def _writes(company: Company, ids: dict[str, Any]) -> Iterator[Step]:
    """Yield the write requests to measure. Each is rolled back."""
    for method, route, who, _ in test_api_access.ROUTES:
        if method != "GET":
            own = {"laptop": company.laptop_token(LAPTOP), "enrol": company.token("enrol")}
            request = partial(test_api_access.attempt, method, route, own.get(who, company.token(role="admin")), ids)
            yield f"{method} /api/v1{route}", partial(_answered, request)
    for method, page, *_ in test_page_access.PAGES:
        if method != "get":
            path = f"/o/{company.slug}/{page.format(**ids)}"
            yield (
                f"POST {path}",
                partial(_answered, partial(test_page_access.attempt, company.browser("admin"), method, path)),
            )


def _answered(request: Callable[[], Any]) -> str:
    response = request()
    if response.status_code in (413, 429) or response.status_code >= 500:
        raise RuntimeError(response.content)
    return f"{response.status_code}, {size_of(response):,} bytes"


def _work(company: Company) -> None:
    """Run the pending jobs in this process, as the embedded worker does."""
    while True:
        risk = company.get("/risk")
        if risk["failed"]:
            raise RuntimeError("Some work was set aside.")
        for task in settings.PERIODIC_TASKS:
            app.tasks[task].apply(throw=True)
        if not risk["pending"]:
            return


def _report(folder: Path, tools: int, mix: str, version: str) -> Path:
    return _elsewhere(_write_report, folder / version, tools, mix)


def _send(token: str, report: Path) -> Any:
    return call("POST", "/reports", token, report.read_bytes(), HTTP_CONTENT_ENCODING="gzip")


def _elsewhere(write: Callable[..., Path], *args: object) -> Path:
    """Call `write` in another process, so that a laptop's work does not count towards the server's memory."""
    disconnect()
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(write, *args).result()


def _write_report(home: Path, tools: int, mix: str) -> Path:
    report = heavy_report(home, tools=tools, problems=MAX_PROBLEMS, mix=mix, version=home.name)
    while len(body := msgspec.json.encode(report)) > MAX_REPORT_BYTES or count_values(body) > MAX_REPORT_VALUES:
        del report["tools"][-100:]
    print(f"{'':10}  The next report has {len(report['tools']):,} tools, in {len(body):,} bytes.", flush=True)
    (file := home / "report").write_bytes(gzip.compress(body, 1))
    return file


def _enforcement_report(folder: Path, token: str) -> Path:
    (file := folder / "enforcement.json").write_text(
        json.dumps(enforcement_report_for(call("GET", "/laptop/decisions", token).json()))
    )
    return file
