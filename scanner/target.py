"""What a scan is asked to read, and the flags that say so. `fleetlens-scan` and `fleetlens check` share both."""

from __future__ import annotations

import argparse
import getpass
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from scanner.enforcement.edits import FileEdits


OPERATING_SYSTEMS = ("linux", "macos", "windows")


class GuardrailInForce(NamedTuple):
    """A safe setting whose keys are in a managed file that a client obeys."""

    client: str
    title: str
    # The fact that says so.
    fact: str
    # That file, as a report names it.
    path: str
    # As in `SafeKeys`.
    ends: Mapping[str, str]
    sandboxes: bool


@dataclass(frozen=True)
class ScanTarget:
    """The laptop, home or projects to scan, and the limits of that scan."""

    # Without a home, only `projects` are read.
    home: Path | None
    os: str
    user: str
    # Where system paths are looked for. Without it, nothing outside the home and `projects` is read.
    root: Path | None = None
    projects: tuple[Path, ...] = ()
    # What lies in this folder is named from it, as `./tools/x.js`, so that every checkout gives the same report.
    # Such identities tell nothing apart across a fleet, so a report that is sent never has one.
    repository: Path | None = None
    # Variables that move a client's files, such as CODEX_HOME.
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    # Every home under `root` is read, each with its owner's rights; `home` and `user` then mean nothing.
    all_users: bool = False
    # Its owner's rights could not be taken on, so nothing in the home may lead the scan out of it.
    confined: bool = False
    # Root's account is scanned too, so the system's places that this user cannot enter are read there.
    root_is_scanned: bool = False
    # Folders to search for projects besides the home, and folders to stay out of. `~` is each user's home.
    included: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    # On macOS, also enter the folders that raise a privacy prompt.
    protected_folders: bool = False
    # What enforcing has added to the company's managed files, by their real paths.
    managed_edits: Mapping[str, FileEdits] = field(default_factory=dict, repr=False)
    # A scan hides those edits, since a block fixes nothing. These, by contrast, end the risks that they override.
    guardrails: tuple[GuardrailInForce, ...] = field(default=(), repr=False)
    # The identities of the browser extensions that the last decisions block.
    blocked_extensions: frozenset[str] = frozenset()
    # The organisation's key for fingerprints of credentials. Without one, none are made.
    fingerprint_key: str = field(default="", repr=False)


def add_scan_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what to scan")
    whose = group.add_mutually_exclusive_group()
    whose.add_argument("--home", type=_folder, metavar="DIR", help="the home folder to read (default: yours)")
    whose.add_argument(
        "--all-users", action=_AsRoot, nargs=0, default=False, help="as root: read every home, with its owner's rights"
    )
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
    for flag, meaning in (
        ("--include", "search this folder for projects too"),
        ("--exclude", "stay out of this folder"),
    ):
        group.add_argument(
            flag,
            type=_anchored,
            action="append",
            default=[],
            metavar="DIR",
            help=f"{meaning}, repeatable; '~' is the home",
        )
    group.add_argument(
        "--protected-folders", action="store_true", help="on macOS, enter Documents, Desktop and the like too"
    )


def target_from_arguments(args: argparse.Namespace) -> ScanTarget:
    system = args.os or {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
    laptop = ScanTarget(
        home=args.home,
        os=system,
        user=_owner(args.home),
        root=args.root,
        projects=tuple(args.project),
        all_users=args.all_users,
        included=tuple(args.include),
        excluded=tuple(args.exclude),
        protected_folders=args.protected_folders,
    )
    if args.all_users:
        return replace(laptop, root=args.root or Path(os.environ.get("SYSTEMDRIVE", "") + os.sep))
    if args.home or args.project:
        return laptop
    home = Path.home()
    return replace(
        laptop, home=home, user=_owner(home), root=args.root or Path(home.anchor), environment=dict(os.environ)
    )


class _AsRoot(argparse.Action):
    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, *_: object, **__: object
    ) -> None:
        if sys.platform != "win32" and os.geteuid() != 0:
            raise argparse.ArgumentError(self, "it must run as root, to take on each user's rights in turn")
        setattr(namespace, self.dest, True)


def _anchored(text: str) -> str:
    """Make a folder's path absolute, unless it starts at `~`. It need not exist: one command serves a whole fleet."""
    if not text:
        raise argparse.ArgumentTypeError("the folder's name is empty")
    return text if text.startswith(("~/", "~\\")) or text == "~" else str(Path(text).absolute())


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
