"""Access requests: employees ask for what is restricted or not approved on their laptop, and analysts answer."""

import re
from collections.abc import Set
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import chain
from urllib.parse import unquote

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from governance.decisions import DecisionTarget, DecisionTerms, decide, draft_decision
from governance.enforcement.polls import DEFAULT_REASON, decisions_by_tool
from governance.guardrails.approvals import is_approved
from governance.guardrails.unapproved import unapproved_installations
from governance.models import AccessRequest, Decision, Guardrail, GuardrailMode
from inventory.digests import tool_digest
from inventory.models import Kind, Laptop
from jobs.locks import lock_pipeline
from scanner.decisions import ALLOW, BLOCK, WARN, LaptopDecision
from scanner.launch.launch import remote_identity
from scanner.launch.unwrap import unwrap
from scanner.launch.words import split_words
from scanner.normalise.paths import Paths
from scanner.redaction import redact_args
from tenants import audit
from tenants.events import EventType

#: Access requests from one laptop in 24 hours.
DAILY_LIMIT = 10
_OBSERVED_REASON = "It runs for now. The company is preparing to let only approved tools of this kind run."
# No `*`, which would pass for a prefix with whoever answers.
_ADDRESS_OR_PACKAGE = re.compile(r"(pkg:\w+/|remote:(\w|\[[\da-f:]+\]))[^#*\s]*")
_GRANT_REASON = "Access was asked for, and granted."


@dataclass(frozen=True)
class Restriction:
    """A warning or block on one laptop, as its employee's page shows it."""

    decision: LaptopDecision
    digest: str
    name: str
    # False for an extension that is blocked ahead, and that this laptop has never had.
    has_had_it: bool

    @property
    def kind_label(self) -> str:
        return Kind(self.decision.kind).label

    @property
    def is_default(self) -> bool:
        return self.decision.reason == DEFAULT_REASON

    @property
    def is_only_observed(self) -> bool:
        return self.decision.reason == _OBSERVED_REASON

    def is_named(self, part: str) -> bool:
        names = (self.name, self.decision.identity, *(entry.name for entry in self.decision.only))
        return any(part.casefold() in name.casefold() for name in names)


def restrictions_on(laptop: Laptop) -> list[Restriction]:
    """List the blocks on a laptop, and then its warnings and what a guardrail that only observes would stop."""
    decisions = [each for each in decisions_by_tool(laptop) if each.action != ALLOW]
    restricted = {(each.kind, each.identity) for each in decisions}
    decisions += [LaptopDecision(*tool, WARN, _OBSERVED_REASON) for tool in sorted(_observed(laptop) - restricted)]
    digests = [tool_digest(each.kind, each.identity) for each in decisions]
    names = local_tool_names(laptop, set(digests))
    restrictions = []
    for decision, digest in zip(decisions, digests, strict=True):
        name = decision.only[0].name if decision.only else names.get(digest, decision.identity)
        restrictions.append(Restriction(decision, digest, name, has_had_it=digest in names))
    return sorted(restrictions, key=lambda each: (each.decision.action != BLOCK, each.name.casefold()))


def _observed(laptop: Laptop) -> set[tuple[str, str]]:
    alone = Laptop.objects.filter(pk=laptop.pk)
    return {
        tool
        for tool_type in Guardrail.objects.modes().names(GuardrailMode.OBSERVE, laptop.group_id)
        for tool in unapproved_installations(tool_type, alone).values_list("tool__kind", "tool__identity")
    }


def local_tool_names(laptop: Laptop, digests: Set[str]) -> dict[str, str]:
    """Return, by digest, a laptop's own names for tools that it has or had.

    A `Tool`'s name may be another employee's label.
    """
    earlier = laptop.changes.values_list("tool__digest", "name").distinct().order_by("name")
    present = laptop.installations.values_list("tool__digest", "name").order_by("-pk")
    return {digest: name for digest, name in chain(earlier.iterator(), present.iterator()) if digest in digests}


def request_access(laptop: Laptop, digest: str, reason: str) -> AccessRequest:
    """Store an employee's request for the restricted tool with this digest."""
    wanted = next((each for each in restrictions_on(laptop) if each.digest == digest), None)
    if wanted is None:
        raise ValidationError("That tool is not blocked or warned about on this laptop, so there is no need to ask.")
    return _store(laptop, DecisionTarget(wanted.decision.kind, wanted.decision.identity), wanted.name, reason)


