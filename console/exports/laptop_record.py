"""All that is held about one laptop, as plain data, for its user to read.

Each field is named here, so that nothing added elsewhere reaches an employee unnoticed. It leaves out who decided, and
whatever other laptops shaped: a tool's own name, score and first sighting.
"""

from functools import partial
from typing import Any, cast

from console.exports.lazy_json import LazyList
from governance.access_requests import local_tool_names
from governance.models import AccessRequest, Decision, EnforcementResult, LaptopMode
from inventory.models import Change, CopyChange, CredentialCopy, Installation, Laptop, ToolListCopy
from policies.explanations import EvidencedTerm, explain
from policies.models import Finding
from reach.models import AgentReach, Setup
from rollups.queries import selectors
from roster.models import RosterRow
from scoring.blast.combinations import COMBINATION_MEANINGS
from tenants.events import EventType
from tenants.models import AuditEvent

PlainData = dict[str, Any]

_LISTS_AT_ONCE = 10
_LISTED = ("serial_number", "host_name", "owner_name", "owner_email", "group_name")
# Other details stay out: a change of owner names other people.
_GROUPS_OF_EVENT: dict[str, tuple[str, ...]] = {
    EventType.LAPTOP_ENROLLED: ("group",),
    EventType.LAPTOP_MOVED: ("before", "after"),
}


def present_record(laptop: Laptop) -> PlainData:
    """Return what is held about a laptop now. The laptop must carry the annotations of the laptops list."""
    named = laptop.agents.values_list("tool__digest").union(laptop.enforcement_results.values_list("tool__digest"))
    names = local_tool_names(laptop, {digest for (digest,) in named})
    agents = laptop.agents.select_related("tool", "setup", "baseline").order_by("pk")
    agents = agents.defer("setup__stored_footprint", "baseline__stored_footprint")
    requests = laptop.access_requests.select_related("decision").order_by("-pk")
    return {
        "laptop": {
            **_fields(laptop, "name host_name serial_number users os os_version scanner_version"),
            **_fields(laptop, "owner_name owner_email is_replaced"),
            **_fields(laptop, "enrolled_at last_seen_at score incomplete problems left_out"),
            "group": laptop.group.name if laptop.group else None,
            "listed_as": RosterRow.objects.listed().filter(laptop=laptop).values(*_LISTED).first(),
        },
        "collected": {
            **_fields(laptop.organisation, "collects_excerpts repository_owners"),
            "collects_fingerprints": bool(laptop.organisation.fingerprint_key),
        },
        "installations": LazyList(selectors.installations().filter(laptop=laptop), _installation),
        "credentials": LazyList(laptop.credential_copies.select_related("credential").order_by("-pk"), _credential),
        "agents": LazyList(agents, partial(_agent, names)),
        "enforcement": _enforcement(laptop, names),
        "requests": LazyList(requests, _request),
    }


def whole_record(laptop: Laptop) -> PlainData:
    """Return the present record with the laptop's history, its servers' long lists, and all that its agents reach."""
    record = present_record(laptop)
    agents = record["agents"]
    changes = selectors.changes().filter(laptop=laptop).select_related("tool")
    decisions = Decision.objects.filter(laptop=laptop).order_by("-pk")
    events = AuditEvent.objects.filter(action__startswith="laptop.", details__laptop=laptop.pk).order_by("-pk")
    resolved = laptop.installations.exclude(dependencies_source="").select_related("configuration__dependency_set")
    copies = ToolListCopy.objects.filter(installation__laptop=laptop).select_related("installation", "cached")
    copy_changes = laptop.copy_changes.select_related("tool", "before", "after").order_by("-pk")
    return record | {
        "dependencies": LazyList(resolved.order_by("pk"), _dependencies, batch_size=_LISTS_AT_ONCE),
        "tool_lists": LazyList(copies.order_by("pk"), _tool_list, batch_size=_LISTS_AT_ONCE),
        "tool_list_changes": LazyList(copy_changes, _tool_list_change, batch_size=_LISTS_AT_ONCE),
        # One at a time, since each can reach every server on the laptop.
        "agents": LazyList(agents.rows, lambda each: _with_systems(each, agents.as_data(each)), batch_size=1),
        "changes": LazyList(changes, _change),
        "decisions": LazyList(decisions, _decision),
        "events": LazyList(events, _event),
    }


