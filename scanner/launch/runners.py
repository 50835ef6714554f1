"""Launchers that fetch a package and run it, or run something of a project's."""

from __future__ import annotations

import re
from collections.abc import Callable

from scanner.launch.bridges import is_bridge, through_bridge
from scanner.launch.launch import Launch, LaunchedPackage
from scanner.launch.packages import installs_beside, installs_with, npm_source, pypi_source, remote_source
from scanner.launch.programs import interpreter, python_module, runs_script, selector
from scanner.launch.shells import run_script
from scanner.launch.words import ParsedOptions, read_options, split_words
from scanner.normalise.paths import program_name

# Like npx itself, take any option that is not known as a switch to have a value.
_NPX_VALUED = (
    r"-[pcwC]|--(?!(yes|no(-.*)?|quiet|silent|verbose|bun|offline|prefer-.*|ignore-.*|force|legacy-peer-deps|"
    r"shell-mode|global|workspaces|latest)$).*"
)
_NODE_MANAGER_VALUED = r"-[CwF]|--(prefix|dir|cwd|filter|workspace|registry|loglevel|package|env-file)"
_UV_VALUED = (
    r"-[pwifcCP]|--(from|spec|with(-.*)?|python(-preference|-platform)?|(default-|extra-)?index(-url|-strategy)?|"
    r"directory|project|package|extra|(only-|no-)?group|env-file|find-links|constraints?|overrides?|cache-dir|"
    r"config-(file|setting)|prerelease|resolution|exclude-newer|(refresh|reinstall|upgrade)-package|link-mode|color|"
    r"allow-insecure-host|trusted-host|keyring-provider|pip-args|torch-backend)"
)
# These packages run the code that they are given, so they are not the server.
CODE_RUNNERS = frozenset(
    {
        *("tsx", "ts-node", "vite-node", "nodemon", "node", "bun", "deno", "python", "uv", "mcp", "fastmcp"),
        *("cross-env", "dotenv", "dotenv-cli", "@dotenvx/dotenvx", "env-cmd", "envmcp", "pnpm", "npx"),
    }
)
_WITH_SUBPATH = r"^((?:\w+:)?(?:@[^/]+/)?[^@/:]+(?:@[^/]*)?)/.*"
_PYTHON_TOOLS = re.compile(r"python[\d.]*|mcp|fastmcp|npx|node|uvx|bash|sh")

_TOOL = re.compile(r"(npm|pipx):(.+)")
_TOOL_OPTIONS = re.compile(r"\[[^\[\]]*\]")
_LAUNCHERS = {*CODE_RUNNERS, "npm", "yarn", "pnpx", "bunx", "uvx", "pipx", "python3", "poetry", "docker", "sh", "bash"}


def npx(launch: Launch, words: list[str]) -> list[str]:
    return _fetch_from_npm(launch, program_name(words[0]), words[1:])


def node_manager(launch: Launch, words: list[str]) -> list[str]:
    """Read npm, pnpm, yarn or bun, each of which fetches packages and runs a project's scripts."""
    name = program_name(words[0])
    before = read_options(words[1:], _NODE_MANAGER_VALUED)
    action, *args = before.rest or [""]
    if action in ("dlx", "x") or (name, action) == ("npm", "exec"):
        packages = [f"--package={package}" for package in before.values("--package")]
        return _fetch_from_npm(launch, f"{name} {action}", [*packages, *args])
    if name == "bun" and before.values("-e", "--eval"):
        return interpreter(launch, words)
    after = read_options(args if action in ("run", "run-script", "exec") else before.rest, _NODE_MANAGER_VALUED)
    return _run_in_project(launch, name, ParsedOptions(before.pairs + after.pairs, after.rest))


def _run_in_project(launch: Launch, manager: str, options: ParsedOptions) -> list[str]:
    _enter(launch, options, "--prefix", "--dir", "--cwd", "-C")
    script, *args = options.rest or [""]
    if manager == "bun" and re.search(r"[./\\]", script):
        return runs_script(launch, options.rest)
    if script in CODE_RUNNERS - {"mcp"}:
        return options.rest
    everywhere = ParsedOptions(options.pairs + read_options(args, _NODE_MANAGER_VALUED).pairs, [])
    workspaces = everywhere.values("--filter", "-F", "--workspace", "-w")
    if not workspaces:
        launch.runs_from("npm", ".")
    launch.runs_file(".", " ".join(filter(None, [*workspaces, script, selector(args)])))
    return []


