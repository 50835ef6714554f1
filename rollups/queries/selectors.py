"""Tools, laptops, policies and groups, each beside its stored totals and worst first.

These are functions and not QuerySet methods because their models belong to packages that know nothing of totals.
"""

from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from governance.models import Decision, Review
from governance.resolution import decided_tools, with_company_decision, with_decision
from inventory.models import Change, Configuration, Installation, Kind, Laptop, Tool, bulky_laptop_fields
from jobs.models import Backlog
from policies.engine import Outcome
from policies.findings import policies_in
from policies.models import Finding, FindingException, FindingExceptionQuerySet, Policy
from rollups.models import CompanyRisk, GroupTotal, LaptopRisk
from rollups.totals.company import group_risks
from roster.coverage import silent_before
from scoring.laptop_risk import LaptopArithmetic, laptop_risk
from tenants.models import Group

WORST_FIRST = (F("recommends_block").desc(), F("score").desc(nulls_last=True))


def tools() -> QuerySet[Tool]:
    """Return every tool that was ever seen, with its score, laptop count and company-wide decision."""
    return (
        with_company_decision(Tool.objects.select_related("risk"))
        .annotate(
            score=F("risk__score"),
            recommends_block=Coalesce("risk__recommends_block", False),
            laptop_count=Coalesce("risk__laptop_count", 0),
            incomplete_count=Coalesce("risk__incomplete_count", 0),
        )
        .defer("risk__holdings")
        .order_by("-risk__rank", "-risk__laptop_count", "pk")
    )


def installed_tools() -> QuerySet[Tool]:
    return tools().filter(risk__isnull=False)


def governed(candidates: QuerySet[Tool]) -> QuerySet[Tool]:
    """Keep the tools that have a decision for the whole company."""
    return decided_tools(candidates).filter(Q(decision__isnull=False))


def beyond_allowed_versions() -> QuerySet[Configuration]:
    """Return the configurations that a laptop has undecided because its allows are for other versions."""
    allows = Decision.objects.allows().on_some_versions()
    if not allows.exists():
        return Configuration.objects.none()
    in_scope = allows.for_outer_tool("tool__").ranked(laptop=OuterRef("laptop"), group=OuterRef("laptop__group"))
    undecided = Installation.objects.filter(Exists(in_scope), ~Exists(Decision.objects.ranked_for_outer_installation()))
    return Configuration.objects.filter(
        # Spares a look at each installation of the versions that all may have.
        ~Exists(Decision.objects.for_outer_tool("tool__", reported_by="").ranked()),
        Exists(undecided.filter(configuration=OuterRef("pk"))),
        tool__in=Tool.objects.filter(allows.named_tools_filter()),
    )


def reviews() -> QuerySet[Review]:
    """Return the reopened allows."""
    return (
        Review.objects.reopened()
        .select_related("tool", "decision__group", "decision__laptop")
        .defer(*bulky_laptop_fields("decision__laptop__"))
        .annotate(score=F("tool__risk__score"), recommends_block=Coalesce("tool__risk__recommends_block", False))
        .order_by(*WORST_FIRST, "reopened_at", "pk")
    )


def laptops() -> QuerySet[Laptop]:
    return (
        Laptop.objects.select_related("group")
        .defer(*bulky_laptop_fields())
        .annotate(
            score=F("risk__score"),
            recommends_block=Coalesce("risk__recommends_block", False),
            incomplete=Coalesce("risk__incomplete", Q(retired_at=None)),
            tool_count=Coalesce("risk__tool_count", 0),
            is_silent=_is_silent(),
        )
        .order_by("-risk__rank", "pk")
    )


def _is_silent() -> Q:
    return Q(retired_at=None, last_seen_at__lt=silent_before())


def groups() -> QuerySet[Group]:
    counted = GroupTotal.objects.filter(group_id=OuterRef("pk")).values("laptop_count")
    return Group.objects.annotate(laptop_count=Coalesce(Subquery(counted), 0)).order_by("key")


def kinds_on(laptop: Laptop) -> dict[Kind, int]:
    """Count a laptop's installations of each kind that it has."""
    counts = dict(laptop.installations.values_list("tool__kind").annotate(Count("pk")))
    return {kind: counts[kind] for kind in Kind if kind in counts}


def laptop_arithmetic(laptop: Laptop) -> LaptopArithmetic[Policy]:
    """Work out a laptop's score again from the policies that it fails, to show how it adds up."""
    policies = Policy.objects.filter(laptop_failures__laptop=laptop).in_bulk()
    signatures = LaptopRisk.objects.filter(laptop=laptop).values_list("signature", flat=True).first() or ""
    return laptop_risk(policies_in(each, policies) for each in signatures.split(","))


