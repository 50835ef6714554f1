"""Where the boxes and lines of an agent's graph go: agent, systems, tools, capabilities. The template draws them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from scoring.blast.radius import BlastRadius
from scoring.blast.systems import System
from scoring.capabilities import Capability, sort_capabilities

WIDTH = 1000
MAX_SYSTEMS = 30

_TOP, _ROW, _BOX_HEIGHT = 30, 34, 26
# The left edge and width of each column, and the letters that fit.
_AGENT, _SYSTEMS, _TOOLS, _CLASSES = (1, 140, 18), (205, 190, 25), (460, 270, 38), (869, 130, 18)
_GROUPS_PER_SYSTEM = 5


class PictureNode(NamedTuple):
    x: int
    y: float
    width: int
    label: str
    title: str
    style: str

    @property
    def top(self) -> float:
        return self.y - _BOX_HEIGHT / 2


class PictureEdge(NamedTuple):
    """A curve between two nodes, as an SVG path."""

    path: str
    style: str


class _Group(NamedTuple):
    """Tools that grant the same classes."""

    label: str
    title: str
    classes: frozenset[Capability]


@dataclass
class Picture:
    """The laid-out boxes and lines of one blast radius."""

    height: int = 0
    boxes: list[PictureNode] = field(default_factory=list)
    lines: list[PictureEdge] = field(default_factory=list)
    systems_left_out: int = 0

    def box(self, column: tuple[int, int, int], y: float, label: str, title: str, style: str) -> PictureNode:
        x, width, letters = column
        self.boxes.append(
            PictureNode(x, y, width, label if len(label) <= letters else label[: letters - 1] + "…", title, style)
        )
        return self.boxes[-1]

    def join(self, left: PictureNode, right: PictureNode, style: str) -> None:
        start, middle = left.x + left.width, (left.x + left.width + right.x) / 2
        self.lines.append(
            PictureEdge(f"M{start} {left.y}C{middle} {left.y} {middle} {right.y} {right.x} {right.y}", style)
        )


def picture_of(agent: str, radius: BlastRadius) -> Picture:
    """Lay out a blast radius, with the systems on dangerous paths first."""
    danger = _dangerous_grants(radius)
    systems = sorted(radius.systems, key=lambda system: system not in danger)[:MAX_SYSTEMS]
    groups = {system: list(_groups(system)) for system in systems}
    classes = sort_capabilities(radius.classes)
    rows = sum(map(len, groups.values()))
    span = _ROW * max(rows, len(classes), 1)
    picture = Picture(_TOP + span, systems_left_out=len(radius.systems) - len(systems))

    root = picture.box(_AGENT, _TOP + span / 2, agent, agent, "agent")
    dangerous_classes = {each for grants in danger.values() for each in grants}
    targets = {
        each: picture.box(
            _CLASSES, _TOP + span * (n + 0.5) / len(classes), each, each.meaning, "danger" * (each in dangerous_classes)
        )
        for n, each in enumerate(classes)
    }
    y = _TOP + (span - _ROW * rows) / 2
    for system, its_groups in groups.items():
        grants = danger.get(system, set())
        style = "danger" if system in danger else "" if system.known else "unknown"
        node = picture.box(_SYSTEMS, y + _ROW * len(its_groups) / 2, system.name, system.identity, style)
        picture.join(root, node, _style(system, grants, system in danger))
        for group in its_groups:
            at_stake = group.classes & grants
            style = "danger" if at_stake else "" if system.known else "unknown"
            tools = picture.box(_TOOLS, y + _ROW / 2, group.label, group.title, style)
            picture.join(node, tools, _style(system, at_stake, bool(at_stake)))
            for each in sort_capabilities(group.classes):
                picture.join(tools, targets[each], _style(system, {each}, each in grants))
            y += _ROW
    picture.lines.sort(key=lambda line: bool(line.style))
    return picture


def _dangerous_grants(radius: BlastRadius) -> dict[System, set[Capability]]:
    """Return what each system lends to a path that has a floor. It may lend only a folder or a credential."""
    grants = {system: {Capability.EXECUTE} for system in radius.granting(Capability.EXECUTE)}
    for step in (step for each in radius.combinations if each.floor for step in each.steps):
        for system in step.systems:
            grants.setdefault(system, set()).update(system.classes & step.classes)
    return grants


def _style(system: System, classes: set[Capability] | frozenset[Capability], dangerous: bool) -> str:
    return "" if not dangerous else "danger unasked" if system.unasked & classes else "danger"


def _groups(system: System) -> Iterator[_Group]:
    if not (system.known or system.tools):
        yield _Group("capabilities unknown", "Nothing identifies this server.", frozenset())
        return
    names: dict[frozenset[Capability], list[str]] = {}
    for tool in system.tools:
        names.setdefault(tool.classes & system.classes, []).append(tool.name)
    gravest_first = sorted(
        names, key=lambda classes: (Capability.EXECUTE not in classes, -len(classes), sorted(classes))
    )
    shown, rest = gravest_first[: _GROUPS_PER_SYSTEM - 1], gravest_first[_GROUPS_PER_SYSTEM - 1 :]
    for classes in shown:
        first, *others = names[classes]
        yield _Group(f"{first[:26]} +{len(others)}" if others else first, ", ".join(names[classes]), classes)
    remaining = system.classes.difference(*shown).union(*rest)
    if remaining or rest or not shown:
        title = ", ".join(name for classes in rest for name in names[classes]) or "Their names are not known."
        yield _Group("other tools" if shown else "its tools", title, remaining)
