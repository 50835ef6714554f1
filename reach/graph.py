"""From a laptop's agents and servers to each agent's graph. No Django here, so that `fleetlens check` can use it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, NamedTuple

from knowledge.servers.profile import ServerProfile
from scanner.clients import CLIENTS
from scanner.facts import FACTS_REVISION
from scanner.report import Evidence, Tool
from scoring.blast.growth import Footprint, Growth, access_of, footprint_of
from scoring.blast.radius import BlastRadius
from scoring.blast.systems import CredentialGrade, FolderScope, System
from scoring.capabilities import Capability, OfferedTool

# An agent can have thousands of systems.
#: Systems in each list that the API gives of a blast radius. Beyond this, `cut_short` is set.
MAX_LISTED = 500
# All that a graph reads of a server's facts and their evidence, once it has the server's profile.
SERVER_FACTS = (
    *("approved_tools", "tools_unasked", "asks_in", "disabled_by_client", "credential_grade", "production"),
    *("folder_scope", "folder_in_project", "credential_folder"),
)
# What it takes besides to work a server's profile out again, and to tell how its entry can be changed.
ENTRY_FACTS = (
    *("command", "args", "url", "env_names", "header_names", "switches", "version", "cached_version"),
    *("disabled_tools", "only_tools", "plugin", "by_default", "shell_wrapper", "bridge", "ecosystem"),
)

_NOTHING = frozenset[Any]()
_FOLDERS = {"": FolderScope.NONE, "folder": FolderScope.OUTSIDE, "home": FolderScope.HOME, "root": FolderScope.ROOT}
# A model runner acts on nothing. Any other agent whose servers are in no file may have any.
_SHOW_THEIR_SERVERS = {
    client.id for client in CLIENTS if client.agent_type == "model_runner" or any(row.servers for row in client.files)
}
# None of their rules for single tools is read, so any in a server's facts is another client's.
_APPROVE_NO_SINGLE_TOOL = {
    client.id
    for client in CLIENTS
    if all(rule.fact != "approved_tools" for rule in (*client.server_rules, *client.entry_rules))
}
# The facts whose evidence shows a contributor or a kind of growth best. For the others, it is the entry itself.
_EVIDENCE_FACTS = {
    **dict.fromkeys(("credentials", "credential"), ("credential_grade",)),
    **dict.fromkeys(("filesystem", "folder"), ("credential_folder", "folder_scope")),
    "environment": ("production", "credential_grade"),
    "approval": ("tools_unasked", "approved_tools"),
}


class InstalledTool(NamedTuple):
    """An agent or a server as one laptop has it, whether stored or just scanned."""

    kind: str
    identity: str
    name: str
    user: str
    project: str | None
    enabled_in: Iterable[str]
    facts: Mapping[str, Any]
    entry: Evidence
    evidence: Mapping[str, Evidence]
    partial: bool
    profile: ServerProfile = ServerProfile()
    tool_id: int | None = None
    revision: int = FACTS_REVISION

    @classmethod
    def of(cls, tool: Tool, profile: ServerProfile) -> "InstalledTool":
        where = (tool.kind, tool.identity, tool.name, tool.user, tool.project, tool.enabled_in)
        entry = Evidence(tool.source.path, tool.source.line)
        return cls(*where, vars(tool.facts), entry, tool.evidence, tool.partial, profile)

    def shown_by(self, *facts: str) -> Evidence:
        """Return the evidence of the first of these facts that has any, or else the tool's entry."""
        return next((self.evidence[fact] for fact in facts if fact in self.evidence), self.entry)

    def with_facts(self, changed: Mapping[str, Any]) -> "InstalledTool":
        """Return the tool with some facts changed, and with the profile that they leave."""
        if not changed:
            return self
        facts, profile = {**self.facts, **changed}, self.profile
        if profile.source and not changed.keys().isdisjoint(ENTRY_FACTS):
            profile = profile.under(self.identity, facts)
        return self._replace(facts=facts, profile=profile)

    def as_read_by(self, client: str) -> "InstalledTool":
        """Return a server as one of the clients that share its file has it, by that client's own rules."""
        server, of_others = self, []
        if client in self.facts.get("asks_in", ()):
            of_others.append("tools_unasked")
        if client in _APPROVE_NO_SINGLE_TOOL and self.facts.get("approved_tools"):
            of_others.append("approved_tools")
        if of_others:
            evidence = {fact: place for fact, place in self.evidence.items() if fact not in of_others}
            server = self.with_facts(dict.fromkeys(of_others, ()))._replace(evidence=evidence)
        denials = (each.partition("/") for each in self.facts.get("disabled_by_client", ()))
        if denied := [tool for by, _, tool in denials if by == client]:
            server = server.with_facts({"disabled_tools": (*self.facts.get("disabled_tools", ()), *denied)})
        return server


