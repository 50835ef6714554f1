"""What else on the laptop bears on a rule: the homes, the Python for the hook, and other sources of policy."""

from __future__ import annotations

import json
import os
import re
import stat
import sys
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scanner.enforcement.edits import FileEdits, revise
from scanner.enforcement.formats import parse
from scanner.enforcement.row import DevicePolicy, ManagedFile
from scanner.enforcement.system_files import LeftAloneError, SystemFiles, read_regular
from scanner.files.disk import Disk
from scanner.files.jsonc import JsonFile
from scanner.files.plist import plist_members
from scanner.files.syntax import UnreadableError, decode
from scanner.finders.extensions.hosts import HOSTS
from scanner.host.accounts import accounts
from scanner.host.own_files import ENFORCEMENT_FOLDERS, hook_command
from scanner.target import ScanTarget

if TYPE_CHECKING:
    from scanner.enforcement.record import EnforcementRecord

_UNREADABLE = (OSError, ValueError, RecursionError, LeftAloneError, UnreadableError)


class PolicyEnvironment:
    """The laptop as a client's row sees it. Nothing here writes."""

    def __init__(self, laptop: ScanTarget, root: Path) -> None:
        self.laptop = laptop
        self.os = laptop.os
        self.files = SystemFiles(root)
        self.root = self.files.root
        self.own_folder = ENFORCEMENT_FOLDERS[laptop.os]
        self.cached_settings = cache(settings_in)

    def hook_command(self, client: str) -> str | None:
        python, folder = self._python, self.root / self.own_folder
        return hook_command(self.os, python.as_posix(), folder.as_posix(), client) if python else None

    def browser_folders(self, browser: str) -> list[str]:
        """Return those of a browser's folders on Linux that any user has."""
        patterns = [each.replace("APP/", "~/.config/") for host in HOSTS if host.id == browser for each in host.linux]
        return [each for each in patterns if any(paths_matching(home, each[2:]) for home in self.homes.values())]

    def managed_settings(self, file: ManagedFile) -> dict[str, Any]:
        """Read a managed file with our additions. It is empty if it is not there, or if a client might reject it."""
        with suppress(OSError, LeftAloneError):
            if (text := self.files.read(file.path)) is not None:
                return parse(file, text)
        return {}

    def company_settings(self, file: ManagedFile) -> dict[str, Any]:
        """Read what the company itself has in a managed file: all but our additions. Empty if it cannot be read."""
        with suppress(OSError, LeftAloneError):
            if not file.own and (text := self.files.read(file.path)) is not None:
                theirs, _ = revise(file, text, self.record.edits.get(file.path, FileEdits()), ())
                return {} if theirs is None else parse(file, theirs)
        return {}

    @cached_property
    def record(self) -> EnforcementRecord:
        """The record as it was before this run."""
        from scanner.enforcement.record import read_record  # only now: it holds targets, which are made from this

        return read_record(self.files, self.own_folder)

    def other_drop_ins(self, file: ManagedFile, pattern: str) -> dict[str, dict[str, Any]]:
        """Read the other files in the folder of our drop-in, by name, in the order in which they load."""
        ours = self.root / file.path
        return {path.name: settings_in(path) for path in paths_matching(ours.parent, pattern) if path != ours}

    def device_policy(self, place: DevicePolicy, user: str) -> dict[str, Any]:
        """Read what a device manager has set for a client."""
        domain, key = place.macos_domain, place.registry_key
        policy: dict[str, Any] = {}
        if self.os == "macos" and domain:
            for folder in (user, ""):
                policy.update(_preferences(self.root / "Library/Managed Preferences" / folder / f"{domain}.plist"))
        elif self._has_registry and key:
            policy = _registry("HKEY_LOCAL_MACHINE", rf"SOFTWARE\Policies\{key}")
        return _unpacked(policy)

    def user_policies(self, place: DevicePolicy, user: str) -> list[dict[str, Any]]:
        """Read where VS Code looks if no device manager has set a key: preferences, or a user's registry."""
        domain, key = place.macos_domain, place.registry_key
        policies = []
        if self.os == "macos":
            folders = [top / "Library/Preferences" for top in (self.homes.get(user), self.root) if top]
            names = f"{domain}.plist", f"ByHost/{domain}.*.plist"
            policies = [
                _preferences(path) for folder in folders for name in names for path in paths_matching(folder, name)
            ]
        elif self._has_registry:
            policies = [_registry("HKEY_USERS", rf"{each}\SOFTWARE\Policies\{key}") for each in _signed_in()]
        return list(map(_unpacked, policies))

    @property
    def _has_registry(self) -> bool:
        return self.os == "windows" and self.root == Path(self.root.anchor)

    @cached_property
    def homes(self) -> dict[str, Path]:
        laptop = self.laptop
        if laptop.all_users:
            return {account.name: account.home for account in accounts(Disk(laptop), self.root, self.os)}
        return {laptop.user: laptop.home} if laptop.home else {}

    @cached_property
    def _python(self) -> Path | None:
        """A Python that every user may start, for the hook. Ours may lie in root's home."""
        own, system = Path(sys.executable).resolve(), Path("/usr/bin/python3")
        if sys.platform == "win32" or _is_open_to_all(own):
            return own
        version = re.fullmatch(r"python3\.(\d+)", system.resolve().name)
        return system if version and int(version[1]) >= 9 and _is_open_to_all(system.resolve()) else None


