from scanner.clients.conventions import AGENTS_MD, NOT_A_VENDOR, SHARED_SKILLS, in_dot_config, only_tools
from scanner.clients.row import Client, ConfigFile, InstallSigns, Memory, SettingRule


def _user(name: str) -> tuple[str, ...]:
    return *in_dot_config(f"goose/{name}"), f"APP/Block/goose/config/{name}", f"$GOOSE_PATH_ROOT/config/{name}"


def _allows(fact: str, tool: str) -> SettingRule:
    return SettingRule(fact, "user.always_allow", f"(?:developer__)?(?:{tool})", unless=(("GOOSE_MODE", "chat"),))


GOOSE = Client(
    id="goose",
    name="Goose",
    files=(
        ConfigFile(_user("permission.yaml"), settings=True),
        ConfigFile(_user("config.yaml"), servers=("extensions",), settings=True, server_lists=True),
    ),
    # A database migration tool is also called `goose`.
    installed=InstallSigns(apps=("Goose",), paths=("~/.local/share/goose/sessions",)),
    skills=(*_user("skills"), *in_dot_config("agents/skills"), "./.goose/skills", *SHARED_SKILLS),
    inner_skills=".+",
    memory=(
        Memory("goose", "user-instructions", _user(".goosehints")),
        Memory("goose", "project-instructions", ("./.goosehints",)),
        Memory("goose", "memory", (*_user("memory/*.txt"), "./.goose/memory/*.txt"), agent_written=True),
        AGENTS_MD,
    ),
    blind_spots=("GOOSE_MODE in the environment overrules the file.", "A recipe can bring servers of its own."),
    credentials_in="(?!extensions$).*",
    agent_rules=(
        SettingRule("approval_mode", "GOOSE_MODE", ".+"),
        SettingRule("approval_off", "GOOSE_MODE", "(?i)auto", default="auto"),
        _allows("shell_unasked", "shell"),
        _allows("edits_unasked", "text_editor|edit|write"),
        *(
            SettingRule("model_endpoint", f"{name.upper()}_HOST", NOT_A_VENDOR, beside=(("GOOSE_PROVIDER", name),))
            for name in ("openai", "anthropic", "ollama", "litellm")
        ),
    ),
    entry_rules=(only_tools("available_tools"),),
)
