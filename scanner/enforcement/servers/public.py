"""How much of a server's launch may stand in a file that every user can read.

Redaction hides what looks like a secret, and can miss. Here a part is withheld unless it is known to be something else.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from scanner.enforcement.names import is_as_written
from scanner.normalise.endpoints import with_defaults
from scanner.redaction.names import names_a_secret
from scanner.redaction.urls import login_of
from scanner.report import MAX_LIST_LENGTH, Tool

# In place of a word of a command, or of part of an address.
WITHHELD = "*"

_VARIABLE = re.compile(r"\$\{(?:[\w.]+|\w+:\w[\w.-]*|/)\}|\$[A-Z_]+\b|%[A-Z_]+%")

_LONGEST_WORD = 500
_RUN = re.compile(r"[^\W_]+")
_USUAL_WORDS = re.compile(
    r"npx|npm|pnpm|yarn|bunx?|deno|node|tsx?|uvx?|pipx|python3?|py|docker|podman|java|jar|dotnet|go|cargo|php|artisan"
    r"|cmd|c|exe|wsl|sh|bash|zsh|env|cd|command|file|noprofile|run|exec|dlx|x|tool|compose|serve|server|start|launch"
    r"|connect|gateway|stdio|sse|http|mcp|cli|main|src|dist|build|bin|index|app|latest|next|beta|true|false|\d{1,2}"
)
_OPTION = re.compile(r"-[a-zA-Z]{1,2}|--[a-z]{0,20}(?:[-A-Z][a-z]{1,20}){0,5}")
# Options whose value is a choice among the program's own, or the name of something public.
_TAKES_A_CHOICE = re.compile(
    r"-m|--(?:[a-z]+-)*(?:transport|context|mode|browser|channel|app|agent|client|tools?|toolsets?|caps|level"
    r"|format|network|platform|pull|from|with|package|extra|python|directory|dir|root|workspace|profile|region|host"
    r"|features)"
)
_CHOICE = re.compile(r"@?[A-Za-z]{1,16}(?:[-_.,/][A-Za-z]{1,16}){0,20}(?:(?:[@:]|==|-)\d{1,3}(?:\.\d{1,3}){0,2})?")
_PATH_START = (
    r"~|\.{1,2}|[A-Za-z]:|/(?:Applications|Library|Users|Volumes|app|bin|data|etc|home|media|mnt|nix|opt|private|root"
    r"|run|snap|srv|tmp|usr|var|workspaces?)"
)
# A space may be within a folder's name, but must not start an argument.
_IN_A_PATH = r"[\w.@+:()\\/-]| (?=[a-z]+[\\/]|(?:- )?[A-Z(][A-Za-z]*(?:86\))?(?:[\\/ .]|$))"
_PATH = re.compile(
    rf"(?:{_PATH_START})(?:[\\/:](?:{_IN_A_PATH})*)?|(?:/[a-z._-]{{0,12}})+"
    r"|[\w./\\-]+\.(?:[cm]?[jt]s|py|sh|ps1|rb|jar|dll|csproj|json|toml|ya?ml|db|sqlite3?)|\.env"
)
_ADDRESS = re.compile(r"((?:\$\{[\w.]+(?::\w[\w.-]*)?\}|[\w.:\[\]-])+)((?:/[^?#]*)?)(?:([?#]).*)?")
_SEGMENT = re.compile(r"|[a-z]{0,6}v\d{1,2}|[._]?[a-z]{1,12}(?:[-_.][a-z]{1,12}){0,2}")
_UNSPEAKABLE = re.compile(r"[^\Waeiouy_]{5}")
_BEFORE_A_KEY = re.compile(r"[kst]|invite|share|session")
_CODE_HOSTS = ("github.com", "raw.githubusercontent.com", "gitlab.com", "bitbucket.org")


def public_launch(tool: Tool) -> tuple[str, ...]:
    """Return a server's address alone, or its command's words, with whatever might be a secret withheld."""
    if tool.facts.transport == "remote":
        return (public_address(tool.launch[0]),)
    if len(tool.launch) >= MAX_LIST_LENGTH:  # it may have been cut
        return (WITHHELD,)
    facts, (scheme, _, place) = tool.facts, tool.identity.partition("#")[0].partition(":")
    is_a_name = scheme in ("pkg", "local", "python") or place.startswith(_CODE_HOSTS)
    named = (facts.package or "", facts.version, facts.bridge, place * is_a_name)
    own = frozenset(_RUN.findall(" ".join(named).lower()))
    program, *arguments = tool.launch
    # With a space after its last folder, it may be a whole command line.
    before = "-c" if re.search(r" [^\\/]*$", program) else ""
    is_program = re.fullmatch(r"[\w.@+/\\-]+", program) or _is_plain(program, before, own)
    return (program if is_program else WITHHELD, *_public_words(arguments, own, program))


def public_address(url: str) -> str:
    """Withhold an address's login, query and any part of its path that is not plain words, or else all of it."""
    scheme, _, rest = with_defaults(url).partition("://")
    login = login_of(rest)
    parts = _ADDRESS.fullmatch(rest[len(login) + 1 :] if login else rest)
    if not (parts and re.fullmatch(r"[A-Za-z][\w+]*", scheme) and is_as_written(parts[1])):
        return WITHHELD
    host, path, tail = parts.groups("")
    segments = path.split("/")
    if {".", ".."} & set(segments):  # some clients resolve these before they compare, and some do not
        return WITHHELD
    is_code = host in _CODE_HOSTS and re.fullmatch(r"[\w.@/-]*", path)
    shown = (
        segment if is_code or _is_plain_segment(segment, previous) else WITHHELD
        for previous, segment in zip(("", *segments), segments)
    )
    return f"{scheme}://{login and f'{WITHHELD}@'}{host}{'/'.join(shown)}{tail and tail + WITHHELD}"


