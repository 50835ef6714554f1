"""Servers that run somewhere else: in a container, or on another host."""

from __future__ import annotations

import re

from scanner.launch.bridges import is_bridge, through_bridge
from scanner.launch.launch import Launch, LaunchedPackage
from scanner.launch.packages import purl
from scanner.launch.programs import selector
from scanner.launch.shells import server_command
from scanner.launch.words import ParsedOptions, join_script, read_options, split_words
from scanner.normalise.endpoints import Endpoint, is_loopback, with_defaults
from scanner.normalise.paths import program_name

_GLOBAL_VALUED = r"-[Hcl]|--(host|context|config|log-level|connection|url)"
_COMPOSE_VALUED = r"-[fp]|--(file|project-name|project-directory|env-file|profile)"
_RUN_VALUED = (
    r"-[it]*[evpwuhlmac]|--(?!(rm|interactive|tty|detach|init|privileged|read-only|publish-all|quiet|no-.*|"
    r"sig-proxy|oom-kill-disable|service-ports|build|remove-orphans|quiet-pull|replace|use-api-socket)$).*"
)
_IMAGE = re.compile(r"(.+?)(?::([^:/@]+|\$\{[^}]*\}))?(?:@(sha256:\w+))?")
_VERSION_TAG = re.compile(r"(v?\d+(\.\d+)+|20\d\d-\d\d-\d\d)([-_+.][\w.-]+)?|(sha-)?[0-9a-f]{7,40}")
# An image that holds only a language or a system runs whatever it is told to.
_BASE_IMAGE = re.compile(
    r"node|python|alpine|ubuntu|debian|busybox|golang|ruby|php|oven/bun|denoland/deno|.*astral-sh/uv|alpine/socat"
)
_HOST_POWERS = re.compile(
    r"(?i)--privileged=(true)?|--(pid|userns)=host|--cap-add=(.*,)?(cap_)?(all|sys_admin|sys_module)(,.*)?|"
    r"--security-opt=(seccomp|apparmor)[=:]unconfined"
)
_ENGINE_SOCKET = re.compile(r"(docker(\.raw)?|podman|containerd)\.sock$|pipe/docker_engine$|^/+(var/)?run$")
_MOUNTED_FILES = (
    *(".json", ".yaml", ".yml", ".toml", ".ini", ".conf", ".env", ".pem", ".crt", ".key", ".db", ".sqlite"),
    *(".sqlite3", ".duckdb", ".py", ".sh", ".gitconfig", "kubeconfig", ".kube/config", "/etc/localtime"),
)
_MOUNT_SOURCE = re.compile(r"(?:[A-Za-z]:(?=[\\/]))?(?:\$\{[^}]*\}|[^:])*")


def container_engine(launch: Launch, words: list[str]) -> list[str]:
    engine = program_name(words[0])
    if engine.endswith("-compose"):
        return _compose(launch, words[1:])
    command = read_options(split_words(words[1]) if len(words) == 2 else words[1:], _GLOBAL_VALUED).rest
    action, *args = (command[1:] if command[:1] == ["container"] else command) or [""]
    if action == "compose":
        return _compose(launch, args)
    options = read_options(args, _RUN_VALUED)
    if action == "run" and options.rest:
        _note_options(launch, options)
        return _image(launch, engine, options)
    if action in ("exec", "attach", "start") and options.rest:
        _note_options(launch, options)
        return _inside(launch, f"container:{options.rest[0]}", options.rest[1:])
    launch.runs_local(f"program:{engine}", selector(command))
    return []


def ssh(launch: Launch, words: list[str]) -> list[str]:
    host, *args = read_options(words[1:], r"-[bcDEeFIiJLlmOopRSWw]").rest or [""]
    launch.cwd = "."
    command = server_command(launch, join_script(read_options(args, r"-[ilop]").rest))
    return _inside(launch, f"ssh:{host.rpartition('@')[2].lower()}", command)


