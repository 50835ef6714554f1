"""The scan of one home, or of some projects: discovery, then each finder, and the origins of what they find."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from scanner import __version__
from scanner.discovery.discover import discover
from scanner.discovery.result import Discovery
from scanner.facts import FACTS_BY_KIND, FACTS_REVISION
from scanner.finders.agent_tools import agent_tools
from scanner.finders.agents import agents
from scanner.finders.content.memory import memory_stores
from scanner.finders.content.skills import skills
from scanner.finders.extensions import extensions
from scanner.finders.models import models
from scanner.finders.plugins import plugins
from scanner.finders.servers.listing import mcp_servers
from scanner.fingerprints import key_id
from scanner.origins.tracing import OriginTracer
from scanner.report import REPORT_VERSION, Problem, Report, ScanCoverage, Tool
from scanner.scanning.sanitise import lists_cut_from, sanitise_problem, sanitise_tools
from scanner.target import ScanTarget

_DISK_IMAGES = ("LOCAL/Packages/*/LocalState/ext4.vhdx", "LOCAL/wsl/*/ext4.vhdx", "LOCAL/Packages/*/LocalState/rootfs")

# Settings come first, in case time runs out.
_FINDERS = (agents, mcp_servers, plugins, agent_tools, extensions, models, skills, memory_stores)
_KINDS = list(FACTS_BY_KIND)


def _note_wsl_distributions(discovery: Discovery) -> None:
    """Report each WSL distribution as unread: it is a disk image that a scan of Windows cannot look into."""
    message = "This WSL distribution was not read. Run the Linux scanner inside it, then --exclude this folder here."
    for pattern in _DISK_IMAGES if discovery.laptop.os == "windows" else ():
        for image in discovery.places.matching(pattern):
            discovery.disk.note("wsl_not_read", discovery.disk.label(image.parent), message)


def scan_home(laptop: ScanTarget) -> Report:
    discovery = discover(laptop)
    _note_wsl_distributions(discovery)
    tracer = OriginTracer(discovery)
    # Each is traced as it is found, so that a scan which runs out of time still knows the origins of what it has.
    found = [tracer.with_origins(tool) for finder in _FINDERS for tool in _found_by(finder, discovery)]
    tools = sanitise_tools(found, discovery.paths)
    covered = ScanCoverage((laptop.user,) if laptop.home else (), tuple(FACTS_BY_KIND), discovery.disk.bounds.left_out)
    problems = {*discovery.disk.problems, *(problem for tool in found for problem in lists_cut_from(tool))}
    return build_report(laptop, tools, list(map(sanitise_problem, problems)), covered)


def _found_by(finder: Callable[[Discovery], Iterator[Tool]], discovery: Discovery) -> Iterator[Tool]:
    with discovery.disk.containing_faults(finder.__name__.replace("_", " ")):
        yield from finder(discovery)


def build_report(laptop: ScanTarget, tools: list[Tool], problems: list[Problem], covered: ScanCoverage) -> Report:
    """Assemble a report in a fixed order, so that an unchanged laptop gives the same bytes."""
    return Report(
        REPORT_VERSION,
        tuple(sorted(tools, key=_place)),
        tuple(sorted(set(problems), key=lambda each: (each.path, each.line or 0, each.code, repr(each)))),
        facts_revision=FACTS_REVISION,
        scanner_version=__version__,
        os=laptop.os,
        covered=covered,
        fingerprint_key_id=key_id(laptop.fingerprint_key),
    )


def _place(tool: Tool) -> tuple[object, ...]:
    return tool.user, _KINDS.index(tool.kind), tool.project or "", tool.source.path, tool.name, tool.entry
