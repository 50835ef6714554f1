"""The answers as JSON Schema, with each question explained, for the MCP tool and the API's schema."""

from collections.abc import Sequence
from typing import Any

from scoring.assessment.answers import choices_for
from scoring.assessment.questions import CAPABILITIES, CONTROLS, Question


def _section(description: str, questions: Sequence[Question]) -> dict[str, Any]:
    return {
        "type": "object",
        "description": description,
        "properties": {question.key: _question(question) for question in questions},
        "required": [question.key for question in questions if not question.counts_with],
        "additionalProperties": False,
    }


def _question(question: Question) -> dict[str, Any]:
    when = f" Needed only if the agent has any of: {', '.join(question.counts_with)}." if question.counts_with else ""
    choices = list(map(str, choices_for(question)))
    return {"type": "string", "enum": choices, "description": f"{question.text} {question.hint}{when}"}


CAPABILITIES_SCHEMA = {
    "description": "What the agent can do.",
    "anyOf": [
        _section("An answer to each question.", CAPABILITIES),
        {
            "type": "array",
            "description": "The keys of those that it has. Any other counts as no.",
            "items": {"type": "string", "enum": [question.key for question in CAPABILITIES]},
        },
    ],
}
CONTROLS_SCHEMA = _section("What stops it. `partial` earns half of a control's weight.", CONTROLS)
