"""Takes a command apart, layer by layer, until the server is left."""

from __future__ import annotations

import re
from collections.abc import Callable

from scanner.flows import flows_in_command
from scanner.launch import containers, programs, runners, shells
from scanner.launch.bridges import is_bridge
from scanner.launch.launch import Launch
from scanner.launch.packages import remote_source
from scanner.launch.runners import fetches_with_mise, mise_exec
from scanner.launch.signals import note_signals
from scanner.launch.words import as_script, join_script
from scanner.normalise.paths import Paths, is_temporary, program_name

_MAX_LAYERS = 16

_Reader = Callable[[Launch, list[str]], list[str]]
_READERS: dict[str, _Reader] = {
    **dict.fromkeys(programs.INTERPRETERS, programs.interpreter),
    **dict.fromkeys(shells.WRAPPERS, shells.wrapper),
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh", "nu"), shells.posix_shell),
    **dict.fromkeys(("$shell", "${shell}"), shells.posix_shell),
    **dict.fromkeys(("cmd", "%comspec%"), shells.cmd),
    **dict.fromkeys(("powershell", "pwsh"), shells.powershell),
    **dict.fromkeys(("npx", "bunx", "pnpx"), runners.npx),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), runners.node_manager),
    **dict.fromkeys(("uv", "poetry", "pdm", "pipenv", "hatch", "pixi", "conda", "rye"), runners.python_manager),
    **dict.fromkeys(("go", "cargo", "dotnet"), runners.project_builder),
    **dict.fromkeys(("docker", "podman", "nerdctl", "docker-compose", "podman-compose"), containers.container_engine),
    "uvx": runners.uvx,
    "pipx": runners.pipx,
    "deno": runners.deno,
    "ssh": containers.ssh,
}
# Version and secret managers, which run what follows their `--` or their own arguments.
_MANAGER = re.compile(
    r"program:(mise|rtx|asdf|nvm|fnm|volta|nodenv|pyenv|devbox|flox|direnv|op|doppler|infisical|aws-vault|chamber|"
    r"bws|dotenvx?|dotenv-cli|env-cmd|envmcp)"
)
_FETCHER = re.compile(r"npx|bunx|pnpx|uvx|pipx|docker|podman|mcp-remote|mcp-proxy|supergateway")
_ENVIRONMENT_OR_ABSOLUTE = re.compile(r"[/~$%]|[A-Za-z]:|(.*/)?(node_modules|\.?venv)/")
_SURELY_A_LAUNCHER = re.compile(r"npx|bunx|pnpx|uvx|pipx|uv|node|python3?|deno|bun|docker|podman")


def unwrap(words: list[str], cwd: str, env: dict[str, str], paths: Paths) -> Launch:
    """Work out what a command starts, through its shells, launchers, containers and bridges."""
    launch = Launch(paths, cwd, env)
    is_script_without_shell = words[0] in ("cd", "source", "export", "curl", "wget")
    command = shells.server_command(launch, join_script(words)) if is_script_without_shell else words
    for _ in range(_MAX_LAYERS):
        command = shells.take_assignments(launch, command)
        if not command or re.match(r"[$<]\(.*\)$|`", command[0][:5000]):
            break
        if _is_look_alike(launch, command[0]):
            launch.runs_behind(launch.identity_of_file(command[0]))
        command = _reader(command)(launch, command)
    note_signals(launch, words)
    _name_by_download(launch, words)
    if not launch.identity.partition(":")[2]:
        launch.identity = launch.identity_of_text(words)
    elif launch.wrapper not in ("", launch.identity) and not _is_only_preparation(launch):
        launch.identity = f"{launch.wrapper}#{launch.identity}"
    return launch


def _is_only_preparation(launch: Launch) -> bool:
    """Tell whether a script only builds the local code that it starts, or downloads the code that names it."""
    return launch.wrapper.startswith("inline:") and launch.identity.startswith(("local:", "url:"))


def _is_look_alike(launch: Launch, word: str) -> bool:
    """Tell whether a launcher's name is on a file in the project or a temporary folder, where it proves nothing."""
    if not re.search(r"[\\/]", word) or not _FETCHER.fullmatch(program_name(word)):
        return False
    path = launch.paths.resolve(word, ".")
    return is_temporary(path) or not _ENVIRONMENT_OR_ABSOLUTE.match(path)


def _reader(words: list[str]) -> _Reader:
    name = programs.interpreter_name(words[0])
    is_own_script = re.match(r"\.[\\/][^\\/]+$|.*\.(bat|cmd)$", words[0]) and name in ("start", "mcp", "env", "exec")
    is_own_program = name in ("mcp", "fastmcp") and words[1:2] not in (["run"], ["dev"])
    if name in _READERS and not is_own_script and not is_own_program:
        return _READERS[name]
    return _wrapper_or_program


def _wrapper_or_program(launch: Launch, words: list[str]) -> list[str]:
    """Read an unknown program. Not all wrappers can be listed, but a launcher as an argument gives one away."""
    if is_bridge(program_name(words[0]), words[1:]):
        return programs.program(launch, words)
    wrapper = programs.identity_of_program(launch, words[0])
    if wrapper in ("program:mise", "program:rtx") and fetches_with_mise(words[1:]):
        return mise_exec(launch, words[1:])
    is_manager = _MANAGER.fullmatch(wrapper)
    if is_manager and "--" in words[:-1]:
        return words[words.index("--") + 1 :]
    for index in range(1, len(words) - 1):
        is_option_value = re.fullmatch(r"(?!(--|-c|--command)$)-[^=]*", words[index - 1])
        if _SURELY_A_LAUNCHER.fullmatch(program_name(words[index])) and not is_option_value:
            if not is_manager:
                launch.runs_behind(wrapper)
            return words[index:]
    return programs.program(launch, words)


def _name_by_download(launch: Launch, words: list[str]) -> None:
    url = re.search(r"https?://[^\s\"'|;&)]+", " ".join(words))
    if url and any(flow.fact == "download_and_run" for flow in flows_in_command(as_script(words))):
        identity = launch.identity
        remote_source(launch, url[0], url[0])
        launch.identity = identity if identity.startswith(("pkg:", "remote:")) else launch.identity
