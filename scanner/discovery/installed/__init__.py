"""Finds clients by their installation, whether or not they have been set up."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from scanner.clients import CLIENTS
from scanner.clients.row import Client, InstallSigns
from scanner.discovery.installed.applications import applications, folded
from scanner.discovery.installed.copies import FolderIndex, InstalledCopy, extensions, programs
from scanner.discovery.installed.packages import normalised, npm_packages, pypi_packages
from scanner.files.bounds import real
from scanner.files.disk import Disk, exists
from scanner.files.places import Places
from scanner.launch.packages import purl
from scanner.normalise.versions import recency, version_in
from scanner.target import ScanTarget

# Clients whose advisories name a package that nobody installs as such.
_SOURCE_PACKAGES = {"ollama": "pkg:golang/github.com/ollama/ollama"}


class ClientPresence(NamedTuple):
    """The sign that a client is installed, and its version if that is known."""

    # What shows it, as a report names it.
    path: str
    version: str = ""
    # The purl that the version is of.
    package: str = ""


def installed_clients(laptop: ScanTarget, disk: Disk, places: Places) -> dict[str, ClientPresence]:
    """Find the installed clients, by id."""
    index, os = FolderIndex(disk, places), laptop.os
    editors = [pattern for client in CLIENTS for pattern in client.extensions]
    commands = _by_client(lambda row: row.programs, lambda names: programs(index, os, names))
    npm = _by_client(lambda row: row.npm, lambda names: npm_packages(index, os, names))
    pypi = _by_client(lambda row: map(normalised, row.pypi), lambda names: pypi_packages(index, os, names))
    apps = _by_client(lambda row: map(folded, row.apps), lambda names: applications(index, os, names))
    carried = _by_client(lambda row: row.extensions, lambda names: extensions(index, editors, names))
    present = {}
    for client in CLIENTS:
        elsewhere = list(_in_own_places(client, places))
        started = [_released(client, _started_by(command, elsewhere)) for command in commands[client.id]]
        packaged = [*started, *npm[client.id], *pypi[client.id]]
        if copy := _chosen(
            packaged, [_released(client, each) for each in elsewhere], apps[client.id], carried[client.id]
        ):
            package = _SOURCE_PACKAGES.get(client.id, copy.package) if copy.version else ""
            present[client.id] = ClientPresence(disk.label(copy.path), copy.version, package)
    return present


def _chosen(*kinds: list[InstalledCopy]) -> InstalledCopy | None:
    """Choose the newest copy of the first kind that tells a version; else the first copy."""
    for copies in kinds:
        if any(copy.version for copy in copies):
            return max(copies, key=lambda copy: recency(copy.version))
    return next((copy for copies in kinds for copy in copies), None)


def _by_client(
    names_in: Callable[[InstallSigns], Iterable[str]],
    search: Callable[[Collection[str]], Iterable[tuple[str, InstalledCopy]]],
) -> dict[str, list[InstalledCopy]]:
    """Run one search for the names of all clients, and group the copies by client."""
    owners: dict[str, list[str]] = {}
    for client in CLIENTS:
        for name in names_in(client.installed):
            owners.setdefault(name, []).append(client.id)
    copies: dict[str, list[InstalledCopy]] = {client.id: [] for client in CLIENTS}
    for name, copy in search(owners):
        for owner in owners.get(name, ()):
            copies[owner].append(copy)
    return copies


def _in_own_places(client: Client, places: Places) -> Iterator[InstalledCopy]:
    for pattern in client.installed.paths:
        versioned = "*" in pattern.rpartition("/")[2]
        for path in filter(exists, places.matching(pattern)):
            yield InstalledCopy(path, version_in(path.name) if versioned else "")


def _started_by(command: InstalledCopy, kept: list[InstalledCopy]) -> InstalledCopy:
    """Find the copy that a command starts. An installer that keeps several versions links to the one in use."""
    return next((each for each in kept if each.version and real(command.path).is_relative_to(each.path)), command)


def _released(client: Client, copy: InstalledCopy) -> InstalledCopy:
    """Attribute a native build's version to the client's package. Applications and extensions have their own."""
    row = client.installed
    packages = [*(purl("npm", name) for name in row.npm), *(purl("pypi", normalised(name)) for name in row.pypi)]
    return copy._replace(package=packages[0]) if packages else copy
