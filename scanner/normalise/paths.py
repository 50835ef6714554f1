"""Paths as configuration files write them, made the same on every laptop: forward slashes, and `~` for the home."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path

# Folders beside the homes that are nobody's, and the accounts of popular container images.
_NOBODY = r"(?!(?:Shared|Public|Default|linuxbrew|node|app|appuser|nonroot|mcp)(?![\w.-]))"
_NAME = r"[^\\/\s\"':;,&|)]{1,64}"
_ANY_HOME = (
    rf"(?:/?[A-Za-z]:(?:[\\/]{{1,4}}c)?|(?:/mnt|/cygdrive)?/[a-z])[\\/]{{1,4}}(?i:users)[\\/]{{1,4}}{_NOBODY}{_NAME}"
    rf"(?:(?: (?!-){_NAME}){{1,2}}(?=\\)|(?: [A-Z]{_NAME}){{1,2}}(?=/|$))?"
    rf"|(?:/var)?/(?:Users|home)/{_NOBODY}{_NAME}"
)
_VARIABLES = {
    "HOME|USERPROFILE|userHome": "~",
    "APPDATA": "~/AppData/Roaming",
    "LOCALAPPDATA": "~/AppData/Local",
    "TMPDIR|TEMP|TMP": "/tmp",
    "workspaceFolder|workspaceRoot|CLAUDE_PROJECT_DIR|PROJECT_ROOT|PWD|cwd": ".",
}
_LEADING_VARIABLES = [
    (
        re.compile(rf"(?i)(?:\$\{{(?:env:)?(?:{names})(?::[^}}]*)?\}}|\$(?:env:)?(?:{names})|%(?:{names})%)(?=/|$)"),
        folder,
    )
    for names, folder in _VARIABLES.items()
]
_LEADING_VARIABLES.append((re.compile(r"\$\((pwd|git rev-parse --show-toplevel)[^()]*\)"), "."))
_ANCHORED = re.compile(r"[/~]|[A-Za-z]:(/|$)")
_PATH_LIKE = re.compile(r"(~|\.\.?|[A-Za-z]:)(/|$)|/")

FOLDER_SCOPES = ("", "folder", "home", "root")
_CREDENTIAL_FOLDER = re.compile(
    r"~/(\.(ssh|aws|kube|gnupg|azure|docker|password-store|config/(gcloud|gh|op))|Library/Keychains)"
)
_TEMPORARY = re.compile(
    r"(?i)((/private)?(/var)?/tmp|(/private)?/var/folders|/dev/shm|~/Downloads|~/AppData/Local/Temp|"
    r"[A-Z]:(/Windows)?/Te?mp)/"
)


class Paths:
    """Writes paths as a report does.

    It knows the scanned home by its real path, and any other by its look: the disk may be mounted elsewhere.
    """

    def __init__(self, home: Path | None) -> None:
        spellings = {home.as_posix(), home.resolve().as_posix()} - {"/"} if home else set()
        own = [re.escape(path).replace("/", r"[\\/]{1,4}") for path in sorted(spellings, key=len, reverse=True)]
        homes = "|".join([*(rf"{path}(?![\w.-])" for path in own), _ANY_HOME])
        self._home = re.compile(rf"(?:(?<![\w.~}}%)-])|(?<=:-)|(?<=^-\w))(?:{homes})((?:[\\/]+[^\\/\s\"']+)*)")

    def without_home(self, text: str) -> str:
        return self._home.sub(lambda match: "~" + re.sub(r"\\+", "/", match[1]), text)

    def resolve(self, written: str, base: str) -> str:
        """Put a path into a report's form. `base` is the working folder, or `.` when nobody knows it."""
        path = self.without_home(self._expand(written))
        if not _ANCHORED.match(path):
            path = self.without_home(posixpath.join(base, path))
        if re.match(r"[a-z]:", path):
            path = path[0].upper() + path[1:]
        if path.startswith("~/") and not posixpath.normpath(path).startswith("~"):
            path = "/home/" + path  # `..` led out of the home
        return posixpath.normpath(path)

    def is_path(self, word: str) -> bool:
        return bool(_PATH_LIKE.match(self._expand(word)))

    @staticmethod
    def _expand(written: str) -> str:
        path = re.sub(r"\\+|\$\{(/|pathSeparator)\}", "/", written.strip("\"'").removeprefix("\\\\?\\"))
        for variable, folder in _LEADING_VARIABLES:
            if match := variable.match(path):
                return folder + path[match.end() :]
        return path


def program_name(word: str) -> str:
    name = re.split(r"[\\/]", word.strip("\"' "))[-1].lower()
    return re.sub(r"\.(exe|cmd|bat)$", "", name)


def folder_scope(path: str) -> str:
    """Class a folder by how much it covers: `root`, `home` or `folder`."""
    if re.fullmatch(r"/+|[A-Z]:/?|/mnt/[a-z]", path):
        return "root"
    return "home" if re.fullmatch(r"~|/home|([A-Z]:)?/Users", path) else "folder"


def is_credential_folder(path: str) -> bool:
    return bool(_CREDENTIAL_FOLDER.fullmatch(path))


def folder_facts(folders: Collection[str], project: str | None) -> Iterator[tuple[str, object, str]]:
    """Yield what the folders given to a server or an agent add up to: a fact, its value, and the folder behind it."""
    if folders:
        outside = [folder for folder in folders if not _is_in_project(folder, project)]
        widest = max(outside or folders, key=lambda folder: FOLDER_SCOPES.index(folder_scope(folder)))
        yield "folder_scope", folder_scope(widest), widest
        if not outside:
            yield "folder_in_project", True, widest
    for folder in filter(is_credential_folder, folders):
        yield "credential_folder", True, folder


def is_temporary(path: str) -> bool:
    return bool(_TEMPORARY.match(path))


def _is_in_project(folder: str, project: str | None) -> bool:
    """Tell whether a folder lies in the project. With none, a relative folder lies in whichever one is open."""
    if folder_scope(folder) != "folder" or is_credential_folder(folder):
        return False
    if project and folder_scope(project) == "folder" and f"{folder}/".startswith(f"{project}/"):
        return True
    return not re.match(r"[/~$%]|\.\.(/|$)|\w+:", folder)