class SystemSource(NamedTuple):
    """The installed tool that a system of a graph comes from."""

    tool: InstalledTool
    # The setting by which it runs unasked, if it is the agent's and not its own.
    unasked_by: Evidence | None = None


@dataclass
class AgentGraph:
    """What one user's client reaches: user-wide, and in each project, since two projects' servers never meet."""

    agent: InstalledTool
    # All that it is built from: the agent for the user and for each project, and the servers that it has on.
    agents: list[InstalledTool]
    servers: list[InstalledTool]
    radii: dict[str | None, BlastRadius] = field(default_factory=dict)
    sources: dict[System, SystemSource] = field(default_factory=dict)
    # Something that it rests on could not be read.
    partial: bool = False

    @cached_property
    def worst_project(self) -> str | None:
        return max(self.radii, key=lambda project: self.radii[project].rank)

    def worst_project_with(self, combination: str, systems: Collection[System]) -> str | None:
        """Return the worst project that has the combination and one of the systems, as far as any does."""

        def fit(project: str | None) -> tuple[object, ...]:
            radius = self.radii[project]
            has_combination = any(each.name == combination for each in radius.combinations)
            return has_combination, any(each in systems for each in radius.systems), radius.rank

        return max(self.radii, key=fit)

    @property
    def worst(self) -> BlastRadius:
        return self.radii[self.worst_project]

    @property
    def alternatives(self) -> list[tuple[System, ...]]:
        """The systems of each project."""
        return [radius.systems for radius in self.radii.values()]

    @property
    def dormant(self) -> bool:
        """Whether only projects' files name the client."""
        return bool(self.agent.facts.get("dormant"))

    @property
    def unknown(self) -> list[System]:
        return [system for system in self.sources if not system.known]

    @property
    def known_from_copies(self) -> list[System]:
        """The servers with classes that only this laptop's copy of their tool list shows."""
        return [system for system in self.sources if self.tool_of(system).profile.copied_classes]

    @property
    def servers_unseen(self) -> bool:
        """Whether the client keeps its servers where the scanner cannot read them."""
        return client_of(self.agent) not in _SHOW_THEIR_SERVERS

    @property
    def lower_bound(self) -> bool:
        """Whether the agent may reach more than the graph shows."""
        return bool(self.unknown) or self.servers_unseen or self.partial

    @cached_property
    def footprint(self) -> Footprint:
        return footprint_of(list(self.radii.values()))

    @cached_property
    def entries(self) -> dict[str, list[System]]:
        """The systems by identity: one server may be listed several times."""
        entries: dict[str, list[System]] = {}
        for system in self.sources:
            entries.setdefault(system.identity, []).append(system)
        return entries

    @property
    def systems(self) -> list[System]:
        """The systems of all projects."""
        return list(self.sources)

    def tool_of(self, system: System) -> InstalledTool:
        """Return the server that a system is, or the agent whose own tool it is."""
        return self.sources[system].tool

    def only_in(self, project: str | None) -> "AgentGraph":
        """Return the part of the graph that one project has."""
        radius = self.radii[project]
        return replace(
            self,
            agents=[each for each in self.agents if each.project == project] or [self.agent],
            servers=[each for each in self.servers if each.project in (None, project)],
            radii={project: radius},
            sources={each: self.sources[each] for each in radius.systems},
        )

    def with_tools(self, agents: list[InstalledTool], servers: list[InstalledTool]) -> "AgentGraph":
        """Return the graph that the same projects would have with other agents and servers."""
        return _build_graph(agents, servers, self.partial, self.radii)

    def place_of(self, system: System, subject: str = "") -> Evidence:
        """Return the line behind a system's part in `subject`: the name of a contributor or a kind of growth."""
        tool, unasked_by = self.sources[system]
        if unasked_by and (subject == "approval" or (system.own and subject not in _EVIDENCE_FACTS)):
            return unasked_by
        place = tool.shown_by(*_EVIDENCE_FACTS.get(subject, ()))
        return unasked_by if system.own and unasked_by and place is tool.entry else place

    def behind(self, growth: Growth, most: int | None = None) -> list[tuple[System, Evidence]]:
        """Return the systems that brought a growth, each with its line.

        Of an identity's several entries, that is the one that gives most of what has grown.
        """

        def gives(system: System) -> object:
            by_kind = {
                "folder": (system.folder, system.credential_folder),
                "credential": system.credential,
                "approval": (system.approval_off, len(system.unasked), len(system.approved_tools)),
            }
            amount = by_kind.get(growth.kind, len(system.classes.intersection(growth.classes)))
            return access_of(system) == growth.entry, amount

        # Reversed, so that of equals the later entry is taken: additions usually come last.
        entries = (self.entries.get(key, [])[::-1] for key in growth.identities[:most])
        chosen = (max(systems, key=gives) for systems in entries if systems)  # type: ignore[arg-type]
        return [(system, self.place_of(system, growth.kind)) for system in chosen]


