"""Finds npm and Python packages that are installed for the user or the system, and not for a project or in a cache."""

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


def npm_packages(index: FolderIndex, os: str, wanted: Collection[str]) -> Iterator[tuple[str, InstalledCopy]]:
    folders = _node_folders(index, os)
    installed = [(folder, name) for folder in folders for name in wanted if _holds(index, folder, name)]
    for project in (each for pattern in _GLOBAL_PROJECTS for each in index.matching(f"{pattern}/package.json")):
        listing, folder = index.members(project), project.with_name("node_modules")
        asked_for = listing.get("dependencies") if listing else wanted  # so that a broken list removes nothing
        if isinstance(asked_for, Collection):
            installed += [(folder, name) for name in wanted if name in asked_for and _holds(index, folder, name)]
    for folder, name in installed:
        manifest = folder / name / "package.json"
        if not index.reaches(manifest):
            yield name, InstalledCopy(folder / name)
        elif (members := index.members(manifest)) or exists(manifest):
            yield name, InstalledCopy(manifest, as_version(members.get("version")), purl("npm", name))


def pypi_packages(index: FolderIndex, os: str, wanted: Collection[str]) -> Iterator[tuple[str, InstalledCopy]]:
    for tool in index.on(*UV_TOOLS, *_PIPX_TOOLS):
        name = normalised(tool.name)
        if name in wanted:
            yield name, distributions_in(index, tool).get(name, InstalledCopy(tool))
    of_user = (folder for pattern in _PIP_USER_FOLDERS for folder in index.matching(pattern))
    for folder in (*_python_folders(index, os), *of_user):
        yield from (each for each in _distributions(index, folder) if each[0] in wanted)


def _node_folders(index: FolderIndex, os: str) -> list[Path]:
    if os == "windows":
        return _in_prefixes(index, _WINDOWS, "node_modules")
    return _in_prefixes(index, (*_SYSTEM, *_USER), "lib/node_modules")


def _python_folders(index: FolderIndex, os: str) -> list[Path]:
    """List the folders that pip installs into, without virtual environments: each is a project's or one tool's."""
    below = "Lib/site-packages" if os == "windows" else "lib/python3*/site-packages"
    folders = _in_prefixes(index, _USER, below)
    return [folder for folder in folders if not exists(folder.parents[below.count("/")] / "pyvenv.cfg")]


def _in_prefixes(index: FolderIndex, named: tuple[str, ...], below: str) -> list[Path]:
    found = [folder for prefix in named for folder in index.matching(f"{prefix}/{below}")]
    for manager in _managers(index):
        # One that lists dependencies is no prefix but a project, as a client's folder of plugins is.
        own = () if exists(manager / "package.json") else (below,)
        for pattern in (*own, *(f"{layout}/{below}" for layout in _LAYOUTS)):
            if exists(manager / pattern.partition("/")[0]):
                found += index.matching(f"./{pattern}", manager)
    return list(dict.fromkeys(found))


def _managers(index: FolderIndex) -> Iterator[Path]:
    """Yield the folders that may be a version manager's. Most are not, so one that is closed is no problem."""
    for pattern in _MANAGERS:
        yield from index.matching(pattern)
    hidden = (each for each in index.on("~") if each.name.startswith("."))
    for folder in (*hidden, *index.on(*_HOLD_MANAGERS)):
        if folder.name not in _NO_MANAGERS and index.may_enter(folder) and is_folder(folder):
            yield folder


def _holds(index: FolderIndex, folder: Path, package: str) -> bool:
    scope, _, name = package.partition("/")
    return scope in index.names(folder) and (not name or name in index.names(folder / scope))


def distributions_in(index: FolderIndex, environment: Path) -> dict[str, InstalledCopy]:
    """Return the packages of a virtual environment, by name."""
    layouts = ("./lib/python*/site-packages", "./Lib/site-packages") if index.reaches(environment) else ()
    folders = (folder for layout in layouts for folder in index.matching(layout, environment))
    return dict(each for folder in folders for each in _distributions(index, folder))


def _distributions(index: FolderIndex, folder: Path) -> Iterator[tuple[str, InstalledCopy]]:
    for entry in index.names(folder):
        if entry.endswith(".dist-info"):
            written, _, version = entry.removesuffix(".dist-info").rpartition("-")
            name = normalised(written)
            yield name, InstalledCopy(folder / entry, as_version(version), purl("pypi", name))


def normalised(name: str) -> str:
    """Spell a package's name as PyPI does."""
    return re.sub(r"[-_.]+", "-", name).lower()
