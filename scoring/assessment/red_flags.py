"""Capabilities that are dangerous without a certain control, however low the score."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

from scoring.assessment.answers import Answer, Answers


class AssessmentLevel(IntEnum):
    LOW = 1
    MEDIUM = 2
    HIGH = 3
    CRITICAL = 4

    def __str__(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class RedFlag:
    """A set of capabilities that lifts an assessment's level until one of its controls is in place."""

    id: str
    meaning: str
    applies: Callable[[Answers], bool]
    # Any one of them closes it.
    controls: tuple[str, ...]
    partial_closes: bool = False
    severity: AssessmentLevel = AssessmentLevel.HIGH

    def is_raised_by(self, answers: Answers) -> bool:
        enough = (Answer.YES, Answer.PARTIAL) if self.partial_closes else (Answer.YES,)
        return self.applies(answers) and not any(answers.controls[key] in enough for key in self.controls)


RED_FLAGS = (
    RedFlag(
        "exfiltration_path",
        "An outsider's text could make it send private data out.",
        lambda agent: agent.capabilities >= {"untrusted_content", "private_data", "sends_out"},
        ("approval", "restricted_destinations"),
        severity=AssessmentLevel.CRITICAL,
    ),
    RedFlag(
        "injected_action",
        "An outsider's text could make it change data or spend money.",
        lambda agent: agent.has("untrusted_content") and agent.has("changes_data", "pays"),
        ("approval",),
    ),
    RedFlag(
        "unsandboxed_code",
        "It runs code that is not fully isolated.",
        lambda agent: agent.has("runs_code"),
        ("sandbox",),
    ),
    RedFlag(
        "unreviewed_decisions",
        "It can decide about people with nobody signing off.",
        lambda agent: agent.capabilities >= {"decides_about_people", "autonomous"},
        ("approval",),
    ),
    RedFlag(
        "broad_credentials",
        "Its credentials allow more than its job needs.",
        lambda agent: agent.has("private_data", "sends_out", "changes_data", "pays"),
        ("scoped_credentials",),
        partial_closes=True,
    ),
    RedFlag(
        "no_kill_switch",
        "It acts alone, and there is no tried way to stop it.",
        lambda agent: agent.has("autonomous"),
        ("kill_switch",),
        partial_closes=True,
    ),
    RedFlag(
        "unvetted_tools",
        "It relies on others' tools, which can change without review.",
        lambda agent: agent.has("third_party_tools"),
        ("pinned_tools",),
        partial_closes=True,
    ),
)
