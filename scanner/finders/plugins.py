"""Lists each plugin as an agent tool."""

from __future__ import annotations

from collections.abc import Iterator

from scanner.discovery.plugins.plugin import Plugin, PluginRecord
from scanner.discovery.result import Discovery
from scanner.discovery.scopes import ClientFile
from scanner.facts.agent_tools import AgentToolFacts
from scanner.redaction import holds_credential, redact_text
from scanner.report import Evidence, Tool


def plugins(discovery: Discovery) -> Iterator[Tool]:
    files: dict[Plugin | None, list[ClientFile]] = {}
    for scope in discovery.scopes:
        for config in scope.own_files:
            files.setdefault(config.plugin, []).append(config)
    for plugin in discovery.plugins:
        yield _tool(plugin, files.get(plugin, []), discovery)


def _tool(plugin: Plugin, files: list[ClientFile], discovery: Discovery) -> Tool:
    record, clients = plugin.record, (plugin.client.id,)
    documents = [*plugin.depends_on, *(config.document for config in files)]
    signals = _signals(record)
    return Tool(
        kind="agent_tool",
        name=plugin.title,
        identity=plugin.identity,
        user=discovery.laptop.user,
        source=record.listed_at,
        facts=AgentToolFacts(
            tool_type="plugin",
            version=plugin.version,
            origin=record.origin.address,
            brings=_brings(plugin, files, discovery),
            project_file="project_file" in signals,
            side_loaded="side_loaded" in signals,
            insecure_source="insecure_source" in signals,
            plaintext_secret="plaintext_secret" in signals,
            updates_itself="updates_itself" in signals,
        ),
        project=plugin.project,
        clients=clients,
        enabled_in=clients if plugin.enabled else (),
        enabled=plugin.enabled,
        evidence=signals,
        depends_on=tuple(sorted({document.path for document in documents} - {record.listed_at.path})),
        partial=record.missing or any(document.unread for document in documents),
    )


def _signals(record: PluginRecord) -> dict[str, Evidence]:
    """Return the evidence of each fact that holds for a plugin."""
    origin, node = record.origin, record.origin.node
    listed = Evidence(record.listed_at.path, record.listed_at.line)
    written = node.evidence(redact_text(node.text)) if node else listed
    signals = {
        "origin": written if origin.address else None,
        "project_file": listed if record.project_file else None,
        "side_loaded": written if origin.side_loaded else None,
        "insecure_source": written if origin.insecure else None,
        "plaintext_secret": written if node and holds_credential(node.name, node.text) else None,
        "updates_itself": record.auto_update.evidence(True) if record.auto_update else None,
    }
    return {fact: evidence for fact, evidence in signals.items() if evidence}


def _brings(plugin: Plugin, files: list[ClientFile], discovery: Discovery) -> tuple[str, ...]:
    servers = (config.node.find("mcpServers") or config.node for config in files if config.row.servers)
    hooks = (config.node.find("hooks") or config.node for config in files if config.row.hooks is not None)
    skills = ("./SKILL.md", "./*/SKILL.md", "./*/*/SKILL.md")
    parts = {
        "servers": any(any(node.leaves()) for node in servers),
        "hooks": any(any(node.leaves()) for node in hooks),
        "skills": any(discovery.places.matching(pattern, folder) for pattern in skills for folder in plugin.skills),
        "subagents": plugin.subagents,
        "commands": plugin.commands,
    }
    return tuple(part for part, there in parts.items() if there)