def installations() -> QuerySet[Installation]:
    decided_on: QuerySet[Installation] = with_decision(
        Installation.objects.select_related("laptop", "tool", "configuration", "origin")
    )
    return (
        decided_on.defer(*bulky_laptop_fields("laptop__"))
        .prefetch_related("configuration__findings__policy")
        .annotate(
            score=F("configuration__evaluation__score"),
            recommends_block=Coalesce("configuration__evaluation__recommends_block", False),
            evaluated=Q(configuration__evaluation__isnull=False),
        )
        .order_by("-enabled", *WORST_FIRST, "pk")
    )


def ranked_installations(tool: Tool) -> QuerySet[Installation]:
    """Return a tool's installations in the order of `installations`, without its joins: it may be on every laptop."""
    to_block = Coalesce("configuration__evaluation__recommends_block", False).desc()
    worst = F("configuration__evaluation__score").desc(nulls_last=True)
    return Installation.objects.filter(configuration__tool=tool).order_by("-enabled", to_block, worst, "pk")


def failing(candidates: QuerySet[Installation], policy: Policy) -> QuerySet[Installation]:
    return candidates.filter(configuration__findings__policy=policy, configuration__findings__outcome=Outcome.FAILED)


def worst_installation(candidates: QuerySet[Installation], tool: Tool) -> Installation | None:
    """Return the installation that gives a tool its score or, if all are switched off, the worst of those."""
    ranking = Installation.objects.filter(configuration__tool=tool).order_by(
        "-enabled", F("configuration__evaluation__score").desc(nulls_last=True), "pk"
    )
    return candidates.filter(pk__in=ranking.values("pk")[:1]).first()


def failing_tools(policy: Policy) -> QuerySet[Tool]:
    """Return the tools that fail a policy, those on the most laptops first."""
    failing_it = tools().filter(failures__policy=policy).annotate(failing_count=F("failures__laptop_count"))
    return failing_it.order_by("-failing_count", "pk")


def failing_laptops(policy: Policy) -> QuerySet[Laptop]:
    return laptops().filter(failures__policy=policy).alias(rank=F("failures__rank")).order_by("-rank", "pk")


def changes() -> QuerySet[Change]:
    """Return the changes on laptops, newest first. A newer scanner's reading of the same files is no change."""
    real = Change.objects.exclude(by_upgrade=True, action=Change.Action.CHANGED)
    return real.select_related("laptop", "before", "after").defer(*bulky_laptop_fields("laptop__")).order_by("-pk")


def policies() -> QuerySet[Policy]:
    return Policy.objects.annotate(
        tool_count=Coalesce("total__tool_count", 0),
        laptop_count=Coalesce("total__laptop_count", 0),
        score_reduction=F("total__score_reduction"),
        has_errors=Exists(policy_errors().filter(policy=OuterRef("pk"))),
    ).order_by(*WORST_FIRST, "-laptop_count", "key")


def failed_policies() -> QuerySet[Policy]:
    """Return the failed policies in the order to fix them."""
    order = ("-recommends_block", F("score_reduction").desc(nulls_last=True), "-score", "-total__laptop_count", "key")
    return policies().filter(total__isnull=False).order_by(*order)


def policy_errors() -> QuerySet[Finding]:
    """Return the findings where a policy could not be run on something that a laptop has."""
    installed = Installation.objects.filter(configuration=OuterRef("configuration"))
    return Finding.objects.filter(Exists(installed), outcome=Outcome.ERROR)


def exceptions() -> FindingExceptionQuerySet:
    """Return the exceptions, those in force first and the soonest to end leading."""
    newest_ended = F("ended_at").desc(nulls_first=True)
    return FindingException.objects.select_related("tool", "policy").order_by(newest_ended, "expires_at", "pk")


@dataclass(frozen=True)
class CompanyStatus:
    backlog: Backlog
    risk: CompanyRisk
    silent_laptops: int


def company_status(backlog: Backlog) -> CompanyStatus:
    """Read the company's risk after its backlog, so that the totals are at least as fresh as that says."""
    return CompanyStatus(
        backlog, CompanyRisk.objects.current() or CompanyRisk(), Laptop.objects.filter(_is_silent()).count()
    )


@dataclass(frozen=True)
class GroupRollup:
    # None for the laptops that are in no group.
    group: Group | None
    risk: CompanyRisk


def groups_worst_first() -> list[GroupRollup]:
    risks = group_risks()
    rollups = [GroupRollup(group, risks.get(group.pk) or CompanyRisk()) for group in Group.objects.all()]
    if None in risks:
        rollups.append(GroupRollup(None, risks[None]))
    return sorted(rollups, key=_badness, reverse=True)


def _badness(rollup: GroupRollup) -> tuple[bool, Decimal, int]:
    return rollup.risk.block_recommended > 0, rollup.risk.score or Decimal(0), rollup.risk.laptop_count
