"""What each line of a spreadsheet says of a laptop, or why it does not fit."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from django.core.exceptions import ValidationError

from roster.assignments import clean_owner
from roster.keys import host_key, serial_key
from roster.models import Row
from roster.spreadsheet import SheetHeader, SheetRow
from scanner.host.device import MAX_DETAIL_LENGTH, sanitise_device
from scanner.report import Device
from tenants.groups import clean_group_name
from tenants.limits import TooLarge

MAX_ROWS = 100_000

Outcome = Row.Outcome

_ROUNDED_BY_EXCEL = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_NO_LAPTOP = re.compile(r"(ios|ipados|tvos|android|aosp|mobile device)\b", re.IGNORECASE)
_REMARK = re.compile(r"#|.*: ", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub)?totals?:?", re.IGNORECASE)
_NAME_AND_ADDRESS = re.compile(r"(?:(.*)<)?([^\s<>]+@[^\s<>]+)>?")
_NOTHING = {"", "-", "--", "n/a", "#n/a", "none", "null", "unassigned", "unknown"}
# Joiners stay, since some names are spelt with them.
_PASTED_IN = dict.fromkeys(map(ord, "\u200b\u200e\u200f\ufeff"))


@dataclass(slots=True)
class ParsedRow:
    """A `Row` to be, at a fraction of its memory."""

    line: int
    serial_number: str
    host_name: str
    owner_name: str
    owner_email: str
    group_name: str
    serial_key: str = ""
    host_key: str = ""
    group_key: str = ""
    outcome: str = Outcome.UNMATCHED
    note: str = ""
    laptop_id: int | None = None
    as_read: tuple[str, str, str] | None = None

    def set_aside(self, outcome: Outcome, why: str) -> None:
        self.outcome, self.note = outcome, why

    def add_note(self, note: str) -> None:
        self.note = f"{self.note} {note}".lstrip()


def parse_rows(header: SheetHeader, lines: Iterable[SheetRow]) -> list[ParsedRow]:
    entries: list[ParsedRow] = []
    for line in lines:
        if len(entries) == MAX_ROWS:
            raise TooLarge(f"The file has more than the limit of {MAX_ROWS:,} rows. Import it in parts.")
        entries.append(_entry(header, line))
    if not entries:
        raise ValidationError(f"There are no rows below the header on line {header.number}.")
    _set_repeats_aside([entry for entry in entries if entry.outcome == Outcome.UNMATCHED])
    return entries


def _entry(header: SheetHeader, line: SheetRow) -> ParsedRow:
    values = {field: _storable(value) for field, value in header.values(line).items()}
    platform, filled = values.pop("platform"), list(filter(None, line.cells))
    entry = ParsedRow(line.number, **values)  # type: ignore[arg-type]
    if _NO_LAPTOP.match(platform):
        entry.set_aside(Outcome.IGNORED, f"Not a laptop: {platform}.")
    elif _TOTAL.fullmatch(filled[0]) or (len(filled) == 1 and _REMARK.match(filled[0])):
        entry.set_aside(Outcome.IGNORED, "A remark or a total, not a laptop.")
    elif any(line.cells[len(header.cells) :]):
        entry.set_aside(Outcome.UNFIT, f"It has more cells than the header. Quote any that holds {header.separator!r}.")
    else:
        try:
            _read_keys(entry)
            _read_owner_and_group(entry)
        except ValidationError as error:
            entry.set_aside(Outcome.UNFIT, " ".join(error.messages))
    return entry


def _storable(value: str) -> str:
    """One character over the limit is kept, so that the excess is noticed."""
    value = value.translate(_PASTED_IN).rstrip("\0").replace("\0", "\ufffd")[: MAX_DETAIL_LENGTH + 1].strip()
    return "" if value.casefold() in _NOTHING else value


def _read_keys(entry: ParsedRow) -> None:
    serial = entry.serial_number
    if max(len(serial), len(entry.host_name)) > MAX_DETAIL_LENGTH:
        raise ValidationError(f"A serial number or a host name is at most {MAX_DETAIL_LENGTH} characters.")
    if "\ufffd" in serial + entry.host_name + entry.owner_name + entry.group_name:
        raise ValidationError("It has a character that could not be read. Save the sheet as CSV UTF-8.")
    if _ROUNDED_BY_EXCEL.fullmatch(serial):
        entry.add_note("Excel has rounded the serial number. Export it again, or format the column as text.")
    elif serial and not sanitise_device(Device(serial_number=serial)).serial_number:
        entry.add_note("The serial number is a maker's placeholder.")
    else:
        entry.serial_key = serial_key(serial)
    entry.host_key = host_key(entry.host_name)
    if not (entry.serial_key or entry.host_key):
        raise ValidationError(f"{entry.note or 'It has no serial number.'} There is no host name to match on.")


def _read_owner_and_group(entry: ParsedRow) -> None:
    name, email = entry.owner_name, entry.owner_email
    if both := _NAME_AND_ADDRESS.fullmatch(name):
        name, email = both[1] or "", email or both[2]
    if both := _NAME_AND_ADDRESS.fullmatch(email):
        name, email = name or both[1] or "", both[2]
    entry.owner_name, entry.owner_email = clean_owner(name, email)
    if entry.group_name:
        entry.group_key = clean_group_name(entry.group_name).casefold()


def _set_repeats_aside(entries: list[ParsedRow]) -> None:
    """Lines that disagree on one laptop are all unfit, since nothing says which is right."""
    firsts: dict[tuple[str, str], ParsedRow] = {}
    for entry in entries:
        first = firsts.setdefault((entry.serial_key, "" if entry.serial_key else entry.host_key), entry)
        if first is entry:
            continue
        if _says(entry) == _says(first) and first.outcome != Outcome.UNFIT:
            entry.set_aside(Outcome.IGNORED, f"It repeats line {first.line}.")
            continue
        entry.set_aside(Outcome.UNFIT, f"Line {first.line} names the same laptop, and its lines disagree.")
        first.set_aside(Outcome.UNFIT, f"Line {entry.line} names the same laptop, and its lines disagree.")


def _says(entry: ParsedRow) -> tuple[str, ...]:
    return entry.owner_name.casefold(), entry.owner_email, entry.group_key
