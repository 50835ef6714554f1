"""What an agent's footprint says to the questions."""

from collections.abc import Callable, Iterator

from scoring.assessment.answers import Answer, Answers
from scoring.assessment.questions import CAPABILITIES, QUESTIONS
from scoring.blast.combinations import combinations_in
from scoring.blast.growth import Footprint, Holding
from scoring.blast.systems import System
from scoring.capabilities import Capability

_OWN_SHELL = "own:shell"
# Files do not say who wrote a local script or program.
_FROM_ELSEWHERE = ("pkg:", "remote:", "git:", "url:", "smithery:")

# `execute` also stands for what code can do.
CLASSES = {
    "untrusted_content": {Capability.UNTRUSTED},
    "private_data": {Capability.READ, Capability.SECRETS, Capability.EXECUTE},
    "sends_out": {Capability.COMMUNICATE, Capability.EXECUTE},
    "changes_data": {Capability.WRITE, Capability.DELETE, Capability.ADMIN, Capability.EXECUTE},
    "pays": {Capability.FINANCIAL},
    "runs_code": {Capability.EXECUTE},
}
_OTHER_SIGNS: dict[str, Callable[[str, Holding], bool]] = {
    # In a sandbox it lacks the class, yet still runs code.
    "runs_code": lambda identity, _: identity == _OWN_SHELL,
    "third_party_tools": lambda identity, _: identity.startswith(_FROM_ELSEWHERE),
    "autonomous": lambda _, holding: holding.approval_off or bool(holding.unasked),
    "sandbox": lambda identity, holding: identity == _OWN_SHELL and Capability.EXECUTE in holding.classes,
}


def signs_in(footprint: Footprint) -> dict[str, set[str]]:
    """By question, the identities of the systems that show a capability, or the lack of a control."""
    signs: dict[str, set[str]] = {key: set() for key in QUESTIONS}
    for identity, holding in footprint.systems.items():
        by_class = [key for key, classes in CLASSES.items() if classes.intersection(holding.classes)]
        for key in (*by_class, *(key for key, shows in _OTHER_SIGNS.items() if shows(identity, holding))):
            signs[key].add(identity)
    signs["approval"].update(_on_unasked_paths(footprint))
    return {key: identities for key, identities in signs.items() if identities}


def contradictions(answers: Answers, now: Footprint, since: Footprint) -> dict[str, set[str]]:
    """The signs against the answers that `since` did not have."""
    known = signs_in(since)
    denied = {key for key in QUESTIONS if answers.controls.get(key) is Answer.YES}
    denied |= {each.key for each in CAPABILITIES} - answers.capabilities
    new = {key: identities - known.get(key, set()) for key, identities in signs_in(now).items() if key in denied}
    return {key: identities for key, identities in new.items() if identities}


def _on_unasked_paths(footprint: Footprint) -> Iterator[str]:
    """A path is dangerous when it sets a floor, as `execute` does alone."""
    systems = {identity: _system(identity, holding) for identity, holding in footprint.systems.items()}
    yield from (identity for identity, system in systems.items() if Capability.EXECUTE in system.unasked)
    # Only the combinations that were found, each among its own systems, since two projects' servers never meet.
    for name, identities in footprint.combinations.items():
        for path in combinations_in([systems[identity] for identity in identities]):
            if path.name == name and path.floor and path.unasked:
                yield from (each.identity for each in path.systems if each.unasked or each.approval_off)


def _system(identity: str, holding: Holding) -> System:
    return System(
        identity,
        classes=frozenset(holding.classes),
        approval_off=holding.approval_off and holding.unasked == holding.classes,
        approved=frozenset(holding.unasked),
        credential=holding.credential,
        folder=holding.folder,
        credential_folder=holding.credential_folder,
    )
