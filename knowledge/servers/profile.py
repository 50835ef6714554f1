"""What one configuration of an MCP server offers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from knowledge.servers.catalogue import UNNAMED_TOOLS, CatalogueServer, CatalogueTool, find_server
from knowledge.servers.narrowing import MUTATING_CLASSES, Narrowing
from knowledge.servers.options import ServerOptions
from scoring.capabilities import Capability, OfferedTool

_UNLISTED = CatalogueServer(title="", identities=(), data=(), tools=(), settings=(), doubtful=False)


@dataclass(frozen=True)
class ServerProfile:
    """What one configuration of a server offers, once its flags and switched-off tools are taken into account."""

    # `catalogue`, `analyst`, or empty when nothing identifies it.
    source: str = ""
    title: str = ""
    classes: frozenset[Capability] = frozenset()
    # As far as they are known by name. `classes` may hold more than they do.
    tools: tuple[OfferedTool, ...] = ()
    tool_count: int | None = None
    # The names of those that its settings take away.
    switched_off: frozenset[str] = frozenset()
    # What it reaches, in a few plain words each, such as `source code`, `mail` or `payments`.
    data: tuple[str, ...] = ()
    # The settings that narrowed or widened it, as written.
    shaped_by: tuple[str, ...] = ()
    # A setting that would leave it only reading, if it has one and that is not set.
    read_only_setting: str = ""
    # The catalogue's judgement rests on little.
    doubtful: bool = False


def server_profile(
    identity: str, facts: Mapping[str, Any], supplied: Sequence[OfferedTool] | None = None
) -> ServerProfile:
    """Return a configuration's profile, from the catalogue or from the tools that an analyst `supplied`."""
    found = find_server(identity)
    if found is None and supplied is None:
        return ServerProfile()
    server = found.server if found else _UNLISTED
    options = ServerOptions(facts, is_remote=bool(found and found.is_remote))
    toolset_of = {tool.name: tool.toolset for tool in server.tools}
    tools = server.tools
    if supplied is not None:
        tools = tuple(
            CatalogueTool(each.name, each.classes, each.free_form, toolset_of.get(each.name, "")) for each in supplied
        )
    narrowing = Narrowing(tools, {each.toolset for each in server.tools} - {""}, is_exact=supplied is not None)
    for setting in server.settings:
        narrowing.apply(setting, options)
    narrowing.apply_client_lists(facts.get("disabled_tools", ()), facts.get("only_tools", ()))
    named = [tool for tool in narrowing.tools if tool.name != UNNAMED_TOOLS]
    can_change = not (narrowing.is_read_only or narrowing.classes.isdisjoint(MUTATING_CLASSES))
    return ServerProfile(
        source="catalogue" if supplied is None else "analyst",
        title=server.title,
        classes=narrowing.classes,
        tools=tuple(OfferedTool(each.name, each.classes, each.free_form) for each in named if not each.guessed),
        tool_count=len(named) if len(named) == len(narrowing.tools) else None,
        switched_off=frozenset({each.name for each in tools} - {UNNAMED_TOOLS, *(each.name for each in named)}),
        data=server.data,
        shaped_by=tuple(dict.fromkeys(narrowing.shaped_by)),
        read_only_setting=_read_only_setting(server, options) if can_change else "",
        doubtful=supplied is None and (server.doubtful or bool(found and found.behind_unknown_code)),
    )


def _read_only_setting(server: CatalogueServer, options: ServerOptions) -> str:
    for setting in server.settings:
        spelling = next(filter(options.can_take, setting.spellings), None)
        if spelling and setting.read_only and not setting.opt_in and setting.holds_in(options.version):
            if setting.values:
                return f"{spelling}={setting.values[0]}"
            return spelling if spelling.startswith("-") else f"{spelling.removeprefix('?')}=true"
    return ""
