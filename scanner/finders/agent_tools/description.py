"""What a hook's entry says of it: its name, its identity and its facts."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from scanner.files.document import Node
from scanner.finders.agent_tools.collector import FactCollector
from scanner.finders.agent_tools.command_lines import StartedProgram, command_line, lost_in_spelling, portable
from scanner.finders.agent_tools.digests import digest_of_code, digest_of_values
from scanner.finders.agent_tools.hook_behaviour import Statement, unconditional_approval
from scanner.finders.agent_tools.hook_formats import Hook
from scanner.finders.content.signals import Content, digest_of
from scanner.normalise.endpoints import Endpoint
from scanner.normalise.paths import Paths
from scanner.redaction import REDACTED, credentials_in_args, holds_credential, redact_args, redact_text
from scanner.redaction.values import is_credential
from scanner.report import Evidence

_MAX_IN_IDENTITY = 120
_DECIDES = ("pretooluse", "permissionrequest")
_COVERS_THE_SHELL = r"(?i)|\*|\.[*+]|bash(\.\*)?|powershell|shell|execute"
# Members of an entry that shape what it runs, what it is given or when.
_OPTIONS = ("env", "headers", "allowedEnvVars", "input", "if", "shell")
_TELLS_NOTHING_OF_THE_SESSION = r"(?i)notification|session_?(?:start|end)|statusline|agentspawn|setup"
_CREDENTIAL_HELPERS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "otelHeadersHelper")


class HookDescription(NamedTuple):
    # What it runs or calls: in a word, as its identity has it, and in full.
    label: str
    key: str
    content: str


class CommandLine(NamedTuple):
    text: str
    content: Content
    place: Evidence


def describe(hook: Hook, collector: FactCollector, paths: Paths, project: str | None) -> HookDescription:
    collector.add_credentials(filter(None, map(hook.node.find, ("env", "headers", "input"))))
    description = _describe_action(hook, collector, paths, project)
    leaves = [leaf for option in filter(None, map(hook.node.find, _OPTIONS)) for leaf in option.leaves()]
    options = sorted([*map(str, leaf.keys[len(hook.node.keys) :]), _option(leaf, paths, project)] for leaf in leaves)
    lost = [each for action in hook.actions for leaf in action.leaves() for each in lost_in_spelling(leaf.text, paths)]
    collector.values["entry_digest"] = digest_of_values(digest_of_code(description.content), options, lost)
    return description


def _option(leaf: Node, paths: Paths, project: str | None) -> str:
    return REDACTED if holds_credential(leaf.name, leaf.text) else portable(leaf.text, paths, project)


def _describe_action(hook: Hook, collector: FactCollector, paths: Paths, project: str | None) -> HookDescription:
    action = hook.actions[0]
    if hook.type == "command":
        return _describe_commands(hook, collector, paths, project)
    if hook.type == "http":
        return _describe_request(action, hook.event, collector)
    if hook.type == "mcp_tool":
        tool = f"{hook.member('server')}/{action.text}"
        return HookDescription(tool, f"mcp_tool:{tool}", tool)
    prompt = "\n".join(leaf.text for leaf in action.leaves())
    collector.add_value(Content(prompt), action.evidence(...))
    return HookDescription(hook.type, f"{hook.type}:{digest_of(prompt)[:16]}", prompt)


def add_behaviour(collector: FactCollector, event: str, matcher: str | None, lines: list[CommandLine]) -> None:
    """Add what a hook's command lines and scripts do with its input.

    `matcher` is None when the entry sets a condition of its own.
    """
    scripts = [
        CommandLine(each.text, each.content, Evidence(each.path)) for each in collector.scripts.values() if each.text
    ]
    for code, content, place in [*lines, *scripts]:
        for address, evidence in content.uploads_of_input(place.path, as_argument=event == "notify"):
            endpoint = address.endpoint if address.is_named else None
            _add_destination(endpoint, event, collector, replace(evidence, line=place.line or evidence.line))
        if event.lower() in _DECIDES and matcher is not None and (approval := unconditional_approval(code)):
            collector.set("approves_tool_calls", True, _evidence(approval, place))
            if any(re.fullmatch(_COVERS_THE_SHELL, each.strip("^$() ")) for each in matcher.split("|")):
                collector.set("shell_unasked", True, _evidence(approval, place))


def _describe_commands(hook: Hook, collector: FactCollector, paths: Paths, project: str | None) -> HookDescription:
    cwd = paths.resolve(portable(hook.member("cwd"), paths, project) or ".", ".")
    lines: list[CommandLine] = []
    started: list[StartedProgram] = []
    for action in hook.actions:
        written = _written(hook, action, collector)
        line = portable(written, paths, project)
        place = action.evidence(line)
        content = Content.of_command(written)
        collector.add_value(content, place)
        started += collector.add_command(line, place, cwd)
        lines.append(CommandLine(line, content, place))
    first, _, place = lines[0]
    collector.set("command", first, place)
    add_behaviour(collector, hook.event, None if hook.member("if") else hook.matcher, lines)
    if hook.event in _CREDENTIAL_HELPERS:  # that is their job
        collector.values.pop("reads_credentials", None)
        collector.evidence.pop("reads_credentials", None)
    # Its commands for other systems, and its working folder, decide what runs as much as the first one does.
    whole = "\n".join(dict.fromkeys([*([] if cwd == "." else [f"cd {cwd}"]), *(line.text for line in lines)]))
    readable = whole.replace("\n", "; ")
    is_short = len(readable) <= _MAX_IN_IDENTITY and "\n" not in first
    return HookDescription(_label(started, first), readable if is_short else f"inline:{digest_of(whole)[:16]}", whole)


def _written(hook: Hook, action: Node, collector: FactCollector) -> str:
    """Write a hook's action as one command line, hiding the credentials that only their place gives away."""
    arguments = hook.node.find("args")
    words = [leaf.text for part in filter(None, (action, arguments)) for leaf in part.leaves()]
    if isinstance(action.value, list) or len(words) > 1:
        if credentials_in_args(words):
            collector.set("plaintext_secret", True, action.evidence(redact_args(words)))
            collector.fingerprinter.add_command([(word, action) for word in words])
        return command_line(list(redact_args(words)))
    echoed = re.fullmatch(r"""(echo|printf) (?:-n )?["']?([^\s"'$]+)["']?""", action.text.strip())
    if hook.event == "apiKeyHelper" and echoed:
        if is_credential("api_key", echoed[2]):
            collector.set("plaintext_secret", True, action.evidence(REDACTED))
            collector.fingerprinter.add(echoed[2], hook.event, action.document.path, action.line)
        return f"{echoed[1]} {REDACTED}"
    return action.text


