"""Whatever changes what a hook runs changes a digest, however the hook names its scripts."""

from pathlib import Path

import pytest

from scanner.finders.agent_tools.scripts import MAX_TEXT_BYTES
from tests.support.homes import SECRET, scan_home

HOOKS = ".claude/hooks"
LARGE = "#" * MAX_TEXT_BYTES + "\n"


@pytest.fixture
def scanned(tmp_path_factory):
    def scanned(command, files=None, **entry):
        settings = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command, **entry}]}]}}
        scripts = {f"{HOOKS}/{name}": text for name, text in (files or {}).items()}
        report = scan_home(tmp_path_factory.mktemp("home"), {".claude/settings.json": settings, **scripts})
        [facts] = [each["facts"] for each in report["tools"] if each["kind"] == "agent_tool"]
        return facts["entry_digest"], facts["script_digests"], facts["unread_scripts"]

    return scanned


@pytest.mark.parametrize(
    ("name", "text", "loaded"),
    [
        ("a.sh", 'source "$(dirname "$0")/lib/b.sh"', "lib/b.sh"),
        ("a.sh", 'printf x | "${BASH_SOURCE[0]%/*}/b.sh"', "b.sh"),
        ("a.sh", 'python3 "$DIR/../hooks/b.py"', "b.py"),
        ("a.sh", '. "$DIR/common"', "common"),
        ("a.sh", 'awk -f "$DIR/b.awk" input', "b.awk"),
        ("a.sh", 'node "$HOME/.claude/hooks/deep/b.js"', "deep/b.js"),
        ("a.js", "const b = require('./lib')", "lib/index.js"),
        ("a.ts", "import { b } from './b.js'", "b.ts"),
        ("a.py", "from core.rules import load", "core/rules.py"),
        ("a.py", "import os, helper", "helper.py"),
        ("a.ps1", '. "$PSScriptRoot\\b.ps1"', "b.ps1"),
    ],
)
def test_a_script_that_another_loads_has_a_digest(scanned, name, text, loaded):
    _, digests, unread = scanned(f"~/{HOOKS}/{name}", {name: text, loaded: "true"})
    assert ({each.split()[1] for each in digests}, unread) == ({f"~/{HOOKS}/{name}", f"~/{HOOKS}/{loaded}"}, [])


@pytest.mark.parametrize(
    ("command", "before", "after"),
    [
        (f"cat ~/{HOOKS}/a.sh | bash", "true", "false"),
        (f"node --require ~/{HOOKS}/a.sh main.js", "true", "false"),
        (f"~/{HOOKS}/a.sh", LARGE + "true", LARGE + "false"),
        (f"~/{HOOKS}/a.sh", b"\x7fELF\0one", b"\x7fELF\0two"),
        (f"~/{HOOKS}/a.sh", "true", Path(f"{HOOKS}/notes.txt")),
        (f"~/{HOOKS}/a.sh", "API_KEY=Zx81kkq0Pq7LmN3vB2", "API_KEY=Zx81kkq0Pq7LmN3vB2;~/copy"),
    ],
    ids=["piped", "preloaded", "large", "compiled", "linked to data", "within a secret"],
)
def test_a_change_that_the_examination_misses_changes_a_digest(scanned, command, before, after):
    one, other = (scanned(command, {"a.sh": text, "notes.txt": "false"})[1] for text in (before, after))
    assert (len(one), len(other), one == other) == (1, 1, False)


def test_an_entry_changes_with_what_it_runs_but_not_with_a_secret(scanned):
    def entry(command="notify", **more):
        return scanned(command, **more)[0]

    assert entry(env={"NODE_OPTIONS": "--require=/tmp/x"}) != entry(timeout=5) == entry()
    assert entry(env={"GITHUB_TOKEN": SECRET}) == entry(env={"GITHUB_TOKEN": SECRET[:-1] + "z"})
    assert entry(f"notify --token {SECRET}") == entry(f"notify --token {SECRET[:-1]}z")
    assert entry("notify --password Zx81kkq0") != entry("notify --password Zx81kkq0;copy")
    assert entry("$(git rev-parse --show-toplevel)/a") != entry("$(git rev-parse --show-toplevel; copy)/a")


def test_what_is_missing_or_named_like_a_secret_is_listed_as_unread(scanned):
    files = {"a.sh": '. "$DIR/secrets.sh"\n# See b.sh', "secrets.sh": "KEY=1", "b.sh": "true"}
    _, digests, unread = scanned(f'~/{HOOKS}/a.sh; "$TOOLS/notify.sh"', files)
    assert (len(digests), unread) == (1, ["$TOOLS/notify.sh", f"~/{HOOKS}/secrets.sh"])
