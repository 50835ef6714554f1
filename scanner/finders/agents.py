"""Lists each client as an agent: once for the user, and once more for each project that overrides its settings."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from scanner.discovery.result import Discovery
from scanner.discovery.sandboxes import missing_sandbox_programs
from scanner.discovery.scopes import ClientFile, Scope, guardrail_evidence, shaping_paths
from scanner.discovery.settings import SettingMatch, Settings
from scanner.facts.agents import AgentFacts
from scanner.files.document import Node
from scanner.finders.credentials import Fingerprinter
from scanner.finders.project_approval import project_approval
from scanner.normalise.endpoints import Endpoint
from scanner.normalise.paths import Paths, folder_facts, folder_scope, program_name
from scanner.redaction import REDACTED, holds_credential, redact_text
from scanner.report import WHOLE_LAPTOP, Credential, Evidence, Source, Tool

# Programs that run whatever they are given, alone or with the option that says so.
_OPEN_ENDED = re.compile(
    r"(bash|sh|zsh|fish|dash|cmd|powershell|pwsh|python[\d.]*|py|node|deno|bun|ruby|perl|php|osascript|tsx|ts-node|"
    r"npx|bunx|pnpx|uvx|uv|pipx|eval|exec|env|xargs|sudo|ssh|wsl|docker|podman)( (-[cemy]|/c|-command|run|exec|x))?"
    r"|(npm|pnpm|yarn|poetry) (exec|dlx)|poetry run"
)
# A regular expression's ways to write a wildcard.
_ANY_TEXT = r"(?:\\[sSwWd]|\.|\[[^\[\]]{1,80}\])[*+]"
# Their rules hold a name such as `plugin:skill`.
_TAKE_A_NAME = ("Skill", "Agent", "Task", "SlashCommand")
_TEXT_FACTS = ("approval_mode", "sandbox")
_ONLY_IN_A_SANDBOX = ("sandbox_network", "sandboxed_shell_unasked")
_DEFAULTS = AgentFacts()


def agents(discovery: Discovery) -> Iterator[Tool]:
    dormant = {scope.client.id for scope in discovery.scopes if scope.project is None and _is_dormant(scope, discovery)}
    for scope in discovery.scopes:
        source = _source(scope, discovery)
        if source or (scope.project is None and scope.client.id in discovery.installed):
            yield _agent(scope, source, discovery, is_dormant=scope.client.id in dormant)


def _is_dormant(user_scope: Scope, discovery: Discovery) -> bool:
    """Tell whether nothing but projects' files shows a client. What could not be looked at may show it."""
    client = user_scope.client
    return not (
        discovery.laptop.home is None
        or client.id in discovery.installed
        or any(map(_may_show_client, user_scope.own_files))
        or any(discovery.places.matching(each, unseen=True) for each in (*client.traces, *client.extensions))
        or any(problem.path == WHOLE_LAPTOP for problem in discovery.disk.problems)
    )


def _may_show_client(config: ClientFile) -> bool:
    return config.shows_client or (config.document.unread and bool(config.row.own_prefix or not config.row.shared))


def _source(scope: Scope, discovery: Discovery) -> ClientFile | None:
    """Return the file that an agent is listed under, or None if no file of this scope lists it."""
    laptop = discovery.laptop
    if scope.project is None:
        if laptop.home is None:
            return None
        files = [config for each in discovery.scopes if each.client is scope.client for config in each.own_files]
        showing = {config for config in files if config.shows_client}
        return next((config for config in (*reversed(scope.settings_files), *files) if config in showing), None)
    overriding = [config for config in scope.own_files if _overrides(config)]
    if overriding or laptop.home:
        return max(overriding, key=lambda config: config.layer.strength, default=None)
    return next((config for config in scope.own_files if config.shows_client), None)


def _overrides(config: ClientFile) -> bool:
    settings = Settings([config.layer], config.client.profile)
    return config.row.settings and (settings.sets_any(config.client.agent_rules) or any(credentials_in(config)))


