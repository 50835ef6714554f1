from __future__ import annotations

from dataclasses import dataclass

from scanner.facts.fact import fact

_RECOGNISED_BY = "Why it counts as an AI tool: "
_BORROWED_BRAND = "The model vendor's brand that its name uses, when it is not known to be that vendor's; else empty."


@dataclass(frozen=True)
class IdeExtensionFacts:
    """An AI extension of an editor.

    Its identity is `pkg:vscode-extension/publisher/name` in lower case, or `jetbrains-plugin:ID`. An extension that
    only adds a chat tool to another trade, as Python's does, is not listed. Nor are those under `--user-data-dir` or
    `--extensions-dir`. Of JetBrains IDEs only the newest version is read, and side-loading cannot be seen.
    """

    id: str = fact("Its id in its marketplace; in lower case for VS Code and its forks.", "")
    version: str = fact("The installed version.", "")
    publisher: str = fact("The publisher that its manifest names.", "")
    marketplace: str = fact("Its editor's default marketplace: `visual-studio`, `open-vsx` or `jetbrains`.", "")
    recognised_by: str = fact(
        _RECOGNISED_BY + "`id`, `name`, `description`, `keywords`, `contribution`, `category`, `dependency` or "
        "`settings`.",
        "",
    )
    borrowed_brand: str = fact(_BORROWED_BRAND, "")

    install_source: str = fact("`marketplace`, `vsix` or `folder`; empty when no file says.", "")
    side_loaded: bool = fact("It was installed from a VSIX file or a folder, not from a marketplace.", False)

    provides_tools: bool = fact("It gives the editor's agent tools to call.", False)
    provides_mcp_servers: bool = fact("It gives the editor's agent MCP servers that no file of settings lists.", False)
    provides_models: bool = fact("It adds models to the editor's chat, and so receives its prompts.", False)
    starts_at_launch: bool = fact("It starts with the editor, whether or not it is used.", False)
    runs_untrusted: bool = fact("It runs without limits in folders that the user has not trusted.", False)


@dataclass(frozen=True)
class BrowserExtensionFacts:
    """An AI extension of a browser.

    Its identity is `pkg:chrome-extension/ID` or `firefox-addon:ID`. Each store gives a product its own id, and an
    unpacked extension without a `key` takes one from its path. A side-loaded extension can claim any id, and
    `borrowed_brand` knows no vendor's id in the Edge or Firefox stores. Firefox's temporary add-ons and optional
    permissions are not seen.
    """

    id: str = fact("Its id in its browser.", "")
    version: str = fact("The installed version.", "")
    manifest_version: int = fact("The version of its manifest's format; 0 when no file says.", 0)
    recognised_by: str = fact(_RECOGNISED_BY + "`id`, `name`, `description`, `hosts` or `permission`.", "")
    borrowed_brand: str = fact(_BORROWED_BRAND, "")

    install_source: str = fact(
        "`store`, `policy`, `external` (by another program), `file`, `unpacked` or `command-line`; empty when no file "
        "says.",
        "",
    )
    side_loaded: bool = fact("It came neither from a browser's store nor through a policy.", False)
    update_host: str = fact("The host that it takes updates from, if that is not a browser's store.", "")
    unsigned: bool = fact("Firefox found its signature missing, broken or from an unknown signer.", False)

    all_sites: bool = fact("It may read and change every site.", False)
    ai_sites: tuple[str, ...] = fact("The AI chat sites that it may read and change, and asks for by name.", ())
    strong_permissions: tuple[str, ...] = fact(
        "Those of its permissions that reach private data or the laptop, such as `debugger`, `nativeMessaging`, "
        "`cookies`, `history`, `scripting` and `webRequest`.",
        (),
    )
    incognito: bool = fact("Its user lets it run in a Chromium browser's private windows.", False)