def settings_in(path: Path) -> dict[str, Any]:
    """Read a JSON file of settings. One that cannot be read is empty."""
    with suppress(*_UNREADABLE):
        if isinstance(settings := JsonFile(decode(read_regular(Path(os.path.realpath(path))) or b"{}")).value, dict):
            return settings
    return {}


def paths_matching(folder: Path, pattern: str) -> list[Path]:
    try:
        return sorted(folder.glob(pattern))
    except OSError:
        return []


def _is_open_to_all(program: Path) -> bool:
    return os.access(program, os.X_OK) and all(
        each.stat().st_mode & stat.S_IXOTH for each in (program, *program.parents)
    )


def _preferences(path: Path) -> dict[str, Any]:
    with suppress(*_UNREADABLE):
        if content := read_regular(Path(os.path.realpath(path))):
            return plist_members(content)
    return {}


def _unpacked(policy: dict[str, Any]) -> dict[str, Any]:
    """Parse the values of a policy that are JSON in a string, and drop a profile's own keys."""
    return {name: _parsed(value) for name, value in policy.items() if not str(name).startswith("Payload")}


def _parsed(value: object) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(value) if isinstance(value, str) else value
    return value


def _registry(hive: str, path: str) -> dict[str, Any]:
    """Read a registry key's values. The one list that matters here is a subkey, with an item in each value."""
    values = _registry_values(hive, path)
    if blocked := _registry_values(hive, rf"{path}\ExtensionInstallBlocklist"):
        values["ExtensionInstallBlocklist"] = list(blocked.values())
    return values


def _signed_in() -> list[str]:
    """List the users whose part of the registry is loaded, by their keys in it."""
    users: list[str] = []
    if sys.platform == "win32":
        import winreg

        with suppress(OSError):
            for index in range(winreg.QueryInfoKey(winreg.HKEY_USERS)[0]):
                users.append(winreg.EnumKey(winreg.HKEY_USERS, index))
    return users


def _registry_values(hive: str, path: str) -> dict[str, Any]:
    values: dict[str, Any] = {}
    if sys.platform == "win32":
        import winreg

        access = winreg.KEY_READ | winreg.KEY_WOW64_64KEY
        with suppress(OSError), winreg.OpenKey(getattr(winreg, hive), path, 0, access) as key:
            for index in range(winreg.QueryInfoKey(key)[1]):
                name, value, _ = winreg.EnumValue(key, index)
                values[name] = "\n".join(value) if isinstance(value, list) else value
    return values
