"""Filling in answers from a discovered agent, and noticing when a later scan contradicts them."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from reach.assessments.models import Assessment
from reach.graph import MAX_LISTED, AgentGraph, client_of
from reach.models import AgentReach
from reach.stored_graphs import load_graph, load_graphs
from scanner.clients import CLIENTS
from scanner.report import Evidence
from scoring.assessment.answers import Answer, Answers
from scoring.assessment.questions import CAPABILITIES, QUESTIONS, Question
from scoring.blast.combinations import combinations_in
from scoring.blast.growth import Footprint, SystemAccess
from scoring.blast.systems import System
from scoring.capabilities import Capability, sort_capabilities

_OWN_SHELL = "own:shell"
# Files do not say who wrote a local script or program.
_THIRD_PARTY_SCHEMES = ("pkg:", "remote:", "git:", "url:", "smithery:")

# `execute` also stands for what code can do.
_CLASSES_BY_QUESTION = {
    "untrusted_content": {Capability.UNTRUSTED},
    "private_data": {Capability.READ, Capability.SECRETS, Capability.EXECUTE},
    "sends_out": {Capability.COMMUNICATE, Capability.EXECUTE},
    "changes_data": {Capability.WRITE, Capability.DELETE, Capability.ADMIN, Capability.EXECUTE},
    "pays": {Capability.FINANCIAL},
    "runs_code": {Capability.EXECUTE},
}
_OTHER_EVIDENCE: dict[str, Callable[[str, SystemAccess], bool]] = {
    # In a sandbox it lacks the class, yet still runs code.
    "runs_code": lambda identity, _: identity == _OWN_SHELL,
    "third_party_tools": lambda identity, _: identity.startswith(_THIRD_PARTY_SCHEMES),
    "autonomous": lambda _, access: access.approval_off or bool(access.unasked),
    "sandbox": lambda identity, access: identity == _OWN_SHELL and Capability.EXECUTE in access.classes,
}


_WITHOUT_OWN_TOOLS = {client.id for client in CLIENTS if client.agent_type in ("desktop", "model_runner")}
_ABOUT_APPROVAL = ("autonomous", "approval")
_MISSING_CONTROLS = {
    "approval": "A dangerous path runs without asking.",
    "sandbox": "Its own shell runs outside a closed sandbox.",
}


class AnswerSource(NamedTuple):
    """A system that shows an answer, and where its entry is."""

    name: str
    identity: str
    note: str = ""
    # None when a newer report, not yet scored, no longer has it.
    place: Evidence | None = None


@dataclass(frozen=True)
class AnswerFromFiles:
    """The answer that an agent's files give to a question."""

    question: Question
    answer: Answer
    sources: list[AnswerSource] = field(default_factory=list)

    @property
    def text(self) -> str:
        if self.question.key in _MISSING_CONTROLS:
            return _MISSING_CONTROLS[self.question.key]
        return "Its files say yes." if self.answer is Answer.YES else "Nothing in its files shows this."


def answers_from_files(agent: AgentReach, graph: AgentGraph | None = None) -> dict[str, AnswerFromFiles]:
    """Return the answers that an agent's files give, over all its projects, by question.

    A question that files cannot answer is left out. Pass the agent's graph if that is at hand.
    """
    if (graph := graph or load_graph(agent)) is None:
        return {}
    absent = {key: AnswerFromFiles(QUESTIONS[key], Answer.NO) for key in _ruled_out_unless_shown(agent, graph)}
    return absent | {
        key: _answer_from_files(key, identities, graph)
        for key, identities in systems_by_question(graph.footprint).items()
    }


def needs_review(assessment: Assessment) -> bool:
    """Return whether a scan has contradicted an assessment since it was last saved."""
    return bool(_contradicted(assessment, _answered_for(assessment)))


def new_contradictions(assessment: Assessment) -> list[AnswerFromFiles]:
    """Return what scans have found against an assessment's answers since it was last saved."""
    return with_new_contradictions([assessment])[0][1]


def with_new_contradictions(assessments: Iterable[Assessment]) -> list[tuple[Assessment, list[AnswerFromFiles]]]:
    """Pair each assessment with its `new_contradictions`, in a fixed number of queries."""
    found = [(each, _contradicted(each, _answered_for(each))) for each in assessments]
    laptop_ids = {each.agent.laptop_id for each, systems in found if systems and each.agent}
    graphs = {
        (laptop_id, graph.agent.tool_id, graph.agent.user): graph
        for laptop_id, on_it in load_graphs(laptop_ids).items()
        for graph in on_it
    }
    rows = []
    for assessment, systems in found:
        agent = assessment.agent
        graph = graphs.get((agent.laptop_id, agent.tool_id, agent.user)) if agent else None
        rows.append((assessment, [_answer_from_files(key, identities, graph) for key, identities in systems.items()]))
    return rows


