"""The packages that an MCP server brings along, from a launcher's copy of it or from its lock file."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from scanner.discovery.installed.caches import PackageCaches
from scanner.discovery.plugins.plugin import Plugin
from scanner.discovery.result import Discovery
from scanner.launch.launch import Launch
from scanner.report import Dependencies

if TYPE_CHECKING:
    from scanner.finders.servers.dependencies.reader import DependencyReader


class DependencyFinder:
    def __init__(self, discovery: Discovery, caches: PackageCaches) -> None:
        self._discovery, self._caches = discovery, caches

    def of(self, launch: Launch | None, plugin: Plugin | None) -> Dependencies | None:
        return self._reader.of(launch, plugin) if launch and (launch.requests or launch.local_code) else None

    @cached_property
    def _reader(self) -> DependencyReader:
        from scanner.finders.servers.dependencies.reader import DependencyReader  # only now: many homes need none

        return DependencyReader(self._discovery, self._caches)
