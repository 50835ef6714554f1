"""Brings the managed files into line with the decisions, or takes out all that we added."""

from __future__ import annotations

import difflib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from scanner.decisions import LaptopDecisions
from scanner.enforcement.additions import Addition
from scanner.enforcement.clients import managed_files
from scanner.enforcement.edits import FileEdits, revise
from scanner.enforcement.environment import PolicyEnvironment
from scanner.enforcement.hook_rules import hook_files
from scanner.enforcement.plan import EnforcementPlan
from scanner.enforcement.record import EnforcementRecord, locked
from scanner.enforcement.row import ManagedFile
from scanner.enforcement.rules import EnforcementRule
from scanner.enforcement.system_files import LeftAloneError, cause_of
from scanner.redaction import redact_text
from scanner.report import Tool
from scanner.target import ScanTarget


class FileChange(NamedTuple):
    path: Path
    diff: str


class ApplyResult(NamedTuple):
    """The files that a run changed, or would change, and what went wrong."""

    changes: tuple[FileChange, ...] = ()
    # Sentences on the files that were left alone or not written.
    failures: tuple[str, ...] = ()
    # A read or a write failed, as on a full disk. A file that is left alone, by contrast, stays so until it is mended.
    is_unfinished: bool = False


def enforce(
    laptop: ScanTarget, tools: Sequence[Tool], decisions: LaptopDecisions, *, dry_run: bool = False
) -> ApplyResult:
    """Write the rules for some decisions into the managed files, and remove those that no longer apply."""
    if laptop.root is None or not laptop.root.is_dir():
        return ApplyResult(failures=("Nothing was changed: there is no root folder to keep managed settings in.",))
    environment = PolicyEnvironment(laptop, laptop.root)
    decisions = decisions if decisions.enforce else LaptopDecisions()
    plan = EnforcementPlan(environment, tools, decisions)
    trial = _Run(environment, plan, dry_run=True).apply()
    # A laptop that needs no rule gets no folder of ours either, and so no lock. Without the lock, a failure may be
    # no more than another run removing its files.
    if dry_run or (trial == ApplyResult() and not environment.files.exists(environment.own_folder)):
        return trial
    return _Run(environment, plan, dry_run=False).apply()


def unenforce(laptop: ScanTarget, *, dry_run: bool = False) -> ApplyResult:
    return enforce(laptop, (), LaptopDecisions(), dry_run=dry_run)


