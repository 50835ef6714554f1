"""What a file is, by its first bytes before its name: a program can be called anything."""

from __future__ import annotations

from contextlib import suppress
from pathlib import PurePath

from scanner.files.syntax import UnreadableError, decode
from scanner.flows.languages import SCRIPT_ENDINGS

_COMPILED_ENDINGS = (".pyc", ".class", ".jar", ".exe", ".dll", ".so", ".dylib", ".node", ".wasm", ".scpt", ".msi")
_COMPILED_STARTS = (
    *(b"\x7fELF", b"MZ", b"\0asm"),
    *(b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xfe\xed\xfa", b"\xca\xfe\xba\xbe"),  # Mach-O and Java
)
_ARCHIVE_ENDINGS = frozenset((".dmg", ".iso", ".pkg", ".deb", ".rpm"))
_ARCHIVE_STARTS = (
    b"PK\x03\x04",
    b"\x1f\x8b",
    b"BZh",
    b"\xfd7zXZ",
    b"7z\xbc\xaf",
    b"Rar!",
    b"\x28\xb5\x2f\xfd",
    b"xar!",
)
_OFFICE_ENDINGS = frozenset((".docx", ".dotx", ".xlsx", ".xltx", ".pptx", ".potx", ".odt", ".ods", ".odp"))
_WIDE_TEXT_STARTS = (b"\xff\xfe", b"\xfe\xff")
_HEAD = 1024


def text_of(path: PurePath, content: bytes) -> str | None:
    """Decode a file, or return None if it is not text.

    A stray zero byte stops no shell or agent, so it hides nothing.
    """
    head = content[:_HEAD]
    is_read_anyway = path.suffix.lower() in (".md", ".mdc") or is_script(path, head)
    if content.startswith(_WIDE_TEXT_STARTS) or b"\0" not in head or is_read_anyway:
        with suppress(UnreadableError):
            return decode(content)
    return content.decode(errors="replace") if is_read_anyway else None


def is_script(path: PurePath, content: bytes) -> bool:
    return content.startswith(b"#!") or path.suffix.lower()[1:] in SCRIPT_ENDINGS


def is_compiled(path: PurePath, content: bytes) -> bool:
    is_bytecode = content[2:4] == b"\r\n" and content[5:8] == bytes(3)
    by_start = content.startswith(_COMPILED_STARTS) and b"\0" in content[:_HEAD]
    return is_bytecode or by_start or path.suffix.lower() in _COMPILED_ENDINGS


def is_archive(path: PurePath, content: bytes) -> bool:
    by_start = content.startswith(_ARCHIVE_STARTS) or content[257:263] in (b"ustar\0", b"ustar ")
    return path.suffix.lower() in _ARCHIVE_ENDINGS or (by_start and path.suffix.lower() not in _OFFICE_ENDINGS)
