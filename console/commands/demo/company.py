"""Plays the generated fleet's month through the scanner and the pipeline. Nothing on this machine is scanned."""

import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cache, partial
from itertools import chain, count
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from campaigns.models import Campaign, Target
from console.commands.demo.files import write_files
from console.commands.demo.fleet import DAYS, FIX_COMMITTED, FLEET_SIZE, DemoLaptop, generate_fleet
from console.commands.demo.homes import Habits, home_files
from console.commands.demo.security_team import (
    ask_laptop_owners,
    ask_repository_owner,
    assess_an_agent,
    close_campaigns,
    enforce_decisions,
    follow_campaigns,
    import_owners,
    make_decisions,
    name_repository_owners,
)
from governance.models import Decision
from inventory.enrolment import enrol
from inventory.ingest import ingest
from inventory.models import Laptop, Tool
from jobs.models import Job
from policies.definitions import PolicyDefinition
from policies.editing import create_policy
from policies.exceptions import make_exception
from policies.models import FindingException
from reach.models import AgentReach
from reach.tool_lists import supply
from rollups.models import Cause, ToolFailure
from rollups.organisations import create_organisation
from rollups.pipeline import run_stage
from rollups.totals.company import score_company
from rollups.trends.recording import record_trends
from roster.coverage import recount_coverage
from scanner.report import Device, to_json
from scanner.scanning.scan import scan
from scanner.target import ScanTarget
from tenants.context import tenant
from tenants.groups import get_or_create_group
from tenants.models import Event, Organisation, Token
from tenants.tokens import issue_token, revoke_token

SLUG = "demo"

_ACTOR = "demo"
_OS_VERSIONS = {"macos": "26.1", "windows": "10.0.26100", "linux": "Ubuntu 24.04"}
_OWN_POLICY = PolicyDefinition(
    key="payments-from-a-laptop",
    title="Server reaches the payments system",
    kind="mcp_server",
    group="house-rules",
    score=Decimal("5.0"),
    condition='facts.env_names.exists(name, name.startsWith("PAYMENTS_"))',
    why="Our rules allow access to payments only from the audited jump host.",
    fix="Remove the server, and ask the finance team for a report instead.",
)
_WIKI_TOOLS = [
    {"name": "search_pages", "description": "Searches the company's wiki."},
    {"name": "get_page", "description": "Returns a wiki page."},
    {"name": "update_page", "description": "Replaces the text of a wiki page."},
]


@transaction.atomic
def load_demo() -> None:
    """Add the demo company in one transaction, unless there is one."""
    if Organisation.objects.filter(is_demo=True).exists():
        return
    slugs = chain([SLUG], (f"{SLUG}-{number}" for number in count(2)))
    slug = next(slug for slug in slugs if not Organisation.objects.filter(slug__iexact=slug).exists())
    organisation = create_organisation(slug, "Demo company", actor=_ACTOR, is_demo=True)
    print(f"Generating and scanning the demo company's {FLEET_SIZE} laptops...", file=sys.stderr, flush=True)
    fleet, now = generate_fleet(), timezone.now()
    with tenant(organisation.pk):
        tokens = {
            team: issue_token(
                Token.Kind.ENROL, actor=_ACTOR, label="Demo laptops", group=get_or_create_group(team, actor=_ACTOR)
            ).token
            for team in sorted({laptop.team for laptop in fleet})
        }
    for days_ago in range(DAYS, -1, -1):
        then = now - timedelta(days=days_ago)
        with tenant(organisation.pk):
            for laptop in fleet:
                if days_ago in laptop.reports:
                    _report(laptop, laptop.reports[days_ago], tokens[laptop.team], then)
            if days_ago in _TEAMS_WORK:
                _TEAMS_WORK[days_ago]()
        _run_pipeline(organisation)
        with tenant(organisation.pk):
            follow_campaigns(ago=now - then)
            score_company(then.date())
            _backdate(since=now, to=then)
        record_trends(organisation.pk, then)
    with tenant(organisation.pk):
        for token in tokens.values():
            revoke_token(token, actor=_ACTOR)
        for laptop in (each for each in fleet if 0 in each.reports):
            enforce_decisions(
                Laptop.objects.get(name=laptop.name),
                _scan(laptop.name, laptop.reports[0], organisation.fingerprint_key),
            )
        for wiki in Tool.objects.filter(name="wiki"):
            supply(wiki, json.dumps(_WIKI_TOOLS).encode(), actor=_ACTOR)
        close_campaigns(_ACTOR)
        recount_coverage()
    _run_pipeline(organisation)
    record_trends(organisation.pk, timezone.now())
    _scan.cache_clear()


def _except_a_finding() -> None:
    for failure in ToolFailure.objects.filter(tool__name="notes", policy__key="fl.mcp.unpinned-source"):
        reason = "Its default branch is protected, and only our platform team can push to it."
        make_exception(failure.tool, failure.policy, reason, timezone.now() + timedelta(days=90), actor=_ACTOR)


# What the security team did, by how many days ago.
_TEAMS_WORK: dict[int, Callable[[], None]] = {
    19: partial(create_policy, _OWN_POLICY, actor=_ACTOR),
    17: partial(name_repository_owners, _ACTOR),
    FIX_COMMITTED: partial(ask_repository_owner, _ACTOR),
    11: partial(import_owners, _ACTOR),
    10: partial(ask_laptop_owners, _ACTOR),
    9: partial(make_decisions, _ACTOR),
    5: _except_a_finding,
    3: partial(assess_an_agent, _ACTOR),
}


def _backdate(since: datetime, to: datetime) -> None:
    """Move what took its time from the clock to the day being played. The audit log cannot be changed."""
    AgentReach.objects.filter(baseline_at__gt=since).update(baseline_at=to)
    AgentReach.objects.filter(grown_at__gt=since).update(grown_at=to)
    Decision.objects.filter(created_at__gt=since).update(created_at=to)
    FindingException.objects.filter(created_at__gt=since).update(created_at=to)
    Campaign.objects.filter(created_at__gt=since).update(created_at=to)
    Target.objects.filter(fixed_at__gt=since).update(fixed_at=to)
    Cause.objects.filter(first_seen_at__gt=since).update(first_seen_at=to)
    Event.objects.filter(at__gt=since).update(at=to)


def _run_pipeline(organisation: Organisation) -> None:
    for stage in Job.Stage:
        while run_stage(organisation.pk, stage):
            pass


def _report(laptop: DemoLaptop, habits: Habits, token: Token, then: datetime) -> None:
    enrolled = Laptop.objects.filter(name=laptop.name).first() or enrol(token, laptop.name, now=then)[0]
    ingest(enrolled.pk, _scan(laptop.name, habits, token.organisation.fingerprint_key), now=then)


@cache
def _scan(host_name: str, habits: Habits, key: str) -> bytes:
    with tempfile.TemporaryDirectory(prefix="fleetlens-demo-") as home:
        write_files(Path(home), home_files(habits))
        report = scan(ScanTarget(home=Path(home), os=habits.os, user=habits.user, fingerprint_key=key))
    device = Device(host_name, f"DEMO{habits.seed:06}", _OS_VERSIONS[habits.os])
    return to_json(replace(report, device=device)).encode()
