"""Finds the table in a CSV file, however it was saved."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product
from typing import Protocol

from django.core.exceptions import ValidationError

from knowledge.encodings import encoding_of
from tenants.limits import TooLarge

#: Size of an imported roster.
MAX_BYTES = 64 * 1024 * 1024

#: Lines above the header of an imported roster.
_MAX_LINES_ABOVE_HEADER = 50
_SEPARATORS = ",;\t|"
# In lower case and without punctuation. Where a file has several, the first that is filled in counts.
HEADINGS = {
    "serial_number": "serialnumber serial serialno serialnr sn servicetag deviceserialnumber hardwareserialnumber",
    "host_name": "hostname computername devicename machinename laptopname host computer laptop device",
    "owner_name": "ownername owner fullname primaryuserdisplayname userdisplayname realname employeename employee "
    "assignedto assigneduser primaryuser name user username",
    "owner_email": "owneremail owneremailaddress emailaddress email mail primaryuseremailaddress useremail "
    "primaryuserupn userprincipalname upn",
    "group_name": "group groupname department team category devicecategory categoryname grouptag site",
    "platform": "devicetype os operatingsystem platform",
}
_NOT_TEXT = {
    b"PK\x03\x04": "This is an Excel workbook or a zip archive, not CSV. Unzip it, or save the sheet as CSV UTF-8.",
    b"\xd0\xcf\x11\xe0": "This is an old or encrypted Excel workbook, not CSV. Save the sheet as CSV UTF-8.",
}


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


@dataclass(frozen=True)
class SheetRow:
    number: int
    cells: list[str]


@dataclass(frozen=True)
class SheetHeader(SheetRow):
    separator: str
    # The positions of the columns that hold each field, best first.
    columns: dict[str, list[int]]

    @property
    def headings(self) -> dict[str, list[str]]:
        return {field: [self.cells[at] for at in positions] for field, positions in self.columns.items()}

    def values(self, line: SheetRow) -> dict[str, str]:
        cells = dict(enumerate(line.cells))
        return {field: next(filter(None, map(cells.get, self.columns.get(field, []))), "") for field in HEADINGS}


def read_table(file: Readable) -> tuple[SheetHeader, Iterator[SheetRow]]:
    """Return a file's header, and the lines below it that hold anything."""
    text = _as_text(file.read(MAX_BYTES + 1))
    header = _find_header(text)
    text.seek(0)
    lines = _lines(islice(text, header.number - 1, None), header.separator, first_number=header.number)
    return header, (line for line in lines if any(line.cells) and line.cells != header.cells)


def _as_text(content: bytes) -> io.TextIOWrapper:
    if len(content) > MAX_BYTES:
        raise TooLarge(f"The file is larger than the limit of {MAX_BYTES // 2**20} MiB. Remove unused columns.")
    if not content.strip():
        raise ValidationError("The file is empty.")
    if refusal := _NOT_TEXT.get(content[:4]):
        raise ValidationError(refusal)
    encoding = encoding_of(content)
    if encoding is None:
        raise ValidationError("This is not a text file. Save the sheet as CSV UTF-8.")
    return io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace", newline="")


def _find_header(text: io.TextIOWrapper) -> SheetHeader:
    """Find the line and separator that give most of the known headings, which no comma inside a cell can mislead."""
    top = list(islice(text, _MAX_LINES_ABOVE_HEADER + 1))
    declared = re.findall(r'(?i)^"?sep=([^"\r\n])', "".join(top[:1]))
    candidates = []
    # Each line is read afresh, so that a stray quotation mark in a title does no harm.
    for separator, start in product([*_SEPARATORS, *declared], range(len(top))):
        with suppress(ValidationError):
            line = next(_lines(top[start:], separator, first_number=start + 1))
            if (columns := _columns(line.cells)).keys() & {"serial_number", "host_name"}:
                candidates.append(SheetHeader(line.number, line.cells, separator, columns))
    if not candidates:
        raise ValidationError(
            f"No header was found in the first {_MAX_LINES_ABOVE_HEADER} lines. "
            "One column must be headed Serial number or Host name (or Computer name, or Device name)."
        )
    return max(candidates, key=lambda header: len(header.columns))


def _columns(cells: list[str]) -> dict[str, list[int]]:
    bare = ["".join(filter(str.isalnum, cell.casefold())) for cell in cells]
    columns = {
        field: [bare.index(heading) for heading in headings.split() if heading in bare]
        for field, headings in HEADINGS.items()
    }
    # Beside a better heading for the person and none for the machine, "Name" is the machine's.
    if "name" in bare and not columns["host_name"] and len(columns["owner_name"]) > 1:
        columns["owner_name"].remove(bare.index("name"))
        columns["host_name"].append(bare.index("name"))
    # Departments and sites are different divisions, so an empty cell of one is not filled from the other.
    del columns["group_name"][1:]
    return {field: positions for field, positions in columns.items() if positions}


def _lines(text: Iterable[str], separator: str, *, first_number: int) -> Iterator[SheetRow]:
    # Strict, since a quotation mark that is never closed would swallow every row after it.
    reader, number = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True), first_number
    try:
        for cells in reader:
            yield SheetRow(number, [_plain(cell) for cell in cells])
            number = first_number + reader.line_num
    except csv.Error as error:
        raise ValidationError(f"Line {number} cannot be read ({error}). Check its quotation marks.") from None


def _plain(cell: str) -> str:
    """Return a cell without spare spaces, or the `="…"` by which exporters keep Excel from taking it for a number."""
    cell = " ".join(cell.split())
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell
