"""A blast radius told in nine plain questions, each with the systems that answer it. No Django here."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from reach.graph import AgentGraph
from scanner.report import Evidence
from scoring.blast.radius import CREDENTIAL_WORDS, FOLDER_WORDS, BlastRadius
from scoring.blast.systems import CredentialGrade, System
from scoring.capabilities import Capability, sort_capabilities

_TOOLS_NAMED = 6


class DimensionEvidence(NamedTuple):
    """A system that bears on a dimension, and the line that shows it."""

    system: System
    note: str
    place: Evidence


class Dimension(NamedTuple):
    """One of the nine questions about a blast radius, with its answer."""

    name: str
    answer: str
    evidence: list[DimensionEvidence]


def dimensions_of(graph: AgentGraph, radius: BlastRadius, most: int | None = None) -> list[Dimension]:
    """Return the nine dimensions of a blast radius, each with at most `most` pieces of evidence."""
    servers = radius.those(lambda system: not system.own)
    unknown = sum(not system.known for system in servers)
    nothing = "None is known" if unknown or graph.servers_unseen or graph.partial else "None"

    def dimension(name: str, answer: str, notes: Iterable[tuple[System, str]], subject: str = "") -> Dimension:
        every = (DimensionEvidence(system, note, graph.place_of(system, subject)) for system, note in notes if note)
        evidence = list(islice(every, most))
        return Dimension(name, answer if evidence else nothing, evidence)

    def granting(*classes: Capability) -> Iterable[tuple[System, str]]:
        return ((system, _granting_note(system, classes)) for system in radius.granting(*classes))

    tool_count = sum(system.tool_count for system in radius.systems)
    uncounted = any(graph.tool_of(system).profile.tool_count is None for system in servers)
    free_form = sum(tool.free_form for system in radius.systems for tool in system.tools)
    credential = max((system.credential for system in radius.systems), default=CredentialGrade.NONE)
    irreversible = radius.granting(Capability.DELETE, Capability.EXECUTE)
    unasked = any(system.unasked & {Capability.DELETE, Capability.EXECUTE} for system in irreversible)
    in_doubt = any(system.approved_tools for system in irreversible)
    asking = "; some of its tools, of unknown capabilities, ask nobody" if in_doubt else "; a person is asked first"
    reached = ((system, _data_note(graph, system)) for system in radius.systems)
    return [
        dimension(
            "Systems",
            f"{len(servers)}" + f", {unknown} with capabilities unknown" * bool(unknown),
            ((system, _classes_note(system)) for system in servers),
        ),
        dimension(
            "Tools",
            f"{'At least ' * uncounted}{tool_count}; {free_form} known to take free-form input",
            ((system, _tools_note(system)) for system in radius.systems),
        ),
        dimension("Destruction", "It can destroy data", granting(Capability.DELETE)),
        dimension(
            "Credential privilege",
            CREDENTIAL_WORDS[credential],
            ((system, CREDENTIAL_WORDS[system.credential]) for system in servers if system.credential),
            "credentials",
        ),
        dimension("Data sensitivity", _sensitivity(radius), reached, "filesystem"),
        dimension("Communication", "It can send data to others", granting(Capability.COMMUNICATE)),
        dimension("Execution", "It runs code that it writes", granting(Capability.EXECUTE)),
        dimension(
            "Reversibility",
            "Some of its acts cannot be undone" + (", and nobody is asked" if unasked else asking),
            granting(Capability.DELETE, Capability.EXECUTE),
            "approval",
        ),
        dimension(
            "Environment",
            "It shows signs of production",
            (
                (each, "Production")
                for each in servers
                if each.production or each.credential is CredentialGrade.PRODUCTION
            ),
            "environment",
        ),
    ]


def _classes_note(system: System) -> str:
    classes = ", ".join(sort_capabilities(system.classes))
    if system.known:
        return classes or "harmless"
    return f"at least {classes}" if classes else "capabilities unknown"


def _tools_note(system: System) -> str:
    count = f"{system.tool_count} tool{'s' * (system.tool_count != 1)}" if system.tool_count else "number unknown"
    free_form = _first_names(tool.name for tool in system.tools if tool.free_form)
    return count + (free_form and f"; free-form: {free_form}")


def _granting_note(system: System, classes: tuple[Capability, ...]) -> str:
    names = _first_names(tool.name for tool in system.tools if not tool.classes.isdisjoint(classes))
    unasked = "" if system.unasked.isdisjoint(classes) else " (unasked)"
    return (names or ", ".join(sort_capabilities(system.classes.intersection(classes)))) + unasked


def _data_note(graph: AgentGraph, system: System) -> str:
    kinds = list(graph.tool_of(system).profile.data)
    if not kinds and Capability.READ in system.classes and not system.folder:
        kinds.append("private data")
    if system.folder:
        kinds.append(FOLDER_WORDS[system.folder].lower())
    if system.credential_folder or Capability.SECRETS in system.classes:
        kinds.append("credentials")
    return ", ".join(dict.fromkeys(kinds))


def _sensitivity(radius: BlastRadius) -> str:
    if Capability.SECRETS in radius.classes or any(system.reaches_credentials for system in radius.systems):
        return "It reaches credentials"
    private = radius.granting(Capability.READ, Capability.EXECUTE) or radius.those(lambda system: system.folder)
    return "It reaches private data" if private else "Only public data is known"


def _first_names(names: Iterable[str]) -> str:
    every = list(names)
    return ", ".join(every[:_TOOLS_NAMED]) + f" and {len(every) - _TOOLS_NAMED} more" * (len(every) > _TOOLS_NAMED)
