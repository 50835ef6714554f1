"""The copies that npx, bunx and uvx keep of the packages that they have run."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from scanner.discovery.installed.copies import FolderIndex, InstalledCopy
from scanner.discovery.installed.packages import UV_TOOLS, distributions_in, normalised
from scanner.files.disk import Disk, is_folder
from scanner.files.places import Places
from scanner.normalise.versions import as_version, recency

_NPM_CACHES = ("$npm_config_cache", "$NPM_CONFIG_CACHE", "~/.npm", "LOCAL/npm-cache", "APP/npm-cache")
_BUNX_FOLDERS = ("~/.bun/install/cache/.bunx-*", "$BUN_INSTALL_CACHE_DIR/.bunx-*")
_UV_CACHES = ("$UV_CACHE_DIR", "$XDG_CACHE_HOME/uv", "~/.cache/uv", "~/Library/Caches/uv", "LOCAL/uv/cache")
# No part can be `..`, or hold anything that a path would take for more than a name.
_NPM_NAME = r"(@\w[\w.~-]{0,100}/)?\w[\w.~-]{0,200}"


class PackageCaches:
    def __init__(self, disk: Disk, places: Places) -> None:
        self._index = FolderIndex(disk, places)
        self._npm_version = cache(self._in_npm_caches)
        self._pypi_version = cache(self._in_uv_cache)
        self._requirements = cache(self._required_by)

    def version_of(self, ecosystem: str, package: str, asked_for: str) -> str:
        """Return the version that a floating launch ran last, or "" if no copy is cached."""
        if ecosystem == "npm" and re.fullmatch(_NPM_NAME, package):
            return self._npm_version(package, asked_for)
        return self._pypi_version(normalised(package), asked_for) if ecosystem == "pypi" else ""

    def _in_npm_caches(self, package: str, asked_for: str) -> str:
        projects = (*self._npx_projects(package, asked_for), *self._bunx_projects(package, asked_for))
        manifests = (self._index.members(each / "node_modules" / package / "package.json") for each in projects)
        return next(filter(None, (as_version(manifest.get("version")) for manifest in manifests)), "")

    def _npx_projects(self, package: str, asked_for: str) -> list[Path]:
        """Find npx's folders for a request. It names each after the request as it was written."""
        request = f"{package}@{asked_for}" if asked_for else package
        digest = hashlib.sha512(request.encode(errors="replace")).hexdigest()[:16]
        return [folder for each in _NPM_CACHES for folder in self._index.matching(f"{each}/_npx/{digest}")]

    def _bunx_projects(self, package: str, asked_for: str) -> Iterator[Path]:
        scope, _, name = package.rpartition("/")
        request = f"{name}@{asked_for or 'latest'}"
        for folder in (folder / scope for each in _BUNX_FOLDERS for folder in self._index.matching(each)):
            if request in self._index.names(folder):
                yield folder / request

    def _in_uv_cache(self, package: str, asked_for: str) -> str:
        """Return the newest version in uv's cache, unless the request may rule it out: uv records none."""
        if re.search(r"<|[~!=]=", asked_for):
            return ""
        for tool in self._index.on(*UV_TOOLS) if not asked_for else ():  # uvx prefers an installed tool
            if tool.name == package and (copy := distributions_in(self._index, tool).get(package)):
                return copy.version
        holding = [each for each in self._uv_environments if package in each]
        for environment in sorted(holding, key=lambda each: recency(each[package].version), reverse=True):
            if not any(
                package in self._requirements(copy.path) for name, copy in environment.items() if name != package
            ):
                return environment[package].version
        return ""

    @cached_property
    def _uv_environments(self) -> list[dict[str, InstalledCopy]]:
        links = self._index.on(*(f"{each}/environments-v*/*" for each in _UV_CACHES))
        folders = (folder for link in links if link.suffix != ".lock" for folder in self._linked(link))
        return [distributions_in(self._index, folder) for folder in folders]

    def _linked(self, link: Path) -> list[Path]:
        """Follow a link in uv's cache. On Windows that is a file which names a folder of the archive."""
        if is_folder(link) or link.is_symlink():
            return [link]
        archived = re.fullmatch(r"archive-v\d+/[\w-]+", self._index.text(link).strip())
        return [link.parents[2] / archived[0]] if archived else []

    def _required_by(self, distribution: Path) -> set[str]:
        headers = self._index.text(distribution / "METADATA").partition("\n\n")[0]
        return set(map(normalised, re.findall(r"(?m)^Requires-Dist: ([\w.-]+)", headers)))