def _is_plain_segment(segment: str, previous: str) -> bool:
    follows_a_name = segment and (_BEFORE_A_KEY.fullmatch(previous) or names_a_secret(previous))
    return bool(_SEGMENT.fullmatch(segment)) and not follows_a_name and not _UNSPEAKABLE.search(segment)


def _public_words(words: Sequence[str], own: frozenset[str], first: str = "") -> list[str]:
    return [word if _is_plain(word, previous, own) else WITHHELD for previous, word in zip((first, *words), words)]


def _is_plain(written: str, previous: str, own: frozenset[str]) -> bool:
    """Tell whether a word is surely no secret, given the one before it and the words of the server's own name."""
    if len(written) > _LONGEST_WORD or WITHHELD in written or not is_as_written(written):
        return False
    word = with_defaults(written)
    if _OPTION.fullmatch(word) or not _VARIABLE.sub("", word):
        return True
    if assignment := re.fullmatch(r"(--[a-zA-Z-]+|[A-Z][A-Z_]*)=(.*)|([A-Za-z-]+): ?(?:Bearer )?(\$\S+)", word):
        name, value = assignment.group(1, 2) if assignment[1] else assignment.group(3, 4)
        return _is_plain(value, name, own)
    is_script = re.fullmatch(r"(?i)-[a-z]*c|/c|-command", previous)
    if not (is_script and " " in word) and _PATH.fullmatch(_VARIABLE.sub("~", word, 1).replace("${/}", "/")):
        return True
    if re.match(r"-|[A-Z]", previous) and names_a_secret(previous):
        return False
    if " " in word:
        return WITHHELD not in _public_words([each.strip("\"'") for each in word.split()], own)
    if "://" in word:
        return public_address(word) == word
    return _is_usual_value(word, previous) or all(
        run in own or _USUAL_WORDS.fullmatch(run) for run in _RUN.findall(_VARIABLE.sub("", word).lower())
    )


def _is_usual_value(word: str, option: str) -> bool:
    if option in ("-e", "--env"):
        return bool(re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", word))
    if option == "artisan":
        return bool(re.fullmatch(r"[a-z]{1,16}(?:[-:][a-z]{1,16}){0,3}", word))
    if re.fullmatch(r"(?i).*[-_](?:port|timeout|size)", option):
        return bool(re.fullmatch(r"\d{1,5}(?:[x,]\d{1,5})?", word))
    is_scoped_package = word.startswith("@") and "/" in word
    return bool((is_scoped_package or _TAKES_A_CHOICE.fullmatch(option)) and _CHOICE.fullmatch(word))
