"""Programs that run models on the laptop."""

from scanner.clients.row import SERVER_FILE_KEYS, Client, ConfigFile, InstallSigns, SettingRule
from scanner.files.variables import EnvironmentFile, LaunchdJob, ShellFile, SystemdUnit

# Patterns for the address that a server is told to listen on. One that holds a variable is neither.
_EVERY_INTERFACE = r"(?:https?://)?(?:(?:0\.0\.0\.0|0|\[::\])(?::\d+)?|::|:\d+)/?"
NOT_LOOPBACK = r"(?!(?:https?://)?(?:(?i:localhost)\b|127\.|\[?::1\b)|.*\.sock$)[^$%{`\s]+"
_ANY_ORIGIN = r"(?:[^,]*,)*(?:(?:https?|\*)://)?\*(?:,.*)?"

_SHELL_FILES = (
    *(f"~/.{name}" for name in ("profile", "bash_profile", "bashrc", "zshenv", "zprofile", "zshrc", "cshrc", "tcshrc")),
    *("~/.config/zsh/.zshenv", "~/.config/zsh/.zshrc", "~/.config/fish/config.fish", "/etc/profile.d/*ollama*.sh"),
    *(f"~/Documents/{shell}/Microsoft.PowerShell_profile.ps1" for shell in ("PowerShell", "WindowsPowerShell")),
)
_LAUNCHD_FOLDERS = ("~/Library/LaunchAgents", "/Library/LaunchAgents", "/Library/LaunchDaemons")
_LAUNCHD_JOBS = tuple(f"{folder}/{name}.plist" for folder in _LAUNCHD_FOLDERS for name in ("*[Oo]llama*", "*env*"))

_SESSION_VARIABLES = (
    ConfigFile(
        ("/etc/environment", "~/.config/environment.d/*.conf"), settings=True, shared=True, parser=EnvironmentFile
    ),
    ConfigFile(_LAUNCHD_JOBS, settings=True, shared=True, parser=LaunchdJob),
    ConfigFile(_SHELL_FILES, settings=True, shared=True, parser=ShellFile),
)
_OLLAMA_SERVICE = tuple(
    ConfigFile(paths, settings=True, shared=True, parser=SystemdUnit)
    for paths in (
        ("/usr/lib/systemd/system/ollama.service", "/usr/lib/systemd/user/ollama.service"),
        ("/etc/systemd/system/ollama.service", "~/.config/systemd/user/ollama.service"),
        ("/etc/systemd/system/ollama.service.d/*.conf", "~/.config/systemd/user/ollama.service.d/*.conf"),
    )
)

OLLAMA = Client(
    id="ollama",
    name="Ollama",
    agent_type="model_runner",
    files=(*_OLLAMA_SERVICE, *_SESSION_VARIABLES),
    installed=InstallSigns(programs=("ollama",), apps=("Ollama",), paths=("~/.ollama", "/usr/share/ollama")),
    agent_rules=(
        # A service's address is its own. Anywhere else, one machine's address is where the client connects.
        SettingRule("listens_on_network", "OLLAMA_HOST", NOT_LOOPBACK, only_in="/systemd/system/"),
        SettingRule("listens_on_network", "OLLAMA_HOST", NOT_LOOPBACK, only_in="/systemd/user/"),
        SettingRule(
            "listens_on_network", "OLLAMA_HOST", NOT_LOOPBACK, only_in="/Library/", beside=(("serves", "true"),)
        ),
        *(
            SettingRule("listens_on_network", "OLLAMA_HOST", _EVERY_INTERFACE, only_in=each)
            for each in ("/Library/", "")
        ),
        *(
            SettingRule("any_origin", "OLLAMA_ORIGINS", _ANY_ORIGIN, only_in=each)
            for each in ("/systemd/system/", "/systemd/user/", "/Library/", "")
        ),
    ),
    blind_spots=(
        "The desktop app keeps its switch for network access and its model folder in a database, which is not read.",
        "Variables that were set in Windows' settings, by `launchctl setenv` in a terminal, or in a file that a "
        "service or a shell loads in turn, are not seen.",
    ),
)

LM_STUDIO_HOMES = ("~/.lmstudio", "~/.cache/lm-studio")
LM_STUDIO = Client(
    id="lm-studio",
    name="LM Studio",
    agent_type="model_runner",
    files=(
        ConfigFile(tuple(f"{home}/mcp.json" for home in LM_STUDIO_HOMES), servers=SERVER_FILE_KEYS),
        ConfigFile(tuple(f"{home}/.internal/http-server-config.json" for home in LM_STUDIO_HOMES), settings=True),
    ),
    installed=InstallSigns(apps=("LM Studio",), paths=(*LM_STUDIO_HOMES, "~/.lmstudio-home-pointer")),
    agent_rules=(
        SettingRule("listens_on_network", "networkInterface", NOT_LOOPBACK),
        SettingRule("any_origin", "cors"),
    ),
    blind_spots=(
        "Its settings say how its server would listen, not whether it is running or asks for a token.",
        "If its home folder was moved, its models are found there, but not its MCP servers or server settings.",
    ),
)

JAN_FOLDERS = ("APP/Jan/data", "LOCAL/Jan/data", "~/.var/app/ai.jan.Jan/data/Jan/data")
JAN = Client(
    id="jan",
    name="Jan",
    agent_type="model_runner",
    files=(ConfigFile(tuple(f"{folder}/mcp_config.json" for folder in JAN_FOLDERS), servers=SERVER_FILE_KEYS),),
    installed=InstallSigns(apps=("Jan",), paths=JAN_FOLDERS),
    entry_rules=(SettingRule("disabled", "active", "false"),),
    blind_spots=(
        "The address of its API server, and whether it approves every MCP tool, are not read.",
        "If its data folder was moved, its models are found there, but not its MCP servers.",
    ),
)

GPT4ALL = Client(
    id="gpt4all",
    name="GPT4All",
    agent_type="model_runner",
    installed=InstallSigns(apps=("GPT4All",), paths=("LOCAL/nomic.ai/GPT4All", "~/gpt4all/bin")),
)

_FLAGS = ("Its address and its models are chosen on the command line, which files do not show.",)
LLAMA_CPP = Client(
    id="llama-cpp",
    name="llama.cpp",
    agent_type="model_runner",
    files=_SESSION_VARIABLES,
    installed=InstallSigns(programs=("llama-server", "llama-cli")),
    agent_rules=(SettingRule("listens_on_network", "LLAMA_ARG_HOST", NOT_LOOPBACK),),
    blind_spots=_FLAGS,
)

RUNNERS = (
    OLLAMA,
    LM_STUDIO,
    JAN,
    GPT4ALL,
    LLAMA_CPP,
    *(
        Client(id=key, name=name, agent_type="model_runner", installed=installed, blind_spots=_FLAGS)
        for key, name, installed in (
            ("koboldcpp", "KoboldCpp", InstallSigns(programs=("koboldcpp",))),
            ("localai", "LocalAI", InstallSigns(programs=("local-ai",))),
            ("mlx-lm", "MLX LM", InstallSigns(programs=("mlx_lm.server",), pypi=("mlx-lm",))),
            ("vllm", "vLLM", InstallSigns(programs=("vllm",), pypi=("vllm",))),
        )
    ),
)
