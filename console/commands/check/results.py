"""A scan's report with its findings, scores and blast radii, which every output format is written from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from knowledge.known import DependencyMatcher, knowledge_about
from knowledge.servers.profile import ServerProfile, scanned_profile
from policies.definitions import PolicyDefinition
from policies.engine import INCONCLUSIVE, Outcome, PolicyInput, Verdict, evaluate_policies, evidence_for
from policies.suggestions import Suggestion, suggest
from reach.graph import AgentGraph, InstalledTool, build_graphs
from scanner.report import Evidence, Report, Tool
from scoring.laptop_risk import laptop_risk
from scoring.tool_risk import RiskArithmetic, tool_risk

_ADVISORIES_SHOWN = 5


@dataclass(frozen=True)
class CheckedTool:
    """A scanned tool with its findings and its score."""

    tool: Tool
    risk: RiskArithmetic[PolicyDefinition]
    # The failed policies, by key.
    failures: dict[str, Verdict[PolicyDefinition]]
    inconclusive: list[Verdict[PolicyDefinition]]

    @property
    def recommends_block(self) -> bool:
        return any(term.policy.recommends_block for term in self.risk.terms)

    @property
    def suggestion(self) -> Suggestion | None:
        tool, failed = self.tool, [term.policy for term in self.risk.terms]
        return suggest(tool.kind, tool.identity, tool.clients, self.risk.score, failed, _profile(tool).classes)

    def evidence(self, policy: PolicyDefinition) -> list[Evidence]:
        return evidence_for(policy, self.tool.evidence) or [Evidence(self.tool.source.path, self.tool.source.line)]

    def remarks(self, policy: PolicyDefinition) -> list[str]:
        """Return what is known of the tool that made it fail this policy."""
        failure = self.failures[policy.key]
        shown, left = failure.advisories[:_ADVISORIES_SHOWN], len(failure.advisories) - _ADVISORIES_SHOWN
        more = [f"And {left:,} more, which --format json names."] if left > 0 else []
        return [*filter(None, [failure.detail]), *map(str, shown), *more]


@dataclass(frozen=True)
class CheckedLaptop:
    """A report with each of its tools checked."""

    report: Report
    tools: list[CheckedTool]

    @property
    def risk(self) -> RiskArithmetic[PolicyDefinition]:
        return laptop_risk([term.policy for term in each.risk.terms] for each in self.tools if each.tool.enabled)

    @property
    def incomplete(self) -> bool:
        return bool(self.report.problems) or any(checked.inconclusive for checked in self.tools)

    @property
    def without_dependencies(self) -> list[str]:
        """The names of the servers that run on the laptop, and had no copy or lock file to read."""
        local = (tool for tool in self.report.tools if tool.kind == "mcp_server" and tool.facts.transport == "stdio")
        return sorted({tool.name for tool in local if tool.dependencies is None})

    @cached_property
    def graphs(self) -> list[AgentGraph]:
        # As the files have them, since of two like entries the later is taken for the new one.
        tools = sorted(
            self.report.tools, key=lambda tool: (tool.project or "", tool.source.path, tool.source.line or 0)
        )
        return build_graphs(
            (InstalledTool.of(tool, _profile(tool)) for tool in tools), unread=bool(self.report.problems)
        )

    def graph_of(self, agent: Tool) -> AgentGraph:
        """Return an agent's graph: in every project if it is listed for the user, else in its own."""
        graph = next(
            each for each in self.graphs if (each.agent.user, each.agent.identity) == (agent.user, agent.identity)
        )
        return graph if agent.project is None else graph.only_in(agent.project)


def _profile(tool: Tool) -> ServerProfile:
    return scanned_profile(tool) if tool.kind == "mcp_server" else ServerProfile()


def check_report(report: Report, policies: Sequence[PolicyDefinition]) -> CheckedLaptop:
    matcher = DependencyMatcher({})
    return CheckedLaptop(report, [_check_tool(tool, report.facts_revision, policies, matcher) for tool in report.tools])


def _check_tool(
    tool: Tool, revision: int, policies: Sequence[PolicyDefinition], matcher: DependencyMatcher
) -> CheckedTool:
    facts = vars(tool.facts)
    on_dependencies = matcher.advisories_on(tool.dependencies.items if tool.dependencies else ())
    knowledge = knowledge_about(tool.identity, facts, {}, on_dependencies)
    verdicts = evaluate_policies(PolicyInput(tool.kind, facts, revision, knowledge), policies)
    failures = {verdict.policy.key: verdict for verdict in verdicts if verdict.outcome == Outcome.FAILED}
    return CheckedTool(
        tool,
        risk=tool_risk(failure.policy for failure in failures.values()),
        failures=failures,
        inconclusive=[verdict for verdict in verdicts if verdict.outcome in INCONCLUSIVE],
    )