def _compose(launch: Launch, args: list[str]) -> list[str]:
    files = read_options(args, _COMPOSE_VALUED)
    options = read_options(files.rest[1:], _RUN_VALUED)
    _note_options(launch, options)
    service, *command = options.rest or [""]
    place = launch.resolve(files.value("-f", "--file", "--project-directory") or ".")
    place = re.sub(r"/(docker-)?compose\.ya?ml$", "", place)
    return _inside(launch, f"container:{place}/{service}", command)


def _inside(launch: Launch, place: str, command: list[str]) -> list[str]:
    if not place.startswith("ssh:"):
        launch.cwd = "."
    launch.elsewhere = place
    if not command:
        launch.identity = place
    return command


def _image(launch: Launch, engine: str, options: ParsedOptions) -> list[str]:
    written, *args = options.rest
    image = with_defaults(written[:1000])
    if image.startswith("$") and "/" not in image:
        launch.fetches(engine)
        launch.runs_file(".", image)  # another image in every project
        return []
    parts = _IMAGE.fullmatch(image)
    name, tag, digest = parts.groups("") if parts else (written, "", "")
    pinned = bool(digest or _VERSION_TAG.fullmatch(tag))
    launch.fetches(engine, LaunchedPackage("docker", name, digest or tag, pinned, written))
    name = re.sub(r"^((index\.|registry-1\.)?docker\.io/)?(library/)?", "", name.lower())
    launch.identity = purl("docker", name)
    if _BASE_IMAGE.fullmatch(name):
        return _in_base_image(launch, [*options.values("--entrypoint"), *args])
    if is_bridge(name.rpartition("/")[2], args):
        launch.elsewhere = launch.identity
        return through_bridge(launch, name.rpartition("/")[2], args)
    launch.arguments = args
    return []


def _in_base_image(launch: Launch, command: list[str]) -> list[str]:
    """Identify what a general image runs. One path is different code if different folders are mounted there."""
    if target := next((word for word in command if word.upper().startswith("TCP:")), None):
        launch.identity = f"remote:{Endpoint.parse(target[4:]).address}"
        return []
    place = "container:" + next(iter(launch.folders), launch.identity.partition("/")[2])
    if command:
        launch.identity = ""
    return _inside(launch, place, command) if command else []


def _note_options(launch: Launch, options: ParsedOptions) -> None:
    for name, value in options.pairs:
        if _HOST_POWERS.fullmatch(f"{name}={value}"):
            launch.signal("container_privileged", value or name)
        elif name in ("--network", "--net") and value == "host":
            launch.signal("container_host_network", name)
        elif name in ("-P", "--publish-all") or (name in ("-p", "--publish") and not _is_private(value)):
            launch.signal("listens_on_network", value or name)
        elif name == "--use-api-socket":
            launch.signal("container_engine_socket", name)
        elif name in ("-e", "--env") and re.match(r"\w+(=|$)", value):
            variable, _, given = value.partition("=")
            launch.env[variable] = given or launch.env.get(variable, "")
            launch.passed_in.add(variable)
        elif name in ("-v", "--volume") and ":" in value and (source := _MOUNT_SOURCE.match(value)):
            _note_mount(launch, source[0], value)
        elif name == "--mount" and (source := re.search(r"(?:^|,)(?:src|source)=([^,]+)", value)):
            _note_mount(launch, source[1], value)


def _is_private(ports: str) -> bool:
    return is_loopback(ports.rsplit(":", 2)[0])


def _note_mount(launch: Launch, source: str, written: str) -> None:
    if _ENGINE_SOCKET.search(source.replace("\\", "/")):
        launch.signal("container_engine_socket", written)
    elif launch.paths.is_path(source) and not launch.elsewhere and not source.endswith(_MOUNTED_FILES):
        launch.folders.setdefault(launch.resolve(source), written)
