"""Code that is already on the laptop: scripts, modules and plain programs."""

from __future__ import annotations

import re
from itertools import takewhile

from scanner.launch.bridges import is_bridge, through_bridge
from scanner.launch.launch import Launch
from scanner.launch.packages import address_without_version, installs_with, purl, remote_source
from scanner.launch.words import read_options
from scanner.normalise.paths import program_name

# Each interpreter's options that take a value, and among them those whose value is code.
_NODE = (
    r"-[rC]|--(require|import|(experimental-)?loader|env-file|conditions|tsconfig|project|preload)",
    ("-e", "-p", "--eval", "--print"),
)
INTERPRETERS = {
    **dict.fromkeys(("node", "nodejs", "bun", "tsx", "ts-node", "vite-node", "nodemon"), _NODE),
    **dict.fromkeys(("python", "pythonw", "py", "pypy"), (r"-[WXm]", ("-c",))),
    **dict.fromkeys(("ruby", "perl", "rscript", "osascript"), (r"-[Ir]", ("-e",))),
    **dict.fromkeys(("java", "javaw"), (r"-(cp|classpath|p)|--(class-path|module-path|add-.*)", ())),
    **dict.fromkeys(("mcp", "fastmcp"), (r"-[te]|--(transport|with|with-editable|python|project)", ())),
    "php": (r"-[dc]", ("-r",)),
}
_INSTALLED = re.compile(
    r"(?i)((/usr(/local)?|/opt/(homebrew|local)|/snap|/home/linuxbrew/\.linuxbrew|/run/current-system/sw)?/s?bin"
    r"|~/(go|\.(local|cargo|bun|deno|volta|npm-global|nix-profile)|\.(nvm/versions/node|pyenv/versions)/[^/]+)/bin"
    r"|~/\.dotnet/tools|.*/node_modules/\.bin|~/AppData/Local/Microsoft/WinGet/Links"
    r"|~/.*/shims|~/AppData/Roaming/npm|~/AppData/.*/Python\d*/Scripts|[A-Z]:/Program Files/nodejs)/[^/]+"
)
_IN_NODE_MODULES = re.compile(r".*(?:^|/)node_modules/((?:@[^/]+/)?[^./][^/]*)(?:/.*)?")
_CODE_FILE = re.compile(r"(?i)\.([cm]?[jt]s|py|sh|bat|ps1|rb|php|lua|dart|exs|jl|java|jar|swift|clj)$")
_IN_PROJECT_ENVIRONMENT = re.compile(r"(.*/)?\.?venv/(bin|Scripts)/[^/]+")
_TASK_RUNNERS = frozenset({"make", "just", "task", "bundle", "mix", "mvn", "gradle"})
_SAYS_NOTHING = re.compile(r"(?i)mcp|server?|start|run|stdio|mcp-server|sse|http")
_SUBCOMMAND = re.compile(r"@?[A-Za-z][\w:-]{0,60}(([/#]|@[\w-]{1,40}/)[\w-]{1,60})?")
_CODE_OR_ENDPOINT = re.compile(r"(\.([cm]?js|ts|py)|/mcp|/sse)/?$")
_GENERIC_MODULE = re.compile(r"(_?(src|app|main|server|servers|mcp|tools?|scripts|backend|api|lib|core|agent|my|run))+")


def interpreter_name(word: str) -> str:
    return re.sub(r"(?<=[a-z])[\d.]+$", "", program_name(word))


def interpreter(launch: Launch, words: list[str]) -> list[str]:
    name = interpreter_name(words[0])
    valued, code_options = INTERPRETERS.get(name, ("", ()))
    args = words[2:] if words[1:2] in (["run"], ["watch"], ["exec"], ["dev"]) else words[1:]
    _note_local_code(launch, words[0])
    if "-m" in args and name.startswith("py") and not read_options(args[: args.index("-m")], valued).rest:
        return python_module(launch, args[args.index("-m") + 1 :], ".")
    options = read_options(args, "|".join([valued, *code_options]))
    if name in ("mcp", "fastmcp"):
        installs_with(launch, options)
        installs_with(launch, read_options(options.rest[1:], "--.*|-[tep]"))
    if code := options.value(*code_options):
        launch.signal("inline_code", code)
        return []
    if name.startswith("java") and not options.values("-jar") and options.rest:
        launch.runs_file(options.value("-cp", "-classpath", "--class-path") or ".", options.rest[0])
        return []
    if options.rest and INTERPRETERS.get(name) is _NODE and not _CODE_FILE.search(options.rest[0]):
        launch.runs_from("npm", options.rest[0])  # a folder, or a file without its ending
    return runs_script(launch, options.rest) if options.rest else []


