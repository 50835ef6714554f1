"""The one reader of answers, for the page, the API, the command and the MCP tool."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from typing import Any

from scoring.assessment.questions import CAPABILITIES, CONTROLS, QUESTIONS, Question

_MOST_UNKNOWN_KEYS = 10
_LONGEST_QUOTE = 40


class Answer(StrEnum):
    YES = "yes"
    PARTIAL = "partial"
    NO = "no"

    @property
    def credit(self) -> Fraction:
        """The part of a control's weight that this answer earns."""
        return {Answer.YES: Fraction(1), Answer.PARTIAL: Fraction(1, 2), Answer.NO: Fraction(0)}[self]


class InvalidAnswers(Exception):
    """Answers are missing or not understood."""

    def __init__(self, faults: Mapping[str, str]) -> None:
        super().__init__("\n".join(f"{key}: {fault}" for key, fault in faults.items()))
        # What is wrong, by the question's key.
        self.faults = faults


@dataclass(frozen=True)
class Answers:
    """A complete set of answers to the assessment."""

    # The keys of the capabilities that the agent has.
    capabilities: frozenset[str]
    # Every control that counts, and no other.
    controls: Mapping[str, Answer]

    def has(self, *capabilities: str) -> bool:
        """Return whether the agent has any of these capabilities."""
        return not self.capabilities.isdisjoint(capabilities)

    def to(self, question: Question) -> Answer | None:
        """Return the answer to a question, or None for a control that is not counted."""
        if question in CAPABILITIES:
            return Answer.YES if self.has(question.key) else Answer.NO
        return self.controls.get(question.key)

    def finishing(self, control: str) -> "Answers":
        """Return these answers with a yes to one more control."""
        return replace(self, controls={**self.controls, control: Answer.YES})

    def as_json(self) -> dict[str, Any]:
        """Return the answers in the form that `read_answers` takes."""
        return {
            "capabilities": [each.key for each in CAPABILITIES if self.has(each.key)],
            "controls": {key: str(answer) for key, answer in self.controls.items()},
        }


@dataclass
class DraftAnswers:
    """Answers that may be incomplete or faulty."""

    given: dict[str, Answer] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)

    @property
    def so_far(self) -> Answers:
        """The answers, with no for whatever is unanswered."""
        held = frozenset(each.key for each in CAPABILITIES if self.given.get(each.key) is Answer.YES)
        counted = (each for each in CONTROLS if not each.counts_with or held.intersection(each.counts_with))
        return Answers(held, {each.key: self.given.get(each.key, Answer.NO) for each in counted})

    @property
    def unanswered(self) -> list[Question]:
        needed = (*CAPABILITIES, *(QUESTIONS[key] for key in self.so_far.controls))
        return [question for question in needed if question.key not in self.given]

    def finished(self) -> Answers:
        """Return the complete answers. Raise InvalidAnswers if any is missing or faulty."""
        missing = {each.key: f"No answer. {_prompt(each)}" for each in self.unanswered if each.key not in self.faults}
        if self.faults or missing:
            raise InvalidAnswers(self.faults | missing)
        return self.so_far


def choices_for(question: Question) -> tuple[Answer, ...]:
    return (Answer.YES, Answer.NO) if question in CAPABILITIES else tuple(Answer)


def read_answers(document: object) -> Answers:
    """Read a complete set of answers. Raise InvalidAnswers if any is missing or faulty."""
    return read_draft(document).finished()


def read_draft(document: object) -> DraftAnswers:
    """Read answers as far as they go, noting their faults.

    `capabilities` lists the keys of those that the agent has, or answers each. `controls` answers each.
    """
    if not isinstance(document, Mapping):
        raise InvalidAnswers({"answers": "Give an object with `capabilities` and `controls`."})
    capabilities, controls = document.get("capabilities"), document.get("controls")
    if isinstance(capabilities, list) and all(isinstance(key, str) for key in capabilities):
        capabilities = {each.key: Answer.NO for each in CAPABILITIES} | dict.fromkeys(capabilities, Answer.YES)
    if not isinstance(capabilities, Mapping):
        wanted = f"List the keys of those that the agent has, or answer each with yes or no: {_keys(CAPABILITIES)}."
        raise InvalidAnswers({"capabilities": wanted})
    if not isinstance(controls, Mapping | None):
        raise InvalidAnswers({"controls": f"Answer each by its key, with yes, partial or no: {_keys(CONTROLS)}."})
    draft = DraftAnswers()
    _read_section(draft, "capabilities", capabilities, CAPABILITIES)
    _read_section(draft, "controls", controls or {}, CONTROLS)
    return draft


def _read_section(
    draft: DraftAnswers, section: str, given: Mapping[Any, object], questions: Sequence[Question]
) -> None:
    keys = {question.key for question in questions}
    if unknown := [_quoted(key) for key in given if key not in keys][:_MOST_UNKNOWN_KEYS]:
        draft.faults[section] = f"Unknown: {', '.join(unknown)}. The {section} are {_keys(questions)}."
    for question in questions:
        value = given.get(question.key)
        # YAML reads a bare yes or no as a boolean.
        word = ("yes" if value else "no") if isinstance(value, bool) else value
        if isinstance(word, str) and word.strip().lower() in choices_for(question):
            draft.given[question.key] = Answer(word.strip().lower())
        elif value is not None:
            draft.faults[question.key] = f"Unknown answer: {_quoted(value)}. {_prompt(question)}"


def _prompt(question: Question) -> str:
    *others, last = choices_for(question)
    return f"{question.text} Answer {', '.join(others)} or {last}."


def _keys(questions: Sequence[Question]) -> str:
    return ", ".join(question.key for question in questions)


def _quoted(value: object) -> str:
    return ascii(value[:_LONGEST_QUOTE]) if isinstance(value, str) else "a value that is not text"