def request_server(laptop: Laptop, launch: str, reason: str) -> AccessRequest:
    """Store a request for a server by its address or command, since a client may refuse to add an unlisted one.

    Only its identity is kept, for the command may hold a credential.
    """
    identity = _identity_of(launch)
    if Guardrail.objects.modes().mode(Kind.MCP_SERVER, laptop.group_id) != GuardrailMode.ENFORCE:
        raise ValidationError("Servers need no approval on this laptop, so there is no need to ask.")
    if not (_ADDRESS_OR_PACKAGE.fullmatch(identity) and identity.isprintable()):
        raise ValidationError(
            "Give the server's address, such as https://mcp.example.com/mcp, or a command that starts a package, "
            "such as npx -y notes-mcp."
        )
    if is_approved(Kind.MCP_SERVER, identity, laptop):
        raise ValidationError(
            "That server is already approved for this laptop. If your client will not add it, write it into the "
            "client's settings file, and it starts after the next scan."
        )
    return _store(laptop, DecisionTarget(Kind.MCP_SERVER, identity), unquote(identity.partition(":")[2]), reason)


def _identity_of(launch: str) -> str:
    words = split_words(launch)
    if len(words) == 1 and re.match(r"(?i)(http|ws)s?://", words[0]):
        return remote_identity(words[0], ".")
    return unwrap([*redact_args(words)], ".", {}, Paths(None)).identity if words else ""


@transaction.atomic
def _store(laptop: Laptop, target: DecisionTarget, name: str, reason: str) -> AccessRequest:
    # A laptop's requests take turns, so that the limits hold.
    Laptop.objects.select_for_update(no_key=True).only("pk").get(pk=laptop.pk)
    digest = tool_digest(target.kind, target.identity)
    if laptop.access_requests.open().filter(tool_digest=digest).exists():
        raise ValidationError("A request for that tool is already waiting for an answer.")
    if laptop.access_requests.filter(created_at__gt=timezone.now() - timedelta(days=1)).count() >= DAILY_LIMIT:
        raise ValidationError(f"A laptop can send {DAILY_LIMIT} requests in 24 hours. Try again tomorrow.")
    request = laptop.access_requests.create(
        kind=target.kind, identity=target.identity, tool_digest=digest, name=name, reason=reason
    )
    audit.record(
        f"laptop {laptop}", EventType.ACCESS_REQUESTED, request, request=request.pk, laptop=laptop.pk, reason=reason
    )
    return request


@transaction.atomic
def answer_request(
    request: AccessRequest, *, grant: bool, reason: str = "", expires_at: datetime | None = None, actor: str
) -> None:
    """Grant a request, which allows the tool on that laptop, or decline it."""
    # Two analysts take turns, and the second finds it answered. No block can arrive between the check and the allow.
    lock_pipeline()
    request.refresh_from_db()
    if not request.is_open:
        raise ValidationError(f"{request.answered_by} has already {request.state} this request.")
    if grant:
        request.decision = _allow(request, reason, expires_at, actor)
    elif not reason:
        raise ValidationError({"reason": "Say why it is declined. The employee will read it."})
    request.state = AccessRequest.State.GRANTED if grant else AccessRequest.State.DECLINED
    request.answer, request.answered_by, request.answered_at = reason, actor, timezone.now()
    request.save()
    event = EventType.ACCESS_GRANTED if grant else EventType.ACCESS_DECLINED
    audit.record(actor, event, request, request=request.pk, laptop=request.laptop_id, reason=reason)


def _allow(request: AccessRequest, reason: str, expires_at: datetime | None, actor: str) -> Decision:
    target = DecisionTarget(request.kind, request.identity)
    terms = DecisionTerms(ALLOW, reason or _GRANT_REASON, laptop=request.laptop, expires_at=expires_at)
    replaced = draft_decision(target, terms, actor=actor).would_replace()
    if block := request.decisions().filter(overrides=True).exclude(pk__in=replaced).first():
        raise ValidationError(
            f"Granting would change nothing: the block of {block.target} for {block.scope} overrides narrower "
            f"decisions. Its reason: {block.reason}"
        )
    return decide(target, terms, actor=actor)
