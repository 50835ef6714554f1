from __future__ import annotations

from dataclasses import dataclass

from scanner.facts.fact import fact


@dataclass(frozen=True)
class AgentFacts:
    """A client, as it is set up for a user or for one project.

    An agent is listed if it is installed or has any file of its own, and again for each project that overrides its
    settings. Where two places or profiles disagree, the risky setting counts. No default is assumed while a settings
    file is unread. Store packages and lone binaries have no version, and an npm prefix that only `.npmrc` names is not
    searched, because that file holds tokens.
    """

    agent_type: str = fact("`coding`, `desktop`, `saas`, `browser`, `autonomous` or `model_runner`.", "coding")
    version: str = fact("The installed version, where a file tells it.", "")
    package: str = fact("The package that this version is of, as a purl without a version; else empty.", "")
    dormant: bool = fact(
        "Only projects' files name it, and nothing else on the laptop shows the client. False in older reports.",
        False,
        since=2,
        refines=True,
    )

    approval_mode: str = fact("The approval mode in the client's own word; empty when it is not set.", "")
    auto_approve: bool = fact("A setting, not a default, gives `approval_off` or `approves_project_servers`.", False)
    approval_off: bool = fact("It never asks before it acts, by a setting or by default.", False)
    approves_project_servers: bool = fact("It starts every MCP server of a project without asking.", False)
    approval_in_project: bool = fact(
        "Only one project's settings give `approves_project_servers`, so it covers no other. False in older reports.",
        False,
        since=2,
        refines=True,
    )
    bypass_accepted: bool = fact("Its user has dismissed the warning about running without approval.", False)
    edits_unasked: bool = fact("It may edit files without asking.", False)
    shell_unasked: bool = fact("It may run any shell command without asking.", False)
    sandboxed_shell_unasked: bool = fact("It runs shell commands inside its sandbox without asking.", False)
    web_unasked: bool = fact("It may fetch any web address without asking.", False)
    mcp_tools_unasked: bool = fact("It may call any tool of any MCP server without asking.", False)
    open_ended_commands: tuple[str, ...] = fact(
        "Shells, interpreters and the like that it may run with any arguments, without asking.", ()
    )
    by_default: tuple[str, ...] = fact(
        "Those of `approval_off` and the `_unasked` facts that no file sets: they are the client's defaults.", ()
    )
    in_several_files: tuple[str, ...] = fact(
        "The facts about approval, folders or credentials that another file gives too, besides that of the evidence.",
        (),
        since=2,
    )

    sandbox: str = fact(
        "`on` when set; `off` when a setting removes a sandbox that the client has by default; otherwise the "
        "client's `default-on` or `default-off`, even if written out. Empty when its files do not say.",
        "",
    )
    sandbox_network: bool = fact("Its sandbox lets commands reach any host.", False)
    sandbox_weakeners: tuple[str, ...] = fact("Settings that open holes in a sandbox that is on.", ())
    sandbox_unavailable: bool = fact(
        "On Linux, no system folder has a program that its sandbox needs, such as `bwrap`.", False, since=2
    )
    folder_trust_off: bool = fact("It loads any folder's settings without asking whether to trust it.", False)
    folder_scope: str = fact("The widest extra folder that it works in: `folder`, `home` or `root`; else empty.", "")
    folder_in_project: bool = fact("It has extra folders, and all of them lie in the project.", False)
    credential_folder: bool = fact("One of its extra folders is a whole folder of credentials.", False)

    bypass_forbidden: bool = fact(
        "Managed settings that it obeys forbid bypass mode. What they override gives no other fact.",
        False,
        since=2,
        refines=True,
    )
    blanket_approval_forbidden: bool = fact(
        "Likewise, they forbid approving every project's servers.", False, since=2, refines=True
    )
    sandbox_required: bool = fact("Likewise, they require its sandbox.", False, since=2, refines=True)
    managed_hooks_only: bool = fact("Likewise, they let only managed hooks run.", False, since=2, refines=True)

    model_endpoint: str = fact("Where its model traffic goes, if not to the vendor.", "")
    model_endpoint_from_project: bool = fact("A project's shared file sends that traffic off the laptop.", False)
    insecure_http: bool = fact("Its model endpoint is plain HTTP, off the laptop.", False)
    tls_verification_off: bool = fact("Certificate checks are switched off for it.", False)
    listens_on_network: bool = fact("It is set to serve on an address that other machines can reach.", False)
    any_origin: bool = fact("Its local server answers requests from any web page.", False)
    unauthenticated: bool = fact("Its server is set to ask for no token or password.", False)
    open_to_strangers: bool = fact("It takes orders from anyone who writes to it on a chat service.", False)
    publishes_sessions: bool = fact(
        "It uploads every conversation to a page that anyone with the link can read.", False
    )
    plaintext_secret: bool = fact("Its settings hold a literal credential, outside any MCP server's entry.", False)
    secret_names: tuple[str, ...] = fact("The settings that hold those credentials.", ())
