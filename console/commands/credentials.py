"""The `credential find` command. It runs beside the database, so neither the secret nor the key travels."""

import getpass
import sys
from argparse import Namespace

from django.core.exceptions import ValidationError

from console.commands.administration import enter_organisation
from inventory.credentials.queries import copies_of, count_laptops_without_fingerprints, find_credential
from inventory.models import CredentialCopy
from scanner.terminal import printable

_MAX_BYTES = 64 * 1024


def find(args: Namespace) -> None:
    with enter_organisation(args.org):
        credential = find_credential(_read_secret())
        lines = [_line(copy) for copy in copies_of(credential)] if credential else []
        unsearched = count_laptops_without_fingerprints()
    print("\n".join(map(printable, lines)) or "No laptop has reported this credential.")
    if unsearched:
        print(f"Laptops that sent no fingerprints, and were not searched: {unsearched:,}.", file=sys.stderr)


def _read_secret() -> str:
    try:
        written = getpass.getpass("Secret: ") if sys.stdin.isatty() else sys.stdin.buffer.read(_MAX_BYTES).decode()
    except (EOFError, UnicodeError):
        raise ValidationError("Standard input did not hold a line of UTF-8 text.") from None
    if not (secret := written.removeprefix("\ufeff").strip()):
        raise ValidationError("Standard input was empty. Give the secret there.")
    return secret


def _line(copy: CredentialCopy) -> str:
    place = f"{copy.path}:{copy.line}" if copy.line else copy.path
    owner = copy.laptop.owner_email or copy.user
    when = f" {copy.removed_at:%Y-%m-%d}" if copy.removed_at else ""
    return f"{copy.laptop.name} ({owner})  {place}  {copy.name}  {copy.state_label}{when}"
