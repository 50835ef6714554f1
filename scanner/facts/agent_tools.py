from __future__ import annotations

from dataclasses import dataclass

from scanner.facts.content import ContentFacts
from scanner.facts.fact import fact


@dataclass(frozen=True)
class AgentToolFacts(ContentFacts):
    """A hook, a subagent, a command or a plugin.

    Its identity is one of these:

    - `hook:EVENT#WHAT`, such as `hook:Stop#bin/lint.sh`, `hook:Stop#remote:audit.corp.test/in` or
      `hook:Stop#mcp_tool:db/log`. A long command or a prompt is `#inline:`, `#prompt:` or `#agent:` with a digest.
    - `subagent:tester`, or `command:git:ship` for `commands/git/ship.md`.
    - `plugin:NAME@SOURCE`, where the source is a marketplace, a repository, a registry, the client or `local`. A
      marketplace chooses its own name, so `origin` is what says where the code came from.

    A plugin's parts are tools of their own, such as `command:review@acme/ship`, and are off when it is off. A server
    that runs the plugin's own code is `plugin:NAME@SOURCE#KEY`.

    Local scripts that a hook runs, and those that they name in turn, are examined with it. Compiled programs, a
    plugin's instruction files and language servers, and OpenCode's packages are not, though programs get a digest.
    Codex's trust in a hook is not checked, and an uninstalled Cursor plugin is listed until Cursor deletes its
    copy.
    """

    tool_type: str = fact("`hook`, `subagent`, `command` or `plugin`.", "")
    digest: str = fact("SHA-256 of its redacted content, where it has any.", "")
    project_file: bool = fact("It is defined in a file inside a project, which others may write.", False)
    plugin: str = fact("The plugin that brings it; else empty.", "")

    event: str = fact("What sets a hook off, in its client's word: an event, or a setting such as `statusLine`.", "")
    matcher: str = fact("The tools or files that a hook is for; empty for all.", "")
    hook_type: str = fact("`command`, `http`, `mcp_tool`, `prompt`, `agent`, or `script` for a file that is one.", "")
    command: str = fact("A hook's command line, redacted, with `~` for the home and `.` for the project.", "")
    url: str = fact("The address that an `http` hook posts to, redacted.", "")
    managed: bool = fact("A hook is in a system file, which only an administrator can write.", False)
    managed_hooks_only: bool = fact(
        "A hook is off in a client whose managed settings let only managed hooks run.", False, since=2, refines=True
    )
    sends_input: bool = fact("A hook sends out what it is given, such as prompts; `sends_data_out` holds too.", False)
    destinations: tuple[str, ...] = fact("The hosts that it sends that to, where its text names them.", ())
    insecure_http: bool = fact("It sends that over plain HTTP.", False)
    approves_tool_calls: bool = fact("A hook approves every tool call that its matcher selects.", False)

    scripts: tuple[str, ...] = fact("The local scripts that it runs and that were read; `digest` covers them.", ())
    entry_digest: str = fact(
        "A digest of its own text or entry, redacted, with a hook's `env`, `headers`, `input` and `if`.", "", since=2
    )
    script_digests: tuple[str, ...] = fact(
        "`DIGEST PATH` for each script or program that it runs, and each script that those name in turn.", (), since=2
    )
    unread_scripts: tuple[str, ...] = fact("The files that it runs and that were not found or not read.", (), since=2)
    temporary_location: bool = fact("It runs code that lies in a temporary or downloads folder.", False)
    packages: tuple[str, ...] = fact("The packages that it fetches and runs, as purls with any version asked for.", ())
    floating_packages: tuple[str, ...] = fact("Packages and repositories that it runs at no fixed version.", ())

    tools: tuple[str, ...] = fact("The tools that a subagent or command is limited to; empty if it names none.", ())
    approved_tools: tuple[str, ...] = fact("The tools that it may use without asking.", ())
    shell_unasked: bool = fact("It lets the agent run any shell command without asking.", False)
    approval_mode: str = fact("A subagent's own approval mode, in its client's word; else empty.", "")
    approval_off: bool = fact("A subagent is set never to ask before it acts.", False)
    sandbox_off: bool = fact("A subagent removes its client's sandbox.", False)
    inline_commands: bool = fact(
        "A command holds shell commands that run as it is called, before the agent reads it.", False
    )

    version: str = fact("A plugin's version.", "")
    origin: str = fact("Where a plugin was installed from: a repository, a package or an address, redacted.", "")
    side_loaded: bool = fact("A plugin comes from a local folder or file, not a marketplace or a repository.", False)
    insecure_source: bool = fact("A plugin or its marketplace is fetched over plain HTTP, off the laptop.", False)
    updates_itself: bool = fact("A plugin takes new versions from a third party without being asked.", False)
    brings: tuple[str, ...] = fact("What a plugin holds: `servers`, `hooks`, `skills`, `subagents`, `commands`.", ())
