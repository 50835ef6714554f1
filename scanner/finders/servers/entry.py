"""One server's entry, read the same way whichever client's file it stands in."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from scanner.clients.row import TOP_LEVEL
from scanner.discovery.scopes import ClientFile
from scanner.files.disk import Disk
from scanner.files.document import Node
from scanner.launch.words import split_words

#: Characters of an MCP server's command.
MAX_COMMAND_LENGTH = 32_000

_URL_KEYS = ("httpUrl", "url", "serverUrl", "uri", "tcp")
_TYPE_KEYS = ("type", "transport", "transportType")
_ENV_KEYS = ("env", "environment", "envs")
_HEADER_KEYS = ("headers", "http_headers")
_BEARER_KEYS = ("bearer_token_env_var", "bearer_token", "api_key_env")
# Clients nest parts of an entry under these.
_HOLDERS = ("transport", "command", "requestOptions", "override")
# Their values are the names of variables or tools, or prose, whatever they look like.
_NEVER_SECRET = frozenset(
    {
        *("command", "cmd", "args", "env_vars", "env_keys", "env_http_headers", "description"),
        *("tools", "autoApprove", "alwaysAllow", "disabledTools", "available_tools"),
        *("enabled_tools", "includeTools"),
    }
)
_EXPECTED: dict[str, tuple[tuple[type, ...], str]] = {
    "args": ((list, str), "a list"),
    **dict.fromkeys((*_ENV_KEYS, *_HEADER_KEYS), ((dict,), "a map")),
}


@dataclass(frozen=True)
class ServerEntry:
    node: Node
    # The name of an entry that does not stand under one.
    label: str = ""

    @property
    def name(self) -> str:
        return self.label or self.node.name

    @property
    def is_server(self) -> bool:
        return bool(self.command or self.url or self.supplier)

    @property
    def supplier(self) -> tuple[str, str] | None:
        """For a server whose command stands elsewhere: the scheme of its identity, and its name there."""
        if self.label and (block := self._text("uses").strip()):
            return "continue-hub", block
        in_zed = self.node.keys[:1] == ("context_servers",) and isinstance(self.node.value, dict)
        if in_zed and not (self.command or self.url) and self._text("source") != "custom":
            return "zed-extension", self.node.name
        return None

    @property
    def is_built_in(self) -> bool:
        return self._text("type") in ("builtin", "platform", "frontend") and not self.is_server

    @property
    def is_toggle(self) -> bool:
        """Whether it only switches a server that is defined elsewhere, perhaps by the user's organisation."""
        return isinstance(self.node.value, dict) and set(self.node.value) == {"enabled"}

    @property
    def is_comment(self) -> bool:
        return self.node.name.startswith(("//", "_", "#", "$")) and not self.is_server

    @property
    def switched_off(self) -> bool:
        return self._text("disabled") == "true" or self._text("enabled") == "false"

    @property
    def oddity(self) -> str | None:
        """Why the entry cannot be read, in whole or in part."""
        if not isinstance(self.node.value, dict):
            return "is not an object with a command or a URL"
        if not (self.is_server or self.is_toggle):
            return "has neither a command nor a URL"
        for key, (types, expected) in _EXPECTED.items():
            if (member := self.find(key)) and member.value and not isinstance(member.value, types):
                return f"has `{key}` that is not {expected}"
        if any(isinstance(arg.value, (dict, list)) for arg in self._members("args")):
            return "has an argument that is not text"
        if sum(len(word) + 1 for word, _ in self.command) > MAX_COMMAND_LENGTH:
            return f"has a command longer than {MAX_COMMAND_LENGTH:,} characters, whose end was not examined"
        return None

    @property
    def url(self) -> Node | None:
        if self.command and not re.search(r"(?i)http|sse|ws|remote", " ".join(map(self._text, _TYPE_KEYS))):
            return None
        nodes = (self.find(key) for key in _URL_KEYS)
        return next((node for node in nodes if node and isinstance(node.value, str) and node.value.strip()), None)

    @cached_property
    def command(self) -> list[tuple[str, Node]]:
        """The command and its arguments as written, each with its place."""
        command = self.node.find("command", "path") or self.find("command") or self.find("cmd")
        args = self.find("args")
        if command is None or not isinstance(command.value, (str, list)):
            return []
        words = [(part.text, part) for part in command.children() or [command]]
        if not words[0][0].strip():
            return []
        if args and isinstance(args.value, str):
            return words + [(word, args) for word in split_words(args.value)]
        return words + [(arg.text, arg) for arg in self._members("args")]

    @property
    def cwd(self) -> str:
        return self._text("cwd")

    @property
    def env(self) -> list[Node]:
        return [variable for key in _ENV_KEYS for variable in self._map(key)]

    @property
    def env_names(self) -> set[str]:
        passed_on = (each.text for key in ("env_vars", "env_keys") for each in self._members(key) if each.text)
        return {*(variable.name for variable in self.env), *passed_on}

    @property
    def variables_named(self) -> list[Node]:
        """The values that are the name of a variable, whose own value the client passes on."""
        listed = [each for key in ("env_vars", "env_keys") for each in self._members(key)]
        bearers = (self.find(key) for key in ("bearer_token_env_var", "api_key_env"))
        return [each for each in (*listed, *self._map("env_http_headers"), *bearers) if each and each.text]

    @property
    def headers(self) -> list[Node]:
        return [header for key in _HEADER_KEYS for header in self._map(key)]

    @property
    def header_names(self) -> set[str]:
        names = {header.name for key in (*_HEADER_KEYS, "env_http_headers") for header in self._map(key)}
        return names | {"Authorization"} if any(map(self._text, _BEARER_KEYS)) else names

    @property
    def tls_switched_off(self) -> Node | None:
        return next((self.find(key) for key in ("sslVerify", "verifySsl") if self._text(key) == "false"), None)

    @cached_property
    def other_values(self) -> list[Node]:
        """All values but the command's that could hold a credential, under known keys or not."""
        members: list[Node] = []
        for member in self.node.children():
            members += member.children() if member.name in _HOLDERS and isinstance(member.value, dict) else [member]
        return [leaf for member in members if member.name not in _NEVER_SECRET for leaf in member.leaves()]

    def find(self, key: str) -> Node | None:
        return self.node.find(key) or next(filter(None, (holder.find(key) for holder in self._holders)), None)

    @cached_property
    def _holders(self) -> list[Node]:
        return [each for each in self.node.children() if each.name in _HOLDERS and isinstance(each.value, dict)]

    def _text(self, key: str) -> str:
        member = self.find(key)
        return member.text if member else ""

    def _members(self, key: str) -> list[Node]:
        member = self.find(key)
        return member.children() if member and isinstance(member.value, list) else []

    def _map(self, key: str) -> list[Node]:
        member = self.find(key)
        return member.children() if member and isinstance(member.value, dict) else []


