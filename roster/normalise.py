"""Serial numbers, host names and versions, spelt so that the database can compare them."""

import re

from django.utils.text import slugify

# Not every dot begins a domain: "j.smith" is a whole name.
_DOMAIN = re.compile(r"\.(local|lan|home|localdomain|internal|corp|([\w-]+\.)+[a-z]+)\.?$", re.IGNORECASE)


def serial_key(serial_number: str) -> str:
    """Normalise a serial number. Intune drops its spaces, and Excel its leading zeros."""
    return "".join(filter(str.isalnum, serial_number.casefold())).lstrip("0")


def host_key(host_name: str) -> str:
    """Normalise a host name. Jamf lists "Ana's MacBook Pro" for what calls itself Anas-MacBook-Pro.local."""
    name = _DOMAIN.sub("", host_name)
    return str(slugify(name, allow_unicode=True))


def release_number(version: str) -> int | None:
    """Turn a version into a number that sorts 0.9 before 0.10, or None if it is no version."""
    if match := re.match(r"([0-9]{1,6})\.([0-9]{1,6})(?:\.([0-9]{1,6}))?", version):
        return int("".join(part.zfill(6) for part in match.groups("0")))
    return None
