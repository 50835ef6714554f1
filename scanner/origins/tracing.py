"""Gives each tool its origin, and each fact its own where that differs."""

from __future__ import annotations

import posixpath
from dataclasses import replace
from functools import cache
from pathlib import Path

from scanner.discovery.plugins.plugin import Plugin
from scanner.discovery.result import Discovery
from scanner.files.bounds import real
from scanner.origins.clones import Clone, Clones
from scanner.origins.dotfiles import Dotfiles
from scanner.report import PERSONAL, Evidence, Origin, Tool


class OriginTracer:
    def __init__(self, discovery: Discovery) -> None:
        self._discovery = discovery
        self._clones = Clones(discovery.laptop, discovery.paths)
        self._dotfiles = Dotfiles(discovery, self._clones.disk)
        self.of_file = cache(self._trace_file)
        self._plugins: dict[tuple[str, str | None], list[Plugin]] = {}
        for plugin in discovery.plugins:
            self._plugins.setdefault((plugin.name, plugin.project), []).append(plugin)
        self._users_files = {
            config.document.path
            for scope in discovery.scopes
            for config in scope.own_files
            if not config.row.in_project
        }

    def with_origins(self, tool: Tool) -> Tool:
        origin = self._of_tool(tool)
        evidence = {}
        for fact, place in tool.evidence.items():
            own = self._of_fact(tool, origin, fact, place)
            evidence[fact] = place if own == origin else replace(place, origin=own)
        return replace(tool, origin=origin, evidence=evidence)

    def _of_tool(self, tool: Tool) -> Origin | None:
        path = tool.source.path
        if tool.kind == "agent" and tool.project is None:
            return PERSONAL if path in self._users_files else _default_of(tool)
        if tool.kind == "skill" and tool.facts.built_in:
            return _default_of(tool)
        pack = self._pack_of(tool)
        # A client's own copy of a pack is often a clone too. Only a project can have committed one.
        if pack and (not _is_in_project(tool) or self._is_from_marketplace(pack, tool)):
            return pack
        of_file = self.of_file(path)
        return pack if pack and of_file == PERSONAL else of_file

    def _of_fact(self, tool: Tool, origin: Origin | None, fact: str, place: Evidence) -> Origin | None:
        if tool.kind == "agent" and fact == "version":  # only its user can update it
            return PERSONAL
        if tool.kind == "agent" and fact == "sandbox" and place.line is None:  # no file sets it
            return _default_of(tool)
        is_shipped = origin and (origin.kind == "pack" or (origin.kind == "default" and tool.kind == "skill"))
        if place.path == tool.source.path or (origin and is_shipped and origin.holds(place.path)):
            return origin
        return self.of_file(place.path)

    def _pack_of(self, tool: Tool) -> Origin | None:
        is_plugin = getattr(tool.facts, "tool_type", "") == "plugin"
        if name := (tool.identity.removeprefix("plugin:") if is_plugin else getattr(tool.facts, "plugin", "")):
            # Several clients can each have their own copy.
            copies = [each for each in self._plugins.get((name, tool.project), ()) if each.client.id in tool.clients]
            packs = [Origin("pack", name, self._label(each.folder)) for each in copies if each.record.folder]
            return max(packs, key=lambda pack: pack.holds(tool.source.path), default=Origin("pack", name))
        if tool.kind == "skill" and tool.facts.origin:
            return Origin("pack", tool.facts.origin, _skills_folder(tool))
        return None

    def _is_from_marketplace(self, pack: Origin, tool: Tool) -> bool:
        """Tell whether a pack was installed from a marketplace, which can itself be a folder of the project."""
        plugins = self._plugins.get((pack.name, tool.project), ())
        return any(each.record.store for each in plugins if each.client.id in tool.clients)

    def _trace_file(self, label: str) -> Origin | None:
        """Return None if git's files could not be read: "personal" would lift its repository's blocks."""
        with self._clones.disk.containing_faults("origins"):
            path = self._path(label)
            clone = self._clones.holding(path) if path else None
            if not (path and clone):
                return PERSONAL
            return None if clone.is_unread else self._repository_of(path, clone) or PERSONAL
        return None

    def _repository_of(self, path: Path, clone: Clone) -> Origin | None:
        """Return the repository in which both a file and any link that leads to it are committed."""
        if not self._is_shared(clone):
            return None
        target = real(path)
        holder = self._clones.holding(target)
        is_committed = holder and self._is_shared(holder) and holder.tracks(target)
        if is_committed and (holder is clone or clone.tracks_link_to(path)):
            return Origin("repository", clone.name, self._label(clone.root))
        return None

    def _is_shared(self, clone: Clone) -> bool:
        return bool(clone.name) and not self._dotfiles.are(clone)

    def _label(self, folder: Path) -> str:
        """Write a folder as the report does. A clone above a project that is checked alone is named from that too."""
        top = self._discovery.laptop.repository
        if top and folder in top.parents:
            return "/".join([".."] * len(top.relative_to(folder).parts))
        return self._discovery.disk.label(folder)

    def _path(self, label: str) -> Path | None:
        """Find the file that a report's path stands for."""
        laptop, bounds = self._discovery.laptop, self._discovery.disk.bounds
        anchor, _, rest = label.partition("/")
        top = {"~": bounds.home, ".": laptop.repository, "": bounds.root}.get(anchor)
        path = Path(posixpath.normpath((top / rest).as_posix() if top else label))
        return path if path.is_absolute() and "\0" not in label else None


def _default_of(tool: Tool) -> Origin:
    """Return the origin of an agent's defaults, or of a skill that it ships. Their identities name the client."""
    client = tool.identity.partition(":")[2].partition("/")[0]
    return Origin("default", client, _skills_folder(tool) if tool.kind == "skill" else "")


def _is_in_project(tool: Tool) -> bool:
    return tool.project not in (None, "~") and tool.source.path.startswith(f"{tool.project}/")


def _skills_folder(skill: Tool) -> str:
    return posixpath.dirname(posixpath.dirname(skill.source.path))
