"""Hooks, subagents and commands."""

from __future__ import annotations

from collections.abc import Iterator

from scanner.discovery.survey import Survey
from scanner.finders.agent_tools.definitions import definitions, readings_in, tool_of
from scanner.finders.agent_tools.hooks import hook_scripts, hooks, readings_in_settings
from scanner.finders.agent_tools.scripts import ScriptReader
from scanner.report import Tool


def agent_tools(survey: Survey) -> Iterator[Tool]:
    scripts = ScriptReader(survey)
    readings = list(readings_in_settings(survey))
    for definition in definitions(survey):
        readings += readings_in(definition, survey)
        yield tool_of(definition, survey, scripts)
    yield from hooks(readings, survey, scripts)
    yield from hook_scripts(survey, scripts)
