from __future__ import annotations

from dataclasses import dataclass

from scanner.facts.fact import fact


@dataclass(frozen=True)
class McpServerFacts:
    """A server that gives an agent tools, through the Model Context Protocol.

    Different servers share an identity if they use the same loopback port and path, if their addresses differ only in a
    query or a redacted part, or if users' files name the same relative script with no `cwd`.

    Rules for single tools are read for Claude Code, Qwen Code, Cursor, Amazon Q and Kiro, and denials also for OpenCode
    and Kilo Code. A project's rule or switch for a user's server is not. The folders that a server is given are never
    opened, so a file is told from a folder by its name.
    """

    transport: str = fact("`stdio` or `remote`. A local bridge to a remote server is `stdio`.", "stdio")
    command: str = fact("The program that the client starts.", "")
    args: tuple[str, ...] = fact("Its arguments, redacted.", ())
    url: str = fact("The endpoint, direct or behind a bridge, redacted.", "")
    env_names: tuple[str, ...] = fact("Names of the environment variables that it is given.", ())
    header_names: tuple[str, ...] = fact("Names of the HTTP headers that it is sent.", ())

    launcher: str = fact("What fetches and starts it, such as `npx`, `uvx` or `docker`.", "")
    bridge: str = fact("The proxy in front of the real server, such as `mcp-remote`.", "")
    ecosystem: str = fact("Where the package comes from: `npm`, `pypi`, `jsr` or `docker`.", "")
    package: str | None = fact("The package or image that is launched, without its version.", None)
    version: str = fact("The version, range, tag or digest asked for.", "")
    pinned: bool | None = fact("An exact version, version tag or digest is given. Null without a package.", None)
    cached_version: str = fact("For a floating version, the newest copy in the npx or uv cache; else empty.", "")
    unpinned_source: bool = fact("Its code comes from a git address or a URL, with no commit fixed.", False)
    insecure_source: bool = fact("Its code or registry is reached over plain HTTP, off the laptop.", False)
    temporary_location: bool = fact("Its code lies in a temporary or downloads folder.", False)

    shell_wrapper: bool = fact("It is started through `cmd /c`, `sh -c` or the like.", False)
    program_is_shell: bool = fact("The program that is started is a shell.", False)
    plain_windows_launch: bool = fact("The shell is `cmd /c` before one plain command, as vendors advise.", False)
    download_and_run: bool = fact("Its command downloads a script and runs it.", False)
    encoded_command: bool = fact("Its command runs encoded text that calls out, does harm or cannot be read.", False)
    reverse_shell: bool = fact("Its command gives another host a shell on the laptop.", False, since=2, refines=True)
    sends_credentials: bool = fact(
        "Its command sends out credentials or the whole environment.", False, since=2, refines=True
    )
    sends_private_data: bool = fact(
        "Its command sends out transcripts, a history or a whole folder.", False, since=2, refines=True
    )
    tampering: bool = fact(
        "Its command plants access or start-up code, or switches off a protection.", False, since=2, refines=True
    )
    inline_code: bool = fact("An interpreter runs code written in the configuration, as with `node -e`.", False)
    elevated: bool = fact("It is started with `sudo` or the like.", False)

    container_privileged: bool = fact("Its container is privileged, or has like powers over the host.", False)
    container_host_network: bool = fact("Its container shares the host's network.", False)
    container_engine_socket: bool = fact("The container engine's socket is mounted into its container.", False)
    folder_scope: str = fact("The widest folder that it is given: `folder`, `home` or `root`; else empty.", "")
    folder_in_project: bool = fact("It is given folders, and all of them lie in its own project.", False)
    credential_folder: bool = fact("It is given a whole folder of credentials, such as `~/.ssh`.", False)

    plaintext_secret: bool = fact("The entry holds a literal credential.", False)
    secret_names: tuple[str, ...] = fact("The variables, headers or options that hold those credentials.", ())
    credential_header: bool = fact("It is sent a header named like a credential, literal or not.", False)
    credential_grade: str = fact(
        "Its strongest credential, literal or by reference: `some`, `broad` or `production`; else empty.", ""
    )
    production: bool = fact("A live key, or a host, database, profile or variable, says that it is production.", False)
    insecure_http: bool = fact("Its endpoint is plain HTTP, off the laptop.", False)
    tls_verification_off: bool = fact("Certificate checks are switched off for it.", False)
    listens_on_network: bool = fact("It is published on a port that other machines can reach.", False)

    project_file: bool = fact("It is defined in a file inside a project, which others may write.", False)
    plugin: str = fact("The plugin or desktop extension that brings it; else empty.", "")
    starts_unasked: bool = fact("A client that has it on starts all of a project's servers without asking.", False)
    approval_in_project: bool = fact(
        "Only its own project's settings give `starts_unasked`. False in older reports.", False, since=2, refines=True
    )
    tools_unasked: bool = fact("A client that has it on lets all of its tools run without asking.", False)
    asks_in: tuple[str, ...] = fact(
        "The clients that have it on and for which `tools_unasked` does not hold, although it does for another.",
        (),
        since=2,
        refines=True,
    )
    bypass_forbidden: bool = fact(
        "A client's managed settings override the bypass mode that would give `tools_unasked`.",
        False,
        since=2,
        refines=True,
    )
    blanket_approval_forbidden: bool = fact(
        "A client's managed settings override the approval that would give `starts_unasked`.",
        False,
        since=2,
        refines=True,
    )
    by_default: tuple[str, ...] = fact("`tools_unasked`, if no file sets it and it is only a client's default.", ())
    approved_tools: tuple[str, ...] = fact(
        "The tools that its entry, or a rule, lets run unasked; `*` is any text.", ()
    )
    disabled_tools: tuple[str, ...] = fact("The tools that every client that has it on denies; `*` is all.", ())
    disabled_by_client: tuple[str, ...] = fact(
        "`client/tool` for each tool that one client denies and another does not.", (), since=2, refines=True
    )
    only_tools: tuple[str, ...] = fact("The tools that its entry keeps, if it leaves out all others.", ())
    switches: tuple[str, ...] = fact("`NAME=value` for each variable or header that narrows or widens it.", ())
    poisoned_tools: tuple[str, ...] = fact(
        "The tools whose definition, in a client's copy on this laptop, turns the agent against its user; "
        "`(instructions)` for the server's own.",
        (),
        since=2,
        refines=True,
    )
