"""How much a server's credentials can do, and whether it points at production. Judged before anything is redacted."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scanner.files.document import Node
from scanner.launch.words import split_words
from scanner.redaction import REDACTED
from scanner.redaction.names import names_a_secret, words_of
from scanner.redaction.urls import login_of
from scanner.redaction.values import REFERENCE, is_credential, is_placeholder, is_reference

_MAX_LENGTH = 4000

# The last word of a name whose value is a host, a database or a profile...
_PLACES = frozenset(
    {
        *("host", "hostname", "pghost", "server", "endpoint", "addr", "address", "url", "uri", "dsn", "domain"),
        *("db", "database", "dbname", "pgdatabase", "catalog", "source", "cluster", "instance"),
        *("profile", "context", "kubeconfig", "env", "environment", "stage"),
    }
)
# ...once these are taken off its end.
_QUALIFIERS = frozenset({"name", "id", "path", "file"})
_DATABASES = frozenset({"database", "db", "pg", "postgres", "postgresql", "mysql", "mongo", "mongodb", "redis"})
# These set how a program is built or logs, and say nothing of the data that it reaches.
_RUNTIMES = frozenset({"node", "bun", "deno", "babel", "python", "flask", "aspnetcore", "dotnet"})
_ON_THE_WAY = frozenset({"proxy", "registry", "index"})
_LOGINS = frozenset({"user", "username", "pguser", "uid", "login", "role"})
_ADMINS = frozenset(
    {
        *("root", "postgres", "sa", "admin", "administrator", "superuser", "sys", "system", "sysadmin", "neo4j"),
        *("elastic", "accountadmin", "supabase_admin", "doadmin", "avnadmin", "neondb_owner"),
    }
)
_UNSCOPED_NAMES = (
    *(" service role ", " supabase service key ", " supabase secret key ", " xoxc ", " xoxd ", " cookie "),
    *(" global api key ", " cloudflare api key ", " render api key ", " master key ", " root token "),
    *(f" {owner} password " for owner in ("root", "admin", "sa", "superuser")),
)
_UNSCOPED_PREFIXES = ("sb_secret_", "xoxc-", "xoxd-", "cfk_", "rnd_")
# `service_role` in a JSON web token's claims, at each of the three offsets that base64 can give it.
_SERVICE_ROLE = ("c2VydmljZV9yb2xl", "NlcnZpY2Vfcm9sZ", "zZXJ2aWNlX3JvbG")


class ServerSetting(NamedTuple):
    """A variable, header, option or bare argument, as written."""

    name: str
    value: str
    # Its node, or its position in the command.
    place: Node | int


class GradingClue(NamedTuple):
    """A setting that shows how much access a server has."""

    # `some`, `broad`, `admin` (a login's name, which needs a credential beside it) or `production`.
    kind: str
    place: Node | int
    # All of the value that may be shown.
    shown: str = REDACTED


class Grading(NamedTuple):
    grade: str
    credential: GradingClue | None
    production: GradingClue | None


def grading_of(settings: Iterable[ServerSetting], literal: Iterable[Node | int]) -> Grading:
    """Grade a server's credentials from its settings. `literal` holds the places where redaction found one."""
    first: dict[str, GradingClue] = {}
    for clue in (
        *(clue for setting in settings for clue in _clues(setting)),
        *(GradingClue("some", each) for each in literal),
    ):
        first.setdefault(clue.kind, clue)
    production, broad = first.get("production"), first.get("broad") or first.get("admin")
    if "some" not in first:
        return Grading("", None, production)
    grade = "production" if production else "broad" if broad else "some"
    return Grading(grade, production or broad or first["some"], production)


def settings_in_command(words: list[str], variables: set[str]) -> Iterator[ServerSetting]:
    """Yield the settings in a command's words.

    `variables` are those that the entry sets itself, and so are judged by their values.
    """
    pieces = [(piece.strip("\"'"), index) for index, word in enumerate(words) for piece in _pieces(word)]
    in_container = any(piece.endswith(("docker", "podman", "docker.exe")) for piece, _ in pieces)
    previous, program = "", ""
    for piece, index in pieces:
        name, equals, value = piece.removeprefix("--env=").partition("=")
        if equals and re.fullmatch(r"[\w.-]+", name):
            yield ServerSetting(name, value, index)
        elif previous in ("-e", "--env") and name.isupper():
            if name not in variables:
                yield ServerSetting(name, f"${{{name}}}", index)
        elif program == "ssh" and re.fullmatch(r"\w[\w.@-]*", piece) and previous not in ("-p", "-i", "-l"):
            program = ""
            yield ServerSetting("", f"ssh://{piece}", index)
        elif not piece.startswith("-"):
            is_named = previous.startswith("-") and "=" not in previous and not (in_container and previous == "--user")
            yield ServerSetting(previous if is_named else "", piece, index)
        previous, program = piece, "ssh" if piece == "ssh" else program


def _pieces(word: str) -> list[str]:
    """Split a script into words, with each header as `Name=value`. A connection string stays whole."""
    is_whole = " " not in word or re.match(r"[\w-]+: |[\w -]{1,30}=[^ ]*;\S", word)
    pieces = [word] if is_whole else split_words(word)
    return [re.sub(r"^([A-Za-z][\w-]+):(?: +|(?=\$|Bearer ))", r"\1=", piece) for piece in pieces]


