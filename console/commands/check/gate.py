"""Decides whether a check passes, and explains each growth of a blast radius.

A check never passes while something was not read or not evaluated.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from console.commands.check.as_text import place_of
from console.commands.check.baseline import (
    Baseline,
    BaselineError,
    RecordedRadii,
    RecordedRadius,
    read_baseline,
    recorded_radius,
    write_baseline,
)
from console.commands.check.results import CheckedLaptop, CheckedTool
from reach.graph import AgentGraph
from scanner.report import Evidence
from scoring.blast.growth import Growth, former_identity, growth_since
from scoring.blast.systems import System
from scoring.levels import SCORE_RANGES, Level

HOW_TO_ACCEPT = "If this is meant, record it with `--write-baseline` and have the changed baseline reviewed."

Sources = list[tuple[System, Evidence]]

# These follow from the other kinds.
_CONSEQUENCES = ("level", "combination")
_NO_REACH = RecordedRadius("low", (), {})


class ExplainedGrowth(NamedTuple):
    """A growth as a gate reports it: a sentence, and the lines that brought it."""

    growth: Growth
    # It holds none of a user's text.
    sentence: str
    sources: Sources


class GateOutcome(IntEnum):
    """How a gate ended. Each value is the command's exit code."""

    PASSED = 0
    FAILED = 1
    ERROR = 2


@dataclass
class Gate:
    """What `--baseline`, `--write-baseline` and `--fail-on` found."""

    errors: list[str]
    baseline: Baseline | None = None
    # Each graph is of one agent in one folder.
    grown: list[tuple[AgentGraph, list[ExplainedGrowth]]] = field(default_factory=list)
    can_tighten: bool = False
    fail_on: Level | None = None
    too_risky: list[CheckedTool] = field(default_factory=list)
    # Whether recording changed the file; None if nothing was recorded.
    rewritten: bool | None = None

    @property
    def outcome(self) -> GateOutcome:
        if self.errors:
            return GateOutcome.ERROR
        return GateOutcome.FAILED if self.grown or self.too_risky else GateOutcome.PASSED


def evaluate_gate(laptop: CheckedLaptop, baseline_file: Path | None, fail_on: Level | None) -> Gate:
    """Compare a check with its baseline and with the level that fails it, whichever are given."""
    gate = Gate(gaps_in(laptop), fail_on=fail_on)
    if fail_on:
        lowest, _ = SCORE_RANGES[fail_on]
        reaching = (each for each in laptop.tools if each.risk.score is not None and each.risk.score >= lowest)
        gate.too_risky = sorted((each for each in reaching if each.tool.enabled), key=lambda each: -each.risk.raw)
    if baseline_file:
        try:
            gate.baseline = read_baseline(baseline_file)
        except BaselineError as error:
            gate.errors.insert(0, str(error))
        else:
            gate.grown = list(_grown(laptop, gate.baseline.agents))
            gate.can_tighten = not gate.errors and _has_shrunk(gate.baseline.agents, _records(laptop))
    return gate


def record_baseline(laptop: CheckedLaptop, baseline_file: Path) -> Gate:
    """Write the project's blast radii to the baseline file, unless the check has gaps."""
    if gaps := gaps_in(laptop):
        return Gate([*gaps, "The baseline was not written, since it would leave these out."])
    try:
        return Gate([], rewritten=write_baseline(baseline_file, _records(laptop)))
    except BaselineError as error:
        return Gate([str(error)])


def gaps_in(laptop: CheckedLaptop) -> list[str]:
    """List what was not read, and each policy that gave no answer."""
    unread = [f"{place_of(each.path, each.line) or 'The scan'}: {each.message}" for each in laptop.report.problems]
    inconclusive = [
        f"{each.tool.name}: the policy {verdict.policy.key} gave no answer. {verdict.detail}"
        for each in laptop.tools
        for verdict in each.inconclusive
    ]
    partial = [f"{each.tool.name} was not wholly read." for each in laptop.tools if each.tool.partial]
    return [*(unread or partial), *inconclusive]


