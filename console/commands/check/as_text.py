"""The result for a person: the verdict, what was not read, then each tool and each blast radius, worst first."""

import textwrap
from collections.abc import Iterator

from console.commands.check.results import CheckedLaptop, CheckedTool
from console.display_names import readable_clients, readable_identity
from inventory.identities import identity_of
from policies.definitions import PolicyDefinition
from policies.remedies import Fix, fix_of
from policies.suggestions import Step
from reach.graph import AgentGraph
from reach.reductions import reductions_of
from scanner.terminal import printable
from scoring.blast.radius import BlastRadius
from scoring.tool_risk import RiskArithmetic, ScoreTerm

WIDTH = 100
# A path or a rule must stay whole, to be copied.
_REMARKS = textwrap.TextWrapper(WIDTH, " " * 7, " " * 9, break_long_words=False, break_on_hyphens=False)


def as_text(laptop: CheckedLaptop) -> str:
    worst_first = sorted(
        laptop.tools, key=lambda each: (not each.tool.enabled, not each.recommends_block, -each.risk.raw)
    )
    flagged = [checked for checked in worst_first if _needs_attention(checked)]
    unflagged = [checked for checked in worst_first if not _needs_attention(checked)]
    explained: set[str] = set()
    sections = [
        _summary(laptop),
        _problems(laptop),
        *(_tool(checked, explained, laptop.report.os) for checked in flagged),
        _radii(laptop),
        _unflagged(unflagged),
    ]
    return "\n\n".join(filter(None, ("\n".join(map(printable, section)) for section in sections)))


def _needs_attention(checked: CheckedTool) -> bool:
    return bool(checked.risk.terms or checked.inconclusive or checked.tool.partial)


def _summary(laptop: CheckedLaptop) -> Iterator[str]:
    risk = laptop.risk
    scored = sum(bool(checked.risk.terms) for checked in laptop.tools)
    verdict = f"{_score(risk)}, {risk.level.advice}" if risk.level else "no score"
    yield f"Risk: {verdict}. Tools found: {len(laptop.tools)}. With findings: {scored}."
    if laptop.incomplete:
        yield "This result is incomplete, so the real risk may be higher."
    if (covered := laptop.report.covered) and covered.left_out:
        yield f"Not searched: {', '.join(covered.left_out)}."
    if unread := ", ".join(laptop.without_dependencies):
        yield from textwrap.wrap(f"No copy or lock file shows the dependencies of: {unread}.", WIDTH)


def _problems(laptop: CheckedLaptop) -> Iterator[str]:
    if laptop.report.problems:
        yield "Not read"
    for problem in laptop.report.problems:
        yield f"  {place_of(problem.path, problem.line)}: {problem.message}"


def _tool(checked: CheckedTool, explained: set[str], os: str) -> Iterator[str]:
    tool = checked.tool
    notes = {
        "block recommended": checked.recommends_block,
        "switched off": not tool.enabled,
        "not wholly read": tool.partial,
    }
    yield f"{_score(checked.risk)}  {tool.name}" + "".join(f"  [{note}]" for note, holds in notes.items() if holds)
    clients = f" ({readable_clients(tool.clients)})" if tool.clients else ""
    yield f"  {readable_identity(identity_of(tool))}, in {place_of(tool.source.path, tool.source.line)}{clients}"
    fixed_in = [each.fixed_in for failure in checked.failures.values() for each in failure.advisories if not each.path]
    for term in checked.risk.terms:
        yield from _finding(checked, term, explained)
        if fix := fix_of(tool, term.policy, os, fixed_in):
            yield from _exact_fix(fix)
    for verdict in checked.inconclusive:
        yield f"    ?  {verdict.policy.title}: {verdict.detail}"
    if checked.risk.terms:
        counted = " + ".join(f"{term.policy.score} x {term.weight}" for term in checked.risk.terms if term.counted)
        yield f"  Sum: {counted} = {checked.risk.raw.normalize():f}, curved to {checked.risk.score}"
    if (suggestion := checked.suggestion) and suggestion.step != Step.ALLOW:
        words = f"Suggested: {suggestion.step}. {suggestion.reason}"
        yield from textwrap.wrap(words, WIDTH, initial_indent=" " * 2, subsequent_indent=" " * 4)


