import json
import socket
import struct

import pytest

from scanner.checkin.state import default_folder
from scanner.cli import main
from scanner.host.device import serial_in_smbios
from scanner.target import ScanTarget

SERIAL = "sys/class/dmi/id/product_serial"


@pytest.fixture
def device(home, root, capsys):
    def device(files, os="linux", with_root=True):
        root.write(files)
        main(["--print", "--home", str(home.path), "--os", os, *(["--root", str(root.path)] if with_root else [])])
        report = json.loads(capsys.readouterr().out)
        assert report["problems"] == []
        return tuple(report["device"].values())

    return device


def test_a_linux_disk_is_described_by_its_files(device):
    files = {
        "etc/hostname": "ada-x1\n",
        SERIAL: "PF3K7Q2M\n",
        "usr/lib/os-release": 'NAME=Ubuntu\nPRETTY_NAME="Ubuntu 24.04.1 LTS"\n',
    }
    assert device(files) == ("ada-x1", "PF3K7Q2M", "Ubuntu 24.04.1 LTS")
    assert device({}, with_root=False) == (socket.gethostname(), "", "")


def test_another_systems_disk_gets_nothing_from_the_running_one(device):
    plist = "<dict><key>ProductName</key><string>macOS</string><key>ProductVersion</key>\n\t<string>15.3</string>"
    assert device({"System/Library/CoreServices/SystemVersion.plist": plist}, "macos") == ("", "", "15.3")
    assert device({}, "windows") == ("", "", "")


def test_what_cannot_be_read_is_empty(device):
    assert device({f"{SERIAL}/inside": "", "etc/os-release": "x" * 100_000}) == ("", "", "")


@pytest.mark.parametrize(
    "serial",
    ["To Be Filled By O.E.M.", "System Serial Number", "Default string", "0", "00000000", "N/A", "0123456789", " \n"],
)
def test_a_makers_placeholder_is_no_serial_number(device, serial):
    assert device({SERIAL: serial})[1] == ""


@pytest.mark.parametrize(
    "serial",
    [
        "C02XK1ZQJGH5",
        "7XG2KL3",
        "0F00RV4221G3BF",
        "VMware-56 4d 1a 2b 3c 4d 5e 6f-70 81 92 a3 b4 c5 d6 e7",
        "4371-2290-5518-0034-7761-9925-13",
        "Parallels-9F 3A 11 C0 5B 7E 4D 2A 8C 61 0E D4 73 B2 95 F8",
    ],
)
def test_a_real_serial_number_is_not_taken_for_a_secret(device, serial):
    assert device({SERIAL: serial})[1] == serial


def structure(kind, fields, *strings):
    return struct.pack("<BBH", kind, 4 + len(fields), 0) + bytes(fields) + b"\0".join(strings) + b"\0\0"


BEFORE = structure(0, [1, 0, 0, 2], b"BIOS maker", b"1.0") + structure(32, [0] * 7)


@pytest.mark.parametrize(
    ("table", "serial"),
    [
        (BEFORE + structure(1, [1, 2, 0, 3, *[0] * 19], b"Maker", b"Model", b"7XG2KL3"), "7XG2KL3"),
        (BEFORE + structure(1, [1, 2, 0, 0], b"Maker", b"Model"), ""),
        (BEFORE + structure(1, [1, 2, 0, 9], b"Maker", b"Model"), ""),
        (BEFORE + structure(1, [1, 2, 0, 1], b"Cut short")[:-3], ""),
        (bytes(64), ""),
        (b"", ""),
    ],
)
def test_the_serial_number_in_an_smbios_table(table, serial):
    assert serial_in_smbios(table) == serial


@pytest.mark.parametrize(
    ("os", "folder"),
    [
        ("linux", "var/lib/fleetlens"),
        ("macos", "Library/Application Support/Fleetlens"),
        ("windows", "ProgramData/Fleetlens"),
    ],
)
def test_the_state_of_all_users_is_in_no_ones_home(root, os, folder):
    assert default_folder(ScanTarget(None, os, "root", root.path, all_users=True)) == root.path / folder
