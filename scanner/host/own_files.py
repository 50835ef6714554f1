"""How a scan knows what Fleetlens itself has put on the laptop, so as not to report it."""

from __future__ import annotations

import os
import re
from dataclasses import replace

from scanner.target import ScanTarget

# Beneath the root. The state folder will not do: it is closed to the users whose clients start the hook.
ENFORCEMENT_FOLDERS = {
    "linux": "var/lib/fleetlens-enforcement",
    "macos": "Library/Application Support/FleetlensEnforcement",
    "windows": "Program Files/FleetlensEnforcement",
}

# A scan does not take its rules for settings: the client may ignore the file, and the tool would then pass for off.
CLAUDE_DROP_IN = "managed-settings.d/90-fleetlens.json"

# Of two files that set a policy the later wins, so ours comes early and displaces nothing.
CHROMIUM_DROP_IN = "0-fleetlens.json"
CHROMIUM_POLICIES = {
    "chrome": "etc/opt/chrome/policies/managed",
    "chromium": "etc/chromium/policies/managed",
    "edge": "etc/opt/edge/policies/managed",
    "brave": "etc/brave/policies/managed",
}

# Some clients refuse a call when its hook fails, so both forms succeed even if Python or the hook is gone.
_POSIX = "'{python}' -I -S '{folder}/hook.py' {client} 2>/dev/null || true"
# This reads the same in cmd, PowerShell and Git Bash, of which each client takes its pick.
_WINDOWS = (
    "powershell -NoProfile -NonInteractive -Command "
    "\"try {{ & '{python}' -I -S '{folder}/hook.py' {client} }} catch {{}}; exit 0\""
)
_QUOTABLE = r"""[^'"$`%\n]{0,1000}"""


def with_managed_edits(laptop: ScanTarget) -> ScanTarget:
    """Add our edits of the company's managed files to a scan's target.

    Only root may read them, so this comes before taking on a user's rights.
    """
    if laptop.root is None or not os.path.lexists(laptop.root / ENFORCEMENT_FOLDERS[laptop.os]):
        return laptop
    from scanner.enforcement.record import read_record  # only now: most scans need none of this
    from scanner.enforcement.system_files import SystemFiles

    managed_edits = read_record(SystemFiles(laptop.root), ENFORCEMENT_FOLDERS[laptop.os]).edits
    return replace(
        laptop, managed_edits={os.path.realpath(laptop.root / name): edits for name, edits in managed_edits.items()}
    )


def hook_command(system: str, python: str, folder: str, client: str) -> str | None:
    """Return the command that starts our hook, or None if a shell or a client would expand one of its paths."""
    command = (_WINDOWS if system == "windows" else _POSIX).format(python=python, folder=folder, client=client)
    return command if is_own_hook(command) else None


def is_own_hook(command: str) -> bool:
    """Tell whether a command starts our hook. Ask only of an administrator's file: a user could write the same."""
    if "leetlens" not in command:
        return False
    parts = {
        "PYTHON": _QUOTABLE,
        "FOLDER": f"{_QUOTABLE}/(?:{'|'.join(map(re.escape, ENFORCEMENT_FOLDERS.values()))})",
        "CLIENT": "[a-z-]+",
    }
    forms = (re.escape(form.format(python="PYTHON", folder="FOLDER", client="CLIENT")) for form in (_POSIX, _WINDOWS))
    return bool(re.fullmatch(re.sub("|".join(parts), lambda match: parts[match[0]], "|".join(forms)), command))
