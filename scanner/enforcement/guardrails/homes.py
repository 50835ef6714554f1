"""What a guardrail reads in users' homes beyond the report, within the same bounds as a scan."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from scanner.files.disk import Disk
from scanner.files.document import Node
from scanner.files.places import Places
from scanner.normalise.paths import Paths

if TYPE_CHECKING:
    from scanner.enforcement.environment import PolicyEnvironment


class Home:
    """One user's files. They are read with root's rights, so among several users no link may lead out of the home."""

    def __init__(self, environment: PolicyEnvironment, user: str) -> None:
        laptop = environment.laptop
        theirs = replace(
            laptop, home=environment.homes.get(user), user=user, all_users=False, confined=laptop.all_users
        )
        self.user = user
        self.disk = Disk(theirs)
        self.places = Places(theirs, self.disk, Paths(theirs.home))

    def matching(self, patterns: Iterable[str]) -> list[Path]:
        return [path for pattern in patterns for path in self.places.matching(pattern)]

    def read(self, paths: Iterable[Path]) -> list[Node]:
        return [document.root for document in map(self.disk.document, paths) if document]


def homes(environment: PolicyEnvironment) -> list[Home]:
    return [Home(environment, user) for user in environment.homes]