def _agent(scope: Scope, source: ClientFile | None, discovery: Discovery, *, is_dormant: bool) -> Tool:
    client, facts = scope.client, _AgentFactCollector(scope, discovery.paths)
    documents = [*(config.document for config in scope.settings_files), *(source.found_through if source else ())]
    installed = discovery.installed.get(client.id)
    if installed and installed.version:
        facts.values.update(version=installed.version, package=installed.package)
        facts.evidence["version"] = Evidence(installed.path, excerpt=f"{client.name} {installed.version}")
    place = Source(source.document.path, source.node.line) if source else Source(discovery.installed[client.id].path)
    if not source:
        facts.evidence["agent_type"] = Evidence(place.path, excerpt=f"{client.name} is installed")
    if is_dormant:
        facts.values["dormant"] = True
        facts.evidence["dormant"] = Evidence(place.path, excerpt=f"Only projects' files name {client.name}")
    if missing := missing_sandbox_programs(client.id, discovery.laptop):
        facts.values["sandbox_unavailable"] = True
        facts.evidence["sandbox_unavailable"] = Evidence(place.path, excerpt=f"Not installed: {', '.join(missing)}")
    if client.default_sandbox == "default-off":
        written = scope.settings.setting_of(client.agent_rules, "sandbox")
        unset = Evidence(place.path, excerpt="No setting switches a sandbox on")
        facts.evidence.setdefault("sandbox", written.evidence if written else unset)
    return Tool(
        kind="agent",
        name=client.name,
        identity=f"client:{client.id}",
        user=discovery.laptop.user,
        source=place,
        facts=AgentFacts(**facts.values),
        project=scope.project,
        clients=(client.id,),
        enabled_in=(client.id,),
        # A default holds even with no settings file to point at.
        evidence={fact: replace(each, path=each.path or place.path) for fact, each in facts.evidence.items()},
        depends_on=tuple(sorted({document.path for document in documents})),
        shaped_by=shaping_paths(scope.user_files, source.found_through if source else ()),
        partial=any(document.unread for document in documents)
        or bool(source and source.document.unread)
        or bool(installed and not installed.version and discovery.disk.has_problem_within(installed.path))
        or any(config.odd_sections for config in scope.settings_files),
        credentials=_fingerprints(scope, discovery.laptop.fingerprint_key),
    )


def _fingerprints(scope: Scope, key: str) -> tuple[Credential, ...]:
    """Fingerprint the scope's own settings. What a project inherits is listed with the user's agent."""
    fingerprinter = Fingerprinter(key)
    for config in scope.own_files if key else ():
        for setting in credentials_in(config) if config.holds_settings else ():
            fingerprinter.add_setting(setting, _unwrapped(setting))
    return fingerprinter.credentials


def open_ended_command(allowed: str) -> str | None:
    """Return an allowed command in its plain spelling, if it runs whatever it is given."""
    program, _, rest = allowed.strip().partition(" ")
    command = f"{program_name(program)} {rest.lower()}".strip()
    return command if _OPEN_ENDED.fullmatch(command) else None


def credentials_in(config: ClientFile) -> Iterator[Node]:
    """Yield the settings of a file that hold a literal credential."""
    pattern = config.client.credentials_in
    for setting in config.node.children():
        if pattern and re.fullmatch(pattern, setting.name):
            yield from (leaf for leaf in setting.leaves() if holds_credential(leaf.name, _unwrapped(leaf)))


def _unwrapped(setting: Node) -> str:
    """Take the command out of a rule such as `Bash(make:*)`, whose own punctuation would pass for a password."""
    if setting.name.lower().endswith(("pattern", "regex")):
        return re.sub(_ANY_TEXT, "*", setting.text)
    rule = re.fullmatch(r"(\w+)\((.*?)(?::\*)?\)", setting.text, re.DOTALL)
    if rule and rule[1] in _TAKE_A_NAME:
        return rule[2].replace(":", " ")
    return rule[2].replace("\\(", "(").replace("\\)", ")") if rule else setting.text


