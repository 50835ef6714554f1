"""The shape of a row in `scanner.enforcement.clients`: all that enforcement knows about one client."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from scanner.enforcement.additions import Addition, Keys, list_item
from scanner.enforcement.names import literal_names

if TYPE_CHECKING:
    from scanner.enforcement.environment import PolicyEnvironment
    from scanner.enforcement.guardrails.planner import GuardrailPlanner
    from scanner.enforcement.rules import EnforcementRule
    from scanner.enforcement.targets import RuleTarget
    from scanner.report import Tool

# The top-level keys that registering the hook adds to. A scan takes whatever else we add for a block.
HOOK_KEYS = ("hooks", "features")
HOOK_TIMEOUT_SECONDS = 5


class ManagedFile(NamedTuple):
    """A file of settings that only an administrator may write, and that outranks the user's."""

    # Beneath the root.
    path: str
    # A drop-in that is wholly ours. Any other file is the company's, and we only add to it.
    own: bool = False
    # What a map holds when we are the ones who make it, by its keys.
    seeds: tuple[tuple[Keys, Any], ...] = ()
    # A top-level key whose value may be JSON inside a string.
    embedded: str = ""
    # The size beyond which its client rejects it, if there is one.
    max_bytes: int | None = None

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


def in_system_folders(folders: tuple[str, str, str], name: str, **details: Any) -> dict[str, ManagedFile]:
    """Place a file on each system, given its folder in /etc, in Application Support, and from Windows' drive."""
    linux, macos, windows = folders
    paths = {"linux": f"etc/{linux}", "macos": f"Library/Application Support/{macos}", "windows": windows}
    return {os: ManagedFile(f"{folder}/{name}", **details) for os, folder in paths.items()}


class Block(NamedTuple):
    """How a client blocks one type of tool."""

    # A sentence for the console and the laptop's user.
    detail: str
    # What to add to the managed file, given a name of the tool. Without it, the hook refuses the tool's calls.
    additions: Callable[[Any], Iterable[Addition]] | None = None
    # The file that it goes into, by operating system, if that is not the client's usual one.
    file: Mapping[str, ManagedFile] | None = None


BLOCK_BY_HOOK = Block("A managed hook refuses its tool calls. Its process still starts.")
ON_THE_DENY_LIST = "It is on the deny list in the client's managed settings, so it does not start."
SWITCHED_OFF = "The client's managed settings switch it off."
NO_PYTHON = "The hook needs a Python that every user may start, at a plain path."
STOPS_APPROVED = (
    " An approved tool that the list cannot name is stopped too, since going without the list would lift it for the "
    "laptop's other users."
)
HOOKS_ARE_OFF = "The company's managed settings switch hooks off."


class Guardrail(NamedTuple):
    """How a client applies one guardrail."""

    # A sentence for the console: how it is enforced or, without `plan`, why it cannot be.
    detail: str
    # Completes a rule that has only `detail` and the client's file. It may change either, or give up the file.
    plan: Callable[[EnforcementRule, GuardrailPlanner], EnforcementRule] | None = None
    # As the client's own `override`, which is asked first.
    override: Callable[[EnforcementRule, dict[str, Any], PolicyEnvironment], str] = lambda *_: ""
    # The file that it goes into, by operating system, if that is not the one that takes blocks of servers.
    file: Mapping[str, ManagedFile] | None = None
    # A file of its own that its backstops go into, by operating system.
    backstop_file: Mapping[str, ManagedFile] | None = None
    # Those who have the client although no tool shows it, as with a browser. It is given the client's id.
    users: Callable[[PolicyEnvironment, str], Iterable[str]] = lambda environment, client: ()
    # Whether a device manager's policy applies it for a user, where there is no file to write.
    is_in_device_policy: Callable[[RuleTarget, GuardrailPlanner], bool] = lambda *_: False


def command_hook(event: str, matcher: str, command: str, timeout: int = HOOK_TIMEOUT_SECONDS) -> Addition:
    """Register a hook in Claude Code's form, which other clients have adopted."""
    hooks = [{"type": "command", "command": command, "timeout": timeout}]
    return list_item(f"hooks.{event}", {"matcher": matcher, "hooks": hooks})


def permission_denial(message: str) -> dict[str, Any]:
    return {"permissionDecision": "deny", "permissionDecisionReason": message}


def _pre_tool_use_denial(message: str) -> dict[str, Any]:
    """Refuse a call in Claude Code's form. The reason goes to the model, so the person gets the message apart."""
    output = {"hookEventName": "PreToolUse", **permission_denial(message)}
    return {"systemMessage": message, "hookSpecificOutput": output}


class HookRule(NamedTuple):
    """What the hook answers for one tool in one client.

    An allow grants nothing: it names a server, so that its calls are not taken for those of one named alike.
    """

    client: str
    # A type of tool, or one of the kinds in `scanner.enforcement.hook`.
    kind: str
    # The server's, skill's or subagent's name, as the client knows it. For a notice, the home of its user.
    name: str
    action: str
    message: str
    # With `*` for any text: an approved server's command or address, or the folder that a notice is for. For unknown
    # servers in a client whose calls name none, how the name of any server's tool starts.
    pattern: str = ""


