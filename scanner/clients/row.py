"""The shape of a client's row. Keys are dotted, and patterns are regular expressions that match a whole value."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from scanner.files.syntax import Parser

# In place of a key: the file's top level.
TOP_LEVEL = ""
# The keys of a file that holds nothing but servers. People paste one client's form into another's file.
SERVER_FILE_KEYS = ("mcpServers", "servers", "mcp.servers")


@dataclass(frozen=True)
class ConfigFile:
    """A file that a client reads, and what it holds."""

    # Places of equal strength. Each starts with `~`, `.` (a project), `APP`, `LOCAL`, `$VARIABLE` or `/`, and may hold
    # `*`: see `Places.matching` in scanner/files/places.py.
    paths: tuple[str, ...]
    # The keys under which it defines MCP servers. One that ends in `.*` is a list of such maps.
    servers: tuple[str, ...] = ()
    # The key under which it defines hooks.
    hooks: str | None = None
    # The client's rules apply to it.
    settings: bool = False
    # The key under which it names projects: addresses, or a map from their paths. It may hold `*`.
    projects: str | None = None
    # That map holds each project's private servers and settings.
    project_sections: bool = False
    # Another program or an administrator writes it, so it does not show that this client is there...
    shared: bool = False
    # ...unless it has a key, plain or dotted, that starts like this.
    own_prefix: str | None = None
    # For a file whose ending does not tell its syntax.
    parser: Parser | None = None
    # Its servers may also be a list, and a key or the whole file may be one server.
    server_lists: bool = False

    @property
    def in_project(self) -> bool:
        return self.paths[0].startswith("./")


@dataclass(frozen=True)
class SettingRule:
    """Sets a fact when a setting, or an item of it, matches.

    A fact that is text takes `gives`, else the pattern's first group, else the value. `{server}` stands for a
    server's name; in a key, any other `{setting}` stands for that setting's value, and `*` for each item or member.
    A key may end in `<pattern>`, for the members so named. If that pattern has a group, the fact takes it.
    """

    fact: str
    key: str
    pattern: str = "true"
    gives: str | None = None
    # Pairs of a key and a pattern that overrule it.
    unless: tuple[tuple[str, str], ...] = ()
    # The setting counts only in files whose path holds this text.
    only_in: str = ""
    # Pairs of a key and a pattern that the same object must match too. What is not set reads as empty.
    beside: tuple[tuple[str, str], ...] = ()
    # Keys that decide in turn when a file does not set `key`.
    otherwise: tuple[str, ...] = ()
    # What the client assumes when no file sets any of them. The fact is then marked as holding by default.
    default: str | None = None


@dataclass(frozen=True)
class InstallSigns:
    """What shows that a client is there when it has no configuration, and tells its version."""

    # Commands in the usual program folders. Only names that nothing else goes by.
    programs: tuple[str, ...] = ()
    # Globally installed packages.
    npm: tuple[str, ...] = ()
    pypi: tuple[str, ...] = ()
    # The name of its macOS application, Windows program folder or Linux desktop entry.
    apps: tuple[str, ...] = ()
    # The editor extensions that carry it, in lower case.
    extensions: tuple[str, ...] = ()
    # Any other place. If the last part has a `*`, a version in that name is the client's.
    paths: tuple[str, ...] = ()


@dataclass(frozen=True)
class Memory:
    """Text that a client loads into every conversation. `owner` and `role` are its identity, so they never change."""

    owner: str
    role: str
    paths: tuple[str, ...]
    agent_written: bool = False


@dataclass(frozen=True)
class ToolListCache:
    """Where a client keeps what its MCP servers answered to `tools/list`."""

    # JSON files that hold `tools`, or else folders that are named after their server.
    paths: tuple[str, ...] = ()
    # The key by which a file names its server. Without one, the file is a map from servers' names.
    name_key: str = ""
    # In a folder: the subfolder with a file for each tool, the server's instructions, and the file with `name_key`.
    tools_folder: str = ""
    instructions_file: str = ""
    name_file: str = ""
    # What the cache calls a server of the user's, a project's or a plugin's. A `{project}` is the folder's own name,
    # and says that the copy lies in a folder named after the project's whole path.
    user_server: str = "{server}"
    project_server: str = "{server}"
    plugin_server: str = "{server}"
    # Tools that the client adds to a server's.
    own_tools: tuple[str, ...] = ()
    # In place of `paths`: the keys, fullest first, under which the manifest that defines a server declares its tools,
    # and the key of its instructions.
    manifest_tools: tuple[str, ...] = ()
    manifest_instructions: str = ""


@dataclass(frozen=True)
class Client:
    """All that discovery knows about one client. Only `id` and `name` are needed."""

    id: str
    name: str
    # Weakest first.
    files: tuple[ConfigFile, ...] = ()
    # One of the values of `AgentFacts.agent_type`.
    agent_type: str = "coding"
    installed: InstallSigns = InstallSigns()
    # Its own places in the home, which are never opened. They list no agent, but show that one is not dormant.
    traces: tuple[str, ...] = ()
    # Folders that hold skills.
    skills: tuple[str, ...] = ()
    # A pattern for the folders inside a skill in which it looks for more skills.
    inner_skills: str = ""
    # Files that each define a subagent or a command, or are a program that runs as a hook.
    subagents: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    hook_scripts: tuple[str, ...] = ()
    memory: tuple[Memory, ...] = ()
    tool_lists: ToolListCache = ToolListCache()
    # The folders of a VS Code-like editor's extensions.
    extensions: tuple[str, ...] = ()
    # What its files cannot show, beyond what holds for every agent of its type. Whole sentences, for its page.
    blind_spots: tuple[str, ...] = ()
    # `default-on` or `default-off`, for a client that has a sandbox.
    default_sandbox: str = ""
    # The programs that its sandbox needs on Linux, and that it does not bring.
    sandbox_programs: tuple[str, ...] = ()
    # A pattern for the settings files of builds that are not known to read its managed settings.
    unmanaged_builds: str = ""
    # The key of a table of settings that replace those around it.
    profile: str | None = None
    # The top-level maps that hold its approval and sandbox settings. Anything else there is a problem.
    sections: tuple[str, ...] = ()
    # A pattern for the top-level settings that are searched for credentials.
    credentials_in: str | None = None
    # Rules for the agent's facts. For a fact that is one text, the first that matches wins.
    agent_rules: tuple[SettingRule, ...] = ()
    # Rules for a server's `disabled`, `disabled_in_project_file`, `tools_unasked` and lists of tools: over the client's
    # settings, and over the entry itself. `asked_tools` takes tools back out of `approved_tools`.
    server_rules: tuple[SettingRule, ...] = ()
    entry_rules: tuple[SettingRule, ...] = ()

    def has_unmanaged_build(self, paths: Iterable[str]) -> bool:
        return bool(self.unmanaged_builds) and any(re.search(self.unmanaged_builds, path) for path in paths)

    @property
    def places(self) -> tuple[str, ...]:
        """Every pattern of its configuration and content."""
        named = (path for row in self.files for path in row.paths)
        remembered = (path for memory in self.memory for path in memory.paths)
        return *named, *self.skills, *self.subagents, *self.commands, *self.hook_scripts, *remembered
