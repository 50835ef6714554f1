"""A gate's verdict, to read in a log or paste into a pull request. Users' text stands only in code spans."""

import re
from collections.abc import Iterator

from console.commands.check.as_text import place_of
from console.commands.check.gate import HOW_TO_ACCEPT, ExplainedGrowth, Gate, GateOutcome
from console.commands.check.results import CheckedLaptop
from console.display_names import readable_identity
from scanner.terminal import printable

_HEADLINES = {GateOutcome.PASSED: "passed", GateOutcome.FAILED: "failed", GateOutcome.ERROR: "could not check"}


def as_markdown(laptop: CheckedLaptop, gate: Gate) -> str:
    if gate.rewritten is not None:
        return "Recorded the baseline." if gate.rewritten else "The baseline is up to date, and was left as it is."
    blocks = [
        f"## Fleetlens: {_HEADLINES[gate.outcome]}",
        "\n".join(f"- {_code(error)}" for error in gate.errors),
        *_against_baseline(gate),
        *_against_level(gate),
        *_left_out(laptop),
    ]
    return "\n\n".join(filter(None, blocks))


def _against_baseline(gate: Gate) -> Iterator[str]:
    if gate.baseline is None:
        return
    if gate.grown:
        yield f"The blast radius has grown since the baseline of {gate.baseline.recorded}."
        for graph, changes in gate.grown:
            where = "" if graph.worst_project == "." else f" in {_code(place_of(graph.worst_project or '', None))}"
            number = f"{graph.worst.level.name.title()} {graph.worst.score}" + ", a lower bound" * graph.lower_bound
            yield f"### {graph.agent.name}{where}: now {number}"
            yield "\n".join(line for change in changes for line in _change(change))
        yield HOW_TO_ACCEPT
    elif not gate.errors:
        yield f"The blast radius has not grown since the baseline of {gate.baseline.recorded}."
        if gate.can_tighten:
            yield "It has shrunk, so the baseline can be tightened: record it again with `--write-baseline`."


def _change(change: ExplainedGrowth) -> Iterator[str]:
    yield f"- {change.sentence}"
    for system, place in change.sources:
        name = system.name if system.own else f"{_code(system.name)} ({_code(readable_identity(system.identity))})"
        yield f"  - {name} at {_code(place_of(place.path, place.line))}"


def _against_level(gate: Gate) -> Iterator[str]:
    if gate.fail_on and gate.too_risky:
        yield f"### Tools whose risk is {gate.fail_on.title()} or above"
        yield "\n".join(_too_risky(gate))
    elif gate.fail_on and not gate.errors:
        yield f"No switched-on tool's risk is {gate.fail_on.title()} or above."


def _too_risky(gate: Gate) -> Iterator[str]:
    for checked in gate.too_risky:
        tool, risk = checked.tool, checked.risk
        source = _code(place_of(tool.source.path, tool.source.line))
        yield f"- {str(risk.level).title()} {risk.score}: {_code(tool.name)} at {source}"
        for policy in (term.policy for term in risk.terms):
            place = checked.evidence(policy)[0]
            yield f"  - {policy.score} {_code(policy.title)} at {_code(place_of(place.path, place.line))}"


def _left_out(laptop: CheckedLaptop) -> Iterator[str]:
    if (covered := laptop.report.covered) and covered.left_out:
        yield f"Not searched: {', '.join(_code(place_of(path, None)) for path in covered.left_out)}."


def _code(text: str) -> str:
    """Put text in a code span, where nothing is a link, a mention or HTML. Its fence outruns any backticks inside."""
    text = printable(text).strip() or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"