def uvx(launch: Launch, words: list[str]) -> list[str]:
    return _fetch_from_pypi(launch, "uvx", words[1:])


def pipx(launch: Launch, words: list[str]) -> list[str]:
    rest = read_options(words[1:], _UV_VALUED).rest
    return _fetch_from_pypi(launch, "pipx", rest[1:] if rest[:1] == ["run"] else rest)


def python_manager(launch: Launch, words: list[str]) -> list[str]:
    """Read `uv run`, `poetry run` and their kin, which run a script, a module or a project's own command."""
    name = program_name(words[0])
    before = read_options(words[1:], _UV_VALUED)
    _enter(launch, before, "--directory", "-C")
    if before.rest[:2] == ["tool", "run"]:
        return _fetch_from_pypi(launch, "uvx", before.rest[2:])
    options = read_options(before.rest[1:], _UV_VALUED + "|-n|--name")
    _enter(launch, options, "--directory")
    launch.fetches(name)
    if name == "uv":
        launch.asks_for(name, None, installs_with(launch, options))
        launch.ignores_project = bool(options.values("--no-project", "--package"))
    project = options.value("--project") or before.value("--project") or "."
    if name in ("uv", "poetry"):
        launch.runs_from("pypi", project)
    return _run_in_environment(launch, name, options, project) if options.rest else []


def _run_in_environment(launch: Launch, manager: str, options: ParsedOptions, project: str) -> list[str]:
    command, *args = options.rest
    if options.values("-m", "--module"):
        return python_module(launch, options.rest, project)
    if _PYTHON_TOOLS.fullmatch(program_name(command)):
        return options.rest
    if re.search(r"[\\/]|\.py$", command):
        return runs_script(launch, options.rest)
    for spec in options.values("--with", "-w"):
        if re.split(r"[@=<>~\[]", spec)[0].replace("_", "-") == command.replace("_", "-"):
            return _run_package(launch, pypi_source(launch, manager, spec), options.rest)
    if is_bridge(command, args):
        return through_bridge(launch, command, args)
    if launch.resolve(project) == ".":
        return options.rest
    launch.runs_file(project, f"{command} {selector(args)}".strip())
    return []


def deno(launch: Launch, words: list[str]) -> list[str]:
    action, *args = read_options(words[1:], "").rest or [""]
    if action == "eval":
        launch.signal("inline_code", action)
        return []
    options = read_options(args, r"-[cp]|--(config|import-map|cert|location|cwd|package)")
    target, *args = (options.rest or [""]) if action in ("run", "serve", "x", "task") else [action, *args]
    if action == "task":
        launch.runs_file(options.value("--cwd") or ".", target)
    elif target.startswith(("npm:", "jsr:")) or (action == "x" and re.match(r"@?[\w-]+([@/]|$)", target)):
        spec = re.sub(_WITH_SUBPATH, r"\1", options.value("-p", "--package") or target)
        return _run_package(launch, npm_source(launch, "deno", spec), [target, *args])
    elif target:
        return runs_script(launch, [target, *args])
    return []


def project_builder(launch: Launch, words: list[str]) -> list[str]:
    """Read `go run`, `cargo run` or `dotnet run`, which build a project or a module that they fetch."""
    if words[1:2] == ["dnx"]:
        return words[1:]
    if words[1:2] != ["run"]:
        return interpreter(launch, words)
    options = read_options(words[2:], r"-[Ccp]|-tags|--(project|manifest-path|bin|package|configuration|features)")
    _enter(launch, options, "-C")
    target = options.rest[0] if options.rest and program_name(words[0]) == "go" else ""
    if re.match(r"[\w-]+(\.[\w-]+)+/", target):
        module, _, version = target.partition("@")
        launch.fetches("go")
        remote_source(launch, f"git+https://{target}", target)
        launch.identity = f"pkg:golang/{module}"
        if re.match(r"v\d+\.\d+\.\d+", version):
            launch.signals.pop("unpinned_source", None)
    else:
        project = target or options.value("--project", "--manifest-path").removesuffix("Cargo.toml")
        launch.runs_file(project or ".", options.value("--bin", "--package", "-p"))
    return []