def _installation(installation: Installation) -> PlainData:
    explanation = explain(installation)
    terms = cast(tuple[EvidencedTerm, ...], explanation.terms)
    return {
        **_fields(installation.tool, "kind identity"),
        **_fields(installation, "name user project path line clients enabled_in enabled stale first_seen_at"),
        **_fields(installation, "evaluated score decision depends_on evidence"),
        "origin": installation.origin_kind or None,
        **_fields(installation, "origin_name origin_root dependencies_path"),
        "facts": installation.configuration.facts,
        "findings": [_finding(term.finding) | {"evidence": term.evidence} for term in terms],
        "inconclusive": [_finding(each) for each in explanation.inconclusive],
        "excepted": [_finding(each) for each in explanation.excepted],
    }


def _dependencies(installation: Installation) -> PlainData:
    stored = installation.configuration.dependency_set
    return {
        **_fields(installation, "name user path dependencies_source dependencies_path dependencies_partial"),
        "packages": stored.items if stored else None,
    }


def _tool_list(copy: ToolListCopy) -> PlainData:
    return _fields(copy.installation, "name user") | _fields(copy, "client path partial") | {"tools": copy.cached.items}


def _tool_list_change(change: CopyChange) -> PlainData:
    lists = {"tools_before": change.before.items, "tools_after": change.after.items}
    return _fields(change.tool, "identity") | _fields(change, "at client") | lists


def _credential(copy: CredentialCopy) -> PlainData:
    return {
        "fingerprint": copy.credential.fingerprint,
        **_fields(copy, "kind name user path line first_seen_at removed_at state_label"),
    }


def _finding(finding: Finding) -> PlainData:
    return {"policy": _fields(finding.policy, "key title score why fix"), **_fields(finding, "detail advisories")}


def _agent(names: dict[str, str], agent: AgentReach) -> PlainData:
    return {
        "name": names.get(agent.tool.digest, agent.tool.identity),
        **_fields(agent, "user lower_bound dormant baseline_at grown_at"),
        "radius": _radius(agent.setup) if agent.setup else None,
        "baseline": _radius(agent.baseline),
    }


def _radius(setup: Setup) -> PlainData:
    return {
        **_fields(setup, "level score total runs_unasked"),
        "combinations": {name: COMBINATION_MEANINGS.get(name, name) for name in setup.combination_names},
    }


def _with_systems(agent: AgentReach, data: PlainData) -> PlainData:
    setups = {"radius": agent.setup, "baseline": agent.baseline}
    return data | {
        name: data[name] | {"systems": setup.stored_footprint["systems"]} for name, setup in setups.items() if setup
    }


def _enforcement(laptop: Laptop, names: dict[str, str]) -> PlainData | None:
    if (mode := LaptopMode.objects.filter(laptop=laptop).first()) is None:
        return None
    return {
        "enforcing": mode.enforcing,
        "of_last_report": mode.report_digest == laptop.report_digest,
        "proofs": LazyList(
            laptop.enforcement_results.select_related("tool").order_by("pk"), partial(_enforcement_result, names)
        ),
        "guardrails": LazyList(
            laptop.guardrail_results.order_by("pk"), lambda result: _fields(result, "guardrail client state detail")
        ),
    }


def _enforcement_result(names: dict[str, str], result: EnforcementResult) -> PlainData:
    return {
        "name": names.get(result.tool.digest, result.tool.identity),
        **_fields(result.tool, "kind identity"),
        **_fields(result, "action client state detail"),
    }


def _request(request: AccessRequest) -> PlainData:
    return {
        **_fields(request, "kind identity tool_digest name reason created_at state answer answered_at"),
        "allow": _fields(request.decision, "is_in_force expires_at ended_at") if request.decision else None,
    }


def _change(change: Change) -> PlainData:
    return {
        **_fields(change.tool, "kind identity"),
        **_fields(change, "at action name path"),
        "facts_before": change.before.facts if change.before else None,
        "facts_after": change.after.facts if change.after else None,
    }


def _decision(decision: Decision) -> PlainData:
    return _fields(decision, "kind target covers_paths versions action overrides reason created_at expires_at ended_at")


def _event(event: AuditEvent) -> PlainData:
    groups = {name: event.details[name] for name in _GROUPS_OF_EVENT.get(event.action, ()) if name in event.details}
    return _fields(event, "at action") | groups


def _fields(row: object, names: str) -> PlainData:
    return {name: getattr(row, name) for name in names.split()}