def client_of(agent: InstalledTool) -> str:
    """Return the id of an agent's client, as in `scanner.clients`."""
    return agent.identity.removeprefix("client:")


def build_graphs(tools: Iterable[InstalledTool], *, unread: bool = False) -> list[AgentGraph]:
    """Return a graph for each user's agent among a laptop's tools.

    `unread` says that the scan had a problem, behind which any agent may have more.
    """
    agents: dict[tuple[str, str], dict[str | None, InstalledTool]] = {}
    servers: dict[tuple[str, str], list[InstalledTool]] = {}
    for each in tools:
        if each.kind == "agent":
            agents.setdefault((each.user, client_of(each)), {})[each.project] = each
        elif each.kind == "mcp_server":
            for client in each.enabled_in:
                servers.setdefault((each.user, client), []).append(each.as_read_by(client))
    return [_build_graph(list(each.values()), servers.get(key, []), unread) for key, each in agents.items()]


def _build_graph(
    agents: list[InstalledTool], servers: list[InstalledTool], unread: bool, projects: Iterable[str | None] = ()
) -> AgentGraph:
    agent_in = {each.project: each for each in agents}
    servers_in: dict[str | None, list[InstalledTool]] = {}
    for server in servers:
        servers_in.setdefault(server.project, []).append(server)
    graph = AgentGraph(agent_in.get(None) or agents[0], agents, servers)
    graph.partial = unread or any(each.partial for each in (*agents, *servers))
    # One node for a server that many projects have from the user's file, so that a change to it holds in all of them.
    nodes: dict[tuple[int, object], System] = {}
    for project in sorted(projects or {*agent_in, *servers_in}, key=lambda project: project or ""):
        agent = agent_in.get(project, graph.agent)
        systems = []
        user_wide, here = servers_in.get(None, []), servers_in.get(project, [])
        for system, source in (*_own_systems(agent), *_server_systems(user_wide, here, agent)):
            node = nodes.setdefault((id(source.tool), system.identity if system.own else system.approval_off), system)
            graph.sources.setdefault(node, source)
            systems.append(node)
        graph.radii[project] = BlastRadius(tuple(systems))
    return graph


def _own_systems(agent: InstalledTool) -> Iterator[tuple[System, SystemSource]]:
    folder = max(FolderScope.REPOSITORY, folder_reached(agent.facts))
    for system, fact in _unasked_own_tools(client_of(agent), agent.facts, folder):
        yield system, SystemSource(agent, agent.shown_by(fact))


def is_closed_in(facts: Mapping[str, Any]) -> bool:
    """Return whether an agent's shell is in a sandbox without the network."""
    return facts.get("sandbox") in ("on", "default-on") and not facts.get("sandbox_network")


