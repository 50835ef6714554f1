"""The homes on a laptop, and whose rights each is read with."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scanner.files.bounds import real
from scanner.files.disk import Disk, is_folder, owner_of

_HOME_FOLDERS = {"linux": ("home", "var/home"), "macos": ("Users",), "windows": ("Users",)}
_ADMINISTRATOR_HOMES = {"linux": "root", "macos": "var/root"}
_NOBODY_S = frozenset({"lost+found", "linuxbrew", "Shared", "Public", "Default", "Default User", "All Users"})
_FIRST_PERSON_UID = 1000
_NOBODY = 65534


class Account(NamedTuple):
    """A person's home, and the user and groups whose rights it is read with."""

    name: str
    home: Path
    # None when the home has no owner whose rights could be taken on: on Windows, or when root owns another's home.
    uid: int | None = None
    gids: tuple[int, ...] = (_NOBODY,)


def accounts(disk: Disk, root: Path, system: str) -> list[Account]:
    """List the laptop's accounts, from /etc/passwd and the usual folders of homes."""
    registered = {account.home: account for account in _registered(disk, root)}
    folders = [*registered, *(home for parent in _HOME_FOLDERS[system] for home in _homes_in(disk, root / parent))]
    found = [registered.get(home) or _account_of(home, root) for home in dict.fromkeys(map(real, folders))]
    if system in _ADMINISTRATOR_HOMES and is_folder(home := root / _ADMINISTRATOR_HOMES[system]):
        found.append(Account("root", home, 0, (0,)))
    names = [account.name for account in found]
    return [
        account if names.count(account.name) == 1 else account._replace(name=disk.label(account.home))
        for account in found
        if not disk.bounds.excludes(account.home)
    ]


def _homes_in(disk: Disk, parent: Path) -> Iterator[Path]:
    for entry in disk.entries(parent):
        if entry.name.endswith(".home") and not is_folder(parent / entry.name.removesuffix(".home")):
            yield parent / entry.name.removesuffix(".home")  # systemd-homed mounts it only while its owner is there
        elif is_folder(entry) and entry.name not in _NOBODY_S and not entry.name.startswith("."):
            # A directory service keeps its users one level down, in a folder of root's named after the domain.
            inner = disk.entries(Path(entry.path)) if sys.platform != "win32" and owner_of(entry) == 0 else []
            if inner and all(is_folder(each) and owner_of(each) and each.name[0] != "." for each in inner):
                yield from (Path(each.path) for each in inner)
            else:
                yield Path(entry.path)


def _registered(disk: Disk, root: Path) -> Iterator[Account]:
    """Yield the people in /etc/passwd, whose homes may be anywhere."""
    for line in (disk.text(root / "etc/passwd") or "").splitlines():
        name, _, uid, gid, _, home, shell, *_ = *line.split(":"), *[""] * 6
        if shell.endswith(("/nologin", "/false")):  # services such as Nix's builders have high numbers too
            continue
        if uid.isdecimal() and gid.isdecimal() and _FIRST_PERSON_UID <= int(uid) < _NOBODY and home.count("/") > 1:
            folder = real(root / home.lstrip("/"))
            if is_folder(folder) and folder.name not in _NOBODY_S:
                yield Account(name, folder, int(uid), _groups(name, int(gid), root))


def _account_of(home: Path, root: Path) -> Account:
    uid = owner_of(home)
    if sys.platform == "win32" or not uid:
        return Account(home.name, home)
    import pwd

    try:
        known = None if root.name else pwd.getpwuid(uid)
    except KeyError:
        known = None
    if known and real(Path(known.pw_dir)) == home:
        return Account(known.pw_name, home, uid, _groups(known.pw_name, known.pw_gid, root))
    return Account(home.name, home, uid)


def _groups(name: str, gid: int, root: Path) -> tuple[int, ...]:
    """Return a user's groups. This system's say nothing of a disk that is mounted from another."""
    if sys.platform == "win32" or root.name:
        return (gid,)
    return tuple(dict.fromkeys((gid, *os.getgrouplist(name, gid))))
