"""Which laptop each line of a spreadsheet means: by serial number, then by host name.

An admin sees the result before it is applied, so a doubtful match is made, with a note. `following` is stricter.

Filling in what a line of a spreadsheet leaves out, from what is known already. An empty cell erases nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q
from django.utils.text import slugify

from inventory.models import Laptop
from roster.assignments import Owner
from roster.coverage import listed, silent_before
from roster.models import Claim, Row
from roster.parsing import Outcome, ParsedRow


class _Claimant(NamedTuple):
    laptop_id: int
    serial_key: str
    host_key: str
    gave_another_serial: bool


def match_laptops(entries: list[ParsedRow]) -> None:
    entries = [entry for entry in entries if entry.outcome == Outcome.UNMATCHED]
    # A reinstalled laptop goes before its silent former self. Otherwise, whichever gave the number first.
    claims = Claim.objects.alias(is_silent=Q(laptop__last_seen_at__lt=silent_before())).order_by("is_silent", "since")
    claimants = [_Claimant(*row) for row in claims.values_list(*_Claimant._fields).iterator()]
    _match_serials(entries, claimants)
    listed_serials = {entry.serial_key for entry in entries} - {""}
    _match_host_names(
        [entry for entry in entries if entry.host_key and not entry.laptop_id],
        [claimant for claimant in claimants if claimant.serial_key not in listed_serials],
    )


def _match_serials(entries: list[ParsedRow], claimants: list[_Claimant]) -> None:
    by_serial = {entry.serial_key: entry for entry in entries if entry.serial_key}
    for claimant in claimants:
        if (entry := by_serial.get(claimant.serial_key)) is None:
            continue
        if entry.laptop_id:
            entry.note = "More than one laptop gives this serial number. Check that this is the right one."
            continue
        entry.laptop_id, entry.outcome = claimant.laptop_id, Outcome.SERIAL
        if claimant.gave_another_serial:
            entry.add_note("This laptop used to give another serial number.")


def _match_host_names(entries: list[ParsedRow], claimants: list[_Claimant]) -> None:
    lines = Counter(entry.host_key for entry in entries)
    by_name = defaultdict(list)
    for claimant in claimants:
        if claimant.host_key in lines:
            by_name[claimant.host_key].append(claimant)
    for entry in entries:
        if not (named := by_name.get(entry.host_key)):
            continue
        if len(named) > 1 or lines[entry.host_key] > 1:
            entry.add_note("More than one laptop or line has this host name, so it was not matched on.")
            continue
        entry.laptop_id, entry.outcome = named[0].laptop_id, Outcome.HOST_NAME
        if entry.serial_key and named[0].serial_key:
            entry.add_note("The laptop gives a different serial number.")


class _Earlier(NamedTuple):
    laptop_id: int | None
    serial_key: str
    host_key: str
    owner_name: str
    owner_email: str
    group_name: str
    group_key: str
    group_waits_since: datetime | None


class _EarlierRows:
    """The present list, by all that a new line can name a laptop by."""

    def __init__(self) -> None:
        rows = [_Earlier(*row) for row in listed().values_list(*_Earlier._fields).iterator()]
        self.by_laptop = {row.laptop_id: row for row in rows if row.laptop_id}
        self.by_serial = {row.serial_key: row for row in rows if row.serial_key}
        self.by_name = defaultdict(list)
        for row in rows:
            if row.host_key:
                self.by_name[row.host_key].append(row)

    def like(self, line: ParsedRow | Row) -> _Earlier | None:
        if found := self.by_serial.get(line.serial_key) or self.by_laptop.get(line.laptop_id or 0):
            return found
        named = self.by_name.get(line.host_key, [])
        return named[0] if len(named) == 1 and not (named[0].serial_key and line.serial_key) else None


def fill_in_owners(entries: Iterable[ParsedRow]) -> None:
    """For matched lines that give only a name or only an address, so that the preview shows the whole owner."""
    fitting = (entry for entry in entries if entry.outcome not in (Outcome.IGNORED, Outcome.UNFIT))
    if not (partial := [entry for entry in fitting if bool(entry.owner_name) != bool(entry.owner_email)]):
        return
    in_service = Laptop.objects.filter(retired_at=None).values_list("pk", "owner_name", "owner_email")
    owners, earlier = {pk: Owner(name, email) for pk, name, email in in_service.iterator()}, _EarlierRows()
    for entry in partial:
        known = owners.get(entry.laptop_id or 0, Owner())
        if not any(known) and (row := earlier.like(entry)):
            known = Owner(row.owner_name, row.owner_email)
        owner = _completed(Owner(entry.owner_name, entry.owner_email), known)
        if entry.owner_name and entry.owner_name != owner.owner_name:
            entry.add_note(f"The owner stays, since {entry.owner_name} has no address. Add it to hand the laptop on.")
        elif known.owner_name and not owner.owner_name:
            entry.add_note(f"The name {known.owner_name} goes, since the address seems to be another person's.")
        elif _joins_strangers(owner, known):
            entry.add_note(f"The name {known.owner_name} stays. Check that the address is theirs.")
        entry.owner_name, entry.owner_email = owner


def filled_in_from_roster(rows: Iterable[Row]) -> Iterator[Row]:
    """Those of the new rows that gain something from the listed row whose place they take."""
    earlier = _EarlierRows()
    for row in rows:
        if (old := earlier.like(row)) is None:
            continue
        before = vars(row).copy()
        given, known = Owner(row.owner_name, row.owner_email), Owner(old.owner_name, old.owner_email)
        if not (row.laptop_id and any(given)):
            row.owner_name, row.owner_email = _completed(given, known)
        if not row.group_key:
            row.group_name, row.group_key = old.group_name, old.group_key
            row.group_waits_since = old.group_waits_since if old.laptop_id == row.laptop_id else None
        if vars(row) != before:
            yield row


def _completed(given: Owner, known: Owner) -> Owner:
    """Emails carry private links, so a known address is not kept under a name that seems to be another person's."""
    (name, email), (known_name, known_email) = given, known
    if name and email:
        return given
    if email:
        is_theirs = _mailbox(known_email) in ("", _mailbox(email)) or _are_alike(_mailbox(email), known_name)
        return Owner(known_name if is_theirs else "", email)
    if name and (not known_email or _are_alike(name, known_name or _mailbox(known_email))):
        return Owner(name, known_email)
    return known


def _joins_strangers(owner: Owner, known: Owner) -> bool:
    """Whether a name gets its first address, and nothing shows that they belong together."""
    return all(owner) and not known.owner_email and not _are_alike(_mailbox(owner.owner_email), owner.owner_name)


def _mailbox(email: str) -> str:
    return email.rpartition("@")[0]


def _are_alike(name: str, other: str) -> bool:
    """Whether one has all the words of the other, in any order, case or accents: "Lée, Ann M." and "Ann Lee"."""
    words, others = ({slugify(word) or word for word in re.findall(r"\w+", each.casefold())} for each in (name, other))
    return bool(words and others) and (words <= others or others <= words)
