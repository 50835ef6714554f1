"""Packages that are installed for the user or the system. A project's own, and those in caches, are not.

The folders into which npm and pip install for a whole user or system. Each lies in a prefix.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from scanner.discovery.installed.copies import FolderIndex, InstalledCopy
from scanner.files.disk import exists, is_folder
from scanner.launch.packages import purl
from scanner.normalise.versions import as_version

_CONDAS = ("~/miniconda3", "~/anaconda3", "~/miniforge3", "~/mambaforge", "~/micromamba")
_SYSTEM = (
    *("/usr", "/usr/local", "/opt/homebrew", "/opt/local", "/home/linuxbrew/.linuxbrew"),
    "/usr/local/n/versions/node/*",
)
_USER = (
    *("$NPM_CONFIG_PREFIX", "~/.local", "~/.npm-global", "~/.npm-packages", "~/.npm", "~/.node", "~/npm-global"),
    *("~/n", "~/n/n/versions/node/*", "$N_PREFIX", "~/homebrew", "$HOMEBREW_PREFIX", "~/.local/share/nvm/*"),
    *_CONDAS,
    *(f"{conda}/envs/*" for conda in _CONDAS),
)
_WINDOWS = (
    *("APP/npm", "/Program Files/nodejs", "$NPM_CONFIG_PREFIX", "~/scoop/persist/nodejs*/bin"),
    *("APP/nvm/v*", "LOCAL/nvm/v*", "/ProgramData/nvm/v*", "$NVM_HOME/v*", "~/scoop/persist/nvm/nodejs/v*"),
    "~/.config/herd/bin/nvm/v*",
)
# There are more version managers than can be listed, but each keeps its files in one folder of these...
_HOLD_MANAGERS = ("~/.local/share", "~/.local", "~/.config", "$XDG_DATA_HOME", "$XDG_CONFIG_HOME")
# ...or in a hidden folder of the home, or in one of these. macOS guards some of the folders beside them.
_MANAGERS = (
    *("$NVM_DIR", "$FNM_DIR", "$VOLTA_HOME", "$MISE_DATA_DIR", "$ASDF_DATA_DIR", "$PROTO_HOME", "$PYENV_ROOT"),
    *("APP/fnm", "APP/Herd/config/nvm", "LOCAL/mise", "LOCAL/Volta", "LOCAL/nvs", "LOCAL/pnpm", "~/Library/pnpm"),
)
_NO_MANAGERS = (".cache", ".Trash", "Trash")
# Where a prefix lies in a manager's folder, which may also be one itself.
_LAYOUTS = (
    *("versions/node/*", "n/versions/node/*"),  # nvm, n
    "versions/*",  # nodenv, pyenv
    "node-versions/*/installation",  # fnm
    *(f"installs/{tool}/*" for tool in ("node", "nodejs", "python", "npm-*")),  # mise, asdf
    *(f"tools/image/{tool}/*" for tool in ("node", "packages", "packages/@*")),  # Volta
    *("tools/node/*", "tools/python/*"),  # proto
    *("node", "node/v*", "node/*/x64", "node/*/arm64"),  # a private copy, nodebrew, nvs
    "nodejs/*",  # pnpm
    "installed/*",  # nave
    "cache/nodejs/*/*",  # vfox
    *("envs/*", "envs/*env/versions/*"),  # pixi, conda, anyenv
)


def node_folders(shelves: FolderIndex, os: str) -> list[Path]:
    if os == "windows":
        return _in_prefixes(shelves, _WINDOWS, "node_modules")
    return _in_prefixes(shelves, (*_SYSTEM, *_USER), "lib/node_modules")


def python_folders(shelves: FolderIndex, os: str) -> list[Path]:
    """Without those of virtual environments, which belong to a project or to one tool."""
    below = "Lib/site-packages" if os == "windows" else "lib/python3*/site-packages"
    folders = _in_prefixes(shelves, _USER, below)
    return [folder for folder in folders if not exists(folder.parents[below.count("/")] / "pyvenv.cfg")]


def _in_prefixes(shelves: FolderIndex, named: tuple[str, ...], below: str) -> list[Path]:
    found = [folder for prefix in named for folder in shelves.matching(f"{prefix}/{below}")]
    for manager in _managers(shelves):
        # One that lists dependencies is no prefix but a project, as a client's folder of plugins is.
        own = () if exists(manager / "package.json") else (below,)
        for pattern in (*own, *(f"{layout}/{below}" for layout in _LAYOUTS)):
            if exists(manager / pattern.partition("/")[0]):
                found += shelves.matching(f"./{pattern}", manager)
    return list(dict.fromkeys(found))


def _managers(shelves: FolderIndex) -> Iterator[Path]:
    """Most of these are no managers, so none is listed, and one that is closed or leads away is no problem."""
    for pattern in _MANAGERS:
        yield from shelves.matching(pattern)
    hidden = (each for each in shelves.on("~") if each.name.startswith("."))
    for folder in (*hidden, *shelves.on(*_HOLD_MANAGERS)):
        if folder.name not in _NO_MANAGERS and shelves.may_enter(folder) and is_folder(folder):
            yield folder


_MISE = ("~/.local/share/mise", "LOCAL/mise", "$MISE_DATA_DIR")
# These install into a project of their own, where dependencies lie beside what the user asked for.
_GLOBAL_PROJECTS = (
    *("~/.bun/install/global", "~/.config/yarn/global", "LOCAL/Yarn/Data/global"),
    *(f"{pnpm}/global/{each}" for pnpm in ("LOCAL/pnpm", "~/Library/pnpm", "$PNPM_HOME") for each in ("5", "v*/*")),
    *(f"{mise}/installs/npm-*/*" for mise in _MISE),
)
UV_TOOLS = ("~/.local/share/uv/tools", "$XDG_DATA_HOME/uv/tools", "APP/uv/tools", "APP/uv/data/tools", "$UV_TOOL_DIR")
_PIPX_TOOLS = (
    *("~/.local/pipx/venvs", "~/.local/share/pipx/venvs", "LOCAL/pipx/venvs", "LOCAL/pipx/pipx/venvs"),
    *("~/pipx/venvs", "/opt/pipx/venvs", "$PIPX_HOME/venvs"),
    *(f"{mise}/installs/pipx-*/*{below}" for mise in _MISE for below in ("", "/venvs")),
)
_PIP_USER_FOLDERS = ("~/Library/Python/*/lib/python/site-packages", "APP/Python/Python3*/site-packages")


def npm_packages(shelves: FolderIndex, os: str, wanted: Collection[str]) -> Iterator[tuple[str, InstalledCopy]]:
    folders = node_folders(shelves, os)
    installed = [(folder, name) for folder in folders for name in wanted if _holds(shelves, folder, name)]
    for project in (each for pattern in _GLOBAL_PROJECTS for each in shelves.matching(f"{pattern}/package.json")):
        listing, folder = shelves.members(project), project.with_name("node_modules")
        asked_for = listing.get("dependencies") if listing else wanted  # so that a broken list removes nothing
        if isinstance(asked_for, Collection):
            installed += [(folder, name) for name in wanted if name in asked_for and _holds(shelves, folder, name)]
    for folder, name in installed:
        manifest = folder / name / "package.json"
        if not shelves.reaches(manifest):
            yield name, InstalledCopy(folder / name)
        elif (members := shelves.members(manifest)) or exists(manifest):
            yield name, InstalledCopy(manifest, as_version(members.get("version")), purl("npm", name))


def _holds(shelves: FolderIndex, folder: Path, package: str) -> bool:
    scope, _, name = package.partition("/")
    return scope in shelves.names(folder) and (not name or name in shelves.names(folder / scope))


def pypi_packages(shelves: FolderIndex, os: str, wanted: Collection[str]) -> Iterator[tuple[str, InstalledCopy]]:
    for tool in shelves.on(*UV_TOOLS, *_PIPX_TOOLS):
        name = normalised(tool.name)
        if name in wanted:
            yield name, distributions_in(shelves, tool).get(name, InstalledCopy(tool))
    of_user = (folder for pattern in _PIP_USER_FOLDERS for folder in shelves.matching(pattern))
    for folder in (*python_folders(shelves, os), *of_user):
        yield from (each for each in _distributions(shelves, folder) if each[0] in wanted)


def distributions_in(shelves: FolderIndex, environment: Path) -> dict[str, InstalledCopy]:
    """The packages of a virtual environment, by name."""
    layouts = ("./lib/python*/site-packages", "./Lib/site-packages") if shelves.reaches(environment) else ()
    folders = (folder for layout in layouts for folder in shelves.matching(layout, environment))
    return dict(each for folder in folders for each in _distributions(shelves, folder))


def _distributions(shelves: FolderIndex, folder: Path) -> Iterator[tuple[str, InstalledCopy]]:
    for entry in shelves.names(folder):
        if entry.endswith(".dist-info"):
            written, _, version = entry.removesuffix(".dist-info").rpartition("-")
            name = normalised(written)
            yield name, InstalledCopy(folder / entry, as_version(version), purl("pypi", name))


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
