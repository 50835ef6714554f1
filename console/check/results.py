from dataclasses import asdict, dataclass

from policies.catalogue import Definition, builtin_policies
from policies.engine import Outcome, Verdict, evaluate
from policies.evidence import evidence_for
from scanner.report import Evidence, Report, Tool
from scoring.tool_risk import ToolRisk, tool_risk


@dataclass(frozen=True)
class CheckedTool:
    tool: Tool
    risk: ToolRisk[Definition]
    inconclusive: list[Verdict[Definition]]

    @property
    def recommends_block(self) -> bool:
        return any(term.policy.recommends_block for term in self.risk.terms)

    def evidence(self, policy: Definition) -> list[Evidence]:
        return evidence_for(policy, self.tool.evidence) or [Evidence(self.tool.source.path, self.tool.source.line)]


@dataclass(frozen=True)
class CheckedLaptop:
    report: Report
    tools: list[CheckedTool]

    @property
    def risk(self) -> ToolRisk[Definition]:
        switched_on = (checked for checked in self.tools if checked.tool.enabled)
        return tool_risk({term.policy.key: term.policy for each in switched_on for term in each.risk.terms}.values())

    @property
    def incomplete(self) -> bool:
        return bool(self.report.problems) or any(checked.inconclusive for checked in self.tools)


def check_report(report: Report) -> CheckedLaptop:
    return CheckedLaptop(report, [_check_tool(tool, report.facts_revision) for tool in report.tools])


def _check_tool(tool: Tool, revision: int) -> CheckedTool:
    verdicts = evaluate(builtin_policies(), tool.kind, asdict(tool.facts), revision)
    return CheckedTool(
        tool,
        risk=tool_risk(verdict.policy for verdict in verdicts if verdict.outcome == Outcome.FAILED),
        inconclusive=[verdict for verdict in verdicts if verdict.outcome in (Outcome.UNKNOWN, Outcome.ERROR)],
    )