def _clues(setting: ServerSetting) -> Iterator[GradingClue]:
    value = setting.value[:_MAX_LENGTH].strip()
    yield from _of_setting(setting.name, value, setting.place)
    if "://" in value:
        yield from _of_address(setting.name, value, setting.place)
    if "=" in value:
        for pair in re.split(r"[;?&]" if ";" in value or "?" in value else " ", value):
            name, equals, inner = pair.partition("=")
            if equals and "://" not in name:
                yield from _of_setting(name, inner, setting.place)
    if "$" in value or "{" in value or "%" in value:
        for reference in REFERENCE.findall(value):
            name = re.match(r"[$%{]*(?:(?:env|input|secrets|user_config)[:.])?([\w-]*)", reference.replace(" ", ""))
            if name and name[1].upper() != "PWD":
                yield from _of_setting(name[1], reference, setting.place)


def _of_setting(name: str, value: str, place: Node | int) -> Iterator[GradingClue]:
    live_key = "live_" in value and re.search(r"(?<![\w-])(?:[a-z]{2,8}_)?live_((?=[a-z]*[A-Z\d])\w{12,})", value)
    if live_key and not is_placeholder(live_key[1]):
        yield from (GradingClue("some", place), GradingClue("production", place))
    if _is_unscoped_token(value):
        yield GradingClue("broad", place)
    words = words_of(name[-100:])
    while len(words) > 1 and words[-1] in _QUALIFIERS:
        words.pop()
    if not words or not value:
        return
    is_place = words[-1] in _PLACES and words[0] not in _RUNTIMES and _ON_THE_WAY.isdisjoint(words)
    gives_access = _gives_access(name, words, value)
    if gives_access:
        yield GradingClue("some", place)
        if any(phrase in f" {' '.join(words)} " for phrase in _UNSCOPED_NAMES):
            yield GradingClue("broad", place)
    if (gives_access or is_place) and value.lower() not in ("false", "0"):
        references = (reference.partition(":-")[0] for reference in REFERENCE.findall(value))
        if any(map(_says_production, (name, *references))):
            yield GradingClue("production", place)
    is_key_file = gives_access and "/" in value and value.endswith((".json", ".pem", ".key"))
    if (is_place or is_key_file) and "://" not in value and "=" not in value:
        target = re.split(r"[\\/@]", value)[-1]
        if _says_production(target) and not _is_made_up(value):
            yield GradingClue("production", place, target)
    if words[-1] in _LOGINS and _is_admin(value):
        yield GradingClue("admin", place, value)


def _gives_access(name: str, words: list[str], value: str) -> bool:
    """Tell whether a setting holds or names a credential. `words` are the name's, less a qualifier such as `FILE`."""
    if names_a_secret(name):
        return is_credential(name, value) or (is_reference(value) and not _is_made_up(value))
    is_key_file = name.lower().endswith(("file", "path")) and names_a_secret("_".join(words))
    is_profile = words[-1] == "kubeconfig" or (words[-1] == "profile" and words[0] in ("aws", "databricks", "oci"))
    if is_key_file or is_profile or words == ["headers", "helper"]:
        return not _is_made_up(value)
    is_connection = words[-2:] == ["connection", "string"] or (
        words[-1] in ("url", "uri", "dsn") and not _DATABASES.isdisjoint(words)
    )
    return (is_connection or words == ["dsn"]) and bool(REFERENCE.fullmatch(value)) and "://" not in value


def _of_address(name: str, value: str, place: Node | int) -> Iterator[GradingClue]:
    scheme, _, address = value.partition("://")
    if not _ON_THE_WAY.isdisjoint(words_of(name[-100:])) or "git+" in scheme:
        return
    login = login_of(address)
    host, _, path = address[len(login) + bool(login) :].partition("?")[0].partition(";")[0].partition("/")
    is_web = scheme.endswith(("http", "https", "ws", "wss", "file"))
    user, colon, password = login.partition(":")
    # A database or a shell that is given a name and no password takes its key from elsewhere.
    if (is_credential("password", password) or is_reference(password)) if colon else (user and not is_web):
        yield GradingClue("some", place)
        if _is_admin(user):
            yield GradingClue("broad", place, f"\u2026{user}\u2026")
    if "@" in path or _is_made_up(host):
        return
    for target in (re.sub(r"(\.live|(^|\.)live\.com)(:\d+)?$", "", host), "" if is_web else path.rpartition("/")[2]):
        if _says_production(target):
            yield GradingClue("production", place, f"\u2026{target}\u2026")


def _says_production(text: str) -> bool:
    lowered = text.lower()
    if "prod" not in lowered and "live" not in lowered:
        return False
    # Capitals start a word in `ProdDb`, but `LiveKit` is one name.
    words = words_of(re.sub("(?i)[a-z]*live[a-z]*", lambda word: f" {word[0].lower()} ", text[:300]))
    return any(
        word in ("prod", "production", "live") and before not in ("non", "pre", "not", "no", "to")
        for before, word in zip(["", *words], words)
    )


def _is_admin(login: str) -> bool:
    """Tell whether a login is an administrator's. Supabase's pooler writes the project after it, with a dot."""
    return login.lower() in _ADMINS or login.startswith("postgres.")


def _is_unscoped_token(value: str) -> bool:
    token = value.removeprefix("Bearer ")
    if token.startswith("eyJ"):
        return any(claim in token for claim in _SERVICE_ROLE)
    return token.startswith(_UNSCOPED_PREFIXES) and is_credential("token", token)


def _is_made_up(value: str) -> bool:
    """Tell whether a path, host or profile is a placeholder. An ordinary word is no sign of one there."""
    own_text = REFERENCE.sub("", value).lower()
    return any(mark in own_text for mark in ("path/to", "path\\to", "your", "<", "...", "xxx"))