def _finding(checked: CheckedTool, term: ScoreTerm[PolicyDefinition], explained: set[str]) -> Iterator[str]:
    policy = term.policy
    yield f"  {policy.score}  {policy.title}" + ("" if term.counted else " (not counted: its group has a worse one)")
    for place in checked.evidence(policy):
        where, lines = place_of(place.path, place.line), place.excerpt.split("\n")
        yield f"       {where}  {place.excerpt if len(lines) == 1 else ''}".rstrip()
        yield from (f"         {line}" for line in lines if len(lines) > 1)
    for remark in checked.remarks(policy):
        yield from textwrap.wrap(remark, WIDTH, initial_indent=" " * 7, subsequent_indent=" " * 9)
    if policy.fix and policy.key not in explained:
        explained.add(policy.key)
        yield from textwrap.wrap(f"Fix: {policy.fix}", WIDTH, initial_indent=" " * 7, subsequent_indent=" " * 12)


def _exact_fix(fix: Fix) -> Iterator[str]:
    for change in fix.edits:
        text = f"{change.before} becomes {change.after}" if change.before else change.text
        yield from _REMARKS.wrap(f"Change: {text}")
    where = " at the top of the repository" if fix.repository else " in the project" * fix.path.startswith("./")
    yield f"       Run{where}: {fix.command}"


def _radii(laptop: CheckedLaptop) -> Iterator[str]:
    if laptop.graphs:
        yield "Blast radius: what each agent could reach, from 0 to 100"
    several_users = len({graph.agent.user for graph in laptop.graphs}) > 1
    awake = (graph for graph in laptop.graphs if not graph.dormant)
    for graph in sorted(awake, key=lambda graph: graph.worst.rank, reverse=True):
        whose = f" of {graph.agent.user}" if several_users else ""
        where = "" if graph.worst_project in (None, ".") else f", in {graph.worst_project}"
        yield f"  {_radius(graph.worst)}  {graph.agent.name}{whose}{where}"
        for remark in _remarks_on(graph):
            yield from _REMARKS.wrap(remark)
    if dormant := [graph.agent.name for graph in laptop.graphs if graph.dormant]:
        names = ", ".join(sorted(set(dormant)))
        note = f"Left out: {len(dormant)} dormant, which only projects' files name ({names}). See --format json."
        yield from textwrap.wrap(note, WIDTH, initial_indent=" " * 2, subsequent_indent=" " * 4)


def _remarks_on(graph: AgentGraph) -> Iterator[str]:
    for floor in graph.worst.floors:
        yield f"At least {floor.level.name.title()}: {floor.reason}"
    for best in reductions_of(graph)[:1]:
        yield f"Best reduction: {best.title} ({', '.join(best.names)}). That leaves {_radius(best.result)}."
        yield from (f"- {place_of(step.path, step.line)}: {step.text}" for step in best.steps)
    if copied := ", ".join(dict.fromkeys(system.name for system in graph.known_from_copies)):
        yield f"Some classes of {copied} are proposed from this laptop's copies of their tool lists."
    extent = "not all known" if any(each.tools for each in graph.unknown) else "unknown"
    unknown = ", ".join(dict.fromkeys(system.name for system in graph.unknown))
    gaps = {
        f"the capabilities of {unknown} are {extent}": unknown,
        "no file shows its servers": graph.servers_unseen,
        "something was not read": graph.partial,
    }
    if graph.lower_bound:
        yield f"A lower bound: {'; '.join(gap for gap, holds in gaps.items() if holds)}."


def _radius(radius: BlastRadius) -> str:
    return f"{radius.level.name.title()} {radius.score}" + (f" (sum {radius.total})" * (radius.total > radius.score))


def _unflagged(tools: list[CheckedTool]) -> Iterator[str]:
    if tools:
        yield "No rule applied (which does not mean safe)"
    for tool in (checked.tool for checked in tools):
        yield f"  {tool.name}: {readable_identity(identity_of(tool))}, in {place_of(tool.source.path, None)}" + (
            "" if tool.enabled else "  [switched off]"
        )


def _score(risk: RiskArithmetic[PolicyDefinition]) -> str:
    return f"{risk.level.title()} {risk.score}" if risk.level else "No score"


def place_of(path: str, line: int | None) -> str:
    """Write a file and line as `path:line`."""
    path = path.removeprefix("./")
    return f"{path}:{line}" if line else path
