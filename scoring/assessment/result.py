"""From answers to a score, a level and what to do next.

A result as JSON holds it, the same for the API, the command and the MCP tool.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from scoring.assessment.answers import Answer, Answers
from scoring.assessment.questions import CAVEAT, CONTROLS, MOST_EXPOSURE, QUESTIONS, Question
from scoring.assessment.red_flags import RED_FLAGS, AssessmentLevel, RedFlag
from scoring.levels import round_half_up

_LOWEST_SCORES = {AssessmentLevel.HIGH: 40, AssessmentLevel.MEDIUM: 20, AssessmentLevel.LOW: 0}


@dataclass(frozen=True)
class ControlToFinish:
    """A control that is short of yes, and what a yes to it alone would do."""

    control: Question
    answer: Answer
    points: int
    closes: list[RedFlag]
    after: "AssessmentResult"


@dataclass(frozen=True)
class AssessmentResult:
    """The score, level and red flags that a set of answers gives."""

    answers: Answers

    @property
    def exposure(self) -> int:
        """The points of the capabilities that the agent has."""
        return sum(QUESTIONS[key].weight for key in self.answers.capabilities)

    @property
    def counted_weight(self) -> int:
        return sum(QUESTIONS[key].weight for key in self.answers.controls)

    @property
    def earned_weight(self) -> Fraction:
        return sum((QUESTIONS[key].weight * each.credit for key, each in self.answers.controls.items()), Fraction())

    @property
    def coverage(self) -> Fraction:
        """The part of the counted controls' weight that the answers earn."""
        return self.earned_weight / self.counted_weight

    @cached_property
    def unrounded(self) -> Fraction:
        return Fraction(self.exposure, MOST_EXPOSURE) * (1 - self.coverage) * 100

    @property
    def score(self) -> int:
        return int(round_half_up(self.unrounded, places=0))

    @property
    def arithmetic(self) -> str:
        coverage = f"{float(self.earned_weight):g} / {self.counted_weight}"
        return f"{self.exposure} / {MOST_EXPOSURE} × (1 - {coverage}) × 100 = {self.score}"

    @cached_property
    def red_flags(self) -> list[RedFlag]:
        return [flag for flag in RED_FLAGS if flag.is_raised_by(self.answers)]

    @property
    def level_by_score(self) -> AssessmentLevel:
        return next(level for level, lowest in _LOWEST_SCORES.items() if self.score >= lowest)

    @property
    def level(self) -> AssessmentLevel:
        return max([self.level_by_score, *(flag.severity for flag in self.red_flags)])

    @property
    def not_counted(self) -> list[Question]:
        return [control for control in CONTROLS if control.key not in self.answers.controls]

    @cached_property
    def to_finish(self) -> list[ControlToFinish]:
        """The controls short of yes: those that close a flag first, then by the points that they remove."""
        short = (self._finishing(key) for key, answer in self.answers.controls.items() if answer is not Answer.YES)
        return sorted(short, key=lambda each: (not each.closes, each.after.unrounded))

    def _finishing(self, key: str) -> ControlToFinish:
        after = AssessmentResult(self.answers.finishing(key))
        closes = [flag for flag in self.red_flags if flag not in after.red_flags]
        return ControlToFinish(QUESTIONS[key], self.answers.controls[key], self.score - after.score, closes, after)


def assessment_json(result: AssessmentResult) -> dict[str, Any]:
    """Return a result as JSON, the same for the API, the command and the MCP tool."""
    return {
        "score": result.score,
        "level": str(result.level),
        "level_by_score": str(result.level_by_score),
        "exposure": result.exposure,
        "earned_weight": float(result.earned_weight),
        "counted_weight": result.counted_weight,
        "coverage": float(result.coverage),
        "arithmetic": result.arithmetic,
        "red_flags": [
            {"id": flag.id, "severity": str(flag.severity), "meaning": flag.meaning, "closed_by": list(flag.controls)}
            for flag in result.red_flags
        ],
        "not_counted": [control.key for control in result.not_counted],
        "controls_to_finish": [
            {
                "id": each.control.key,
                "title": each.control.title,
                "answer": str(each.answer),
                "points": each.points,
                "closes": [flag.id for flag in each.closes],
                "score_after": each.after.score,
                "level_after": str(each.after.level),
            }
            for each in result.to_finish
        ],
        "caveat": CAVEAT,
    }
