"""What the scanner can say about a tool.

This is the one definition: the server's validation, the types that policies are checked against, the OpenAPI schema
and the manual's table all follow from it. A fact is never renamed or retyped, and its default is the harmless value.
Facts hold nothing that is local to a laptop, so that laptops set up alike share one configuration.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

FACTS_REVISION = 1


def fact(meaning: str, default: object, *, since: int = 1) -> Any:
    """`since` is the revision that added the fact; older scanners leave policies that read it unknown."""
    return field(default=default, metadata={"meaning": meaning, "since": since})


@dataclass(frozen=True)
class McpServerFacts:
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
    unpinned_source: bool = fact("Its code comes from a git address or a URL, with no commit fixed.", False)
    insecure_source: bool = fact("Its code or registry is reached over plain HTTP, off the laptop.", False)
    temporary_location: bool = fact("Its code lies in a temporary or downloads folder.", False)

    shell_wrapper: bool = fact("It is started through `cmd /c`, `sh -c` or the like.", False)
    program_is_shell: bool = fact("The program that is started is a shell.", False)
    plain_windows_launch: bool = fact("The shell is `cmd /c` before one plain command, as vendors advise.", False)
    download_and_run: bool = fact("Its command downloads a script and runs it.", False)
    encoded_command: bool = fact("Its command decodes hidden text and runs it.", False)
    inline_code: bool = fact("An interpreter runs code written in the configuration, as with `node -e`.", False)
    elevated: bool = fact("It is started with `sudo` or the like.", False)

    container_privileged: bool = fact("Its container is privileged, or has like powers over the host.", False)
    container_host_network: bool = fact("Its container shares the host's network.", False)
    container_engine_socket: bool = fact("The container engine's socket is mounted into its container.", False)
    folder_scope: str = fact("The widest folder that it is given: `folder`, `home` or `root`; else empty.", "")
    credential_folder: bool = fact("It is given a whole folder of credentials, such as `~/.ssh`.", False)

    plaintext_secret: bool = fact("The entry holds a literal credential.", False)
    secret_names: tuple[str, ...] = fact("The variables, headers or options that hold those credentials.", ())
    credential_header: bool = fact("It is sent a header named like a credential, literal or not.", False)
    insecure_http: bool = fact("Its endpoint is plain HTTP, off the laptop.", False)
    tls_verification_off: bool = fact("Certificate checks are switched off for it.", False)
    listens_on_network: bool = fact("It is published on a port that other machines can reach.", False)

    project_file: bool = fact("It is defined in a file inside a project, which others may write.", False)
    starts_unasked: bool = fact("A client that has it on starts all of a project's servers without asking.", False)
    tools_unasked: bool = fact("A client that has it on lets all of its tools run without asking.", False)


@dataclass(frozen=True)
class AgentFacts:
    agent_type: str = fact("`coding` or `desktop`.", "coding")
    approval_mode: str = fact("The approval mode in the client's own word; empty when it is not set.", "")
    auto_approve: bool = fact("Either `approval_off` or `approves_project_servers` holds.", False)
    approval_off: bool = fact("It is set never to ask before it acts.", False)
    approves_project_servers: bool = fact("It starts every MCP server of a project without asking.", False)
    bypass_accepted: bool = fact("Its user has dismissed the warning about running without approval.", False)
    edits_unasked: bool = fact("A setting lets it edit files without asking.", False)
    shell_unasked: bool = fact("A rule lets it run any shell command without asking.", False)
    web_unasked: bool = fact("A rule lets it fetch any web address without asking.", False)
    mcp_tools_unasked: bool = fact("A rule lets it call any tool of any MCP server without asking.", False)
    open_ended_commands: tuple[str, ...] = fact(
        "Shells, interpreters and the like that it may run with any arguments, without asking.", ()
    )

    sandbox: str = fact(
        "`on` when set; `off` when a setting removes a sandbox that the client has by default; otherwise the "
        "client's `default-on` or `default-off`, even if written out. Empty when its files do not say.",
        "",
    )
    sandbox_network: bool = fact("Its sandbox lets commands reach any host.", False)
    sandbox_weakeners: tuple[str, ...] = fact("Settings that open holes in a sandbox that is on.", ())
    folder_trust_off: bool = fact("It loads any folder's settings without asking whether to trust it.", False)
    folder_scope: str = fact("The widest extra folder that it works in: `folder`, `home` or `root`; else empty.", "")

    model_endpoint: str = fact("Where its model traffic goes, if not to the vendor.", "")
    model_endpoint_from_project: bool = fact("A project's shared file sends that traffic off the laptop.", False)
    insecure_http: bool = fact("Its model endpoint is plain HTTP, off the laptop.", False)
    tls_verification_off: bool = fact("Certificate checks are switched off for it.", False)
    plaintext_secret: bool = fact("Its settings hold a literal credential, outside any MCP server's entry.", False)
    secret_names: tuple[str, ...] = fact("The settings that hold those credentials.", ())


Facts = Any  # an instance of one of the classes in FACTS_BY_KIND

FACTS_BY_KIND: dict[str, type] = {"agent": AgentFacts, "mcp_server": McpServerFacts}
