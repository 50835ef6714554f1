"""What the console and the laptop's user are told of an allow list. The console's sentences name no tool."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scanner.enforcement.servers.survey import Server

NOT_ON_THE_LIST = "It is not on the allow list in the client's managed settings, so it does not start."
THEIR_LIST = (
    "The company has its own allow list of servers for this client. It is left as it is, and Fleetlens writes none."
)
WOULD_STOP_APPROVED = (
    "No allow list is written, because it would stop an approved server: the client can match that one neither by its "
    "name nor by a command or address that is safe to write."
)
PARTLY_OPEN = (
    " Part of an approved server's command or address is left open, because it is a variable or may be a secret."
)


def refusal(link: str) -> str:
    return f"Your organisation allows only approved MCP servers, and this is not one.{_asking(link)}"


def notices(stopped: list[Server], homes: dict[str, Path], link: str) -> Iterator[tuple[str, str, str]]:
    """Yield a home, a pattern for folders, and what to tell someone who starts a session there."""
    for user, project in sorted({(server.user, server.project) for server in stopped if server.user in homes}):
        home = homes[user].as_posix()
        labels = {each.label for each in stopped if each.user == user and each.project in ("", project)}
        listed = ", ".join(f'"{label}"' for label in sorted(labels) if label.isprintable())
        message = f"Your organisation allows only approved MCP servers. Not approved: {listed}.{_asking(link)}"
        folder = home + project[1:] if project.startswith("~") else project
        yield home, f"{folder}/*" if folder else "*", message


def _asking(link: str) -> str:
    return link and f" Ask for access: {link}"