def all_contradictions(assessment: Assessment) -> list[AnswerFromFiles]:
    """Return all that the files say against an assessment, also what its author saw and answered otherwise."""
    found = _contradicted(assessment, Footprint())
    graph = load_graph(assessment.agent) if found and assessment.agent else None
    return [_answer_from_files(key, identities, graph) for key, identities in found.items()]


def systems_by_question(footprint: Footprint) -> dict[str, set[str]]:
    """Return, by question, the identities of the systems that show a capability or the lack of a control."""
    systems: dict[str, set[str]] = {key: set() for key in QUESTIONS}
    for identity, access in footprint.systems.items():
        by_class = [key for key, classes in _CLASSES_BY_QUESTION.items() if classes.intersection(access.classes)]
        for key in (*by_class, *(key for key, shows in _OTHER_EVIDENCE.items() if shows(identity, access))):
            systems[key].add(identity)
    systems["approval"].update(_on_unasked_paths(footprint))
    return {key: identities for key, identities in systems.items() if identities}


def contradicting_systems(answers: Answers, now: Footprint, since: Footprint) -> dict[str, set[str]]:
    """Return, by question, the systems that contradict the answers `now` and did not in `since`."""
    known = systems_by_question(since)
    denied = {key for key in QUESTIONS if answers.controls.get(key) is Answer.YES}
    denied |= {each.key for each in CAPABILITIES} - answers.capabilities
    new = {
        key: identities - known.get(key, set()) for key, identities in systems_by_question(now).items() if key in denied
    }
    return {key: identities for key, identities in new.items() if identities}


def _answered_for(assessment: Assessment) -> Footprint:
    return assessment.setup.footprint if assessment.setup else Footprint()


def _contradicted(assessment: Assessment, since: Footprint) -> dict[str, set[str]]:
    setup = assessment.agent and assessment.agent.setup
    return (
        contradicting_systems(assessment.answers, setup.footprint, since)
        if setup and not assessment.archived_at
        else {}
    )


def _ruled_out_unless_shown(agent: AgentReach, graph: AgentGraph) -> list[str]:
    """Return the questions to which the lack of any evidence means no."""
    if agent.lower_bound or graph.lower_bound:
        return []
    keys = ["pays", "autonomous"]
    if all(system.own for system in graph.systems):
        keys.append("third_party_tools")
    # An agent's own shell, edit and web tools are not in its graph while they ask first, yet it has them.
    return [*keys, *_CLASSES_BY_QUESTION] if client_of(graph.agent) in _WITHOUT_OWN_TOOLS else keys


def _answer_from_files(key: str, identities: Collection[str], graph: AgentGraph | None) -> AnswerFromFiles:
    sources = (source for identity in sorted(identities) for source in _sources(key, identity, graph))
    answer = Answer.YES if QUESTIONS[key] in CAPABILITIES else Answer.NO
    return AnswerFromFiles(QUESTIONS[key], answer, list(islice(sources, MAX_LISTED)))


def _sources(key: str, identity: str, graph: AgentGraph | None) -> list[AnswerSource]:
    """Return the entries of an identity that show an answer."""
    entries = graph.entries.get(identity) if graph else None
    if not (graph and entries):
        return [AnswerSource(identity, identity)]
    subject = "approval" if key in _ABOUT_APPROVAL else ""
    showing = [system for system in entries if _note(key, system)] or entries
    found = (AnswerSource(each.name, identity, _note(key, each), graph.place_of(each, subject)) for each in showing)
    return list({(each.name, each.place and (each.place.path, each.place.line)): each for each in found}.values())


def _note(key: str, system: System) -> str:
    if key in _ABOUT_APPROVAL:
        return "runs unasked" if system.approval_off or system.unasked else ""
    return ", ".join(
        sort_capabilities(system.classes & _CLASSES_BY_QUESTION.get("runs_code" if key == "sandbox" else key, set()))
    )


def _on_unasked_paths(footprint: Footprint) -> Iterator[str]:
    """Yield the identities on dangerous paths that ask nobody. Such a path sets a floor, as `execute` does alone."""
    systems = {identity: _system(identity, access) for identity, access in footprint.systems.items()}
    yield from (identity for identity, system in systems.items() if Capability.EXECUTE in system.unasked)
    # Only the combinations that were found, each among its own systems, since two projects' servers never meet.
    for name, identities in footprint.combinations.items():
        for path in combinations_in([systems[identity] for identity in identities]):
            if path.name == name and path.floor and path.unasked:
                yield from (each.identity for each in path.systems if each.unasked or each.approval_off)


def _system(identity: str, access: SystemAccess) -> System:
    return System(
        identity,
        classes=frozenset(access.classes),
        approval_off=access.approval_off and access.unasked == access.classes,
        approved=frozenset(access.unasked),
        credential=access.credential,
        folder=access.folder,
        credential_folder=access.credential_folder,
    )
