"""Hooks, subagents and commands."""

from __future__ import annotations

from collections.abc import Iterator

from scanner.discovery.result import Discovery
from scanner.finders.agent_tools.definitions import definitions, readings_in, tool_of
from scanner.finders.agent_tools.hooks import hook_scripts, hooks, readings_in_settings
from scanner.finders.agent_tools.scripts import ScriptReader
from scanner.report import Tool


def agent_tools(discovery: Discovery) -> Iterator[Tool]:
    scripts = ScriptReader(discovery)
    readings = list(readings_in_settings(discovery))
    for definition in definitions(discovery):
        readings += readings_in(definition, discovery)
        yield tool_of(definition, discovery, scripts)
    yield from hooks(readings, discovery, scripts)
    yield from hook_scripts(discovery, scripts)