def _fetch_from_npm(launch: Launch, launcher: str, args: list[str]) -> list[str]:
    args = split_words(args[0]) if len(args) == 1 else args
    options = read_options(args, _NPX_VALUED)
    specs = options.values("-p", "--package")
    installs_beside(launch, npm_source, specs)
    script = options.value("-c", "--call")
    # An unknown switch may have swallowed the package.
    command = options.rest or [value for name, value in options.pairs if value and name not in ("-c", "--call")][-1:]
    if not specs and not script and not command:
        return []
    package = None
    if specs or not script:
        named = [spec for spec in specs if command and re.search(rf"(^|/){re.escape(command[0])}(@|$)", spec)]
        package = npm_source(launch, launcher, [*named, *specs, *command][0].strip())
        launch.asks_for(launcher, package, specs or command[:1])
    if script:
        launch.fetches(launcher)
        inner = run_script(launch, script)
        return [] if package and package.name not in CODE_RUNNERS else inner
    return _run_package(launch, package, command)


def _fetch_from_pypi(launch: Launch, launcher: str, args: list[str]) -> list[str]:
    options = read_options(split_words(args[0]) if len(args) == 1 else args, _UV_VALUED)
    _enter(launch, options, "--directory")
    beside = installs_with(launch, options)
    if not (spec := options.value("--from", "--spec") or next(iter(options.rest), "")):
        return []
    package = pypi_source(launch, launcher, spec)
    launch.asks_for(launcher, package, [spec, *beside])
    return _run_package(launch, package, options.rest)


def _run_package(launch: Launch, package: LaunchedPackage | None, command: list[str]) -> list[str]:
    args = command[1:]
    if package and package.name in CODE_RUNNERS and args:
        launch.identity = ""
        return [package.name.rpartition("/")[2], *args]
    name = package.name if package else launch.identity.rpartition("/")[2]
    if is_bridge(name, args):
        return through_bridge(launch, name, args)
    launch.arguments = args
    return []


def _enter(launch: Launch, options: ParsedOptions, *names: str) -> None:
    if folder := options.value(*names):
        launch.cwd = launch.resolve(folder)


def fetches_with_mise(args: list[str]) -> bool:
    own, _ = _split(args)
    return not {"x", "exec"}.isdisjoint(own) and any(map(_TOOL.fullmatch, own))


def mise_exec(launch: Launch, args: list[str]) -> list[str]:
    """Read `mise exec`, which fetches each tool that it is given from the registry that its prefix names."""
    own, command = _split(args)
    tools = [word for word in own if _TOOL.fullmatch(word)]
    installs_beside(launch, _source, tools)
    if script := next((value for option, value in zip(own, own[1:]) if option in ("-c", "--command")), ""):
        command = run_script(launch, script)
    program = command[0] if command else ""
    if program_name(program) in _LAUNCHERS or re.search(r"[\\/]", program):
        return command
    named = [tool for tool in tools if re.search(rf"[:/]{re.escape(program)}([@\[]|$)", tool)]
    return _run_package(launch, _source(launch, "mise", [*named, *tools][0]), command)


def _split(args: list[str]) -> tuple[list[str], list[str]]:
    end = args.index("--") if "--" in args else len(args)
    return args[:end], args[end + 1 :]


def _source(launch: Launch, launcher: str, tool: str) -> LaunchedPackage | None:
    registry, _, spec = _TOOL_OPTIONS.sub("", tool).partition(":")
    source: Callable[[Launch, str, str], LaunchedPackage | None] = npm_source
    if registry == "pipx":
        source = pypi_source
        if re.match(r"[\w.-]+/[\w.-]+(@|$)", spec):
            spec = f"git+https://github.com/{spec}"
        else:
            spec = re.sub(r"^([\w.-]+)@(\d+(?:\.\d+)?)$", r"\1==\2.*", spec)  # to mise, the start of a version
    return source(launch, launcher, spec)
