"""The signed address of an employee's page about one laptop. Whoever holds it may read that page."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.core.signing import Signer
from django.utils import timezone

from inventory.models import Laptop

#: Longest life of the link to an employee's page.
LIFETIME = timedelta(days=14)
PREFIX = "me/"


@dataclass(frozen=True)
class EmployeeLink:
    """The contents of a signed link to an employee's page."""

    organisation_id: int
    laptop_id: int
    issued_on: date
    # The campaign's email that carried it, which then decides how long it lasts.
    email_id: int | None = None

    @property
    def has_expired(self) -> bool:
        return timezone.now().date() >= self.issued_on + LIFETIME


def employee_page_url(laptop: Laptop, origin: str, *, email_id: int | None = None) -> str:
    """Return a signed link to a laptop's page.

    It stays the same all day, since it is part of the decisions' revision and of files on the laptop.
    """
    parts = (laptop.organisation_id, laptop.pk, timezone.now().date().toordinal(), email_id)
    key = _signer().sign(".".join(str(part) for part in parts if part is not None))
    return f"{origin}/{PREFIX}{key}"


def read_employee_link(key: str) -> EmployeeLink:
    """Return the contents of a link's key. Raise BadSignature unless this server made it."""
    organisation_id, laptop_id, day, *email_id = map(int, _signer().unsign(key).split("."))
    return EmployeeLink(organisation_id, laptop_id, date.fromordinal(day), *email_id)


def _signer() -> Signer:
    return Signer(salt="fleetlens.employee-link", sep=".")
