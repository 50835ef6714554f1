"""The index of folders that all searches for clients share, and the searches for commands and editor extensions."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from scanner.files.bounds import real
from scanner.files.disk import Disk, is_folder
from scanner.files.places import Places
from scanner.launch.packages import purl
from scanner.normalise.versions import as_version, version_in

MAX_MANIFEST_BYTES = 4 * 1024 * 1024

_ANYWHERE = ("~/.local/bin", "~/bin", "~/.cargo/bin", "~/go/bin", "~/.bun/bin", "~/.deno/bin", "~/.pixi/bin")
_UNIX = (
    *_ANYWHERE,
    *("~/.nix-profile/bin", "~/.local/share/mise/shims", "~/.asdf/shims", "~/.pyenv/shims"),
    *("/usr/local/bin", "/run/current-system/sw/bin"),
)
_FOLDERS = {
    "linux": (*_UNIX, "~/.linuxbrew/bin", "/home/linuxbrew/.linuxbrew/bin", "/usr/bin", "/snap/bin"),
    "macos": (*_UNIX, "~/homebrew/bin", "/opt/homebrew/bin", "/opt/local/bin"),
    "windows": (
        *_ANYWHERE,
        *("~/scoop/shims", "/ProgramData/scoop/shims", "/ProgramData/chocolatey/bin"),
        *("LOCAL/Microsoft/WinGet/Links", "/Program Files/WinGet/Links", "LOCAL/mise/shims"),
    ),
}
# What npm or pip installs lies in the keg of Node or Python, whose version is not its own.
_KEG = r"/(?:Cellar|Caskroom)/(?!(?:node|python)[@/])[^/]+/([^/,_]+)"


class InstalledCopy(NamedTuple):
    """One copy of a client or a package on the disk."""

    path: Path
    version: str = ""
    # The purl that the version is of.
    package: str = ""


class FolderIndex:
    """Lists each folder once, however many clients are looked up in it.

    A scan of one home makes no claim about what lies outside it, so a link that leads there is not followed and is no
    problem: it shows that something is installed, but not which version.
    """

    def __init__(self, disk: Disk, places: Places) -> None:
        self.disk = disk
        self.matching = places.matching
        self.names = cache(self._names)

    def on(self, *patterns: str) -> list[Path]:
        """List all that the matching folders hold."""
        folders = dict.fromkeys(folder for pattern in patterns for folder in self.matching(pattern))
        return [folder / name for folder in folders for name in self.names(folder)]

    def reaches(self, path: Path) -> bool:
        return self.disk.bounds.holds(real(path))

    def may_enter(self, path: Path) -> bool:
        target = real(path)
        return self.disk.bounds.holds(target) and not self.disk.bounds.leaves_out(target)

    def leads_somewhere(self, path: Path) -> bool:
        """Tell whether a path is not a link to nothing, which uninstalling often leaves.

        Where a link leaves the scanned disk, nobody can tell.
        """
        return not self.disk.dangles(path, self.disk.bounds.root)

    def text(self, path: Path) -> str:
        return (self.reaches(path) and self.disk.text(path, MAX_MANIFEST_BYTES)) or ""

    def members(self, path: Path) -> dict[str, object]:
        """Read a file that holds a JSON object. Anything else reads as empty."""
        document = self.disk.load(path) if self.reaches(path) else None
        return document.root.value if document and isinstance(document.root.value, dict) else {}

    def _names(self, folder: Path) -> list[str]:
        claimed = self.disk.bounds.root or self.reaches(folder)
        return [entry.name for entry in self.disk.entries(folder)] if claimed else []


def programs(index: FolderIndex, os: str, wanted: Collection[str]) -> Iterator[tuple[str, InstalledCopy]]:
    """Find the wanted commands in the usual program folders."""
    for folder in (folder for pattern in _FOLDERS[os] for folder in index.matching(pattern)):
        for name in index.names(folder):
            command = re.sub(r"\.(exe|cmd|bat|ps1)$", "", name.lower()) if os == "windows" else name
            if command in wanted and index.leads_somewhere(path := folder / name) and not is_folder(path):
                yield command, InstalledCopy(path, _homebrew_version(path) or _scoop_version(index, path))


def _homebrew_version(path: Path) -> str:
    keg = re.search(_KEG, real(path).as_posix())
    return as_version(keg[1]) if keg else ""


def _scoop_version(index: FolderIndex, path: Path) -> str:
    app = re.search(r"\\apps\\(\w[\w.-]*)\\current\\", index.text(path.with_suffix(".shim")))
    manifest = index.members(path.parent.parent / "apps" / app[1] / "current/manifest.json") if app else {}
    return as_version(manifest.get("version"))


def extensions(
    index: FolderIndex, folders: Iterable[str], wanted: Collection[str]
) -> Iterator[tuple[str, InstalledCopy]]:
    """Find the wanted editor extensions, by the names of their folders."""
    for folder in dict.fromkeys(folder for pattern in folders for folder in index.matching(pattern)):
        named = [(name, re.split(r"-(?=\d+\.\d)", name.lower(), maxsplit=1)) for name in index.names(folder)]
        found = [(name, parts[0], parts[-1]) for name, parts in named if parts[0] in wanted]
        removed = index.members(folder / ".obsolete") if found else {}
        for name, extension, rest in found:
            if not removed.get(name):
                package = purl("vscode-extension", extension.replace(".", "/", 1))
                yield extension, InstalledCopy(folder / name, version_in(rest), package)