class _AgentFactCollector:
    def __init__(self, scope: Scope, paths: Paths) -> None:
        self.values: dict[str, Any] = {"agent_type": scope.client.agent_type, "sandbox": scope.client.default_sandbox}
        self.evidence: dict[str, Evidence] = {}
        self._scope = scope
        self._matches = scope.agent_matches
        self._credentials = [leaf for config in scope.settings_files for leaf in credentials_in(config)]
        self._add_plain_facts()
        self._add_guardrails()
        self._add_project_approval()
        self._add_sandbox_holes()
        self._add_open_ended_commands()
        self._add_folder_scope(paths)
        self._add_model_endpoint()
        self._add_credentials()
        self._add_other_files(paths)

    def _set(self, fact: str, value: object, match: SettingMatch) -> None:
        self.values[fact] = value
        self.evidence[fact] = match.evidence

    def _add_default(self, fact: str) -> None:
        self.values["by_default"] = tuple(sorted((*self.values.get("by_default", ()), fact)))

    def _add_plain_facts(self) -> None:
        for fact, (first, *_) in self._matches.items():
            if fact in _ONLY_IN_A_SANDBOX:
                continue
            if fact in _TEXT_FACTS:
                self._set(fact, first.text, first)
            elif getattr(_DEFAULTS, fact) is False:
                self._set(fact, True, first)
            if first.by_default:
                self._add_default(fact)
            elif fact == "approval_off":
                self._set("auto_approve", True, first)

    def _add_guardrails(self) -> None:
        for guardrail in self._scope.guardrails:
            self.values[guardrail.fact] = True
            shown = self._scope.override_by(guardrail, *guardrail.ends) or guardrail_evidence(guardrail)
            self.evidence[guardrail.fact] = shown
            if guardrail.sandboxes:
                self.values["sandbox"], self.evidence["sandbox"] = "on", guardrail_evidence(guardrail)

    def _add_project_approval(self) -> None:
        if approval := project_approval(self._scope):
            self._set("approves_project_servers", True, approval.match)
            if approval.in_project:
                self._set("approval_in_project", True, approval.match)
            if not approval.match.by_default:
                self._set("auto_approve", True, approval.match)

    def _add_sandbox_holes(self) -> None:
        if self.values["sandbox"] not in ("on", "default-on"):
            return
        for fact in _ONLY_IN_A_SANDBOX:
            if matches := self._matches.get(fact):
                self._set(fact, True, matches[0])
                if matches[0].by_default:
                    self._add_default(fact)
        if matches := self._matches.get("sandbox_weakeners"):
            self._set("sandbox_weakeners", tuple(sorted({match.text for match in matches})), matches[0])

    def _add_open_ended_commands(self) -> None:
        commands: dict[str, SettingMatch] = {}
        for match in self._matches.get("open_ended_commands", ()):
            if command := open_ended_command(match.text):
                commands.setdefault(command, match)
        if commands:
            self._set("open_ended_commands", tuple(sorted(commands)), next(iter(commands.values())))

    def _add_folder_scope(self, paths: Paths) -> None:
        base = self._scope.project or "."
        folders = {paths.resolve(each.text, base): each for each in self._matches.get("folder_scope", ())}
        for fact, value, folder in folder_facts(folders, self._scope.project):
            self._set(fact, value, folders[folder])

    def _add_model_endpoint(self) -> None:
        endpoints = [(Endpoint.parse(match.text), match) for match in self._matches.get("model_endpoint", ())]
        if endpoints:
            # Some clients offer several providers at once. The most exposed is reported.
            endpoint, match = max(endpoints, key=lambda pair: (pair[0].insecure, not pair[0].on_laptop))
            self._set("model_endpoint", redact_text(match.text), match)
            if endpoint.insecure:
                self._set("insecure_http", True, match)
            if self._is_shared_project_file(match.node) and not endpoint.on_laptop:
                self._set("model_endpoint_from_project", True, match)

    def _is_shared_project_file(self, node: Node) -> bool:
        in_project = any(config.row.in_project and config.document is node.document for config in self._scope.own_files)
        return in_project and not node.document.path.endswith(".local.json")

    def _add_credentials(self) -> None:
        if holders := self._credentials:
            self.values.update(plaintext_secret=True, secret_names=tuple(sorted({leaf.name for leaf in holders})))
            self.evidence.update(dict.fromkeys(("plaintext_secret", "secret_names"), holders[0].evidence(REDACTED)))

    def _add_other_files(self, paths: Paths) -> None:
        """Note the facts that a change to the file in their evidence would not end."""
        base = self._scope.project or "."
        counts: dict[str, Callable[[str], object]] = {
            "open_ended_commands": open_ended_command,
            "folder_scope": lambda text: folder_scope(paths.resolve(text, base)) != "folder",
        }
        nodes = {
            fact: [match.node for match in matches if not match.by_default and counts.get(fact, bool)(match.text)]
            for fact, matches in self._matches.items()
            if fact not in (*_TEXT_FACTS, "model_endpoint")
        }
        nodes["plaintext_secret"] = self._credentials
        shown = {fact: place.path for fact, place in self.evidence.items() if fact in nodes}
        several = (fact for fact, path in shown.items() if any(node.document.path != path for node in nodes[fact]))
        self.values["in_several_files"] = tuple(sorted(several))
