"""Bridges stand between a client and the real server, whose identity is the one that counts."""

from __future__ import annotations

import re

from scanner.launch.launch import Launch
from scanner.launch.shells import server_command
from scanner.launch.words import read_options

_KNOWN = frozenset({"mcp-remote", "supergateway", "mcp-proxy", "@smithery/cli", "smithery", "@composio/mcp"})
_NAMED_LIKE_ONE = re.compile(r"(?=.*mcp).*\b(remote|proxy|bridge|gateway|adapter|connector)\b.*")
_URL = re.compile(r"(?i)(?:https?|wss?)://.*|\$\{\w+:-https?://.*")
_VARIABLE = re.compile(r"\$\{?[\w:]*(?i:url|uri|endpoint|host)\w*\}?(/.*)?")
_OPTION_FOR_ANOTHER_URL = re.compile(r"(?i)--.*(auth|token|resource|issuer|proxy|cors|base|callback).*")
_HEADER_OPTIONS = ("--header", "--headers", "-H")
_PROXY_VALUED = r"-[He]|--(port|host|sse-port|sse-host|env|cwd|transport|allow-origin|server|endpoint|apiKey|log-level)"


def is_bridge(name: str, args: list[str]) -> bool:
    return name in _KNOWN or bool(_NAMED_LIKE_ONE.fullmatch(name[:200]) and _target_url(args))


def through_bridge(launch: Launch, name: str, args: list[str]) -> list[str]:
    """Note a bridge, and return the command behind it, if there is one."""
    launch.bridge = launch.bridge or name
    if name not in _KNOWN or launch.identity.startswith(("pkg:docker/", "git:", "url:", "local:")):
        launch.runs_behind(launch.identity or f"program:{name}")
    pairs = list(zip(args, args[1:]))
    headers = (value.partition(":") for option, value in pairs if option in _HEADER_OPTIONS)
    launch.headers |= {header.strip(): text for header, _, text in headers if re.fullmatch(r"[\w-]+", header.strip())}
    values = dict(pairs)
    if "smithery" in name:
        if server := values.get("run"):
            launch.identity = "smithery:" + server.lstrip("@")
    elif script := values.get("--stdio"):
        # Supergateway listens on every interface.
        if values.get("--outputTransport") != "stdio":
            launch.signal("listens_on_network", "--stdio")
        return _instead(launch, server_command(launch, script))
    elif name == "mcp-proxy" and (command := _proxied_command(args)):
        return _instead(launch, command)
    elif url := _target_url(args) or next((arg for arg in args if arg.startswith("$")), None):
        launch.connects_to(url)
    return []


def _proxied_command(args: list[str]) -> list[str]:
    command = read_options(args, _PROXY_VALUED).rest
    if not command or any(option in args for option in _HEADER_OPTIONS):
        return []
    is_address = _target_url(command[:1]) or command[0].startswith(("$", "<"))
    return [] if is_address or command[0] in ("run", "serve", "start") else command


def _instead(launch: Launch, command: list[str]) -> list[str]:
    if command:
        launch.identity = ""
    return command


def _target_url(args: list[str]) -> str | None:
    for previous, arg in zip(["", *args], args):
        option, value = arg.split("=", 1) if re.match(r"--[\w-]+=", arg) else (previous, arg)
        if (_URL.fullmatch(value) or _VARIABLE.fullmatch(value)) and not _OPTION_FOR_ANOTHER_URL.fullmatch(option):
            return value
    return None
