"""One scan, from a laptop to its report."""

from __future__ import annotations

from scanner import __version__
from scanner.agents import agents
from scanner.discovery import discover
from scanner.facts import FACTS_BY_KIND, FACTS_REVISION
from scanner.files.disk import Disk
from scanner.laptop import Laptop
from scanner.paths import Paths
from scanner.report import REPORT_VERSION, Coverage, Report
from scanner.sealing import seal
from scanner.servers.listing import mcp_servers


def scan(laptop: Laptop) -> Report:
    disk, paths = Disk(laptop), Paths(laptop.home)
    scopes = discover(laptop, disk, paths)
    tools = (*agents(scopes, laptop, paths), *mcp_servers(scopes, laptop, paths, disk))
    report = Report(
        version=REPORT_VERSION,
        tools=tools,
        problems=tuple(disk.problems),
        facts_revision=FACTS_REVISION,
        scanner_version=__version__,
        os=laptop.os,
        covered=Coverage(users=(laptop.user,) if laptop.home else (), kinds=tuple(FACTS_BY_KIND)),
    )
    return seal(report, laptop.user, paths)
