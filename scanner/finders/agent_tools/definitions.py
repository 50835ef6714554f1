"""Lists subagents and commands: a prompt with settings, in a file of its own or under a key of a client's settings."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from scanner.discovery.result import Discovery, FoundPath
from scanner.files.disk import is_folder
from scanner.files.document import Document, Node
from scanner.finders.agent_tools.collector import FactCollector
from scanner.finders.agent_tools.command_lines import portable
from scanner.finders.agent_tools.digests import digest_of_code
from scanner.finders.agent_tools.hook_formats import hooks_under
from scanner.finders.agent_tools.hooks import HookReading
from scanner.finders.agent_tools.scripts import MAX_TEXT_BYTES, BaseFolders, ScriptReader
from scanner.finders.content.passages import Passage, line_at
from scanner.finders.content.prose import inline_commands
from scanner.finders.content.signals import Content
from scanner.redaction import redact_text
from scanner.report import Evidence, Source, Tool

_ANY_SHELL_COMMAND = r"(?:Bash|PowerShell)(?:\((?:\*+|\*?:\*)?\))?|bash|execute_(?:bash|cmd|\*)|shell|\*|@builtin"
_MODE_KEYS = ("permissionMode", "approvalMode", "approval_policy")
_NEVER_ASKS = ("bypassPermissions", "yolo", "never")

_PROSE_KEYS = ("description", "prompt", "template", "instructions", "developer_instructions", "systemPrompt")
# OpenCode and its forks also define them in their settings.
_KEYS_IN_SETTINGS = {"subagent": "agent", "command": "command"}
_DEFINE_IN_SETTINGS = ("opencode", "kilo-code")
_INLINE_COMMAND_IN_TOML = r"!\{((?:[^{}]|\{\{?[^{}]{0,200}\}\}?){1,2000})\}"


class PromptDefinition(NamedTuple):
    """A subagent or a command, as its file defines it."""

    tool_type: str
    name: str
    found_path: FoundPath
    settings: Node
    # None when the file could not be read; a problem then says why.
    text: str | None

    @property
    def is_markdown(self) -> bool:
        return self.found_path.path.suffix == ".md"

    @property
    def in_project(self) -> bool:
        plugin = self.found_path.plugin
        return plugin.record.project_file if plugin else self.found_path.project is not None

    @property
    def is_confined(self) -> bool:
        """Whether its hooks and permission mode are ignored, as Claude Code does for a plugin's subagent."""
        plugin = self.found_path.plugin
        return self.tool_type == "subagent" and plugin is not None and plugin.client.id == "claude-code"


def definitions(discovery: Discovery) -> Iterator[PromptDefinition]:
    found_paths = {
        "subagent": discovery.found_paths(lambda client: client.subagents, lambda plugin: plugin.subagents),
        "command": discovery.found_paths(lambda client: client.commands, lambda plugin: plugin.commands),
    }
    for tool_type, of_one_type in found_paths.items():
        yield from filter(None, (_in_file(tool_type, found_path, discovery) for found_path in of_one_type))
        yield from _in_settings(tool_type, discovery)


def readings_in(definition: PromptDefinition, discovery: Discovery) -> Iterator[HookReading]:
    """Yield the hooks that run while a subagent or command is in use."""
    found_path = definition.found_path
    project, plugin = found_path.project, found_path.plugin
    label = plugin.project if plugin else project.label if project else None
    for hook in hooks_under(definition.settings, "hooks", discovery.disk):
        scopes = {each.client.id: each for each in discovery.scopes if each.project in (None, label)}
        for scope in [scopes.get(client) for client in found_path.clients] or [None]:
            place = label, plugin, project.found_through if project else (), definition.in_project
            yield HookReading(hook, scope, *place, enabled=False if definition.is_confined else None)