def entries_in(config: ClientFile, disk: Disk) -> Iterator[ServerEntry]:
    row = config.row
    if row.server_lists and (whole := ServerEntry(config.node)).is_server:
        yield replace(whole, label=_own_name(whole) or config.document.path.rpartition("/")[2].rpartition(".")[0])
    for key in row.servers:
        servers = config.node if key == TOP_LEVEL else config.node.find(*key.split("."))
        if servers is None or not servers.value:
            continue
        entries = [ServerEntry(node) for node in servers.children()]
        # Settings stand among the servers at a file's top, and beside a key that holds more servers.
        if key == TOP_LEVEL or any(f"{key}.{entry.name}" in row.servers for entry in entries):
            yield from (entry for entry in entries if entry.is_server)
        elif row.server_lists and (single := ServerEntry(servers)).is_server:
            yield from _labelled([single])
        elif isinstance(servers.value, dict):
            yield from (entry for entry in entries if not (entry.is_comment or entry.is_built_in))
        elif row.server_lists and isinstance(servers.value, list):
            yield from _labelled(entries)
        else:
            message = f"`{servers.name}` is not a map from names to servers."
            disk.note("unexpected_shape", servers.document.path, message, servers.line)


def _labelled(entries: list[ServerEntry]) -> Iterator[ServerEntry]:
    """Name the entries of a list, with numbers where two would have the same name."""
    uses: Counter[str] = Counter()
    for entry in entries:
        name = _own_name(entry) or "unnamed"
        uses[name] += 1
        if entry.node.value is not None:
            yield replace(entry, label=name if uses[name] == 1 else f"{name} ({uses[name]})")


def _own_name(entry: ServerEntry) -> str:
    name = entry.find("name") or entry.find("uses")
    return name.text.strip() if name else ""
