"""Lists hooks: one tool for each entry in each file, however many clients read that file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from scanner.clients.row import SettingRule
from scanner.discovery.plugins.plugin import Plugin
from scanner.discovery.result import Discovery
from scanner.discovery.scopes import ClientFile, Scope, guardrail_evidence, shaping_paths
from scanner.files.document import Document, text_at
from scanner.finders.agent_tools.collector import MAX_COMMAND_LENGTH, FactCollector
from scanner.finders.agent_tools.description import add_behaviour, describe
from scanner.finders.agent_tools.hook_formats import Hook, hook_of_setting, hooks_under
from scanner.finders.agent_tools.scripts import BaseFolders, ScriptReader
from scanner.finders.content.signals import digest_of
from scanner.host.own_files import is_own_hook
from scanner.normalise.paths import Paths
from scanner.report import Evidence, Source, Tool
from scanner.target import GuardrailInForce

_ALL_OFF = SettingRule("all", "disableAllHooks")
_RULES = {
    "claude-code": (_ALL_OFF, SettingRule("unmanaged", "allowManagedHooksOnly", only_in="managed-settings")),
    "codex": (
        SettingRule("all", "features.hooks", "false"),
        SettingRule("all", "features.codex_hooks", "false", unless=(("features.hooks", "true"),)),
        SettingRule("unmanaged", "allow_managed_hooks_only", only_in="requirements.toml"),
    ),
    "copilot-cli": (_ALL_OFF,),
    "gemini-cli": (
        SettingRule("any", "hooksConfig.enabled", "false"),
        SettingRule("named", "hooksConfig.disabled", ".+"),
    ),
    "qwen-code": (_ALL_OFF,),
}
_OBEY_A_MARK = ("amazon-q", "antigravity", "kiro")

# Settings that make a client run a program, each with whether the switch for hooks covers it.
_PROGRAM_SETTINGS = {
    "claude-code": {
        **dict.fromkeys(("statusLine", "fileSuggestion"), True),
        **dict.fromkeys(("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "otelHeadersHelper"), False),
    },
    "codex": {"notify": False},
    "gemini-cli": dict.fromkeys(("tools.discoveryCommand", "tools.callCommand"), False),
}


class HookReading(NamedTuple):
    """A hook as one client sees it."""

    hook: Hook
    # None when no client that reads the file shows itself.
    scope: Scope | None
    project: str | None
    plugin: Plugin | None
    found_through: tuple[Document, ...]
    project_file: bool
    managed: bool = False
    # Set when no setting has a say.
    enabled: bool | None = None


def readings_in_settings(discovery: Discovery) -> Iterator[HookReading]:
    for scope in discovery.scopes:
        for config in scope.own_files:
            for hook, has_switch in _hooks_in(config, discovery):
                if config.is_managed and all(is_own_hook(action.text) for action in hook.actions):
                    continue
                place = config.project, config.plugin, config.found_through, config.row.in_project
                yield HookReading(hook, scope, *place, config.is_managed, None if has_switch else True)


def hooks(readings: Iterable[HookReading], discovery: Discovery, scripts: ScriptReader) -> Iterator[Tool]:
    by_place: dict[object, list[HookReading]] = {}
    for each in readings:
        by_place.setdefault((each.project, each.hook.node.document.real_path, each.hook.node.keys), []).append(each)
    for of_one_hook in by_place.values():
        if not discovery.disk.out_of_time:
            yield _tool(of_one_hook, discovery, scripts)


def hook_scripts(discovery: Discovery, scripts: ScriptReader) -> Iterator[Tool]:
    """List the programs that run as hooks because of where they lie. Only Cline's tell their event, by name."""
    for found_path in discovery.found_paths(lambda client: client.hook_scripts):
        path, project = found_path.path, found_path.project
        script = None if path.stem.upper() == "README" else scripts.at(path)
        if script:
            event = path.stem if path.parent.name.lower() == "hooks" else ""
            written = script.path.removeprefix(f"{project.label}/") if project else script.path
            facts = {"tool_type": "hook", "hook_type": "script", "event": event, "project_file": bool(project)}
            collector = FactCollector(discovery, scripts, BaseFolders((project.folder,) if project else ()), **facts)
            collector.add_script(script, written)
            add_behaviour(collector, event, "", [])
            name, identity = f"{path.name} ({path.parent.name})", f"hook:{event or 'script'}#{written}"
            tool = discovery.tool(
                found_path,
                "agent_tool",
                name,
                identity,
                collector.facts(""),
                collector.evidence,
                partial=collector.partial,
            )
            yield replace(tool, credentials=collector.fingerprinter.credentials)


def obeys_hook_switch(client: str, event: str) -> bool:
    """Tell whether a client's switches for hooks cover a hook. Some settings that run a program are beyond them."""
    return _PROGRAM_SETTINGS.get(client, {}).get(event, True)


def is_switched_off(hook: Hook, scope: Scope, plugin: Plugin | None, paths: Paths, *, managed: bool) -> bool:
    """Tell whether settings switch a hook off. Each counts only for a client that obeys it, or it hides a live hook."""
    client = scope.client.id
    matches = scope.settings.matches(_RULES.get(client, ()))
    administrators = [config.document for config in scope.settings_files if config.is_managed]
    own_switch = hook.node.document.root.find("disableAllHooks")
    return (
        (hook.marked_off and client in _OBEY_A_MARK)
        or "any" in matches
        or ("unmanaged" in matches and not managed)
        or any(not managed or match.node.document in administrators for match in matches.get("all", ()))
        or any(match.text == (hook.name or hook.member("command")) for match in matches.get("named", ()))
        or (client == "copilot-cli" and not managed and own_switch is not None and own_switch.value is True)
        or (client == "codex" and not managed and _is_off_in_codex(hook, scope, plugin, paths))
    )


