"""`fleetlens mcp`: the assessment as an MCP tool, over standard input and output. No Django."""

import argparse
import asyncio
import json
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

import scanner
from scoring.assessment.answers import InvalidAnswers, read_answers
from scoring.assessment.json_schema import CAPABILITIES_SCHEMA, CONTROLS_SCHEMA
from scoring.assessment.questions import CAVEAT
from scoring.assessment.result import AssessmentResult, assessment_json

_TOOL = types.Tool(
    name="agent_risk_check",
    title="Agent risk check",
    description=(
        "Scores one AI agent from 0 to 100 by what it can do and what stops it. Gives its level, its red flags and the "
        "controls to finish, with the points that each removes. Ask the user for any answer that you do not know: do "
        f"not guess. Nothing is stored or sent anywhere. {CAVEAT}"
    ),
    input_schema={
        "type": "object",
        "properties": {"capabilities": CAPABILITIES_SCHEMA, "controls": CONTROLS_SCHEMA},
        "required": ["capabilities", "controls"],
    },
    annotations=types.ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False),
)


def serve_mcp(args: argparse.Namespace) -> None:
    asyncio.run(_serve())


async def _serve() -> None:
    # The low-level server leaves the arguments to our reader, whose errors name the question.
    server = Server("fleetlens", version=scanner.__version__, on_list_tools=_list_tools, on_call_tool=_call_tool)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def _list_tools(_: ServerRequestContext[Any], __: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[_TOOL])


async def _call_tool(_: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
    if call.name != _TOOL.name:
        raise MCPError(types.INVALID_PARAMS, f"The only tool is {_TOOL.name}.")
    try:
        result = assessment_json(AssessmentResult(read_answers(call.arguments or {})))
    except InvalidAnswers as error:
        return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
    return types.CallToolResult(content=[types.TextContent(text=json.dumps(result))], structured_content=result)
