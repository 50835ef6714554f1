"""Places that several clients read."""

from scanner.clients.row import Memory, SettingRule

SHARED_SKILLS = ("~/.agents/skills", "./.agents/skills")
CLAUDE_SKILLS = ("~/.claude/skills", "./.claude/skills")

AGENTS_MD = Memory("shared", "agents-md", ("./AGENTS.md",))

# A pattern for a model's address, in a client that serves many vendors' models.
NOT_A_VENDOR = (
    r"(?!https://(?:openrouter\.ai|generativelanguage\.googleapis\.com|dashscope(?:-intl)?\.aliyuncs\.com|"
    r"(?:api|codestral)\.(?:(?:openai|anthropic|deepseek|groq|kimi)\.com|(?:mistral|moonshot|x|z)\.ai))(?:/|$))"
    r"https?://.+"
)
# A pattern for an item of a list of tools: neither a wildcard nor a switch.
ONE_TOOL = r"(?!true$|false$)[^*]+"
DISABLED_TOOLS = SettingRule("disabled_tools", "disabledTools", ONE_TOOL)

_ONE_MCP_TOOL = r"mcp__{server}__([\w.-]+)"
_SOME_MCP_TOOLS = r"mcp__{server}__(?!\*$)([\w.*-]+)"
_WHOLE_SERVER = r"mcp__{server}(?:__\*)?"
_EVERY_SERVER = r"(?:mcp__)?\*"
_TAKEN_BACK = tuple(
    (key, pattern) for key in ("permissions.deny", "permissions.ask") for pattern in (_WHOLE_SERVER, _EVERY_SERVER)
)
# For clients that name a tool `mcp__SERVER__TOOL` in lists of permissions.
TOOL_PERMISSIONS = (
    SettingRule("approved_tools", "permissions.allow", _SOME_MCP_TOOLS, unless=_TAKEN_BACK),
    SettingRule("asked_tools", "permissions.ask", _ONE_MCP_TOOL),
    SettingRule("disabled_tools", "permissions.deny", _ONE_MCP_TOOL),
    *(
        SettingRule("disabled_tools", "permissions.deny", pattern, gives="*")
        for pattern in (_WHOLE_SERVER, _EVERY_SERVER)
    ),
)


def only_tools(key: str) -> SettingRule:
    return SettingRule("only_tools", key, "(?!true$|false$).+")


_EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf", "Devin", "Kiro", "Antigravity", "Trae")
_EDITOR_FOLDERS = (*(f"APP/{editor}/User" for editor in _EDITORS), "~/.vscode-server/data/User")


def in_any_editor(path: str) -> tuple[str, ...]:
    """Return a path in the user folder of VS Code and of each fork, for a client that is an extension."""
    return tuple(f"{folder}/{path}" for folder in _EDITOR_FOLDERS)


def in_home_and_project(*paths: str) -> tuple[str, ...]:
    return tuple(f"{start}/{path}" for start in "~." for path in paths)


def in_dot_config(*paths: str) -> tuple[str, ...]:
    """Return paths in `~/.config`, for a client that keeps to Linux's folder on every system."""
    return tuple(f"{start}/{path}" for start in ("~/.config", "$XDG_CONFIG_HOME") for path in paths)
