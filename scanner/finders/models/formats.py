"""Tells a file's format from its first bytes."""

from __future__ import annotations

import io
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from scanner.files.disk import Disk
from scanner.files.syntax import UnreadableError
from scanner.finders.models import pickles

#: Packed pickles read of one model file.
MAX_UNPACKED_BYTES = 16 * 1024 * 1024

PICKLE_ENDINGS = (".bin", ".pt", ".pth", ".ckpt", ".pkl", ".pickle", ".joblib", ".pdparams")
FORMAT_ENDINGS = (".safetensors", ".gguf", ".ggml", ".onnx", ".tflite", ".h5", ".hdf5", ".keras", ".msgpack")
# These say only that a file whose bytes tell nothing is weights, of an unknown format.
_WEIGHT_ENDINGS = (*PICKLE_ENDINGS, *FORMAT_ENDINGS, ".ot", ".pb", ".npz", ".nemo", ".mlmodel", ".llamafile")

_SIGNATURES = (
    ("gguf", rb"GGUF"),
    ("ggml", rb"lmgg|fmgg|tjgg"),
    # Before pickle: the length of its header can start as a pickle does.
    ("safetensors", rb"...[\0-\5]\0{4}\{"),
    ("pickle", rb"\x80[\2-\5]"),
    ("hdf5", rb"\x89HDF\r\n"),
    ("tflite", rb"....TFL3"),
    # A protocol buffer that starts with a small version number, then another of a model's fields.
    ("onnx", rb"\x08[\1-\x20][\x12\x1a\x22\x28\x32\x3a\x42]"),
)


@dataclass
class ModelFile:
    path: Path
    # Its path within the model.
    name: str
    size: int = 0
    # Empty for what is neither weights nor a pickle.
    format: str = ""
    imports: set[str] = field(default_factory=set)


def examine(disk: Disk, path: Path, name: str) -> ModelFile:
    """Read a model file's size, format and imports. What was learnt before a problem is kept."""
    found = ModelFile(path, name, format="unknown" if name.lower().endswith(_WEIGHT_ENDINGS) else "")
    with disk.opened(path) as file:
        if file:
            found.size = os.fstat(file.fileno()).st_size
            _recognise(file, found)
    return found


def _recognise(file: BinaryIO, found: ModelFile) -> None:
    head = file.read(16)
    file.seek(0)
    found.format = next((name for name, start in _SIGNATURES if re.match(start, head, re.DOTALL)), found.format)
    if not head or head.startswith(b"version https://"):  # Git LFS leaves a pointer in place of the download
        found.format = ""
    elif head.startswith(b"PK\3\4"):
        _read_archive(file, found)
    elif found.format == "pickle":
        found.imports.update(pickles.imports(file))
    elif found.format == "unknown" and head.startswith((b"\x1f\x8b", b"\x78")):
        _read_compressed(file, found)
    elif found.format == "unknown":
        # The oldest pickles have no signature. What imports a well-formed name is one.
        for name in pickles.imports(file):
            if re.fullmatch(r"[\w.]+\.\w+", name, re.ASCII):
                found.format = "pickle"
            if found.format == "pickle":
                found.imports.add(name)


def _read_compressed(file: BinaryIO, found: ModelFile) -> None:
    """Look for a pickle inside compressed data, as joblib writes it."""
    import zlib

    try:
        content = zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(file.read(MAX_UNPACKED_BYTES), MAX_UNPACKED_BYTES)
    except zlib.error:
        return
    if content.startswith(b"\x80"):
        found.format = "pickle"
        _read_unpacked(content, found, whole=max(len(content), found.size) < MAX_UNPACKED_BYTES)


def _read_archive(file: BinaryIO, found: ModelFile) -> None:
    import zipfile

    # An archive that is damaged on purpose still loads in PyTorch, and its first entry still has this name.
    if b"data.pkl" in file.read(512):
        found.format = "pickle"
    room = MAX_UNPACKED_BYTES
    try:
        with zipfile.ZipFile(_ShortReads(file)) as archive:
            if {"config.json", "model.weights.h5"} <= set(archive.namelist()):
                found.format = "keras"
            for member in archive.infolist():
                if member.filename.lower().endswith(".pkl"):
                    found.format = "pickle"
                    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                        raise zipfile.BadZipFile  # other methods unpack without a bound
                    with archive.open(member) as packed:
                        content = packed.read(room)
                    room -= len(content) + 4096
                    _read_unpacked(content, found, whole=room > 0)
    except UnreadableError:
        raise
    except Exception:  # zipfile passes on the errors of zlib, struct and codecs
        raise UnreadableError("invalid_syntax", "It is a damaged ZIP archive, so its pickles were not read.") from None


def _read_unpacked(content: bytes, found: ModelFile, *, whole: bool) -> None:
    found.imports.update(pickles.imports(io.BytesIO(content)))
    if not whole:
        raise UnreadableError("too_large", f"Only {MAX_UNPACKED_BYTES // 2**20} MiB of its pickles were read.")


class _ShortReads:
    """A file that refuses long reads: zipfile reads an archive's index at once, whatever size it claims."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        if size > MAX_UNPACKED_BYTES:
            raise UnreadableError("too_large", "The index of this archive is too large to read.")
        return self._file.read(MAX_UNPACKED_BYTES if size < 0 else size)