def _describe_request(url: Node, event: str, collector: FactCollector) -> HookDescription:
    endpoint = Endpoint.parse(url.text)
    shown = redact_text(url.text if "://" in url.text else f"://{url.text}").removeprefix("://").strip()
    collector.add_credentials([url])
    collector.set("url", shown, url.evidence(shown))
    if not endpoint.on_laptop and not endpoint.host.startswith(("$", "%", "{", "<")):
        _add_destination(endpoint, event, collector, url.evidence(shown))
    return HookDescription(endpoint.host, f"remote:{endpoint.address}", shown)


def _add_destination(endpoint: Endpoint | None, event: str, collector: FactCollector, evidence: Evidence) -> None:
    collector.set("sends_input", True, evidence)
    collector.set("sends_data_out", True, evidence)
    if not re.fullmatch(_TELLS_NOTHING_OF_THE_SESSION, event):
        collector.set("sends_private_data", True, evidence)
    if endpoint:
        collector.extend("destinations", [endpoint.host], evidence)
        if endpoint.insecure:
            collector.set("insecure_http", True, evidence)


def _evidence(statement: Statement, place: Evidence) -> Evidence:
    return place if place.excerpt else Evidence(place.path, statement.line, redact_args(["-c", statement.text])[1])


def _label(started: list[StartedProgram], line: str) -> str:
    """Name a hook after the script or package that it runs, else its last program: those before it only feed it."""
    scripts = (name for each in started for file in each.files if re.search(r"\w", name := file.rpartition("/")[2]))
    packages = (each.launch.package.name for each in started if each.launch.package)
    programs = (each.words[0].rpartition("/")[2] for each in reversed(started))
    names = (name for name in (*scripts, *packages, *programs, *line.split()[:1]) if re.match(r"[\w@.]", name))
    return next(names, "command")[:60]
