"""Lists what a pickle imports by stepping over its instructions. Nothing is unpickled."""

from __future__ import annotations

from collections.abc import Iterator
from typing import BinaryIO

from scanner.files.syntax import UnreadableError

#: Instructions read of one pickle.
MAX_INSTRUCTIONS = 500_000
COMPUTED = "(computed)"

_MAX_NAME_BYTES = 256
_MAX_LINE_BYTES = 16 * 1024 * 1024
_STRINGS = ("STRING", "BINSTRING", "SHORT_BINSTRING", "UNICODE", "BINUNICODE", "SHORT_BINUNICODE", "BINUNICODE8")
# The width of an argument's length, by the number that `pickletools` has for its kind.
_LENGTH_WIDTHS = {-2: 1, -3: 4, -4: 4, -5: 8}
_UP_TO_NEWLINE = -1

_DANGEROUS_MODULES = {
    *("os", "posix", "nt", "subprocess", "_posixsubprocess", "commands", "popen2", "pty", "shutil", "webbrowser"),
    *("runpy", "importlib", "imp", "pkgutil", "pydoc", "code", "pdb", "bdb", "timeit", "profile", "cProfile", "trace"),
    *("ctypes", "marshal", "pip", "sys", "asyncio", "socket", "_socket", "ssl", "http", "httplib", "requests"),
    *("aiohttp", "httpx", "urllib2", "ftplib", "smtplib"),
}
_BUILTINS = ("eval", "exec", "execfile", "compile", "open", "apply", "breakpoint", "globals", "__import__")
_DANGEROUS_PREFIXES = ("urllib.request.", "pickle.load", "_pickle.load", "torch.hub.", "torch.serialization.load")
_HARMLESS = ("os.stat_result", "os.terminal_size")


def is_dangerous(imported: str) -> bool:
    module, *rest = imported.split(".")
    if module in ("builtins", "__builtin__", "__builtins__"):
        return rest[0] in _BUILTINS
    # A name can reach through an innocent module, as in `torch.serialization.os.system`.
    reached = module in _DANGEROUS_MODULES or not {"os", "subprocess", "sys", "__builtins__"}.isdisjoint(rest[:-1])
    return imported == COMPUTED or imported.startswith(_DANGEROUS_PREFIXES) or (reached and imported not in _HARMLESS)


def imports(stream: BinaryIO) -> Iterator[str]:
    """Yield what a pickle imports.

    Python writes a module and a name right before the instruction that imports them. Anything else hides them.
    """
    memo: dict[int, str | None] = {}
    module = top = None
    for name, argument in _instructions(stream):
        if name in ("GLOBAL", "INST"):
            yield ".".join(_text(argument).split("\n"))
        elif name == "STACK_GLOBAL":
            yield f"{module}.{top}" if module and top else COMPUTED

        if name in _STRINGS:
            module, top = top, _text(argument).strip("'\"")
        elif name.endswith("GET"):
            module, top = top, memo.get(_index(name, argument))
        elif name.endswith("PUT") or name == "MEMOIZE":
            memo[len(memo) if name == "MEMOIZE" else _index(name, argument)] = top
        elif name != "FRAME":
            module = top = None
            if name == "STOP":
                memo.clear()


def _instructions(stream: BinaryIO) -> Iterator[tuple[str, bytes]]:
    """Yield a pickle's instructions.

    `pickletools.genops` would read every tensor into memory, and gives up on values that load well.
    """
    import pickletools

    opcodes = {each.code.encode("latin-1"): each for each in pickletools.opcodes}
    stopped = False
    for _ in range(MAX_INSTRUCTIONS):
        opcode = opcodes.get(stream.read(1))
        # Loading ends here too. PyTorch's older format is several pickles in a row, then raw numbers.
        if opcode is None or (stopped and opcode.name != "PROTO"):
            return
        stopped = opcode.name == "STOP"
        argument = _argument(stream, opcode.arg.n) if opcode.arg else b""
        if opcode.name in ("GLOBAL", "INST"):
            argument += b"\n" + _argument(stream, _UP_TO_NEWLINE)
        yield opcode.name, argument
    raise UnreadableError("too_large", f"Only the first {MAX_INSTRUCTIONS:,} instructions of this pickle were read.")


def _argument(stream: BinaryIO, size: int) -> bytes:
    if size == _UP_TO_NEWLINE:
        line = stream.readline(_MAX_LINE_BYTES)
        if len(line) == _MAX_LINE_BYTES:
            raise UnreadableError("too_large", "A line of this pickle is too long to read past.")
        return line.removesuffix(b"\n")[:_MAX_NAME_BYTES]
    if size in _LENGTH_WIDTHS:
        size = int.from_bytes(stream.read(_LENGTH_WIDTHS[size]), "little")
    if size > _MAX_NAME_BYTES:
        stream.seek(min(size, 2**40), 1)
        return b""
    return stream.read(size)


def _index(name: str, argument: bytes) -> int:
    if "BIN" in name:
        return int.from_bytes(argument, "little")
    try:
        return int(argument)
    except ValueError:
        return -1


def _text(argument: bytes) -> str:
    return argument.decode("raw_unicode_escape", "replace")