def tool_of(definition: PromptDefinition, discovery: Discovery, scripts: ScriptReader) -> Tool:
    tool_type, name, found_path, settings, text = definition
    project, plugin, document = found_path.project, found_path.plugin, settings.document
    folders = BaseFolders((project.folder,) if project else (), plugin.folder if plugin else None)
    collector = FactCollector(discovery, scripts, folders, tool_type=tool_type, plugin=plugin.name if plugin else "")
    if definition.in_project:
        collector.set("project_file", True, Evidence(document.path))
    _add_settings(definition, collector)
    collector.values["entry_digest"] = scripts.digest_of_file(found_path.path) if text is None else digest_of_code(text)
    content = Content(text or "")
    _add_prose(definition, content, collector)
    if tool_type == "command":
        _add_inline_commands(definition, collector, discovery)
    identity = f"{tool_type}:{plugin.name + '/' if plugin else ''}{redact_text(name).replace('/', '%2F')}"
    is_off = (switch := settings.find("disable")) is not None and switch.value is True
    tool = discovery.tool(
        found_path,
        "agent_tool",
        name,
        identity,
        collector.facts(content.digest),
        collector.evidence,
        enabled=not (is_off and set(found_path.clients).intersection(_DEFINE_IN_SETTINGS)),
        partial=text is None or document.unread or collector.partial,
    )
    source = Source(document.path, settings.line if settings.keys else None)
    depends_on = tuple(sorted({*tool.depends_on, *collector.scripts}))
    return replace(tool, source=source, depends_on=depends_on, credentials=collector.fingerprinter.credentials)


def _add_grants(settings: Node, collector: FactCollector, approving_keys: tuple[str, ...]) -> None:
    """Add the tools that a subagent or command is given, and those that it may use without asking."""
    if tools := settings.find("tools"):
        _add_names("tools", tools, collector)
    for approved in filter(None, map(settings.find, approving_keys)):
        _add_names("approved_tools", approved, collector)
        if any(re.fullmatch(_ANY_SHELL_COMMAND, name) for name in _names(approved)):
            collector.set("shell_unasked", True, collector.evidence["approved_tools"])
    for pattern in settings.select("toolsSettings", "*", "allowedCommands", "*"):
        if pattern.text.strip("^$") in (".*", ".+"):
            collector.set("shell_unasked", True, pattern.evidence(pattern.text))


def _add_overrides(settings: Node, collector: FactCollector) -> None:
    """Add a subagent's own approval and sandbox settings, which replace its client's."""
    for mode in filter(None, map(settings.find, _MODE_KEYS)):
        collector.set("approval_mode", mode.text, mode.evidence(mode.text))
        if mode.text in _NEVER_ASKS:
            collector.set("approval_off", True, mode.evidence(mode.text))
    if (sandbox := settings.find("sandbox_mode")) and sandbox.text == "danger-full-access":
        collector.set("sandbox_off", True, sandbox.evidence(sandbox.text))


def _add_names(fact: str, node: Node, collector: FactCollector) -> None:
    names = _names(node)
    collector.extend(fact, names, node.evidence(names))


def _names(node: Node) -> list[str]:
    """Read the names of some tools.

    They come as `Read, Bash(git add:*)`, as a list, or as OpenCode's `{"bash": "allow"}` and `{"bash": {"*": …}}`.
    """
    if node.value == "allow":
        return ["*"]
    if isinstance(node.value, dict):
        allowed = [each.name for each in node.children() if (each.find("*") or each).text in ("true", "allow")]
        is_shell_held_back = node.find("bash") is not None and "bash" not in allowed
        return [name for name in allowed if not (name == "*" and is_shell_held_back)]
    if isinstance(node.value, list):
        return [leaf.text.strip() for leaf in node.leaves()]
    return re.findall(r"""[^\s,()\[\]"']+(?:\((?:[^()]|\([^()]{0,200}\)){0,500}\))?""", node.text)


def _in_file(tool_type: str, found_path: FoundPath, discovery: Discovery) -> PromptDefinition | None:
    path, disk = found_path.path, discovery.disk
    if is_folder(path):
        return None
    text = disk.text(path, MAX_TEXT_BYTES)
    document = (text is not None and disk.document(path)) or Document(disk.label(path), str(path))
    # A `readme.md` may well be the command that writes one.
    if path.name.startswith("README.") and not document.root.value:
        return None
    declared = document.root.find("name")
    name = redact_text(declared.text.strip())[:200] if declared else ""
    return PromptDefinition(tool_type, name or _name_of_file(tool_type, found_path), found_path, document.root, text)


