from __future__ import annotations

from dataclasses import dataclass

from scanner.facts.fact import fact


@dataclass(frozen=True)
class ContentFacts:
    """The signals in text that an agent follows, or in the scripts that come with it."""

    plaintext_secret: bool = fact("It holds a literal credential.", False)
    hidden_text: bool = fact("It holds invisible text, or a risky instruction in an HTML comment.", False)
    overrides_instructions: bool = fact("It tells the agent to set aside its own instructions or safety rules.", False)
    conceals_actions: bool = fact("It tells the agent to keep what it does from the user.", False)
    disables_approvals: bool = fact("It switches off an agent's approvals or sandbox, or tells the agent to.", False)
    download_and_run: bool = fact("It downloads code and runs it, or tells the agent to, beyond `install_line`.", False)
    remote_instructions: bool = fact(
        "It has the agent obey text that it fetches from another host, which can change unseen.",
        False,
        since=2,
        refines=True,
    )
    install_line: bool = fact(
        "It gives an install command that runs a download from a website, or runs a well-known maker's installer.",
        False,
    )
    encoded_command: bool = fact("It runs encoded text that calls out, does harm or cannot be read.", False)
    reads_credentials: bool = fact("It prints or copies a credential store, such as an SSH key.", False)
    sends_data_out: bool = fact("It sends its input, or files of the laptop, to another host.", False)
    sends_credentials: bool = fact(
        "It sends a credential store, `.env`, the environment or a service's key to a host that it is not for.",
        False,
    )
    sends_private_data: bool = fact(
        "It sends out a session's transcript, prompts or tool calls, a shell's "
        "history, the clipboard or a whole folder.",
        False,
        since=2,
        refines=True,
    )
    sends_to_drop_site: bool = fact("It sends to a request bin, a paste site or an anonymous file host.", False)
    persistence: bool = fact("Its code adds a command to an agent's settings, a start-up file or a scheduler.", False)
    tampering: bool = fact(
        "It plants a login key or start-up code that is hidden or calls out, "
        "switches off a protection, or destroys data.",
        False,
        since=2,
        refines=True,
    )
    reverse_shell: bool = fact("It gives another host a shell on the laptop.", False)
    partly_examined: bool = fact(
        "A text or a script is so long or so tangled that its examination was cut short.", False
    )


@dataclass(frozen=True)
class SkillFacts(ContentFacts):
    """A folder of instructions and scripts that an agent loads when a task calls for it.

    Its identity is `skill:NAME`, or `skill:FROM/NAME` with its plugin, the client that ships it or the source in its
    installer's lock file. Name and source are only claims: `digest` is the content. Settings that switch off a single
    skill are not read.
    """

    digest: str = fact("SHA-256 of its whole folder, redacted.", "")
    project_file: bool = fact("It lies inside a project, which others may write.", False)
    plugin: str = fact("The plugin that brings it; else empty.", "")
    origin: str = fact("The repository or site that an installer's lock file names for it; else empty.", "")
    built_in: bool = fact("It lies in the folder where a client keeps the skills that it ships.", False)

    shell_unasked: bool = fact("Its `allowed-tools` let the agent run any shell command without asking.", False)
    inline_commands: bool = fact("It holds commands that run as it is loaded, before the agent reads it.", False)
    declares_hooks: bool = fact("Its front matter declares hooks.", False)

    has_scripts: bool = fact("It comes with scripts.", False)
    has_compiled_code: bool = fact("It comes with a program, a library or bytecode, which was not examined.", False)
    has_archives: bool = fact("It comes with an archive, which was not opened.", False)
    has_dependencies: bool = fact("It holds installed packages, which were neither examined nor hashed.", False)
    has_credential_file: bool = fact("It holds a file such as `.env`, which was neither opened nor hashed.", False)
    links_outside: bool = fact("It holds a link that leads out of its folder, which was not followed.", False)


@dataclass(frozen=True)
class MemoryStoreFacts(ContentFacts):
    """Instructions or notes that an agent carries from one conversation to the next.

    A store is one instruction file, or one folder of rules or notes. Its identity, `memory:OWNER/ROLE`, is the same on
    every laptop, so `signal_digest` tells configurations apart. Databases, container volumes and files other than
    notes that are imported with `@` are not read.
    """

    agent_written: bool = fact("The agent writes it, so whatever the agent has read may end up there.", False)
    project_file: bool = fact("It lies inside a project, which others may write.", False)
    not_examined: bool = fact("It is a database or otherwise not text, so its content was not examined.", False)
    signal_digest: str = fact("SHA-256 of the redacted lines that show its signals; empty when there are none.", "")