def _is_off_in_codex(hook: Hook, scope: Scope, plugin: Plugin | None, paths: Paths) -> bool:
    """Tell whether the user switched a hook off, by its key: `FILE:pre_tool_use:0:1`, with `PLUGIN:` or without."""
    event = re.sub(r"(?<=.)(?=[A-Z])", "_", hook.event).lower()
    ending = "".join(f":{part}" for part in (event, *(key for key in hook.node.keys if isinstance(key, int))))
    path = hook.node.document.path
    for config in scope.settings_files:
        for switch in [] if config.row.in_project else config.node.select("hooks", "state", "*", "enabled"):
            key = str(switch.keys[-2])
            if switch.value is False and key.endswith(ending):
                source = key.removesuffix(ending)
                name, _, file = source.partition(":")
                if (name == plugin.name and path.endswith(file)) if plugin else paths.resolve(source, ".") == path:
                    return True
    return False


def _hooks_in(config: ClientFile, discovery: Discovery) -> Iterator[tuple[Hook, bool]]:
    if config.row.hooks is not None:
        yield from ((hook, True) for hook in hooks_under(config.node, config.row.hooks, discovery.disk))
    for key, has_switch in _PROGRAM_SETTINGS.get(config.client.id, {}).items() if config.row.settings else ():
        if (setting := config.node.find(*key.split("."))) and (hook := hook_of_setting(setting)):
            yield hook, has_switch


def _tool(readings: list[HookReading], discovery: Discovery, scripts: ScriptReader) -> Tool:
    first = readings[0]
    hook, plugin, document = first.hook, first.plugin, first.hook.node.document
    collector = FactCollector(discovery, scripts, _folders(first, discovery), tool_type="hook", hook_type=hook.type)
    collector.values.update(event=hook.event, matcher=hook.matcher, plugin=plugin.name if plugin else "")
    description = describe(hook, collector, discovery.paths, first.project)
    for fact in ("project_file", "managed"):
        if getattr(first, fact):
            collector.set(fact, True, hook.node.evidence(...))
    name = f"{hook.name or description.label} ({hook.event})"
    too_long = any(len(action.text) > MAX_COMMAND_LENGTH for action in hook.actions) and hook.type == "command"
    if too_long:
        message = f"Only the first {MAX_COMMAND_LENGTH:,} characters of this hook's command were taken apart."
        discovery.disk.note("odd_entry", document.path, message, hook.node.line, name)
    enabled = [each for each in readings if _is_enabled(each, discovery)]
    for guardrail in filter(None, map(_guardrail_over, readings)):
        entry = Evidence(document.path, hook.actions[0].line, "the hook")
        collector.set(guardrail.fact, True, guardrail_evidence(guardrail, entry))
    documents = {other for each in readings for other in _depends_on(each)} - {document}
    settings = [config for each in readings if each.scope for config in each.scope.settings_files]
    return Tool(
        kind="agent_tool",
        name=name,
        identity=f"hook:{plugin.name + '/' if plugin else ''}{hook.event}#{description.key}",
        user=discovery.laptop.user,
        source=Source(document.path, hook.actions[0].line),
        facts=collector.facts(digest_of(description.content)),
        project=first.project,
        clients=_clients(readings),
        enabled_in=_clients(enabled),
        enabled=bool(enabled),
        evidence=collector.evidence,
        depends_on=tuple(sorted({*(each.path for each in documents), *collector.scripts})),
        shaped_by=shaping_paths(settings, [document, *(other for each in readings for other in _led_to(each))]),
        partial=too_long or collector.partial or any(each.unread for each in documents),
        credentials=collector.fingerprinter.credentials,
    )


def _folders(reading: HookReading, discovery: Discovery) -> BaseFolders:
    """Return where a hook may run. Most clients run it in the project; Cursor runs the user's beside their file."""
    project = discovery.projects.by_label.get(reading.project)
    beside = discovery.places.matching(reading.hook.node.document.path.rpartition("/")[0])
    working = (project.folder, *beside) if project else tuple(beside)
    return BaseFolders(working, reading.plugin.folder if reading.plugin else None)


def _is_enabled(reading: HookReading, discovery: Discovery) -> bool:
    hook, scope, plugin = reading.hook, reading.scope, reading.plugin
    if (plugin and not plugin.enabled) or _guardrail_over(reading):
        return False
    if reading.enabled is not None:
        return reading.enabled
    return scope is None or not is_switched_off(hook, scope, plugin, discovery.paths, managed=reading.managed)


def _guardrail_over(reading: HookReading) -> GuardrailInForce | None:
    """Return the guardrail that keeps a hook from running. It spares the plugins that managed settings switch on."""
    scope, plugin = reading.scope, reading.plugin
    if scope is None or reading.managed or reading.enabled is not None:
        return None
    managed = (config.node for config in scope.settings_files if config.is_managed)
    if plugin and any(text_at(settings, "enabledPlugins", plugin.name) == "true" for settings in managed):
        return None
    return next((each for each in scope.guardrails if each.fact == "managed_hooks_only"), None)


def _depends_on(reading: HookReading) -> list[Document]:
    settings = [config.document for config in reading.scope.settings_files] if reading.scope else []
    return [*settings, *_led_to(reading)]


def _led_to(reading: HookReading) -> list[Document]:
    return [*reading.found_through, *(reading.plugin.depends_on if reading.plugin else ())]


def _clients(readings: list[HookReading]) -> tuple[str, ...]:
    return tuple(sorted({each.scope.client.id for each in readings if each.scope}))