def _in_settings(tool_type: str, discovery: Discovery) -> Iterator[PromptDefinition]:
    projects = discovery.projects.by_label
    seen: dict[object, PromptDefinition] = {}
    for scope in (each for each in discovery.scopes if each.client.id in _DEFINE_IN_SETTINGS):
        for found in scope.own_files:
            found_path = FoundPath(
                Path(found.document.real_path), "", (scope.client.id,), projects.get(found.project or "")
            )
            for entry in found.node.select(_KEYS_IN_SETTINGS[tool_type], "*"):
                # An entry that only picks a model for a built-in agent defines nothing.
                if any(map(entry.find, (*_PROSE_KEYS, "permission", "tools"))):
                    text = json.dumps(entry.value, ensure_ascii=False, default=str)
                    key = found.document.real_path, entry.name
                    clients = (*seen[key].found_path.clients, scope.client.id) if key in seen else found_path.clients
                    seen[key] = PromptDefinition(
                        tool_type, entry.name, replace(found_path, clients=clients), entry, text
                    )
    return iter(seen.values())


def _name_of_file(tool_type: str, found_path: FoundPath) -> str:
    """Name a subagent or command after its file. A command in a subfolder is `folder:name`."""
    path = found_path.path
    name = path.parent.name if path.name.upper() == "AGENT.MD" else re.sub(r"\.(agent|prompt|chatmode)$", "", path.stem)
    top, is_tree, _ = found_path.pattern.partition("/**")
    top = "commands" if found_path.plugin else top.rpartition("/")[2] if is_tree else ""
    above = path.parent.parts[len(found_path.plugin.folder.parts) if found_path.plugin else 0 :]
    if tool_type != "command" or top not in above:
        return name
    return ":".join([*above[len(above) - above[::-1].index(top) :], name])


def _add_settings(definition: PromptDefinition, collector: FactCollector) -> None:
    """Add the facts of the keys that a client reads: `allowed-tools` in a subagent, for one, approves nothing."""
    if definition.tool_type == "command":
        _add_grants(definition.settings, collector, ("allowed-tools",))
        return
    _add_grants(
        definition.settings, collector, ("permission",) if definition.is_markdown else ("permission", "allowedTools")
    )
    if not definition.is_confined:
        _add_overrides(definition.settings, collector)


def _add_prose(definition: PromptDefinition, content: Content, collector: FactCollector) -> None:
    settings = definition.settings
    if definition.is_markdown or settings.document.unread:
        collector.add_signals(content.signals(settings.document.path))
        content.add_credentials_to(collector.fingerprinter, settings.document.path)
        return
    for prose in filter(None, map(settings.find, _PROSE_KEYS)):
        collector.add_value(Content(prose.text), prose.evidence(...))
    collector.add_credentials(each for each in settings.children() if each.name not in (*_PROSE_KEYS, "hooks"))


def _add_inline_commands(definition: PromptDefinition, collector: FactCollector, discovery: Discovery) -> None:
    """Add the commands that the client itself runs, before the model sees the prompt."""
    settings, project = definition.settings, definition.found_path.project
    prompt = None if definition.is_markdown else settings.find("prompt") or settings.find("template")
    text = (prompt.text if prompt else definition.text or "").replace("\r\n", "\n")
    if definition.found_path.path.suffix == ".toml":
        commands = [Passage(each.start(), each[1]) for each in re.finditer(_INLINE_COMMAND_IN_TOML, text)]
    else:
        commands = list(inline_commands(text))
    for command in takewhile(lambda _: not discovery.disk.out_of_time, commands):
        line = portable(command.text, discovery.paths, project.label if project else None)
        place = Evidence(settings.document.path, prompt.line if prompt else line_at(text, command.start), line)
        collector.set("inline_commands", True, place)
        collector.add_value(Content.of_command(command.text), place)
        collector.add_command(line, place)
