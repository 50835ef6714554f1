"""Additions of any shape, in TOML of any layout."""

import pytest
import tomli

from scanner.enforcement.additions import Addition, holds, list_item
from scanner.enforcement.edits import FileEdits, revise
from scanner.enforcement.row import ManagedFile

FILE = ManagedFile("etc/codex/requirements.toml")
WANTED = (
    Addition(("managed_only",), True),
    list_item("modes", "read-only"),
    list_item("modes", "workspace-write"),
    Addition(("policies",), ["untrusted"]),
    Addition(("empty",), {}),
    Addition(("plugins", 'a "b"@c.d', "servers", "é"), {"identity": {"command": {"args": [{"a.b": "C:\\x"}]}}}),
    Addition(("features", "deep", "on"), False),
    Addition(("features", "hooks"), True),
    list_item("hooks.PreToolUse", {"matcher": "x"}),
)


@pytest.mark.parametrize(
    "theirs",
    [
        None,
        "# Only a comment",
        "features.apps = false\nfeatures.deep.off = true\n[other]\nmodes = 1\n",
        '["features"] # why\ndeep.off = true\n\n[plugins.x]\nlist = [\n  ["features"],\n]\n',
        "[features.deep]\noff = true\n[[hooks.PreToolUse]]\nmatcher = 'y'\n",
    ],
)
def test_additions_are_written_and_withdrawn(theirs):
    text, edits = revise(FILE, theirs, FileEdits(), WANTED)
    assert all(holds(tomli.loads(text), addition) for addition in WANTED)
    assert revise(FILE, text, edits, WANTED) == (text, edits)
    assert revise(FILE, text, edits, ())[0] == theirs
    edited = revise(FILE, f"# Reviewed\n{text}", edits, ())[0]
    assert tomli.loads(edited) == tomli.loads(theirs or "")
