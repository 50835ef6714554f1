"""The flags that say what to scan, shared by `fleetlens-scan` and `fleetlens check`."""

from __future__ import annotations

import argparse
import getpass
import os
import sys
from contextlib import suppress
from pathlib import Path

from scanner.laptop import OPERATING_SYSTEMS, Laptop


def add_scan_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what to scan")
    group.add_argument("--home", type=_folder, metavar="DIR", help="the home folder to read (default: yours)")
    group.add_argument("--os", choices=OPERATING_SYSTEMS, help="the layout of that home (default: this system's)")
    group.add_argument(
        "--root", type=_folder, metavar="DIR", help="where system paths are looked for (default: /; none with --home)"
    )
    group.add_argument(
        "--project",
        type=_folder,
        action="append",
        default=[],
        metavar="DIR",
        help="a project to read, repeatable; without --home, no home is read",
    )


def laptop_from(args: argparse.Namespace) -> Laptop:
    system = args.os or {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
    if args.home or args.project:
        return Laptop(args.home, system, _owner(args.home), args.root, tuple(args.project))
    home = Path.home()
    return Laptop(home, system, _owner(home), args.root or Path(home.anchor), environment=dict(os.environ))


def _folder(text: str) -> Path:
    path = Path(text)
    try:
        if text and path.expanduser().is_dir():
            return path.expanduser().absolute()
    except (OSError, RuntimeError) as error:
        raise argparse.ArgumentTypeError(f"cannot open {text}: {error}") from None
    raise argparse.ArgumentTypeError(f"{text!r} is not a folder")


def _owner(home: Path | None) -> str:
    if home:
        with suppress(KeyError, NotImplementedError, OSError):  # an unknown uid, or Windows
            return home.owner()
    with suppress(ImportError, KeyError, OSError):
        return getpass.getuser()
    return "unknown"
