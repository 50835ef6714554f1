"""Cursor, which has no deny list, so our hook refuses a blocked server's calls."""

from scanner.enforcement.additions import list_item
from scanner.enforcement.guardrails import safe_settings
from scanner.enforcement.row import BLOCK_BY_HOOK, HOOK_TIMEOUT_SECONDS, EnforcedClient, HookProtocol, in_system_folders
from scanner.enforcement.servers import by_hook

CURSOR = EnforcedClient(
    "cursor",
    file=in_system_folders(("cursor", "Cursor", "ProgramData/Cursor"), "hooks.json", seeds=(((), {"version": 1}),)),
    blocks={"mcp_server": BLOCK_BY_HOOK},
    guardrails={"mcp_server": by_hook.CURSOR, **safe_settings.CURSOR},
    hook=HookProtocol(
        registration=lambda command: [
            list_item("hooks.beforeMCPExecution", {"command": command, "timeout": HOOK_TIMEOUT_SECONDS})
        ],
        denial=lambda message: {"permission": "deny", "user_message": message, "agent_message": message},
    ),
)
