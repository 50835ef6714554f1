"""What one configuration of an MCP server offers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from knowledge.servers.catalogue import UNNAMED_TOOLS, CatalogueServer, CatalogueTool, find_server
from knowledge.servers.copies import CopiedTools, classify_copy, joined
from knowledge.servers.narrowing import MUTATING_CLASSES, Narrowing
from knowledge.servers.options import ServerOptions
from scanner.report import Tool
from scoring.capabilities import Capability, OfferedTool

_UNLISTED = CatalogueServer(title="", identities=(), data=(), tools=(), settings=(), doubtful=False)
# Many projects' entries can have the same list.
_classify_once = lru_cache(256)(classify_copy)


@dataclass(frozen=True)
class ServerProfile:
    """What one configuration of a server offers, once its flags and switched-off tools are taken into account."""

    # `catalogue`, `analyst`, `laptop` when only a laptop's copy of its tool list describes it, or empty.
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
    # Those of its tools, and of its classes, that only a laptop's copy shows.
    copied: CopiedTools | None = None
    copied_classes: frozenset[Capability] = frozenset()

    @property
    def copied_tools(self) -> tuple[OfferedTool, ...]:
        return self.copied.tools if self.copied else ()

    @property
    def is_known(self) -> bool:
        """Whether `classes` is taken for all that it grants."""
        return self.source in ("catalogue", "analyst") or bool(self.copied and self.copied.is_whole)

    def under(self, identity: str, facts: Mapping[str, Any]) -> "ServerProfile":
        """Return the profile that the same tool lists give with other settings."""
        copied = {tool.name for tool in self.copied_tools}
        supplied = [tool for tool in self.tools if tool.name not in copied] if self.source == "analyst" else None
        narrowed = with_copies(server_profile(identity, facts, supplied), identity, facts, self.copied)
        return replace(narrowed, switched_off=narrowed.switched_off | self.switched_off)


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


def scanned_profile(server: Tool) -> ServerProfile:
    """Return the profile of a server that was just scanned, from the catalogue and its own laptop's copies."""
    identity, facts = server.identity, vars(server.facts)
    copies = (_classify_once(each.items).as_kept_by(each.client, partial=each.partial) for each in server.tool_lists)
    return with_copies(server_profile(identity, facts), identity, facts, joined(copies))


def with_copies(
    profile: ServerProfile, identity: str, facts: Mapping[str, Any], copies: CopiedTools | None
) -> ServerProfile:
    """Add the tools that only a laptop's copies name, as far as the server's settings leave them. Nothing is removed.

    A tool that the catalogue or an analyst has classified keeps those classes, or a correction would never hold.
    """
    if copies is None:
        return profile
    named = profile.switched_off.union(tool.name for tool in profile.tools)
    others = copies._replace(tools=tuple(tool for tool in copies.tools if tool.name not in named))
    added = server_profile(identity, facts, others.tools)
    tools = (*profile.tools, *added.tools)
    is_counted = copies.is_whole or profile.tool_count is not None
    return replace(
        profile,
        source=profile.source or "laptop",
        classes=profile.classes | added.classes,
        tools=tools,
        tool_count=max(profile.tool_count or 0, len(tools)) if is_counted else None,
        switched_off=profile.switched_off | added.switched_off,
        shaped_by=tuple(dict.fromkeys((*profile.shaped_by, *added.shaped_by))),
        read_only_setting=profile.read_only_setting or added.read_only_setting,
        copied=others._replace(tools=added.tools),
        copied_classes=added.classes - profile.classes,
    )


def _read_only_setting(server: CatalogueServer, options: ServerOptions) -> str:
    for setting in server.settings:
        spelling = next(filter(options.can_take, setting.spellings), None)
        if spelling and setting.read_only and not setting.opt_in and setting.holds_in(options.version):
            if setting.values:
                return f"{spelling}={setting.values[0]}"
            return spelling if spelling.startswith("-") else f"{spelling.removeprefix('?')}=true"
    return ""
