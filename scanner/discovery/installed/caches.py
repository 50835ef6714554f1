"""The copies that npx, bunx and uvx keep of the packages that they have run."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator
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
# npx sorts as English does, where these come before digits and letters, in this order.
_COLLATION = {ord(sign): place for place, sign in enumerate("_-:.@*/#^+<=>|~")}
# No part can be `..`, or hold anything that a path would take for more than a name.
NPM_NAME = r"(@\w[\w.~-]{0,100}/)?\w[\w.~-]{0,200}"

# A virtual environment's packages, by name.
Distributions = dict[str, InstalledCopy]


class PackageCaches:
    def __init__(self, disk: Disk, places: Places) -> None:
        self.index = FolderIndex(disk, places)
        self.requirements = cache(self._required_by)
        self._npm_version = cache(self._in_npm_caches)
        self._pypi_version = cache(self._in_uv_cache)

    def version_of(self, ecosystem: str, package: str, asked_for: str) -> str:
        """Return the version that a floating launch ran last, or "" if no copy is cached."""
        if ecosystem == "npm" and re.fullmatch(NPM_NAME, package):
            return self._npm_version(package, asked_for)
        return self._pypi_version(normalised(package), asked_for) if ecosystem == "pypi" else ""

    def npx_projects(self, specs: Iterable[str]) -> list[Path]:
        """Find npx's folders for a request. It names each after the packages as they were written."""
        request = "\n".join(sorted(specs, key=lambda spec: spec.lower().translate(_COLLATION)))
        digest = hashlib.sha512(request.encode(errors="replace")).hexdigest()[:16]
        return [folder for each in _NPM_CACHES for folder in self.index.matching(f"{each}/_npx/{digest}")]

    def bunx_projects(self, package: str, asked_for: str) -> Iterator[Path]:
        scope, _, name = package.rpartition("/")
        request = f"{name}@{asked_for or 'latest'}"
        for folder in (folder / scope for each in _BUNX_FOLDERS for folder in self.index.matching(each)):
            if request in self.index.names(folder):
                yield folder / request

    def uv_environments(self, package: str, asked_for: str, *, as_tool: bool = True) -> Iterator[Distributions]:
        """Yield the environments that may have been made for a package, the one that uv would use first.

        uv records no request. So the newest version comes first, and then the latest resolution of it.
        """
        for tool in self.index.on(*UV_TOOLS) if as_tool and asked_for != "latest" else ():
            if tool.name == package and package in (installed := distributions_in(self.index, tool)):
                yield installed
        holding = [each for each in self._uv_environments if package in each]
        yield from sorted(holding, key=lambda each: recency(each[package].version), reverse=True)

    def is_only_required(self, package: str, environment: Distributions) -> bool:
        """Tell whether another of an environment's packages needs this one, and so it was made for another."""
        others = (copy for name, copy in environment.items() if name != package)
        needed = (re.split(r"[^\w.-]", each)[0] for copy in others for each in self.requirements(copy.path))
        return package in map(normalised, needed)

    def _in_npm_caches(self, package: str, asked_for: str) -> str:
        request = f"{package}@{asked_for}" if asked_for else package
        projects = (*self.npx_projects([request]), *self.bunx_projects(package, asked_for))
        manifests = (self.index.members(each / "node_modules" / package / "package.json") for each in projects)
        return next(filter(None, (as_version(manifest.get("version")) for manifest in manifests)), "")

    def _in_uv_cache(self, package: str, asked_for: str) -> str:
        if has_upper_bound(asked_for):
            return ""
        environments = self.uv_environments(package, asked_for, as_tool=not asked_for)
        return next((each[package].version for each in environments if not self.is_only_required(package, each)), "")

    @cached_property
    def _uv_environments(self) -> list[Distributions]:
        links = self.index.on(*(f"{each}/environments-v*/*" for each in _UV_CACHES))
        latest_first = sorted((link for link in links if link.suffix != ".lock"), key=_made_at, reverse=True)
        return [distributions_in(self.index, folder) for link in latest_first for folder in self._linked(link)]

    def _linked(self, link: Path) -> list[Path]:
        """Follow a link in uv's cache. On Windows that is a file which names a folder of the archive."""
        if is_folder(link) or link.is_symlink():
            return [link]
        archived = re.fullmatch(r"archive-v\d+/[\w-]+", self.index.text(link).strip())
        return [link.parents[2] / archived[0]] if archived else []

    def _required_by(self, distribution: Path) -> list[str]:
        headers = self.index.text(distribution / "METADATA").partition("\n\n")[0]
        return re.findall(r"(?m)^Requires-Dist: (.+)", headers)


def has_upper_bound(asked_for: str) -> bool:
    """Tell whether a range may rule out the newest version in uv's cache."""
    return bool(re.search(r"<|[~!=]=", asked_for))


def _made_at(link: Path) -> float:
    try:
        return link.lstat().st_mtime
    except OSError:
        return 0
