"""The scanner as one file that any laptop with Python 3.9 can run. The same sources and Python give the same bytes."""

import hashlib
import io
import marshal
import sys
import zipfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import distribution
from importlib.util import MAGIC_NUMBER, source_hash
from pathlib import Path

import tomli
import yaml

import scanner

FILE_NAME = "fleetlens-scan.pyz"

_DISTRIBUTIONS = ("pyyaml", "tomli")
# It wraps PyYAML's compiled half, which cannot be loaded from an archive.
_LEFT_OUT = "yaml/cyaml.py"
# The flags of a .pyc that is used without a look at its source's date or hash.
_UNCHECKED = (1).to_bytes(4, "little")
# Later formats record which objects the compiling process happened to share, so two servers would differ.
_MARSHAL_FORMAT = 2
_UNIX = 3


@cache
def zipapp() -> bytes:
    sources = dict(_sources())
    members = sources | dict(_bytecode(sources)) | dict(_licences())
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(members.items()):
            member = zipfile.ZipInfo(name)  # with a fixed date; not compressed, since builds of zlib differ
            member.create_system, member.external_attr = _UNIX, 0o644 << 16
            archive.writestr(member, content)
    return buffer.getvalue()


@cache
def checksum() -> str:
    return hashlib.sha256(zipapp()).hexdigest()


def write_zipapp(args: Namespace) -> None:
    try:
        args.file.write_bytes(zipapp())
    except OSError as error:
        sys.exit(f"fleetlens: Cannot write {args.file}: {error.strerror}.")
    print(f"{checksum()}  {args.file}")


def _sources() -> Iterator[tuple[str, bytes]]:
    yield "__main__.py", Path(scanner.__path__[0], "__main__.py").read_bytes()
    for package in (scanner, tomli, yaml):
        folder = Path(package.__path__[0])
        for path in folder.rglob("*.py"):
            if (name := path.relative_to(folder.parent).as_posix()) != _LEFT_OUT:
                yield name, path.read_bytes()


def _bytecode(sources: dict[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Compile the sources, since an archive has no bytecode cache. Other versions of Python pass these over."""
    for name, source in sources.items():
        code = compile(source, name, "exec", dont_inherit=True, optimize=0)
        with suppress(ValueError):  # since Python 3.14, some constants have no form in that format
            yield f"{name}c", MAGIC_NUMBER + _UNCHECKED + source_hash(source) + marshal.dumps(code, _MARSHAL_FORMAT)


def _licences() -> Iterator[tuple[str, bytes]]:
    for name in _DISTRIBUTIONS:
        for file in distribution(name).files or ():
            if file.name == "LICENSE":
                yield f"licences/{name}.txt", file.read_binary()