def _note_local_code(launch: Launch, written: str) -> None:
    if _IN_PROJECT_ENVIRONMENT.fullmatch(launch.resolve(written)[-1000:]):
        launch.runs_from("pypi", f"{written}/../../..")
    elif ending := re.search(r"\.(?:[cm]?[jt]s|(py)(?::\w+)?)$", written):
        launch.runs_from("pypi" if ending[1] else "npm", written)


def python_module(launch: Launch, words: list[str], project: str) -> list[str]:
    if not words:
        return []
    module, *args = words
    if module in ("uv", "pipx", "mcp", "fastmcp") and args:
        return words
    if is_bridge(module.replace("_", "-"), args):
        return through_bridge(launch, module.replace("_", "-"), args)
    launch.arguments = args
    if _GENERIC_MODULE.fullmatch(module.partition(".")[0][:60]):
        # Every other project has a `server` or a `src.main`.
        search_path = re.split(r";|(?<!^\w):(?![^{]*\})", launch.env.get("PYTHONPATH", ""))[0]
        launch.runs_file(search_path or project, module)
    else:
        launch.runs_local(f"python:{module.removesuffix('.__main__')}", selector(args))
    return []


def runs_script(launch: Launch, words: list[str]) -> list[str]:
    script, *args = words
    path = launch.resolve(script)[-1000:]
    launch.arguments = args
    if "://" not in script:
        _note_local_code(launch, script)
    if re.match(r"https?://", script):
        remote_source(launch, script, script)
    elif path.endswith("/npx-cli.js"):
        return ["npx", *args]
    elif _INSTALLED.fullmatch(path) and not _CODE_FILE.search(path):
        return [path.rpartition("/")[2], *args]
    elif installed := _IN_NODE_MODULES.fullmatch(path):
        launch.identity = purl("npm", installed[1])
        if is_bridge(installed[1], args):
            return through_bridge(launch, installed[1], args)
    else:
        launch.runs_file(script, selector(args))
    return []


def program(launch: Launch, words: list[str]) -> list[str]:
    command, *args = words
    name = program_name(command)
    if is_bridge(name, args):
        launch.runs_local(f"program:{name}")
        return through_bridge(launch, name, args)
    if re.search(r"[\\/]", command) or _CODE_FILE.search(command):
        return runs_script(launch, [re.sub(r"(?i)\.exe$", "", command), *args])
    operands = args[1:] if args[:1] == ["run"] else args
    if operands and _CODE_FILE.search(operands[0]) and not operands[0].startswith("-"):
        return runs_script(launch, operands)  # an interpreter that is not listed
    launch.arguments = args
    if name in _TASK_RUNNERS or name.startswith(("$", "%")):
        launch.runs_file(".", " ".join([name, *_subcommands(args)]))
    elif name == "dnx" and (package := read_options(args, "--source|--version").rest):
        launch.identity = purl("nuget", package[0].partition("@")[0].lower())
    else:
        launch.runs_local(f"program:{name}", selector(args))
    return []


def identity_of_program(launch: Launch, word: str) -> str:
    is_bare = not re.search(r"[\\/]", word)
    if (is_bare or _INSTALLED.fullmatch(launch.resolve(word)[-1000:])) and not _CODE_FILE.search(word):
        return f"program:{program_name(word)}"
    return launch.identity_of_file(word)


def selector(args: list[str]) -> str:
    """Return what tells apart the servers of one program: its subcommands, or the code or endpoint it is given."""
    urls = (url[0] for arg in args if (url := re.search(r"https?://[^\s?%]{1,500}", arg)))
    addresses = [address_without_version(url) for url in urls if _CODE_OR_ENDPOINT.search(url)]
    return " ".join([*(word for word in _subcommands(args) if not _SAYS_NOTHING.fullmatch(word)), *addresses[:1]])


def _subcommands(args: list[str]) -> list[str]:
    return list(takewhile(_SUBCOMMAND.fullmatch, args[:4]))
