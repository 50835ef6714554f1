"""Which of the scanner's remedies ends a finding, and the command for it. No Django here, for `fleetlens check`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from policies.catalogue import builtin_policies
from policies.conditions import InvalidCondition, compile_condition
from policies.engine import Outcome, PolicyLike, PolicyT, evaluate_conditions
from scanner.facts import FACTS_REVISION
from scanner.fixes.command_line import fix_command
from scanner.fixes.offers import Offer, offer_for, upgrade_offer
from scanner.fixes.remedies import PIN, REMEDIES_BY_KIND, SERVER_TOOLS, SWITCH_OFF
from scanner.launch.runners import CODE_RUNNERS
from scanner.normalise.versions import recency
from scanner.report import Tool

_FLAWS = {"critical_flaws", "serious_flaws", "minor_flaws"}


class FixablePolicy(PolicyLike, Protocol):
    @property
    def recommends_block(self) -> bool: ...


@dataclass(frozen=True)
class Fix:
    """What one `fleetlens-scan --fix` command changes in one file."""

    # The first ends the finding. Any others end findings that it would uncover there, or that share its line.
    changes: tuple[Offer, ...]
    # For sh or, on Windows, PowerShell.
    command: str
    os: str
    # The repository that tracks the file. The command is then run at the top of a clone, and its result committed.
    repository: str
    # The tool's facts until then.
    facts: Mapping[str, Any]
    # It pins a version in which all the flaws known in the running one are fixed.
    upgrades: bool = False

    @property
    def edits(self) -> list[Offer]:
        """The changes to show. Those that rewrite a line in the same way are one, with the words of each."""
        alike: dict[object, list[Offer]] = {}
        for change in self.changes:
            alike.setdefault((change.place.line, change.after or change.text), []).append(change)
        return [replace(same[0], text=" ".join(each.text for each in same)) for same in alike.values()]

    @property
    def path(self) -> str:
        return self.changes[0].place.path

    @property
    def line(self) -> int | None:
        return self.changes[0].place.line

    @property
    def is_set_elsewhere(self) -> bool:
        return any(change.is_set_elsewhere for change in self.changes)

    @property
    def may_be_set_elsewhere(self) -> bool:
        """A report names only the first setting that approves a server's tools."""
        return self.changes[0].remedy is SERVER_TOOLS

    @property
    def switches_off(self) -> bool:
        return self.changes[0].remedy is SWITCH_OFF

    def outcomes(self, policies: Iterable[PolicyT]) -> dict[PolicyT, bool]:
        """Tell whether each policy that the fix bears on fails afterwards."""
        after = _after(self.changes, self.facts)
        moved = (
            each for each in policies if _is_moved(each, self.facts, after) or (self.upgrades and _is_of_flaws(each))
        )
        return {policy: _fails(policy, after) for policy in moved}


def fix_of(tool: Tool, policy: FixablePolicy, os: str, fixed_in: Iterable[Sequence[str]] = ()) -> Fix | None:
    """Return the fix for a policy that a tool fails, or None if `--fix` has none.

    `fixed_in` gives, for each advisory that applies to the tool, the versions that fix it. It is read only if needed.
    """
    remedies = REMEDIES_BY_KIND.get(tool.kind, ())
    offers = [offer for remedy in remedies if (offer := offer_for(tool, remedy))]
    facts = vars(tool.facts)
    first = next((offer for offer in offers if _ends(offer, policy, facts)), None)
    upgrade = None
    is_of_version = tool.kind == "mcp_server" and (_is_of_flaws(policy) or (first and first.remedy is PIN))
    if is_of_version and (advisories := list(fixed_in)):
        # To pin the copy that is running would keep its flaws, or its malware.
        upgrade = _upgrade(tool, advisories)
        is_critical = "critical_flaws" in _known_read_by(policy)
        first = upgrade or (offer_for(tool, SWITCH_OFF) if is_critical else None)
    if first is None:
        return None
    changes = [first] if first.remedy is SWITCH_OFF else _with_what_it_uncovers(first, offers, tool)
    command = fix_command(_options(tool, changes, os), os)
    if command is None:
        return None
    origin = first.place.origin
    return Fix(
        tuple(changes),
        command,
        os,
        repository=(origin.name or origin.root) if origin and origin.kind == "repository" else "",
        facts=facts,
        upgrades=bool(upgrade),
    )


