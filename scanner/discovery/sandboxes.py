"""Whether a laptop has what a client's sandbox needs."""

from __future__ import annotations

import os

from scanner.clients import CLIENTS
from scanner.target import ScanTarget

_PROGRAM_FOLDERS = ("usr/bin", "usr/local/bin", "bin")


def missing_sandbox_programs(client_id: str, laptop: ScanTarget) -> list[str]:
    """List the programs that a client's sandbox needs and no system folder has. Without a root, none is known to be."""
    root = laptop.root
    if laptop.os != "linux" or root is None:
        return []
    needed = (name for client in CLIENTS if client.id == client_id for name in client.sandbox_programs)
    return [name for name in needed if not any(os.path.lexists(root / each / name) for each in _PROGRAM_FOLDERS)]