def _by_folder(laptop: CheckedLaptop) -> Iterator[tuple[str, str, AgentGraph]]:
    """Yield each agent's graph by folder, or a server accepted in an example could be copied to the top unseen."""
    for graph in sorted(laptop.graphs, key=lambda graph: graph.agent.identity):
        for project, radius in graph.radii.items():
            if radius.systems:
                yield graph.agent.identity, project or ".", graph.only_in(project)


def _records(laptop: CheckedLaptop) -> RecordedRadii:
    records: RecordedRadii = {}
    for agent, folder, graph in _by_folder(laptop):
        records.setdefault(agent, {})[folder] = recorded_radius(graph)
    return records


def _grown(laptop: CheckedLaptop, baseline: RecordedRadii) -> Iterator[tuple[AgentGraph, list[ExplainedGrowth]]]:
    for agent, folder, graph in _by_folder(laptop):
        before = baseline.get(agent, {}).get(folder) or _shared(graph, folder, baseline)
        if growths := [
            *growth_since(before.footprint, graph.footprint),
            *_lost_prompts(before, recorded_radius(graph)),
        ]:
            yield graph, explain_growths(graph, growths)


def _shared(graph: AgentGraph, folder: str, baseline: RecordedRadii) -> RecordedRadius:
    """Return what the baseline records of these very entries for another agent.

    VS Code reads `.mcp.json` whether or not a project has settings for it, so the first of those adds no server.
    """
    readers = [set(graph.tool_of(system).enabled_in) for system in graph.systems if not system.own]
    for client in sorted(set.intersection(*readers) if readers else ()):
        if known := baseline.get(f"client:{client}", {}).get(folder):
            servers = {identity: each for identity, each in known.systems.items() if not identity.startswith("own:")}
            return RecordedRadius(known.level, known.combinations, servers)
    return _NO_REACH


def _has_shrunk(baseline: RecordedRadii, records: RecordedRadii) -> bool:
    pairs = (
        (before, records.get(agent, {}).get(folder, _NO_REACH))
        for agent, folders in baseline.items()
        for folder, before in folders.items()
    )
    return any(growth_since(now.footprint, was.footprint) or any(_lost_prompts(now, was)) for was, now in pairs)


def _lost_prompts(before: RecordedRadius, now: RecordedRadius) -> Iterator[Growth]:
    """Yield the servers that now start without asking, which a blast radius does not count."""
    footprints = before.footprint, now.footprint
    for identity, system in now.systems.items():
        was = before.systems.get(former_identity(identity, *footprints))
        if was and system.starts_unasked and not was.starts_unasked:
            yield Growth("start", "It now starts without asking", (identity,))


def explain_growths(graph: AgentGraph, growths: list[Growth]) -> list[ExplainedGrowth]:
    causes = {growth: _behind(graph, growth) for growth in growths if growth.kind not in _CONSEQUENCES}
    of_the_radius = [source for growth, sources in causes.items() if growth.kind != "start" for source in sources]

    def sources_of(growth: Growth) -> Sources:
        shared = [(system, place) for system, place in of_the_radius if system.identity in growth.identities]
        return causes.get(growth) or list(dict.fromkeys(shared)) or graph.behind(growth)

    return [ExplainedGrowth(growth, _sentence(graph, growth), sources_of(growth)) for growth in growths]


def _behind(graph: AgentGraph, growth: Growth) -> Sources:
    """Return the lines that brought a growth. The graph has all but those that make a server start unasked."""
    if growth.kind != "start":
        return graph.behind(growth)
    return [(system, graph.tool_of(system).shown_by("starts_unasked")) for system, _ in graph.behind(growth)]


def _sentence(graph: AgentGraph, growth: Growth) -> str:
    if growth.classes:
        return f"{growth.text} ({', '.join(growth.classes)})"
    is_unknown = growth.kind == "system" and any(system.identity in growth.identities for system in graph.unknown)
    return f"{growth.text} (capabilities unknown)" if is_unknown else growth.text
