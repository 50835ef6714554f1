"""Parsing what each line of a spreadsheet says of a laptop, or why it does not fit."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from django.core.exceptions import ValidationError

from roster.assignments import clean_owner
from roster.models import RosterRow
from roster.normalise import host_key, serial_key
from roster.spreadsheet import SheetHeader, SheetRow
from scanner.host.device import MAX_DETAIL_LENGTH, sanitise_device
from scanner.report import Device
from tenants.groups import clean_group_name
from tenants.limits import TooLarge

#: Rows of an imported roster.
MAX_ROWS = 100_000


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
    """A `RosterRow` that is not yet stored, at a fraction of its memory."""

    line: int
    serial_number: str
    host_name: str
    owner_name: str
    owner_email: str
    group_name: str
    serial_key: str = ""
    host_key: str = ""
    group_key: str = ""
    outcome: str = RosterRow.Outcome.UNMATCHED
    note: str = ""
    laptop_id: int | None = None
    as_read: tuple[str, str, str] | None = None

    def set_aside(self, outcome: RosterRow.Outcome, why: str) -> None:
        self.outcome, self.note = outcome, why

    def add_note(self, note: str) -> None:
        self.note = f"{self.note} {note}".lstrip()


def parse_rows(header: SheetHeader, lines: Iterable[SheetRow]) -> list[ParsedRow]:
    """Parse the lines below a header. Those that cannot be used are kept, with an outcome and a note."""
    rows: list[ParsedRow] = []
    for line in lines:
        if len(rows) == MAX_ROWS:
            raise TooLarge(f"The file has more than the limit of {MAX_ROWS:,} rows. Import it in parts.")
        rows.append(_parse_row(header, line))
    if not rows:
        raise ValidationError(f"There are no rows below the header on line {header.number}.")
    _set_repeats_aside([row for row in rows if row.outcome == RosterRow.Outcome.UNMATCHED])
    return rows


def _parse_row(header: SheetHeader, line: SheetRow) -> ParsedRow:
    values = {field: _storable(value) for field, value in header.values(line).items()}
    platform, filled = values.pop("platform"), list(filter(None, line.cells))
    row = ParsedRow(line.number, **values)  # type: ignore[arg-type]
    if _NO_LAPTOP.match(platform):
        row.set_aside(RosterRow.Outcome.IGNORED, f"Not a laptop: {platform}.")
    elif _TOTAL.fullmatch(filled[0]) or (len(filled) == 1 and _REMARK.match(filled[0])):
        row.set_aside(RosterRow.Outcome.IGNORED, "A remark or a total, not a laptop.")
    elif any(line.cells[len(header.cells) :]):
        row.set_aside(
            RosterRow.Outcome.UNFIT, f"It has more cells than the header. Quote any that holds {header.separator!r}."
        )
    else:
        try:
            _read_keys(row)
            _read_owner_and_group(row)
        except ValidationError as error:
            row.set_aside(RosterRow.Outcome.UNFIT, " ".join(error.messages))
    return row


def _storable(value: str) -> str:
    """Clean a cell's text. One character over the limit is kept, so that the excess is noticed."""
    value = value.translate(_PASTED_IN).rstrip("\0").replace("\0", "\ufffd")[: MAX_DETAIL_LENGTH + 1].strip()
    return "" if value.casefold() in _NOTHING else value


def _read_keys(row: ParsedRow) -> None:
    serial = row.serial_number
    if max(len(serial), len(row.host_name)) > MAX_DETAIL_LENGTH:
        raise ValidationError(f"A serial number or a host name is at most {MAX_DETAIL_LENGTH} characters.")
    if "\ufffd" in serial + row.host_name + row.owner_name + row.group_name:
        raise ValidationError("It has a character that could not be read. Save the sheet as CSV UTF-8.")
    if _ROUNDED_BY_EXCEL.fullmatch(serial):
        row.add_note("Excel has rounded the serial number. Export it again, or format the column as text.")
    elif serial and not sanitise_device(Device(serial_number=serial)).serial_number:
        row.add_note("The serial number is a maker's placeholder.")
    else:
        row.serial_key = serial_key(serial)
    row.host_key = host_key(row.host_name)
    if not (row.serial_key or row.host_key):
        raise ValidationError(f"{row.note or 'It has no serial number.'} There is no host name to match on.")


def _read_owner_and_group(row: ParsedRow) -> None:
    name, email = row.owner_name, row.owner_email
    if both := _NAME_AND_ADDRESS.fullmatch(name):
        name, email = both[1] or "", email or both[2]
    if both := _NAME_AND_ADDRESS.fullmatch(email):
        name, email = name or both[1] or "", both[2]
    row.owner_name, row.owner_email = clean_owner(name, email)
    if row.group_name:
        row.group_key = clean_group_name(row.group_name).casefold()


def _set_repeats_aside(rows: list[ParsedRow]) -> None:
    """Ignore repeated lines. Those that disagree on one laptop are all unfit, since nothing says which is right."""
    firsts: dict[tuple[str, str], ParsedRow] = {}
    for row in rows:
        first = firsts.setdefault((row.serial_key, "" if row.serial_key else row.host_key), row)
        if first is row:
            continue
        if _assignment(row) == _assignment(first) and first.outcome != RosterRow.Outcome.UNFIT:
            row.set_aside(RosterRow.Outcome.IGNORED, f"It repeats line {first.line}.")
            continue
        row.set_aside(RosterRow.Outcome.UNFIT, f"Line {first.line} names the same laptop, and its lines disagree.")
        first.set_aside(RosterRow.Outcome.UNFIT, f"Line {row.line} names the same laptop, and its lines disagree.")


def _assignment(row: ParsedRow) -> tuple[str, ...]:
    return row.owner_name.casefold(), row.owner_email, row.group_key