class HookProtocol(NamedTuple):
    """How a client starts our hook, and which answers it understands."""

    # What to add to the managed file, given the hook's command.
    registration: Callable[[str], Iterable[Addition]] = lambda command: ()
    # The answer that refuses a call, given the message.
    denial: Callable[[str], dict[str, Any]] = _pre_tool_use_denial
    # The types of tool that it can show a warning for, without deciding the call.
    warns: tuple[str, ...] = ()
    # What to add so that it can show a notice when a session starts, given its command.
    at_start: Callable[[str], Addition] | None = None
    # How the names of a server's tools start, given the server's name. For calls that do not name the server.
    tool_prefixes: Callable[[str], list[str]] = lambda server: []
    # Set if one server's prefix can start another's, as `mail` does `mail__eu`: the character that follows it.
    ambiguous_before: str = ""


class DevicePolicy(NamedTuple):
    """Where a device manager sets a client's policy."""

    # The domain of a macOS profile.
    macos_domain: str = ""
    # The key beneath HKLM\SOFTWARE\Policies.
    registry_key: str = ""
    # Whether that policy blocks an extension, given the policy, the extension's id and the operating system.
    blocks_extension: Callable[[dict[str, Any], str, str], bool] = lambda policy, name, os: False


class EnforcedClient(NamedTuple):
    """What an administrator can enforce in one client, and how. The defaults enforce nothing."""

    # As in `scanner.clients`, or that of a browser in `scanner.finders.extensions.hosts`.
    id: str
    # The file that rules go into, by operating system.
    file: Mapping[str, ManagedFile] = {}
    # By type of tool: `mcp_server`, `skill`, `subagent`, `plugin`, `ide_extension` or `browser_extension`.
    blocks: Mapping[str, Block] = {}
    # For a server whose name will not do. Its `additions` are given `RuleTarget.launch`.
    block_by_launch: Block | None = None
    hook: HookProtocol = HookProtocol()
    # By name: a type of tool that is kept to what is approved, or a safe setting.
    guardrails: Mapping[str, Guardrail] = {}
    # Why it cannot block a type of tool or apply a guardrail, by that type or name. `*` stands for the rest.
    limits: Mapping[str, str] = {}
    # Whether the company's own policy does what a block or a guardrail that we cannot write asks for.
    is_stopped_by_company: Callable[[RuleTarget, PolicyEnvironment], bool] = lambda *_: False
    # What else a rule in `file` takes from the laptop's user, as whole sentences.
    side_effect: str = ""
    # The client whose file takes its rules, for all but extensions of the editor.
    shares_file_of: EnforcedClient | None = None

    # What it calls a server, skill or subagent. Nothing, if no rule could name that tool alone.
    names: Callable[[Tool, str, PolicyEnvironment], Iterable[str]] = literal_names
    # Two names with one spelling are the same to a rule.
    spelling: Callable[[str], str] = str.lower
    # A pattern for an extension's identity. Its groups, joined by dots, are the id that a policy takes.
    extension_id: str = ""

    # Why no rule may be written on this laptop, if anything is in the way.
    obstacle: Callable[[PolicyEnvironment], str] = lambda environment: ""
    # Additions that close a way round a block, which holds without them. It is given the tools to spare.
    backstops: Callable[
        [EnforcementRule, list[RuleTarget], PolicyEnvironment], Iterable[tuple[ManagedFile, Addition]]
    ] = lambda rule, spared, environment: ()
    # A second file that backstops go into, by operating system.
    backstop_file: Mapping[str, ManagedFile] = {}
    # Why a rule is void although its file, whose settings are given, holds it. Empty if nothing outranks it.
    override: Callable[[EnforcementRule, dict[str, Any], PolicyEnvironment], str] = lambda *_: ""
    device_policy: DevicePolicy = DevicePolicy()

    def guardrail_file(self, name: str, os: str) -> ManagedFile | None:
        """Return the file that a guardrail goes into, or None if the client cannot apply it on this system."""
        guardrail = self.guardrails.get(name)
        if guardrail is None or guardrail.plan is None:
            return None
        return (self.file_owner(name).file if guardrail.file is None else guardrail.file).get(os)

    def rule_file(self, tool_type: str, os: str) -> ManagedFile | None:
        """Return the file that takes the rules for a type of tool, or None if there is none on this system."""
        block = self.blocks.get(tool_type)
        return (block.file if block and block.file else self.file_owner(tool_type).file).get(os)

    def limit(self, name: str) -> str:
        return self.limits.get(name) or self.limits.get("*", "")

    def file_owner(self, kind: str) -> EnforcedClient:
        """Return the client whose managed file takes this client's rules for a kind of tool."""
        return self.shares_file_of if self.shares_file_of and kind != "ide_extension" else self
