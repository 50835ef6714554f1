"""pnpm's `pnpm-lock.yaml`, in versions 5, 6 and 9. A node is a section of the file, and a key in it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from scanner.files.syntax import UnreadableError
from scanner.finders.servers.dependencies.graph import LockFile, Package, table, text

# Peers follow the version, in brackets or after an underscore.
_KEY = re.compile(r"/?((?:@[^/@]+/)?[^/@]+)[@/](\d+\.\d+\.\d[A-Za-z0-9.+-]{0,50})(?:[(_].*)?")


class PnpmLock:
    ecosystem = "npm"

    def __init__(self, file: LockFile) -> None:
        lock = file.content
        if "lockfileVersion" not in lock:
            raise UnreadableError("unexpected_shape", "It is not laid out as pnpm's lock files are.")
        self._sections = {
            "importers": table(lock, "importers") or {".": lock},
            "packages": table(lock, "snapshots") or table(lock, "packages"),
        }

    def node_of(self, member: str) -> tuple[str, str] | None:
        return ("importers", member or ".") if (member or ".") in self._sections["importers"] else None

    def package_at(self, node: tuple[str, str]) -> Package | None:
        release = _KEY.fullmatch(node[1]) if node[0] == "packages" else None
        name, version = release.groups() if release else ("", "")
        return Package(name, version, self._required_by(*node))

    def _required_by(self, section: str, key: str) -> Iterator[tuple[str, str]]:
        entry = table(self._sections, section, key)
        required = {**table(entry, "dependencies"), **table(entry, "optionalDependencies")}
        for name in sorted(required):
            resolved = text(table(required, name).get("version", required[name]))
            if resolved.startswith("link:"):
                start = key if section == "importers" else "."
                yield "importers", posixpath.normpath(posixpath.join(start, resolved.removeprefix("link:")))
            else:
                # An alias resolves to a whole key.
                keys = (f"{name}@{resolved}", f"/{name}@{resolved}", f"/{name}/{resolved}", resolved)
                yield from (("packages", each) for each in keys if each in self._sections["packages"])
