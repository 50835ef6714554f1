"""AI extensions of editors and browsers.

Each reader is imported only when there is something for it to read, which also keeps `hosts` light to import.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from scanner.files.bounds import real
from scanner.finders.extensions.hosts import HOSTS, ExtensionHost

if TYPE_CHECKING:
    from scanner.discovery.result import Discovery
    from scanner.report import Tool


def extensions(discovery: Discovery) -> Iterator[Tool]:
    for found_path in discovery.found_paths(lambda client: client.extensions):
        from scanner.finders.extensions.vscode import vscode_extensions

        yield from vscode_extensions(discovery, found_path)
    for host in HOSTS:
        found = (
            folder for pattern in host.folders(discovery.laptop.os) for folder in discovery.places.matching(pattern)
        )
        if folders := {real(folder): folder for folder in found}:
            yield from _held_by(discovery, host, list(folders.values()))


def _held_by(discovery: Discovery, host: ExtensionHost, folders: list[Path]) -> Iterator[Tool]:
    if host.family == "chromium":
        from scanner.finders.extensions.chromium import chromium_extensions

        return chromium_extensions(discovery, host, folders)
    if host.family == "firefox":
        from scanner.finders.extensions.firefox import firefox_extensions

        return firefox_extensions(discovery, host, folders)
    from scanner.finders.extensions.jetbrains import jetbrains_plugins

    return jetbrains_plugins(discovery, host, folders)
