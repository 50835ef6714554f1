"""The findings that a safe setting would end, and on which laptops."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from governance.guardrails.statuses import TOO_OLD
from governance.guardrails.unapproved import laptops_in_scope
from governance.models import Guardrail, GuardrailMode, Hold
from governance.models.guardrails import GuardrailModes
from inventory.models import Installation, Laptop
from policies.models import Policy
from rollups.causes import cause_of
from rollups.models import Cause
from rollups.queries.guardrail_forecast import Forecast, Prospect, Row, can_change
from scanner.enforcement.guardrails.safe_settings import SAFE_SETTINGS
from tenants.models import Group

HELD = "An admin holds it at observe."
NOT_ENFORCING = "Its scanner does not run with --enforce."
IN_PART = "The setting ends some of these findings, but another remains or takes their place."
_OWN_MODE = {
    GuardrailMode.OFF.value: "Its group has the setting off, whatever the company has.",
    GuardrailMode.ENFORCE.value: "Its group has the setting on already.",
}


class EndedFindings(NamedTuple):
    policy: Policy
    # The laptops that would no longer fail it.
    laptop_count: int
    # Those that fail it now.
    failing_count: int


class OfferedLaptop(NamedTuple):
    id: int
    name: str
    group_id: int | None
    # Why it would apply no safe setting. Empty if it would.
    obstacle: str


class NotFixed(NamedTuple):
    reason: str
    laptops: list[OfferedLaptop]


class GuardrailOffer(NamedTuple):
    """A safe setting that would end findings, were the company to turn it on."""

    name: str
    title: str
    meaning: str
    fixed: list[OfferedLaptop]
    # The commonest reason first.
    not_fixed: list[NotFixed]

    @property
    def failing_count(self) -> int:
        return len(self.fixed) + sum(len(each.laptops) for each in self.not_fixed)


def findings_ended_by(name: str, group: Group | None = None) -> list[EndedFindings]:
    """List the policies whose findings a setting can end, for a group or the company. Worst first."""
    failed = Policy.objects.filter(total__laptop_count__gt=0).order_by("-recommends_block", "-score", "key")
    policies = [policy for policy in failed if can_change(name, policy)]
    in_scope = laptops_in_scope(name, group, Guardrail.objects.modes())
    prospects = _by_laptop(Forecast(Installation.objects.filter(laptop__in=in_scope), policies).under(name))
    counts = Counter[Policy]()
    for of_laptop in (prospects[laptop.id] for laptop in _laptops(in_scope) if not laptop.obstacle):
        left = {policy for each in of_laptop for policy in (each.before if each.obstacle else each.after)}
        counts.update({policy for each in of_laptop for policy in each.before} - left)
    ends = {policy for of_laptop in prospects.values() for each in of_laptop for policy in each.before - each.after}
    failing = Counter(
        policy for of_laptop in prospects.values() for policy in {one for each in of_laptop for one in each.before}
    )
    return [EndedFindings(policy, counts[policy], failing[policy]) for policy in policies if policy in ends]


def offers_for_policy(policy: Policy) -> list[GuardrailOffer]:
    """List the safe settings that are not on, and that would end a policy's findings."""
    modes = Guardrail.objects.modes()
    if not (names := _candidates([policy], modes)):
        return []
    laptops = Laptop.objects.filter(pk__in=policy.laptop_failures.values("laptop"))
    return list(_offers(names, Forecast(Installation.objects.all(), [policy]), laptops, modes, lambda *_: True))


def offers_for_cause(cause: Cause) -> list[GuardrailOffer]:
    """List those that would end a cause's. It is not fixed while its file fails any policy of its risk group."""
    modes = Guardrail.objects.modes()
    if not (names := _candidates(Policy.objects.filter(pk__in=cause.findings.values("policy")), modes)):
        return []
    laptops = Laptop.objects.filter(pk__in=cause.findings.values("laptop"))
    installations = Installation.objects.filter(laptop__in=laptops, tool__in=cause.findings.values("tool"))
    forecast = Forecast(installations, Policy.objects.filter(group=cause.group, enabled=True), placed=True)

    def is_of_cause(row: Row, policy: Policy) -> bool:
        return cause_of(row, policy).digest == cause.digest

    return list(_offers(names, forecast, laptops, modes, is_of_cause))


def _candidates(policies: Collection[Policy], modes: GuardrailModes) -> list[str]:
    not_on = (name for name in SAFE_SETTINGS if modes.mode(name) != GuardrailMode.ENFORCE)
    return [name for name in not_on if any(can_change(name, policy) for policy in policies)]


def _offers(
    names: list[str],
    forecast: Forecast,
    failing: QuerySet[Laptop],
    modes: GuardrailModes,
    counts: Callable[[Row, Policy], bool],
) -> Iterator[GuardrailOffer]:
    """Yield an offer for each setting that ends a finding which `counts`, or would but for a laptop's obstacle."""

    def narrowed(prospect: Prospect) -> Prospect:
        kept = {policy for policy in prospect.before | prospect.after if counts(prospect.row, policy)}
        return prospect._replace(before=prospect.before & kept, after=prospect.after & kept)

    laptops = _laptops(failing)
    for name in names:
        prospects = _by_laptop(each for each in map(narrowed, forecast.under(name)) if each.before)
        own_modes, by_reason, ends_any = modes.by_group(name), defaultdict(list), False
        for laptop in (laptop for laptop in laptops if laptop.id in prospects):
            own_mode = own_modes.get(laptop.group_id or 0, "")
            ends_any |= own_mode != GuardrailMode.ENFORCE and any(map(_ends_any, prospects[laptop.id]))
            by_reason[_why_not(prospects[laptop.id]) or _OWN_MODE.get(own_mode) or laptop.obstacle].append(laptop)
        if ends_any:
            fixed, setting = by_reason.pop("", []), SAFE_SETTINGS[name]
            not_fixed = sorted(map(NotFixed._make, by_reason.items()), key=lambda each: -len(each.laptops))
            yield GuardrailOffer(name, setting.title, setting.meaning, fixed, not_fixed)


def _ends_any(prospect: Prospect) -> bool:
    return not prospect.before <= prospect.after


def _why_not(prospects: list[Prospect]) -> str:
    """Say why one of a laptop's installations would still fail, or return "" if none would."""
    reasons = (IN_PART if _ends_any(each) else each.reason for each in prospects if each.after)
    return min(reasons, default="") or max(each.obstacle for each in prospects)


def _by_laptop(prospects: Iterable[Prospect]) -> dict[int, list[Prospect]]:
    grouped = defaultdict(list)
    for prospect in prospects:
        grouped[prospect.row["laptop"]].append(prospect)
    return grouped


def _laptops(laptops: QuerySet[Laptop]) -> list[OfferedLaptop]:
    held = set(Hold.objects.values_list("group", flat=True))

    def obstacle(group_id: int | None, revision: int, is_enforcing: bool | None) -> str:
        if revision == 1:
            return TOO_OLD
        return HELD if held & {None, group_id} else "" if is_enforcing else NOT_ENFORCING

    rows = laptops.order_by("name", "pk").values_list("pk", "name", "group", "facts_revision", "mode__enforcing")
    return [
        OfferedLaptop(pk, name, group_id, obstacle(group_id, revision, is_enforcing))
        for pk, name, group_id, revision, is_enforcing in rows
    ]