def folder_reached(facts: Mapping[str, Any]) -> FolderScope:
    folder = _FOLDERS.get(facts.get("folder_scope", ""), FolderScope.OUTSIDE)
    return FolderScope.REPOSITORY if folder is FolderScope.OUTSIDE and facts.get("folder_in_project") else folder


def _server_systems(
    user_wide: list[InstalledTool], here: list[InstalledTool], agent: InstalledTool
) -> Iterable[tuple[System, SystemSource]]:
    """Return a project's servers. Its entry replaces the user's of that name, and equal entries count once."""
    replaced = {(each.name, each.identity) for each in here}
    kept = (each for each in user_wide if (each.name, each.identity) not in replaced)
    by_agent = next((fact for fact in ("approval_off", "mcp_tools_unasked") if agent.facts.get(fact)), None)
    unasked_by = agent.shown_by(by_agent) if by_agent else None
    nodes = (
        (server_system(each, all_unasked=bool(by_agent)), SystemSource(each, unasked_by)) for each in (*kept, *here)
    )
    return {tuple(vars(system).values()): (system, source) for system, source in nodes}.values()


def server_system(server: InstalledTool, *, all_unasked: bool = False) -> System:
    """Return a server's node. `all_unasked` says that its agent asks before no server's tools."""
    facts, profile = server.facts, server.profile
    approved = set(facts.get("approved_tools", ()))
    classes = frozenset().union(*(tool.classes for tool in profile.tools if _is_among(tool.name, approved)))
    return System(
        server.identity,
        server.name,
        profile.classes,
        tool_count=profile.tool_count or len(profile.tools),
        tools=profile.tools,
        known=profile.is_known,
        approval_off=all_unasked or bool(facts.get("tools_unasked")),
        # Python makes each empty set anew, and they would be a third of a large graph.
        approved=classes or _NOTHING,
        approved_tools=frozenset(approved - {tool.name for tool in profile.tools} - profile.switched_off) or _NOTHING,
        credential=CredentialGrade.__members__.get(facts.get("credential_grade", "").upper(), CredentialGrade.NONE),
        production=bool(facts.get("production")),
        folder=folder_reached(facts),
        credential_folder=bool(facts.get("credential_folder")),
    )


def _is_among(name: str, approved: set[str]) -> bool:
    return name in approved or any(fnmatchcase(name, each) for each in approved if "*" in each)


# These clients reach the web only through their shell, so a closed sandbox keeps them from it.
_WITHOUT_A_WEB_TOOL = ("codex",)


def _own_tool(key: str, name: str, *classes: Capability, free_form: bool = True) -> System:
    tool = OfferedTool(key, frozenset(classes), free_form)
    return System(f"own:{key}", name, tool.classes, 1, (tool,), own=True, approval_off=True)


_SHELL = _own_tool("shell", "Its shell", Capability.EXECUTE)
_SANDBOXED_SHELL = _own_tool("shell", "Its sandboxed shell", Capability.READ, Capability.WRITE)
_EDIT = _own_tool("edit", "Its edit tool", Capability.WRITE, free_form=False)
_WEB = _own_tool("web", "Its web tool", Capability.COMMUNICATE, Capability.UNTRUSTED)


def _unasked_own_tools(client: str, facts: Mapping[str, Any], folder: FolderScope) -> Iterator[tuple[System, str]]:
    """Yield those of the agent's own shell, edit and web tools that run unasked, each with the fact that lets it."""

    def first_of(*names: str) -> str | None:
        return next((name for name in names if facts.get(name)), None)

    def on_files(tool: System) -> System:
        return replace(tool, folder=folder, credential_folder=bool(facts.get("credential_folder")))

    if fact := first_of("approval_off", "shell_unasked", "open_ended_commands", "sandboxed_shell_unasked"):
        yield on_files(_SANDBOXED_SHELL if is_closed_in(facts) else _SHELL), fact
    if fact := first_of("approval_off", "edits_unasked"):
        yield on_files(_EDIT), fact
    if client not in _WITHOUT_A_WEB_TOOL and (fact := first_of("approval_off", "web_unasked")):
        yield _WEB, fact
