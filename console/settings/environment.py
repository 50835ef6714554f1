"""Reads what the operator has set: environment variables, and the data folder with its secret key."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

_CHECKOUT = Path(__file__).resolve().parents[2]
_KEY_FILE = "secret-key"


def text(name: str, pattern: str, expected: str, default: str = "") -> str:
    """Return a variable's value, or refuse one that does not match `pattern` with a message that names it."""
    value = os.environ.get(name, "").strip()
    if value and not re.fullmatch(pattern, value):
        raise ImproperlyConfigured(f"{name} must be {expected}.")
    return value or default


def url(name: str, pattern: str, example: str) -> str:
    return _with_valid_host(name, text(name, pattern, f"like {example}"), example)


def urls(name: str, pattern: str, example: str) -> list[str]:
    listed = list(dict.fromkeys(os.environ.get(name, "").replace(",", " ").split()))
    if not all(re.fullmatch(pattern, each) for each in listed):
        raise ImproperlyConfigured(f"{name} must be like {example}.")
    return [_with_valid_host(name, each, example) for each in listed]


def _with_valid_host(name: str, value: str, example: str) -> str:
    try:
        urlsplit(value).port  # noqa: B018 (reading it is the check)
    except ValueError:
        # Without the value, which may hold a password.
        raise ImproperlyConfigured(f"{name} has an invalid host or port. It must be like {example}.") from None
    return value


def networks(name: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(each) for each in os.environ.get(name, "").replace(",", " ").split()]
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} must be networks like 10.1.0.0/16, 127.0.0.1: {error}.") from None


def data_folder() -> Path:
    """Return the folder for the secret key and the embedded database, and make it if it is missing."""
    #: The folder for the secret key and the SQLite database. Default: `data/` in a checkout, and otherwise
    #: `~/.local/share/fleetlens`.
    if chosen := os.environ.get("FLEETLENS_DATA"):
        folder = Path(chosen).expanduser().resolve()
    elif (_CHECKOUT / "manage.py").exists():
        folder = _CHECKOUT / "data"
    else:
        folder = Path.home() / ".local/share/fleetlens"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot make {folder} ({error.strerror}). Set FLEETLENS_DATA.") from None
    return folder


def secret_key(folder: Path) -> str:
    """Return the key that is stored in the folder. The first call generates it."""
    path = folder / _KEY_FILE
    if not path.exists():
        # Linked into place whole, so that processes which start together all read the same key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()


def replace_secret_key(folder: Path, key: str) -> None:
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as draft:
        draft.write(key)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(folder / _KEY_FILE)
