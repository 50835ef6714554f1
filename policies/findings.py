"""Evaluating stored configurations, and reading their findings back."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from inventory.models import Configuration, Installation
from policies.engine import Outcome, Verdict, evaluate
from policies.evidence import evidence_for
from policies.models import Evaluation, Finding, Policy
from scoring.tool_risk import Term, ToolRisk, tool_risk

Verdicts = Mapping[int, list[Verdict[Policy]]]


def judge(configurations: Collection[Configuration], policies: Sequence[Policy]) -> Verdicts:
    """Touches no database, so that it can run outside any transaction."""
    return {each.pk: evaluate(policies, each.tool.kind, each.facts, each.facts_revision) for each in configurations}


def store_findings(verdicts: Verdicts) -> None:
    Finding.objects.filter(configuration__in=verdicts).delete()
    Finding.objects.bulk_create(
        Finding(configuration_id=pk, policy=verdict.policy, outcome=verdict.outcome, detail=verdict.detail)
        for pk in verdicts
        for verdict in verdicts[pk]
        if verdict.outcome != Outcome.PASSED
    )
    Evaluation.objects.filter(configuration__in=verdicts).delete()
    Evaluation.objects.bulk_create(_evaluation(pk, verdicts[pk]) for pk in verdicts)


def _evaluation(configuration_id: int, verdicts: list[Verdict[Policy]]) -> Evaluation:
    failed = [verdict.policy for verdict in verdicts if verdict.outcome == Outcome.FAILED]
    return Evaluation(
        configuration_id=configuration_id,
        score=tool_risk(failed).score,
        recommends_block=any(policy.recommends_block for policy in failed),
        conclusive=all(verdict.outcome in (Outcome.PASSED, Outcome.FAILED) for verdict in verdicts),
    )


@dataclass(frozen=True)
class EvidencedTerm(Term[Policy]):
    evidence: list[dict[str, Any]]


@dataclass(frozen=True)
class Explanation(ToolRisk[Policy]):
    """Why an installation has its score."""

    inconclusive: list[Finding]


def explain(installation: Installation) -> Explanation:
    findings = installation.configuration.findings.all()
    entry = {"path": installation.path, "line": installation.line, "excerpt": ""}
    terms = tool_risk(finding.policy for finding in findings if finding.outcome == Outcome.FAILED).terms
    return Explanation(
        terms=tuple(
            EvidencedTerm(**vars(term), evidence=evidence_for(term.policy, installation.evidence) or [entry])
            for term in terms
        ),
        inconclusive=[finding for finding in findings if finding.outcome != Outcome.FAILED],
    )
