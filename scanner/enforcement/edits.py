"""A managed file's next text: all that we added is taken out, and what is wanted now is put in."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from scanner.enforcement.additions import Addition, Keys, add, holds, is_contradicted, prune, remove
from scanner.enforcement.formats import is_broken_by_ours, parse, render
from scanner.enforcement.row import HOOK_KEYS, ManagedFile
from scanner.enforcement.toml_lines import without_our_lines


class FileEdits(NamedTuple):
    """What we have added to one of the company's files, and what it takes to give the file back as it was."""

    added: tuple[Addition, ...] = ()
    made: tuple[Keys, ...] = ()
    # The file as we left it. While it stays so, `original` gives back the company's own layout.
    digest: str = ""
    original: str | None = None

    def without_denials(self, settings: Any) -> Any:
        """Copy the file's settings, without what we added to switch tools off."""
        theirs = deepcopy(settings)
        for addition in self.added:
            if addition.keys[0] not in HOOK_KEYS:
                remove(theirs, addition)
        prune(theirs, list(self.made), {})
        return theirs


def revise(
    file: ManagedFile, text: str | None, edits: FileEdits, wanted: Sequence[Addition]
) -> tuple[str | None, FileEdits]:
    """Return a managed file's next text, or None for no file, and our edits in it.

    What the company has already is not added, and what it has otherwise is not changed.
    """
    seeds = dict(file.seeds)
    blank = seeds.get((), {})
    if text is None and not wanted:
        return None, FileEdits()
    if text is None:
        edits = FileEdits(made=((),))
    elif is_broken_by_ours(file, text):
        text, edits = without_our_lines(text), FileEdits()
    before = blank if text is None else parse(file, text)
    original = text if not edits.added else edits.original if _digest(text) == edits.digest else None

    settings = deepcopy(blank) if text is None else parse(file, text)
    for addition in edits.added:
        remove(settings, addition)
    made, added = prune(settings, list(edits.made), seeds), []
    for addition in wanted:
        if not (holds(settings, addition) or is_contradicted(settings, addition)):
            made += add(settings, addition, seeds)
            added.append(addition)

    if not added and original is not None:
        return original, FileEdits()
    changed = text if text is not None and settings == before else render(file, text or "", settings, added)
    if added:
        return changed, FileEdits(tuple(added), tuple(dict.fromkeys(made)), _digest(changed), original)
    has_comments = "#" in changed
    return None if () in made and settings == blank and not has_comments else changed, FileEdits()


def _digest(text: str | None) -> str:
    return hashlib.sha256((text or "").encode()).hexdigest()
