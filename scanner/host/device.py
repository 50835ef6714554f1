"""Which machine this is: its host name, serial number and system version. Whatever cannot be told is empty."""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from scanner.files.disk import Disk
from scanner.redaction import redact_text
from scanner.report import Device, storable
from scanner.target import ScanTarget

MAX_DETAIL_LENGTH = 200

_MAX_FILE_BYTES = 64 * 1024
_PLATFORMS = {"linux": "linux", "macos": "darwin", "windows": "win32"}
# What makers leave in the firmware in place of a serial number, in lower case and without punctuation.
_PLACEHOLDERS = {
    *("default", "defaultstring", "empty", "invalid", "na", "none", "null", "oem", "unknown"),
    *("notapplicable", "notavailable", "notpresent", "notspecified"),
    *("0123456789", "123456789", "1234567890", "sys1234567890"),
}

_FRAMEWORK = "/System/Library/Frameworks/{0}.framework/{0}"
_UTF8 = 0x08000100  # kCFStringEncodingUTF8
_RAW_SMBIOS = int.from_bytes(b"RSMB", "big")
_RAW_SMBIOS_HEADER_BYTES = 8
_SYSTEM_INFORMATION = 1
_SERIAL_NUMBER_OFFSET = 7


def describe_device(laptop: ScanTarget) -> Device:
    """Describe the machine. The running system is asked only about itself: a mounted disk has only its files."""
    if laptop.root is None:
        return sanitise_device(Device(_own_host_name()))
    is_running = laptop.root == Path(laptop.root.anchor) and sys.platform == _PLATFORMS[laptop.os]
    files = _SystemFiles(laptop.root, laptop.os)
    host_name = _own_host_name() if is_running else files.text("etc/hostname")
    if laptop.os == "linux":
        release = files.text("etc/os-release") or files.text("usr/lib/os-release")
        version = _first(r"(?m)^PRETTY_NAME=(.*)", release).strip("\"'\r ")
        return sanitise_device(Device(host_name, files.text("sys/class/dmi/id/product_serial"), version))
    if laptop.os == "macos":
        release = files.text("System/Library/CoreServices/SystemVersion.plist")
        version = _first(r"<key>ProductVersion</key>\s*<string>([^<]*)", release)
    else:
        version = _own_windows_version() if is_running else ""
    return sanitise_device(Device(host_name, _own_serial_number() if is_running else "", version))


def sanitise_device(device: Device) -> Device:
    """Redact and cut a device's details, and drop a placeholder serial number. The server does this again."""
    serial = _one_line(device.serial_number)
    return Device(_one_line(device.host_name), "" if _is_placeholder(serial) else serial, _one_line(device.os_version))


class _SystemFiles:
    """Reads the system's files without reporting problems: they hide no tool, and some are root's alone."""

    def __init__(self, root: Path, system: str) -> None:
        self._root = root
        self._disk = Disk(ScanTarget(None, system, "", root))

    def text(self, path: str) -> str:
        return self._disk.text(self._root / path, _MAX_FILE_BYTES) or ""


def _own_host_name() -> str:
    if sys.platform == "win32":
        import socket

        return socket.gethostname()
    return os.uname().nodename


def _own_windows_version() -> str:
    if sys.platform == "win32":
        return ".".join(map(str, sys.getwindowsversion()[:3]))
    return ""


def _first(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    return match[1] if match else ""


def _one_line(text: str) -> str:
    return redact_text(storable(" ".join(text[: 10 * MAX_DETAIL_LENGTH].split())))[:MAX_DETAIL_LENGTH]


def _is_placeholder(serial: str) -> bool:
    bare = "".join(filter(str.isalnum, serial.lower()))
    return len(set(bare)) < 2 or bare in _PLACEHOLDERS or "serial" in bare or "tobefilled" in bare


def _own_serial_number() -> str:
    """Ask the system's own libraries for the serial number of a running Mac or Windows PC."""
    with suppress(ImportError, OSError, AttributeError):  # a Python without ctypes, or a system without the call
        return _from_iokit() if sys.platform == "darwin" else serial_in_smbios(_windows_smbios())
    return ""


def serial_in_smbios(table: bytes) -> str:
    """Find the serial number in an SMBIOS table.

    Each structure is a type, a length, fields, and then strings that the fields name by number, from 1.
    """
    start = 0
    while start + 4 <= len(table):
        kind, length = table[start : start + 2]
        end = table.find(b"\0\0", start + length)
        if length < 4 or end < 0:
            break
        if kind == _SYSTEM_INFORMATION and length > _SERIAL_NUMBER_OFFSET:
            strings = dict(enumerate(table[start + length : end].split(b"\0"), 1))
            return strings.get(table[start + _SERIAL_NUMBER_OFFSET], b"").decode(errors="replace")
        start = end + 2
    return ""


def _windows_smbios() -> bytes:
    if sys.platform == "win32":
        import ctypes

        read_table = ctypes.WinDLL("kernel32").GetSystemFirmwareTable
        read_table.argtypes = [ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_uint32]
        read_table.restype = ctypes.c_uint32
        buffer = ctypes.create_string_buffer(read_table(_RAW_SMBIOS, 0, None, 0))
        written = read_table(_RAW_SMBIOS, 0, buffer, len(buffer))
        return buffer.raw[_RAW_SMBIOS_HEADER_BYTES:written]
    return b""


def _from_iokit() -> str:
    from ctypes import CDLL, CFUNCTYPE, c_bool, c_char_p, c_int, c_long, c_uint32, c_void_p, create_string_buffer

    io, core = CDLL(_FRAMEWORK.format("IOKit")), CDLL(_FRAMEWORK.format("CoreFoundation"))
    matching = CFUNCTYPE(c_void_p, c_char_p)(("IOServiceMatching", io))
    find_service = CFUNCTYPE(c_uint32, c_uint32, c_void_p)(("IOServiceGetMatchingService", io))
    property_of = CFUNCTYPE(c_void_p, c_uint32, c_void_p, c_void_p, c_uint32)(("IORegistryEntryCreateCFProperty", io))
    release_service = CFUNCTYPE(c_int, c_uint32)(("IOObjectRelease", io))
    new_string = CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_uint32)(("CFStringCreateWithCString", core))
    copy_string = CFUNCTYPE(c_bool, c_void_p, c_char_p, c_long, c_uint32)(("CFStringGetCString", core))
    release = CFUNCTYPE(None, c_void_p)(("CFRelease", core))

    platform = find_service(0, matching(b"IOPlatformExpertDevice"))
    if not platform:
        return ""
    key = new_string(None, b"IOPlatformSerialNumber", _UTF8)
    serial = property_of(platform, key, None, 0)
    release(key)
    release_service(platform)
    if not serial:
        return ""
    buffer = create_string_buffer(256)
    copied = copy_string(serial, buffer, len(buffer), _UTF8)
    release(serial)
    return buffer.value.decode(errors="replace") if copied else ""
