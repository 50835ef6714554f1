"""Matching each line of a spreadsheet to a laptop, and filling in what the line leaves out.

An admin sees the result before it is applied, so a doubtful match is made, with a note. `claims` is stricter. An empty
cell erases nothing.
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
from roster.coverage import silent_before
from roster.models import Claim, RosterRow
from roster.parsing import ParsedRow


class _Candidate(NamedTuple):
    laptop_id: int
    serial_key: str
    host_key: str
    gave_another_serial: bool


def match_laptops(rows: list[ParsedRow]) -> None:
    """Give each unmatched row its laptop: by serial number, then by host name."""
    rows = [row for row in rows if row.outcome == RosterRow.Outcome.UNMATCHED]
    # A reinstalled laptop goes before its silent former self. Otherwise, whichever gave the number first.
    claims = Claim.objects.alias(is_silent=Q(laptop__last_seen_at__lt=silent_before())).order_by("is_silent", "since")
    candidates = [_Candidate(*row) for row in claims.values_list(*_Candidate._fields).iterator()]
    _match_serials(rows, candidates)
    listed_serials = {row.serial_key for row in rows} - {""}
    _match_host_names(
        [row for row in rows if row.host_key and not row.laptop_id],
        [candidate for candidate in candidates if candidate.serial_key not in listed_serials],
    )


def _match_serials(rows: list[ParsedRow], candidates: list[_Candidate]) -> None:
    by_serial = {row.serial_key: row for row in rows if row.serial_key}
    for candidate in candidates:
        if (row := by_serial.get(candidate.serial_key)) is None:
            continue
        if row.laptop_id:
            row.note = "More than one laptop gives this serial number. Check that this is the right one."
            continue
        row.laptop_id, row.outcome = candidate.laptop_id, RosterRow.Outcome.SERIAL
        if candidate.gave_another_serial:
            row.add_note("This laptop used to give another serial number.")


def _match_host_names(rows: list[ParsedRow], candidates: list[_Candidate]) -> None:
    lines = Counter(row.host_key for row in rows)
    by_name = defaultdict(list)
    for candidate in candidates:
        if candidate.host_key in lines:
            by_name[candidate.host_key].append(candidate)
    for row in rows:
        if not (named := by_name.get(row.host_key)):
            continue
        if len(named) > 1 or lines[row.host_key] > 1:
            row.add_note("More than one laptop or line has this host name, so it was not matched on.")
            continue
        row.laptop_id, row.outcome = named[0].laptop_id, RosterRow.Outcome.HOST_NAME
        if row.serial_key and named[0].serial_key:
            row.add_note("The laptop gives a different serial number.")


class _ListedRow(NamedTuple):
    laptop_id: int | None
    serial_key: str
    host_key: str
    owner_name: str
    owner_email: str
    group_name: str
    group_key: str
    group_waits_since: datetime | None


class _RosterIndex:
    """The present roster, indexed by all that a new line can name a laptop by."""

    def __init__(self) -> None:
        rows = [_ListedRow(*row) for row in RosterRow.objects.listed().values_list(*_ListedRow._fields).iterator()]
        self.by_laptop = {row.laptop_id: row for row in rows if row.laptop_id}
        self.by_serial = {row.serial_key: row for row in rows if row.serial_key}
        self.by_name = defaultdict(list)
        for row in rows:
            if row.host_key:
                self.by_name[row.host_key].append(row)

    def find(self, line: ParsedRow | RosterRow) -> _ListedRow | None:
        if found := self.by_serial.get(line.serial_key) or self.by_laptop.get(line.laptop_id or 0):
            return found
        named = self.by_name.get(line.host_key, [])
        return named[0] if len(named) == 1 and not (named[0].serial_key and line.serial_key) else None


def fill_in_owners(rows: Iterable[ParsedRow]) -> None:
    """Complete the rows that give only a name or only an address, so that the preview shows the whole owner."""
    fitting = (row for row in rows if row.outcome not in (RosterRow.Outcome.IGNORED, RosterRow.Outcome.UNFIT))
    if not (partial := [row for row in fitting if bool(row.owner_name) != bool(row.owner_email)]):
        return
    in_service = Laptop.objects.in_service().values_list("pk", "owner_name", "owner_email")
    owners, roster = {pk: Owner(name, email) for pk, name, email in in_service.iterator()}, _RosterIndex()
    for row in partial:
        known = owners.get(row.laptop_id or 0, Owner())
        if not any(known) and (old := roster.find(row)):
            known = Owner(old.owner_name, old.owner_email)
        owner = _completed(Owner(row.owner_name, row.owner_email), known)
        if row.owner_name and row.owner_name != owner.owner_name:
            row.add_note(f"The owner stays, since {row.owner_name} has no address. Add it to hand the laptop on.")
        elif known.owner_name and not owner.owner_name:
            row.add_note(f"The name {known.owner_name} goes, since the address seems to be another person's.")
        elif _pairs_unrelated_name_and_email(owner, known):
            row.add_note(f"The name {known.owner_name} stays. Check that the address is theirs.")
        row.owner_name, row.owner_email = owner


def filled_in_from_roster(rows: Iterable[RosterRow]) -> Iterator[RosterRow]:
    """Yield the new rows that gain an owner or a group from the listed row whose place they take."""
    roster = _RosterIndex()
    for row in rows:
        if (old := roster.find(row)) is None:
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
    """Complete a partial owner from the known one.

    Emails carry private links, so a known address is not kept under a name that seems to be another person's.
    """
    (name, email), (known_name, known_email) = given, known
    if name and email:
        return given
    if email:
        is_theirs = _mailbox(known_email) in ("", _mailbox(email)) or _are_alike(_mailbox(email), known_name)
        return Owner(known_name if is_theirs else "", email)
    if name and (not known_email or _are_alike(name, known_name or _mailbox(known_email))):
        return Owner(name, known_email)
    return known


def _pairs_unrelated_name_and_email(owner: Owner, known: Owner) -> bool:
    """Whether a name gets its first address, and nothing shows that they belong together."""
    return all(owner) and not known.owner_email and not _are_alike(_mailbox(owner.owner_email), owner.owner_name)


def _mailbox(email: str) -> str:
    return email.rpartition("@")[0]


def _are_alike(name: str, other: str) -> bool:
    """Whether one has all the words of the other, in any order, case or accents: "Lée, Ann M." and "Ann Lee"."""
    words, others = ({slugify(word) or word for word in re.findall(r"\w+", each.casefold())} for each in (name, other))
    return bool(words and others) and (words <= others or others <= words)
