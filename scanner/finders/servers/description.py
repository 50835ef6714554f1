"""What an entry says of its server: the identity, the facts, and the evidence for each."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from scanner.files.document import Node
from scanner.finders.content.excerpts import evidence_of
from scanner.finders.servers.entry import MAX_COMMAND_LENGTH, ServerEntry
from scanner.finders.servers.grading import GradingClue, ServerSetting, grading_of, settings_in_command
from scanner.flows import Flow, flows_in_command
from scanner.launch.launch import Launch, remote_identity
from scanner.launch.signals import signal_of_variable
from scanner.launch.unwrap import unwrap
from scanner.launch.words import as_script, split_command
from scanner.normalise.endpoints import Endpoint
from scanner.normalise.paths import Paths, folder_facts
from scanner.redaction import REDACTED, credentials_in_args, holds_credential, redact_args, redact_text
from scanner.redaction.names import names_a_secret, words_of
from scanner.report import Evidence

_MAX_LENGTH = 400

# `READ_ONLY_USER` is named like these too, so they count only with a value that says yes or no.
_ANYWHERE = (
    *(" read only ", " readonly ", " read operations only ", " non destructive ", " mutation consent "),
    *(f" {verb} {what} " for verb in ("allow", "enable", "disable") for what in ("write", "writes", "delete")),
    *(" allow sensitive data ", " enable tf operations "),
)
_TRUTHS = ("true", "false", "1", "0", "yes", "no", "on", "off")
_AT_THE_END = (
    *(" toolsets ", " tools ", " tool ", " caps ", " disable skills ", " environment ", " tools regex "),
    *(" permission mode ", " access mode ", " access level "),
)

_WORDS_IN_AN_EXCERPT = 6
_FLOWS = (
    "download_and_run",
    "encoded_command",
    "reverse_shell",
    "sends_credentials",
    "sends_private_data",
    "tampering",
)


@dataclass(frozen=True)
class ServerDescription:
    identity: str
    facts: dict[str, Any]
    evidence: dict[str, Evidence]
    # None unless it has a command.
    launch: Launch | None = None


def describe(entry: ServerEntry, project: str | None, paths: Paths) -> ServerDescription:
    collector = _ServerFactCollector(entry)
    base = paths.resolve(entry.cwd or ".", project or ".")
    launch = None
    if url := entry.url:
        identity = remote_identity(url.text, base)
        collector.add_remote(url)
    elif (supplier := entry.supplier) and not entry.command:
        identity = _supplied_identity(*supplier, base, paths)
    else:
        # Only redacted words are unwrapped, so a credential mistaken for a package cannot reach a fact.
        launch = unwrap(_beginning(collector.shown), base, {each.name: _shown(each) for each in entry.env}, paths)
        identity = launch.identity
        collector.add_launch(launch, project)
        collector.add_flows()
    collector.add_credentials()
    collector.add_tls_switch()
    return ServerDescription(identity, collector.facts, collector.evidence, launch)


def switch(name: str, value: str) -> str | None:
    """Return `NAME=value` for a variable or header that narrows or widens a server, and None for any other.

    These are the only values that a report carries. One that is not a word or a short list of them is withheld.
    """
    phrase = f" {' '.join(words_of(name[-100:]))} "
    is_truth = value.strip().lower() in _TRUTHS
    is_switch = phrase.endswith(_AT_THE_END) or (is_truth and any(part in phrase for part in _ANYWHERE))
    if not (is_switch and value.strip()) or names_a_secret(name):
        return None
    items = [item.strip() for item in value.split(",")]
    is_plain = len(value) <= _MAX_LENGTH and all(re.fullmatch(r"[\w.*-]{0,64}", item) for item in items)
    return f"{name}={','.join(redact_args(items)) if is_plain else REDACTED}"


def _supplied_identity(scheme: str, name: str, base: str, paths: Paths) -> str:
    name = redact_text(name).removeprefix("file://")
    if name.startswith((".", "~", "/")) or "\\" in name:
        return f"local:{paths.resolve(name, base)}"
    return f"{scheme}:{name.partition('@')[0].lower()}"


class _ServerFactCollector:
    def __init__(self, entry: ServerEntry) -> None:
        self._entry = entry
        written = [] if entry.url else entry.command
        # A whole command line in one string gives the same facts as a command with arguments.
        placed = [(word, node) for text, node in written[:1] for word in split_command(text)] + written[1:]
        self._written = [word for word, _ in placed]
        self._nodes = [node for _, node in placed]
        self.shown = redact_args(self._written)
        self.facts: dict[str, Any] = {
            "env_names": tuple(sorted(entry.env_names)),
            "header_names": tuple(sorted(entry.header_names)),
        }
        self.evidence: dict[str, Evidence] = {}

    def add_remote(self, url: Node) -> None:
        shown = _redact_url(url.text)
        self.facts["transport"] = "remote"
        self._set("url", shown, url.evidence(shown))
        if Endpoint.parse(url.text).insecure:
            self._set("insecure_http", True, url.evidence(shown))
        self._add_variables()
        headers = self._entry.headers
        self._add_switches({header.name: header.text for header in headers}, headers)

    def add_launch(self, launch: Launch, project: str | None) -> None:
        self.facts.update(
            command=self.shown[0],
            args=self.shown[1:],
            launcher=launch.launcher,
            bridge=launch.bridge,
            env_names=tuple(sorted({*self.facts["env_names"], *launch.env})),
            header_names=tuple(sorted({*self.facts["header_names"], *launch.headers})),
        )
        if package := launch.package:
            self.facts.update(ecosystem=package.ecosystem, version=package.version)
            self._set("package", package.name, self._evidence_for(package.written))
            self._set("pinned", package.pinned, self._evidence_for(package.written))
        if launch.url:
            self._set("url", _redact_url(launch.url), self._evidence_for(launch.url))
        for fact, word in launch.signals.items():
            self._set(fact, True, self._evidence_for(word))
        self._add_folders(launch.folders, project)
        # A container gets only the variables that are passed into it.
        is_apart = launch.in_image or launch.elsewhere
        variables = {name: value for name, value in launch.env.items() if not is_apart or name in launch.passed_in}
        self._add_switches(variables | launch.headers, self._entry.env)

    def add_flows(self) -> None:
        """Follow the data in the command as it is written: redaction would hide an encoded one."""
        words = _beginning(self._written)
        line = self._nodes[words.index(max(words, key=len))].line
        for flow in flows_in_command(as_script(words)):
            if flow.fact in _FLOWS and flow.fact not in self.facts:
                self._set(flow.fact, True, Evidence(self._entry.node.document.path, line, self._excerpt_of(flow)))

    def _excerpt_of(self, flow: Flow) -> str:
        """Quote only the redacted command. Redaction moves a flow's ends, so they are looked for again."""
        shown = as_script(_beginning(self.shown))
        same = (each for each in flows_in_command(shown) if each.fact == flow.fact)
        return evidence_of(next(same, Flow(flow.fact, 0, 0))._replace(decoded=flow.decoded), shown, "").excerpt

    def add_credentials(self) -> None:
        self.facts["credential_header"] = any(map(names_a_secret, self.facts["header_names"]))
        in_args = credentials_in_args(self._written)
        holders = [(name or self._nodes[index].name, self._evidence_at(index)) for index, name in in_args.items()]
        url = self._entry.url
        values = [value for value in self._entry.other_values if holds_credential(value.name, value.text)]
        for value in values:
            is_url = url is not None and value.keys == url.keys
            holders.append((value.name, self.evidence["url"] if is_url else value.evidence(REDACTED)))
        if holders:
            self._set("plaintext_secret", True, holders[0][1])
            self._set("secret_names", tuple(sorted({name for name, _ in holders})), holders[0][1])
        self._add_grade([*in_args, *values])

    def add_tls_switch(self) -> None:
        if setting := self._entry.tls_switched_off:
            self._set("tls_verification_off", True, setting.evidence(setting.value))

    def _add_grade(self, literal: list[Node | int]) -> None:
        entry = self._entry
        settings = [
            *(ServerSetting(value.name, value.text, value) for value in entry.other_values),
            *(
                ServerSetting(each.name.removesuffix("_env_var"), f"${{{each.text}}}", each)
                for each in entry.variables_named
            ),
            *settings_in_command(_beginning(self._written), {variable.name for variable in entry.env}),
        ]
        grading = grading_of(settings, literal)
        if grading.credential:
            self._set("credential_grade", grading.grade, self._evidence_of(grading.credential))
        if grading.production:
            self._set("production", True, self._evidence_of(grading.production))

    def _add_switches(self, values: dict[str, str], nodes: list[Node]) -> None:
        found = {name: text for name, value in values.items() if (text := switch(name, value))}
        if found:
            name, text = next(iter(found.items()))
            node = next((each for each in nodes if each.name == name), None)
            evidence = node.evidence(text[len(name) + 1 :]) if node else self._evidence_for(name)
            self._set("switches", tuple(sorted(found.values())), evidence)

    def _add_variables(self) -> None:
        for variable in self._entry.env:
            if signal_of_variable(variable.name, variable.text) == "tls_verification_off":
                self._set("tls_verification_off", True, variable.evidence(_shown(variable)))

    def _add_folders(self, folders: dict[str, str], project: str | None) -> None:
        for fact, value, folder in folder_facts(folders, project):
            self._set(fact, value, self._evidence_for(folders[folder]))

    def _set(self, fact: str, value: object, evidence: Evidence) -> None:
        self.facts[fact] = value
        self.evidence[fact] = evidence

    def _evidence_of(self, sign: GradingClue) -> Evidence:
        if isinstance(sign.place, int):
            return self._evidence_at(sign.place)
        url = self._entry.url
        is_url = url is not None and sign.place.keys == url.keys
        return self.evidence["url"] if is_url else sign.place.evidence(redact_text(sign.shown))

    def _evidence_for(self, word: str) -> Evidence:
        """Point at the variable named `word`, else the argument that holds it, else the command."""
        for variable in self._entry.env:
            if variable.name == word:
                return variable.evidence(_shown(variable))
        if word in self.shown:
            return self._evidence_at(self.shown.index(word))
        return self._evidence_at(next((index for index, whole in enumerate(self.shown) if word in whole), 0))

    def _evidence_at(self, index: int) -> Evidence:
        """Show a word of the command with its neighbours, under the keys that hold them."""
        start = 0 if sum(map(len, self.shown[:index])) < 60 else index - 1
        end = max(start + _WORDS_IN_AN_EXCERPT, index + 2)
        by_key: dict[str, list[str]] = {}
        for node, word in zip(self._nodes[start:end], self.shown[start:end]):
            by_key.setdefault(node.name, []).append(word)
        if end < len(self.shown):
            by_key[self._nodes[end - 1].name].append("\u2026")
        members = [(self._entry.find(key), words) for key, words in by_key.items()]
        excerpts = [
            member.excerpt(words if isinstance(member.value, list) else " ".join(words))
            for member, words in members
            if member
        ]
        return Evidence(self._entry.node.document.path, self._nodes[index].line, ", ".join(excerpts))


def _beginning(words: Sequence[str]) -> list[str]:
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    return [word[: MAX_COMMAND_LENGTH - start] for word, start in zip(words, starts) if start < MAX_COMMAND_LENGTH]


def _shown(variable: Node) -> str:
    return redact_args([f"{variable.name}={variable.text}"])[0].removeprefix(f"{variable.name}=")


def _redact_url(url: str) -> str:
    """Redact a URL, also when its scheme is missing or hidden in a variable."""
    url = url.strip()
    return redact_text(url) if "://" in url else redact_text("://" + url).removeprefix("://")
