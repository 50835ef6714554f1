"""Risky signs that can stand anywhere in a command or its environment."""

from __future__ import annotations

import re
from collections.abc import Iterator

from scanner.launch.launch import Launch
from scanner.normalise.endpoints import Endpoint
from scanner.normalise.paths import folder_scope, is_credential_folder

_CHECKS_OFF = re.compile(
    r"(?i)(?:--?|\w{0,60}_)?(?:"
    r"(?:(?:ssl|tls)[_-]?verify|verify[_-]?(?:ssl|tls|certs?)|reject[_-]unauthorized|strict[_-]ssl|pythonhttpsverify)"
    r"=(?:0|false|no|off)"
    r"|(?:(?:no|skip|disable)[_-](?:ssl|tls)[_-]verif(?:y|ication)|(?:ssl|tls)[_-](?:skip|no)[_-]verify|skip[_-]verify|"
    r"no[_-]verify[_-]ssl|no-strict-ssl|no-check-certificate|ignore[_-](?:certificate|https|ssl)[_-]errors|"
    r"insecure(?:[_-]skip[_-](?:tls[_-])?verify)?|(?:tls|ssl)[_-]insecure)=(?:1|true|yes|)"
    r"|(?:allow-insecure-host|trusted-host|unsafely-ignore-certificate-errors)=.*)"
)
_REGISTRY = re.compile(
    r"(?i)--registry|--(default-|extra-)?index(-url)?|--find-links|npm_config_registry|(pip|uv)_\w*index(_url)?"
)
_LISTEN_ADDRESS = re.compile(r"(?i)(--(sse-|http-)?|(\w*mcp_|http_|server_)?)(host|bind|listen)([_-]addr(ess)?)?")
_ALL_INTERFACES = re.compile(r"(0\.0\.0\.0|\[?::\]?)(:\d+)?")
_GIVES_FOLDERS = re.compile(
    r"(?i).*(allowed\w*_(dir|path|folder|root)\w*|(root|base|workspace|vault)_(dir|path)\w*|"
    r"(files|storage|repo|repository|project|workspace)_(dir|path|root))"
)
# What follows these is a folder, even if it is a bare name or has a dot in it.
_FOLDER_OPTIONS = ("--repository", "--storage-path", "--workspace", "--allowed-directories", "--allowed-dir")
_TAKES_ONLY_FOLDERS = ("modelcontextprotocol/server-filesystem", "program:mcp-server-filesystem")
# Options that end like this name a server's own settings, state or database.
_OWN_FILES = ("config", "file", "db", "db-path", "database", "key", "cert", "cache", "cache-dir", "user-data-dir", "-c")
_NOT_FOR_A_FOLDER = re.compile(
    r"(?i)-.*(url|http|sse|endpoint|prefix|route|message|base-?path|mount|separator|delimiter|exec|bin|python|exclude|deny|block|ignore).*"
)
_FILE = re.compile(r".*[^/.]\.[A-Za-z]\w{0,6}")


def note_signals(launch: Launch, words: list[str]) -> None:
    settings = [*_options(words), *((name, value, name) for name, value in launch.env.items())]
    # An address to listen on opens no port in a container's own network, or when stdio is asked for.
    is_contained = launch.in_image and "container_host_network" not in launch.signals
    asks_for_stdio = any("transport" in name.lower() and value.lower() == "stdio" for name, value, _ in settings)
    for name, value, word in settings:
        fact = signal_of_variable(name, value)
        if fact and not (fact == "listens_on_network" and (is_contained or asks_for_stdio)):
            launch.signal(fact, word)
    _note_folders(launch)


def signal_of_variable(name: str, value: str) -> str | None:
    """Return the fact that a variable or an option makes true, if any."""
    if (value or name.startswith("-")) and _CHECKS_OFF.fullmatch(f"{name}={value}"):
        return "tls_verification_off"
    if _REGISTRY.fullmatch(name) and Endpoint.parse(value).insecure:
        return "insecure_source"
    if _ALL_INTERFACES.fullmatch(value) and _LISTEN_ADDRESS.fullmatch(name):
        return "listens_on_network"
    return None


def _options(words: list[str]) -> Iterator[tuple[str, str, str]]:
    """Yield each option with its value, also inside a script. A switch takes the next word as its value."""
    pieces = [piece for word in words for piece in word.split()]
    for piece, following in zip(pieces, [*pieces[1:], ""]):
        name, equals, value = piece.partition("=")
        if name.startswith("--"):
            is_value = not following.startswith("-") and not re.search(r"(?i)insecure$|errors$|skip|no-|disable", name)
            yield name, value if equals or not is_value else following, piece


def _note_folders(launch: Launch) -> None:
    if launch.elsewhere or launch.in_image:
        return
    given = [(name, value, name) for name, value in launch.env.items() if _GIVES_FOLDERS.fullmatch(name[:100])]
    for previous, arg in zip(["", *launch.arguments], launch.arguments):
        option, value = arg.split("=", 1) if re.match(r"--?[\w-]+=", arg) else (previous, arg)
        if not _NOT_FOR_A_FOLDER.fullmatch(option[:100]):
            given.append((option, value, arg))
    for option, value, word in given:
        for path in value.split(","):
            if folder := _folder_given(launch, option, path):
                launch.folders.setdefault(folder, word)


def _folder_given(launch: Launch, option: str, path: str) -> str | None:
    is_certain = option in _FOLDER_OPTIONS or launch.identity.endswith(_TAKES_ONLY_FOLDERS)
    if not (launch.paths.is_path(path) or (is_certain and re.match(r"[\w$%]|\.\w", path) and "://" not in path)):
        return None
    # A folder that only a variable names may be anywhere, so it is not placed in the working folder.
    folder = path if path.startswith(("$", "%")) and not launch.paths.is_path(path) else launch.resolve(path)
    if is_certain or folder_scope(folder) != "folder" or is_credential_folder(folder):
        return folder
    is_own = option.startswith("-") and option.endswith(_OWN_FILES) and not option.startswith("--no-")
    return None if is_own or _FILE.fullmatch(folder[-100:]) or re.fullmatch(r"/(mcp|sse|[A-Za-z])", folder) else folder
