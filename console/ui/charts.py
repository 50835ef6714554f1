"""Where the marks of each SVG chart go, in percent of its box. The templates draw them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rollups.models import CompanyRisk


@dataclass(frozen=True)
class Point:
    risk: CompanyRisk
    x: float
    y: float


@dataclass(frozen=True)
class Trend:
    points: list[Point]

    @property
    def line(self) -> str:
        return " ".join(f"{point.x},{point.y}" for point in self.points)

    @property
    def first(self) -> CompanyRisk:
        return self.points[0].risk

    @property
    def last(self) -> CompanyRisk:
        return self.points[-1].risk


@dataclass(frozen=True)
class Segment:
    level: str
    count: int
    start: float
    width: float


def trend(history: Sequence[CompanyRisk]) -> Trend | None:
    """Placed by date, on the whole 0-10 scale, so that neither a gap nor a small change is magnified."""
    scored = sorted((risk for risk in history if risk.score is not None), key=lambda risk: risk.day)
    if not scored:
        return None
    days = (scored[-1].day - scored[0].day).days

    def across(risk: CompanyRisk) -> float:
        return round(100 * (risk.day - scored[0].day).days / days, 2) if days else 50

    return Trend([Point(risk, across(risk), round(100 - 10 * float(risk.score or 0), 2)) for risk in scored])


def segments(counts: Mapping[str, int]) -> list[Segment]:
    total = sum(counts.values()) or 1
    parts, start = [], 0.0
    for level, count in counts.items():
        width = 100 * count / total
        parts.append(Segment(level, count, round(start, 2), round(width, 2)))
        start += width
    return parts
