"""Lists skills: one tool for each folder with a `SKILL.md`, however many clients link to it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from scanner.clients import CLIENTS
from scanner.clients.row import Client
from scanner.discovery.result import Discovery, FoundPath, merge_found_paths
from scanner.facts.content import SkillFacts
from scanner.files.bounds import real
from scanner.files.disk import Disk, exists, is_folder, may_be_folder
from scanner.files.document import Document, Node
from scanner.files.front_matter import FrontMatter
from scanner.files.syntax import UnreadableError
from scanner.finders.content.signals import Content
from scanner.finders.content.skill_folder import MAX_ENTRIES, SkillFolder
from scanner.finders.credentials import Fingerprinter
from scanner.normalise.endpoints import Endpoint
from scanner.redaction import redact_text
from scanner.report import Evidence, Source, Tool

#: Levels below a skills folder that are searched for skills.
MAX_DEPTH = 6
MAX_FOLDERS = 50_000

_MANIFESTS = ("SKILL.md", "skill.md")
_HOLD_NO_SKILLS = (".git", "node_modules", "__pycache__", ".trash", ".archive")

_BUILT_IN = {"/skills/.system/": "codex", "/skills-cursor/": "cursor"}
_USER_LOCKS = ("~/.agents/.skill-lock.json", "$XDG_STATE_HOME/skills/.skill-lock.json")
_PROJECT_LOCKS = ("./skills-lock.json",)

_MAX_NAME_LENGTH = 200
_SETTINGS = ("name", "allowed-tools", "hooks")
_TOOL_RULE = r"[^\s,()]+(?:\([^()]*\))?"
_ANY_COMMAND = r"(?i)\*|(bash|powershell|shell)(\((\*|\*?:\*|(ba|z)?sh( -c)?[: ]\*)?\))?"


def skills(discovery: Discovery) -> Iterator[Tool]:
    tops = discovery.found_paths(lambda client: client.skills, lambda plugin: plugin.skills)
    outer = [(top, manifest) for top in tops for manifest in _manifests_under(top.path, discovery.disk)]
    inner = [each for top, manifest in outer for each in _inner_manifests(top, manifest.parent, discovery.disk)]
    names = {manifest.parent: manifest.name for _, manifest in (*outer, *inner)}
    # An inner skill stays a part of the one around it too, whose instructions can run its files.
    apart = {manifest.parent for _, manifest in outer}
    for skill in merge_found_paths(replace(top, path=manifest.parent) for top, manifest in (*outer, *inner)):
        yield _skill(skill, skill.path / names[skill.path], discovery, apart)


def _manifests_under(top: Path, disk: Disk) -> Iterator[Path]:
    """Find the outermost `SKILL.md` files in a folder. A skill that is that folder itself hides none beneath it."""
    folders, visited = [top], {real(top)}
    for folder in folders:  # grows as it goes
        if folder is not top and exists(folder / _MANIFESTS[0]):
            yield folder / _MANIFESTS[0]
            continue
        entries = disk.entries(folder)
        if manifest := next((entry.name for entry in entries if entry.name in _MANIFESTS), None):
            yield folder / manifest
            if folder is not top:
                continue
        below = [folder / entry.name for entry in entries if may_be_folder(entry) and entry.name not in _HOLD_NO_SKILLS]
        if below and (len(folder.parts) - len(top.parts) >= MAX_DEPTH or len(folders) > MAX_FOLDERS):
            limit = f"{MAX_DEPTH} levels or {MAX_FOLDERS:,} folders"
            disk.note("walk_limit", disk.label(folder), f"The search for skills stopped at {limit}.")
            continue
        for child in below:
            if (target := real(child)) not in visited and not top.is_relative_to(target):
                visited.add(target)
                folders.append(child)


def _inner_manifests(top: FoundPath, skill: Path, disk: Disk) -> Iterator[tuple[FoundPath, Path]]:
    """Find the skills inside a skill of `top` that a client loads too, each with `top` as those clients see it."""
    readers = _inner_readers(top.pattern, top.clients)
    for manifest in _manifests_inside(skill, disk) if readers and skill != top.path else ():
        way = manifest.parent.relative_to(skill).parts
        loading = {client.id for client in readers if all(re.fullmatch(client.inner_skills, name) for name in way)}
        if loading:
            yield replace(top, clients=tuple(loading.intersection(top.clients))), manifest


@cache
def _inner_readers(pattern: str, present: tuple[str, ...]) -> list[Client]:
    """Return the clients that load skills inside skills. If none shows on the laptop, all that may be there must."""
    if present:
        return [client for client in CLIENTS if client.id in present and client.inner_skills]
    readers = [client for client in CLIENTS if pattern in client.skills]
    return readers if all(client.inner_skills for client in readers) else []


def _manifests_inside(skill: Path, disk: Disk) -> Iterator[Path]:
    """Find the `SKILL.md` files inside a skill. It stops silently where reading the skill reports a problem."""
    folders, visited = [skill], {real(skill)}
    for folder in folders:  # grows as it goes
        for entry in disk.entries(folder):
            path = folder / entry.name
            if entry.name == _MANIFESTS[0] and folder is not skill:
                yield path
            elif is_folder(entry) and entry.name not in _HOLD_NO_SKILLS and len(folders) <= MAX_ENTRIES:
                if entry.is_symlink() and not _links_to_another_skill(path, skill, disk):
                    continue
                if (target := real(path)) not in visited and not exists(path / "pyvenv.cfg"):
                    visited.add(target)
                    folders.append(path)


def _links_to_another_skill(link: Path, skill: Path, disk: Disk) -> bool:
    target = real(link)
    is_open = disk.bounds.holds(target) and not disk.bounds.leaves_out(target)
    return is_open and not real(skill).is_relative_to(target) and bool(exists(target / _MANIFESTS[0]))


def _shipped_by(skill: FoundPath, label: str) -> str:
    """Return the client that a skill comes with, or "" if it is not built in."""
    if skill.project or skill.plugin:
        return ""
    return next((client for folder, client in _BUILT_IN.items() if folder in label and client in label), "")


def _lock_files(skill: FoundPath, discovery: Discovery) -> list[Document]:
    """Read the files in which the `skills` installer writes down where each skill came from."""
    patterns = () if skill.plugin else _PROJECT_LOCKS if skill.project else _USER_LOCKS
    folder = skill.project.folder if skill.project else None
    paths = (path for pattern in patterns for path in discovery.places.matching(pattern, folder))
    return list(filter(None, map(discovery.disk.document, paths)))


def _origin_in(locks: list[Document], *names: str) -> str:
    entries = (lock.root.find("skills", name) for lock in locks for name in names)
    return next((_origin(entry) for entry in entries if entry), "")


def _origin(entry: Node) -> str:
    kind, source = (node.text if node else "" for node in map(entry.find, ("sourceType", "source")))
    if kind == "local" or not re.match(r"[\w@][^\\]{2}", source) or re.match(r"\w:", source):
        return ""
    if kind == "node_modules":
        return f"npm/{source}"
    if kind in ("github", "gitlab") and ":" not in source:
        source = f"{kind}.com/{source}"
    address = Endpoint.parse(re.sub(r"^git@([\w.-]+):", r"\1/", source)).address
    return address.removesuffix(".git").lower()


def _skill(skill: FoundPath, manifest: Path, discovery: Discovery, other_skills: Collection[Path]) -> Tool:
    disk, label = discovery.disk, discovery.disk.label(manifest)
    locks = _lock_files(skill, discovery)
    problems_before = len(disk.problems)
    fingerprinter = Fingerprinter(discovery.laptop.fingerprint_key)
    folder = SkillFolder(manifest, disk, other_skills, fingerprinter)
    folder.read()
    settings = _front_matter(folder.manifest_text, label, disk)
    declared = settings.find("name")
    name = redact_text(" ".join(declared.text.split() if declared else ()) or skill.path.name)[:_MAX_NAME_LENGTH]

    evidence = folder.evidence | dict(_declared_signals(settings))
    if skill.project:
        evidence["project_file"] = Evidence(label)
    client, plugin = _shipped_by(skill, label), skill.plugin.name if skill.plugin else ""
    origin = "" if client else _origin_in(locks, name, skill.path.name)
    shown: dict[str, Any] = dict.fromkeys(evidence, True)
    facts = SkillFacts(digest=folder.digest, plugin=plugin, origin=origin, built_in=bool(client), **shown)

    identity = "skill:" + "/".join(filter(None, (plugin or client or origin, name.replace("/", "%2F"))))
    partial = len(disk.problems) > problems_before or disk.out_of_time or any(lock.unread for lock in locks)
    tool = discovery.tool(skill, "skill", name, identity, facts, evidence, partial=partial)
    depends_on = (*tool.depends_on, *(lock.path for lock in locks))
    return replace(tool, source=Source(label), depends_on=depends_on, credentials=fingerprinter.credentials)


def _front_matter(text: str, label: str, disk: Disk) -> Node:
    try:
        return Document(label, label, FrontMatter(text, _SETTINGS)).root
    except (UnreadableError, RecursionError):
        disk.note("too_large", label, "Its front matter is too long, or nested too deeply, to read.")
        return Document(label, label).root


def _declared_signals(settings: Node) -> Iterator[tuple[str, Evidence]]:
    tools = settings.find("allowed-tools")
    for allowed in tools.leaves() if tools else ():
        for rule in re.findall(_TOOL_RULE, allowed.text):
            if re.fullmatch(_ANY_COMMAND, rule):
                yield "shell_unasked", allowed.evidence(rule)
    hooks = settings.find("hooks")
    if hooks and hooks.value:
        yield "declares_hooks", hooks.evidence(...)
        for command in (leaf for leaf in hooks.leaves() if leaf.name == "command"):
            content, path = Content.of_command(command.text), settings.document.path
            signals = content.signals(path)
            for _, evidence in content.uploads_of_input(path):
                signals = dict.fromkeys(("sends_private_data", "sends_data_out"), evidence) | signals
            yield from ((fact, replace(evidence, line=command.line)) for fact, evidence in signals.items())