def _upgrade(tool: Tool, advisories: list[Sequence[str]]) -> Offer | None:
    """Return the pin to the earliest version that fixes every advisory, if each has a fix."""
    facts = vars(tool.facts)
    running = facts["version" if facts["pinned"] else "cached_version"]
    later = [[version for version in each if recency(version) > recency(running)] for each in advisories]
    if not (running and all(later)):
        return None
    return upgrade_offer(tool, max((min(each, key=recency) for each in later), key=recency))


def _known_read_by(policy: PolicyLike) -> set[str]:
    try:
        return set(compile_condition(policy.kind, policy.condition).known)
    except InvalidCondition:
        return set()


def _is_of_flaws(policy: PolicyLike) -> bool:
    known = _known_read_by(policy)
    return bool(known) and known <= _FLAWS


def _is_moved(policy: PolicyLike, before: Mapping[str, Any], after: Mapping[str, Any]) -> bool:
    try:
        condition = compile_condition(policy.kind, policy.condition)
    except InvalidCondition:
        return False
    return not condition.known and any(before[fact] != after[fact] for fact in condition.facts)


def _fails(policy: PolicyLike, facts: Mapping[str, Any]) -> bool:
    (verdict,) = evaluate_conditions([policy], policy.kind, facts, FACTS_REVISION)
    return verdict.outcome == Outcome.FAILED


def _ends(offer: Offer, policy: FixablePolicy, facts: Mapping[str, Any]) -> bool:
    if offer.remedy is SWITCH_OFF:
        condition = compile_condition(policy.kind, policy.condition)
        is_attack = any(facts[fact] for fact in condition.facts if fact in SWITCH_OFF.leaves)
        return policy.recommends_block or is_attack or "imitates" in condition.known
    after = {**facts, **offer.leaves}
    return _is_moved(policy, facts, after) and not _fails(policy, after)


def _with_what_it_uncovers(first: Offer, offers: list[Offer], tool: Tool) -> list[Offer]:
    """Add the file's other fixes whose findings are hidden now, as `Bash(node:*)` is by `Bash`."""
    facts = vars(tool.facts)
    others = [each for each in offers if each.place.path == first.place.path and each.remedy is not SWITCH_OFF]
    changes = [first, *(each for each in others if each is not first and _share_a_setting(each, first))]
    builtins = [policy for policy in builtin_policies() if policy.kind == tool.kind]
    for offer in others:
        after = _after(changes, facts)
        moved = (policy for policy in builtins if _is_moved(policy, facts, after))
        uncovered = (policy for policy in moved if _fails(policy, after) and not _fails(policy, facts))
        if offer not in changes and any(_ends(offer, policy, after) for policy in uncovered):
            changes.append(offer)
    return changes


def _share_a_setting(one: Offer, other: Offer) -> bool:
    return one.place == other.place and not (one.remedy.for_a_server or other.remedy.for_a_server)


def _after(changes: Iterable[Offer], facts: Mapping[str, Any]) -> dict[str, Any]:
    return {**facts, **{fact: value for change in changes for fact, value in change.result.items()}}


def _options(tool: Tool, changes: list[Offer], os: str) -> list[tuple[str, str]]:
    first = changes[0]
    path, origin = first.place.path, first.place.origin
    project = tool.project if tool.project and path.startswith(f"{tool.project}/") else None
    if origin and origin.kind == "repository" and path.startswith(top := f"{origin.root}/"):
        folder = project.removeprefix(top) if project and project.startswith(top) else "."
        options = [("--project", folder), ("--file", path.removeprefix(top))]
    elif project and not project.startswith("~"):
        options = [("--project", project), ("--file", path)]
    else:
        # On macOS, a project may be in a folder that a scan enters only when asked to.
        options = [*([("--include", project)] if project and os == "macos" else []), ("--file", path)]
    options += [("--only", change.remedy.name) for change in changes]
    if first.remedy.for_a_server:
        # One file can use a name for other servers in other projects, which a package's version must not reach.
        facts = vars(tool.facts)
        is_about_a_package = first.to or (first.remedy is SWITCH_OFF and not SWITCH_OFF.cause_among(facts))
        # A runner such as `tsx` also starts servers that have nothing else in common.
        is_own = is_about_a_package and (first.to or facts["package"] not in CODE_RUNNERS)
        options.append(("--mcp-server", (is_own and facts["package"]) or tool.name))
    return options + [("--to", first.to)] * bool(first.to)
