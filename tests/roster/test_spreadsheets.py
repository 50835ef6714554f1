from io import BytesIO

import pytest
from django.core.exceptions import ValidationError

from roster import parsing, spreadsheet
from roster.normalise import host_key
from tenants.limits import TooLarge

PLAIN = (
    "Serial number,Host name,Owner,Email,Group\r\n"
    "C02XK1,mac-1,José Muñoz,jose@example.com,Études\r\n"
    "PF3AB2,pc-2,Jürgen Müller,jm@example.com,Sales\r\n"
)
PEOPLE = [
    ("c02xk1", "mac-1", "José Muñoz", "jose@example.com", "Études"),
    ("pf3ab2", "pc-2", "Jürgen Müller", "jm@example.com", "Sales"),
]
JAMF = (
    "Computer Name,Serial Number,Device Type,Username,Full Name,Email Address,Building,Department\n"
    "mac-1,C02XK1,Computer,jmunoz,José Muñoz,jose@example.com,HQ,Études\n"
    "ipad,DMPX77,Mobile Device,jmunoz,José Muñoz,jose@example.com,HQ,Études\n"
    "pc-2,PF3AB2,Computer,jm,Jürgen Müller,jm@example.com,HQ,Sales\n"
)
INTUNE = (
    '\ufeff"Device ID","Device name","Serial number","Category","Primary user UPN","Primary user email address",'
    '"Primary user display name","Ownership","OS"\r\n'
    '"1","MAC-1","C02XK1","Études","j.m@corp.example.com","Jose@Example.com","José Muñoz","Corporate","macOS"\r\n'
    '"2","phone","F4GX11","","jm@example.com","","Jürgen Müller","Personal","iOS/iPadOS"\r\n'
    '"3","PC-2","PF3AB2","Sales","jm@example.com","","Jürgen Müller","Corporate","Windows"\r\n'
)
SAVED_AS = {
    "UTF-8": PLAIN.encode(),
    "Excel's CSV UTF-8": PLAIN.encode("utf-8-sig"),
    "Excel in Germany": PLAIN.replace(",", ";").encode("cp1252"),
    "Excel's Unicode text": PLAIN.replace(",", "\t").encode("utf-16"),
    "bare carriage returns": PLAIN.replace("\r\n", "\r").encode(),
    "a declared separator": ("sep=^\r\n" + PLAIN.replace(",", "^")).encode(),
    "a title": (
        'Laptops, "all" sites\r\nDevice\r\n,,,,\r\n' + PLAIN + ",,,,\r\nTotal,2\r\nPrinted: today\r\n"
    ).encode(),
    "capitals and spaces": PLAIN.replace("Serial number", " SERIAL_NUMBER").replace(",", " , ").encode(),
    "kept as text": PLAIN.replace("C02XK1", '="C02XK1"').encode(),
    "pasted from Outlook": PLAIN.replace("José Muñoz,jose@example.com", "José Muñoz <jose@example.com>,").encode(),
    "Jamf": JAMF.encode(),
    "Intune": INTUNE.encode(),
}


def read(content):
    return parsing.parse_rows(*spreadsheet.read_table(BytesIO(content)))


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_list_reads_the_same_however_it_was_saved(form):
    kept = [each for each in read(SAVED_AS[form]) if each.outcome != "ignored"]
    assert [(e.serial_key, e.host_key, e.owner_name, e.owner_email, e.group_name) for e in kept] == PEOPLE
    assert {each.outcome for each in kept} == {"unmatched"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"PK\x03\x04\x14\x00\x06\x00[Content_Types].xml", "Excel workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old or encrypted"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a text file"),
        (b"C02XK1,mac-1\n", "must be headed Serial number"),
        (b"Serial,Owner\n", "no rows below the header"),
        (b'Serial,Owner\nA1,Ann\nB2,"Bob\nC3,Cy\n', "Line 3 cannot be read"),
    ],
)
def test_a_file_that_is_no_list_is_refused_with_its_cause(content, cause):
    with pytest.raises(ValidationError, match=cause):
        read(content)


def test_the_limits_are_named(monkeypatch):
    monkeypatch.setattr(parsing, "MAX_ROWS", 1)
    with pytest.raises(TooLarge, match="limit of 1 rows"):
        read(PLAIN.encode())
    monkeypatch.setattr(spreadsheet, "MAX_BYTES", 20)
    with pytest.raises(TooLarge, match="larger than the limit"):
        read(PLAIN.encode())


def test_each_line_that_does_not_fit_says_why():
    lines = {
        'A1,a,"Two\nlines",,': ("unmatched", ""),
        "1.23457E+11,b,,,": ("unmatched", "Excel has rounded"),
        "1.23457E+11,,Cy,,": ("unfit", "Excel has rounded"),
        "To be filled by O.E.M.,,Di,,": ("unfit", "placeholder"),
        "E5,e,Eve,eve at example.com,": ("unfit", "not a valid address"),
        "F6,f,Smith, Fay,f@example.com,Sales": ("unfit", "more cells"),
        "G7,g,Gus,,Sales": ("unfit", "Line 10 names the same"),
        "g-7,g,Guy,,Sales": ("unfit", "Line 9 names the same"),
        "a1,a,two lines,,": ("ignored", "repeats line 2"),
        "H8,h,\u202eHal,,": ("unfit", "visible characters"),
        f"I9,i,,,{'x' * 101}": ("unfit", "group's name"),
    }
    found = read("\n".join(["Serial,Host,Owner,Email,Group", *lines]).encode())
    for entry, (outcome, why) in zip(found, lines.values(), strict=True):
        assert (entry.outcome, why in entry.note) == (outcome, True), entry


def test_a_host_name_loses_its_domain_and_nothing_else():
    assert host_key("Ana\u2019s MacBook Pro") == host_key("Anas-MacBook-Pro.local")
    assert host_key("PC-7") == host_key("pc-7.corp.example.com")
    assert len({host_key(name) for name in ("j.smith", "j.doe", "10.0.0.1", "10.0.0.2", "pc-1-11", "pc-11-1")}) == 6