class _Run:
    def __init__(self, environment: PolicyEnvironment, plan: EnforcementPlan, *, dry_run: bool) -> None:
        self._environment = environment
        self._plan = plan
        self._files = environment.files
        self._dry_run = dry_run
        self._record = EnforcementRecord(environment.files, environment.own_folder)
        self._changes: list[FileChange] = []
        self._failures: list[str] = []
        self._is_unfinished = False

    def apply(self) -> ApplyResult:
        with self._reporting(self._record.name, "cannot be used, so rules may be out of date"):
            if self._dry_run:
                self._record.load()
                self._apply()
            else:
                self._apply_alone()
        if self._record.is_damaged:
            self._failures.append(
                f"{self._files.root / self._record.name} was damaged. What it listed in the company's own files now "
                "counts as the company's, and has to be removed by hand."
            )
        return ApplyResult(tuple(self._changes), tuple(self._failures), self._is_unfinished)

    def _apply_alone(self) -> None:
        record = self._record
        with locked(self._files, self._environment.own_folder) as made:
            record.load()
            self._note_folders(made)
            rules = self._apply()
            record.folders = self._without_empty(record.folders)
            if is_needed := bool(rules) or any(each.added for each in record.edits.values()):
                record.save()
            else:
                self._files.remove(record.name)
                self._files.remove(self._files.staged(record.name))
        if not is_needed:
            # Only these held the lock. The next run may be filling any other by now.
            own = self._environment.own_folder
            self._without_empty([own, *(each for each in record.folders if own.startswith(f"{each}/"))])

    def _apply(self) -> list[EnforcementRule]:
        plan, record = self._plan, self._record
        rules = [rule for rule, _ in plan.for_seen() if rule.file] + plan.decisions.for_unseen(record.targets)
        record.targets, record.approved_servers = plan.worth_remembering(rules), plan.approved_servers
        rules += plan.decisions.ahead_of_installation() + plan.guardrails.rules()
        hooks = [hook for rule in rules for hook in rule.hooks]
        for name, content in hook_files(hooks).items():
            self._replace_own(f"{self._environment.own_folder}/{name}", content.decode() if hooks else None)
        wanted = _by_file(rules)
        for file in managed_files(self._environment.os):
            additions = wanted[file.path]
            with self._reporting(file.path):
                if file.own:
                    self._replace_own(file.path, revise(file, None, FileEdits(), additions)[0])
                else:
                    self._revise_shared(file, additions)
        return rules

    def _replace_own(self, name: str, text: str | None) -> None:
        """Replace a file of our own, whatever is there now: a broken drop-in can keep its client from starting."""
        with self._reporting(name):
            self._discard_staged(name)
            before = "" if self._files.exists(name) else None
            with suppress(LeftAloneError):
                before = self._files.read(name)
            if before != text or self._files.is_altered(name):
                self._change(name, before, text, lambda: self._write(name, text))

    def _revise_shared(self, file: ManagedFile, wanted: list[Addition]) -> None:
        name, record = file.path, self._record
        edits = record.edits.get(name, FileEdits())
        self._discard_staged(name)
        if not (wanted or edits.added):
            return
        before = self._files.read(name)
        if wanted and (flaw := self._files.flaw(name)):
            self._failures.append(f"Nothing is added to {self._files.root / name}: {flaw}.")
            wanted = [addition for addition in wanted if addition in edits.added]
        text, edits = revise(file, before, edits, wanted)
        if text != before:
            self._change(name, before, text, lambda: self._write(name, text, edits))
        record.edits[name] = edits

    def _change(self, name: str, before: str | None, text: str | None, write: Callable[[], None]) -> None:
        path = self._files.path(name)
        if not self._dry_run:
            write()
        self._changes.append(FileChange(path, _diff(path, before, text)))

    def _write(self, name: str, text: str | None, edits: FileEdits | None = None) -> None:
        if text is None:
            return self._files.remove(name)
        self._note_folders(self._files.missing_folders(name))
        self._files.make_folders(name)
        self._files.stage(name, text, as_before=edits is not None)
        if edits is not None:
            self._record.save({name: edits})
        return self._files.commit(name)

    def _discard_staged(self, name: str) -> None:
        """Remove a staged file that a crash left. The record has been saved since, and no longer looks for it."""
        if not self._dry_run:
            self._files.remove(self._files.staged(name))

    def _note_folders(self, folders: list[str]) -> None:
        self._record.folders = sorted({*self._record.folders, *folders})
        self._record.save()

    def _without_empty(self, folders: list[str]) -> list[str]:
        for folder in sorted(folders, reverse=True):
            with suppress(OSError, LeftAloneError):
                self._files.path(folder).rmdir()
        return list(filter(self._files.exists, folders))

    @contextmanager
    def _reporting(self, name: str, result: str = "was left alone") -> Iterator[None]:
        try:
            yield
        except (OSError, LeftAloneError) as error:
            self._is_unfinished |= isinstance(error, OSError)
            self._failures.append(f"{self._files.root / name} {result}: {cause_of(error)}.")


def _by_file(rules: list[EnforcementRule]) -> dict[str, list[Addition]]:
    """Group the rules' additions by file, in a fixed order, so that the same decisions give the same files."""
    wanted = defaultdict(list)
    for rule in sorted(rules, key=lambda rule: (rule.target.kind, rule.target.names, rule.target.identity)):
        for file, addition in (*((rule.file, each) for each in rule.additions), *rule.backstops):
            if file:
                wanted[file.path].append(addition)
    return wanted


def _diff(path: Path, before: str | None, text: str | None) -> str:
    """Show a change, redacted: the company's lines may hold credentials, and a dry run may end up in a log."""
    old, new = ("/dev/null" if each is None else str(path) for each in (before, text))
    lines = difflib.unified_diff((before or "").splitlines(), (text or "").splitlines(), old, new, lineterm="", n=1)
    return "".join(f"{redact_text(line)}\n" for line in lines)
