"""Gathers one tool's facts, with their evidence, from its text, its command lines and the scripts that they run."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from scanner.discovery.result import Discovery
from scanner.facts.agent_tools import AgentToolFacts
from scanner.files.document import Node
from scanner.finders.agent_tools.command_lines import StartedProgram, started_by
from scanner.finders.agent_tools.digests import digest_of_values
from scanner.finders.agent_tools.hook_behaviour import statements_of
from scanner.finders.agent_tools.script_digests import digest_scripts
from scanner.finders.agent_tools.scripts import BaseFolders, LocalScript, ScriptReader
from scanner.finders.content.imports import signals_across
from scanner.finders.content.signals import Content
from scanner.finders.credentials import Fingerprinter
from scanner.launch.packages import purl
from scanner.redaction import REDACTED, holds_credential, redact_text
from scanner.report import Evidence

#: Characters of a hook's command.
MAX_COMMAND_LENGTH = 32_000

_FETCHERS = r"\b(?:npx|bunx|pnpx|uvx|pipx|dlx)\b"
# `npx prettier` runs the project's own copy, at the version in its lock file.
_USUALLY_IN_THE_PROJECT = (
    r"prettier|eslint|tsc|tsx|ts-node|(@biomejs/)?biome|oxlint|stylelint|jest|vitest|playwright|lint-staged|prisma|"
    r"next|nx|turbo|vue-tsc"
)


class FactCollector:
    def __init__(self, discovery: Discovery, scripts: ScriptReader, folders: BaseFolders, **facts: Any) -> None:
        self.evidence: dict[str, Evidence] = {}
        self.values = facts
        self.fingerprinter = Fingerprinter(discovery.laptop.fingerprint_key)
        self.scripts: dict[str, LocalScript] = {}
        self._started: dict[str, Path | None] = {}
        self._lines: list[str] = []
        self._paths = discovery.paths
        self._reader = scripts
        self._folders = folders

    @property
    def partial(self) -> bool:
        return any(script.text is None for script in self.scripts.values())

    def facts(self, own_digest: str) -> AgentToolFacts:
        digests = " ".join([own_digest, *(script.digest for script in self.scripts.values())])
        digest = hashlib.sha256(digests.encode()).hexdigest() if self.scripts else own_digest
        script_digests, unread_scripts, named_by = digest_scripts(
            self._started, self._lines, self._reader, self._folders
        )
        self._add_loaded_scripts(named_by)
        # A hook that is a script has no entry of its own.
        values = {"entry_digest": digest_of_values(), **self.values}
        return AgentToolFacts(digest=digest, script_digests=script_digests, unread_scripts=unread_scripts, **values)

    def _add_loaded_scripts(self, named_by: dict[Path, list[Path]]) -> None:
        scripts = {path: script for path in named_by if (script := self._reader.at(path))}
        for path, script in scripts.items():
            loaded = [scripts[each].code for each in dict.fromkeys(named_by[path]) if each in scripts and each != path]
            self.add_signals(signals_across(script.code, loaded) | script.signals)

    def set(self, fact: str, value: object, evidence: Evidence) -> None:
        """Set a fact. Its first evidence stays."""
        self.values[fact] = value
        self.evidence.setdefault(fact, evidence)

    def extend(self, fact: str, items: Iterable[str], evidence: Evidence) -> None:
        if merged := {*self.values.get(fact, ()), *items}:
            self.set(fact, tuple(sorted(merged)), evidence)

    def add_signals(self, signals: dict[str, Evidence]) -> None:
        for fact, evidence in signals.items():
            self.set(fact, True, evidence)

    def add_value(self, content: Content, place: Evidence) -> None:
        """Add the signals in one value of a file. They all get that value's line."""
        signals = content.signals(place.path)
        content.add_credentials_to(self.fingerprinter, place.path, place.line)
        self.add_signals({fact: replace(each, line=place.line) for fact, each in signals.items()})

    def add_credentials(self, settings: Iterable[Node]) -> None:
        for leaf in (leaf for setting in settings for leaf in setting.leaves()):
            if holds_credential(leaf.name, leaf.text):
                self.set("plaintext_secret", True, leaf.evidence(REDACTED))
                self.fingerprinter.add_setting(leaf)

    def add_command(self, line: str, place: Evidence, cwd: str = ".") -> list[StartedProgram]:
        """Add the facts of a command line in its portable spelling, and return the programs that it starts."""
        started = list(started_by(line[:MAX_COMMAND_LENGTH], self._paths, cwd))
        self._lines.append(line[:MAX_COMMAND_LENGTH])
        for each in started:
            self._add_package(each, place)
            if "temporary_location" in each.launch.signals:
                self.set("temporary_location", True, place)
            for written in each.files:
                path = self._started[written.removeprefix("./")] = self._reader.find(written, self._folders)
                if path and (script := self._reader.at(path)):
                    self.add_script(script, written)
        return started

    def add_script(self, script: LocalScript, written: str) -> None:
        self._started[written.removeprefix("./")] = script.file
        is_new = script.path not in self.scripts
        self.scripts[script.path] = script
        if not is_new or script.text is None:
            return
        self.extend("scripts", [written.removeprefix("./")], Evidence(script.path))
        self.add_signals(script.signals)
        script.content.add_credentials_to(self.fingerprinter, script.path)
        text = script.text
        for statement in statements_of(text) if script.is_shell and re.search(_FETCHERS, text) else ():
            if re.search(_FETCHERS, statement.text):
                shown = redact_text(statement.text)
                for each in started_by(shown, self._paths):
                    self._add_package(each, Evidence(script.path, statement.line, shown))

    def _add_package(self, started: StartedProgram, place: Evidence) -> None:
        launch, package = started.launch, started.launch.package
        if "insecure_source" in launch.signals:
            self.set("insecure_source", True, place)
        if package and not self._is_projects_own(started):
            name = purl(package.ecosystem, package.name)
            self.extend("packages", [f"{name}@{package.version}" if package.version else name], place)
            if not package.pinned:
                self.extend("floating_packages", [package.name], place)
        elif "unpinned_source" in launch.signals and launch.launcher:
            self.extend("floating_packages", [launch.identity.rpartition(":")[2]], place)

    def _is_projects_own(self, started: StartedProgram) -> bool:
        package = started.launch.package
        if not package or package.ecosystem != "npm" or package.version or "dlx" in started.launch.launcher:
            return False
        return bool(
            re.fullmatch(_USUALLY_IN_THE_PROJECT, package.name)
            or {"--no-install", "--no", "--offline"}.intersection(started.words)
            or any(self._reader.find(f"node_modules/{each}{package.name}", self._folders) for each in ("", ".bin/"))
        )
