"""What installs the scanner: a device manager's scripts, the checks of their settings, and a line to paste."""

import re
import shlex
import ssl
from pathlib import Path
from typing import NamedTuple

from django.core.exceptions import ValidationError

from console.rollout.zipapp import FILE_NAME, checksum
from scanner.checkin.connection import InvalidSettingError, read_proxy

MAX_PROXY_LENGTH = 500
MAX_CERTIFICATES_LENGTH = 20_000

_FOLDER = Path(__file__).with_name("scripts")
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----", re.ASCII)


class Platform(NamedTuple):
    name: str
    scheduler: str
    ending: str


class InstallScript(NamedTuple):
    platform: Platform
    file_name: str
    text: str


PLATFORMS = (
    Platform("macOS", "launchd", "sh"),
    Platform("Linux", "systemd", "sh"),
    Platform("Windows", "Task Scheduler", "ps1"),
)


def install_scripts(
    url: str, token: str, proxy: str = "", certificates: str = "", *, enforce: bool = False
) -> list[InstallScript]:
    """Write, for each platform, the script that puts the scanner on an hourly schedule."""
    values = {"server": url, "token": token, "sha256": checksum(), "proxy": proxy, "certificates": certificates}
    values["enforce"] = "yes" if enforce else "no"
    return [_script(platform, "install", values) for platform in PLATFORMS]


def uninstall_scripts() -> list[InstallScript]:
    """Write the same scripts with no settings and uninstalling as the default: Intune passes no arguments."""
    return [_script(platform, "uninstall", {}) for platform in PLATFORMS]


def _script(platform: Platform, action: str, values: dict[str, str]) -> InstallScript:
    parts = {"fetch": "fetch.py", "scheduler": f"{platform.scheduler}.sh"}
    template = re.sub(r"(?m)^@(\w+)@\n", lambda part: _read(parts[part[1]]), _read(f"install.{platform.ending}"))
    quote = shlex.quote if platform.ending == "sh" else _powershell_quote
    values = values | {"action": action}
    # In one pass, so that no value is searched for a placeholder in its turn.
    text = re.sub(r"'@(\w+)@'", lambda placeholder: quote(values.get(placeholder[1], "")), template)
    return InstallScript(platform, f"fleetlens-{action}-{platform.name.lower()}.{platform.ending}", text)


def _read(name: str) -> str:
    return (_FOLDER / name).read_text("ascii")


def _powershell_quote(text: str) -> str:
    """Quote text for PowerShell, which takes typographic quotes for plain ones."""
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"


def checked_proxy(proxy: str) -> str:
    try:
        if proxy:
            read_proxy(proxy)
    except InvalidSettingError as error:
        raise ValidationError(str(error)) from None
    return proxy


def checked_certificates(pasted: str) -> str:
    """Return only the certificates in some pasted text, so that a private key in it goes to no laptop."""
    certificates = "\n".join(_CERTIFICATE.findall(pasted)).replace("\r", "")
    try:
        if pasted:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=certificates)
    except (ssl.SSLError, ValueError):
        raise ValidationError("Paste a whole certificate, from its BEGIN line to its END line.") from None
    return certificates


class EnrolmentCommands(NamedTuple):
    posix: str
    powershell: str


def enrolment_commands(url: str, token: str) -> EnrolmentCommands:
    """Write the one line that fetches the scanner, checks it and enrols the laptop of whoever pastes it.

    `url` is a scheme, host and port, as the settings and Django's check of hosts allow: it needs no escaping.
    """
    # Python fetches it, since that is the one program that a laptop must have anyway.
    script = (
        f"import hashlib, sys, urllib.request as r; b = r.urlopen('{url}/{FILE_NAME}').read(); "
        f"hashlib.sha256(b).hexdigest() == '{checksum()}' or sys.exit('Wrong checksum. Make a new command.'); "
        f"open('{FILE_NAME}', 'wb').write(b)"
    )
    fetch = f'-I -c "{script}"'
    run = f"{FILE_NAME} --server {shlex.quote(url)}"
    return EnrolmentCommands(
        # Except on Windows, every user can list another's arguments.
        posix=f"python3 {fetch} && FLEETLENS_ENROL_TOKEN={token} python3 {run}",
        powershell=f"py {fetch}; if ($?) {{ py {run} --enrol-token {token} }}",
    )
