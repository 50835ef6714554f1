"""Filling in answers from a discovered agent, and noticing when a later scan contradicts them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from reach.assessments.models import Assessment
from reach.assessments.signs import CLASSES, contradictions, signs_in
from reach.graph import MAX_LISTED, AgentGraph, client_of
from reach.models import AgentReach
from reach.stored_graphs import graph_of, graphs_on
from scanner.clients import CLIENTS
from scanner.report import Evidence
from scoring.assessment.answers import Answer
from scoring.assessment.questions import CAPABILITIES, QUESTIONS, Question
from scoring.blast.growth import Footprint
from scoring.blast.systems import System
from scoring.capabilities import in_order

_WITHOUT_OWN_TOOLS = {client.id for client in CLIENTS if client.agent_type in ("desktop", "model_runner")}
_ABOUT_APPROVAL = ("autonomous", "approval")
_LACKS = {
    "approval": "A dangerous path runs without asking.",
    "sandbox": "Its own shell runs outside a closed sandbox.",
}


class Source(NamedTuple):
    name: str
    identity: str
    note: str = ""
    # None when a newer report, not yet scored, no longer has it.
    place: Evidence | None = None


@dataclass(frozen=True)
class Shown:
    """The answer that an agent's files give to a question."""

    question: Question
    answer: Answer
    sources: list[Source] = field(default_factory=list)

    @property
    def text(self) -> str:
        if self.question.key in _LACKS:
            return _LACKS[self.question.key]
        return "Its files say yes." if self.answer is Answer.YES else "Nothing in its files shows this."


def shown_by_files(agent: AgentReach, graph: AgentGraph | None = None) -> dict[str, Shown]:
    """Over all its projects. A question that files cannot answer is left out. Pass its graph if that is at hand."""
    if (graph := graph or graph_of(agent)) is None:
        return {}
    absent = {key: Shown(QUESTIONS[key], Answer.NO) for key in _ruled_out_unless_shown(agent, graph)}
    return absent | {key: _shown(key, identities, graph) for key, identities in signs_in(graph.footprint).items()}


def needs_review(assessment: Assessment) -> bool:
    return bool(_contradicted(assessment, _answered_for(assessment)))


def to_review(assessment: Assessment) -> list[Shown]:
    """What scans have found against its answers since it was last saved."""
    return with_reviews([assessment])[0][1]


def with_reviews(assessments: Iterable[Assessment]) -> list[tuple[Assessment, list[Shown]]]:
    """Each with what there is to review, in a fixed number of queries."""
    found = [(each, _contradicted(each, _answered_for(each))) for each in assessments]
    laptop_ids = {each.agent.laptop_id for each, signs in found if signs and each.agent}
    graphs = {
        (laptop_id, graph.agent.tool_id, graph.agent.user): graph
        for laptop_id, on_it in graphs_on(laptop_ids).items()
        for graph in on_it
    }
    rows = []
    for assessment, signs in found:
        agent = assessment.agent
        graph = graphs.get((agent.laptop_id, agent.tool_id, agent.user)) if agent else None
        rows.append((assessment, [_shown(key, identities, graph) for key, identities in signs.items()]))
    return rows


def against_the_files(assessment: Assessment) -> list[Shown]:
    """Also what its author had been shown, and answered otherwise."""
    found = _contradicted(assessment, Footprint())
    graph = graph_of(assessment.agent) if found and assessment.agent else None
    return [_shown(key, identities, graph) for key, identities in found.items()]


def _answered_for(assessment: Assessment) -> Footprint:
    return assessment.setup.footprint if assessment.setup else Footprint()


def _contradicted(assessment: Assessment, since: Footprint) -> dict[str, set[str]]:
    setup = assessment.agent and assessment.agent.setup
    return contradictions(assessment.answers, setup.footprint, since) if setup and not assessment.archived_at else {}


def _ruled_out_unless_shown(agent: AgentReach, graph: AgentGraph) -> list[str]:
    if agent.lower_bound or graph.lower_bound:
        return []
    keys = ["pays", "autonomous"]
    if all(system.own for system in graph.origins):
        keys.append("third_party_tools")
    # An agent's own shell, edit and web tools are not in its graph while they ask first, yet it has them.
    return [*keys, *CLASSES] if client_of(graph.agent) in _WITHOUT_OWN_TOOLS else keys


def _shown(key: str, identities: Collection[str], graph: AgentGraph | None) -> Shown:
    sources = (source for identity in sorted(identities) for source in _sources(key, identity, graph))
    answer = Answer.YES if QUESTIONS[key] in CAPABILITIES else Answer.NO
    return Shown(QUESTIONS[key], answer, list(islice(sources, MAX_LISTED)))


def _sources(key: str, identity: str, graph: AgentGraph | None) -> list[Source]:
    """Of an identity's several entries, only those that show it."""
    entries = graph.entries.get(identity) if graph else None
    if not (graph and entries):
        return [Source(identity, identity)]
    subject = "approval" if key in _ABOUT_APPROVAL else ""
    showing = [system for system in entries if _note(key, system)] or entries
    found = (Source(each.name, identity, _note(key, each), graph.place_of(each, subject)) for each in showing)
    return list({(each.name, each.place and (each.place.path, each.place.line)): each for each in found}.values())


def _note(key: str, system: System) -> str:
    if key in _ABOUT_APPROVAL:
        return "runs unasked" if system.approval_off or system.unasked else ""
    return ", ".join(in_order(system.classes & CLASSES.get("runs_code" if key == "sandbox" else key, set())))
