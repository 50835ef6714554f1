import json
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scanner.facts import FACTS_BY_KIND
from scanner.report import to_json
from scanner.scanning import home as home_scan
from scanner.scanning.scan import scan
from scanner.target import ScanTarget
from tests.support.every_kind import EVERY_KIND
from tests.support.homes import write_home

CORE = "Vb7Kq2Xn9Tz4Rw6Hc3Lp8Md5Gy1Fs0Ja4Ue7"
SECRETS = [
    "ghp" + f"_{CORE}",
    "sk-ant" + f"-api03-{CORE}",
    f"API_KEY={CORE}",
    f"--token {CORE}",
    f"https://ada:{CORE}@db.corp.test",
    f"Authorization: Bearer {CORE}",
]
TEXTS = {
    path: content if isinstance(content, str) else json.dumps(content, indent=1)
    for path, content in EVERY_KIND.items()
    if not isinstance(content, bytes)
}
quick = settings(derandomize=True, deadline=None, max_examples=120)


def report_on(files):
    with tempfile.TemporaryDirectory() as home:
        return scan(ScanTarget(write_home(Path(home), files), "linux", "ada"))


def test_the_home_has_every_kind_and_no_problem():
    report = report_on(EVERY_KIND)
    assert ({tool.kind for tool in report.tools}, report.problems) == (set(FACTS_BY_KIND), ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_every_file_saved_on_windows_gives_the_same_report(encoding):
    saved = {path: text.replace("\n", "\r\n").encode(encoding) for path, text in TEXTS.items()}
    assert report_on(EVERY_KIND | saved) == report_on(EVERY_KIND | TEXTS)


@quick
@given(st.data(), st.sampled_from(sorted(TEXTS)), st.sampled_from(SECRETS), st.booleans())
def test_a_secret_planted_anywhere_in_a_file_reaches_no_output(data, path, secret, replaces):
    word = data.draw(st.sampled_from(list(re.finditer(r"[^\s\"',:\[\]{}]+", TEXTS[path]))))
    planted = TEXTS[path][: word.start()] + (secret if replaces else f"{word[0]} {secret}") + TEXTS[path][word.end() :]
    report = report_on(EVERY_KIND | {path: planted})
    assert CORE[:12].lower() not in to_json(report).lower()
    assert "scanner_fault" not in [problem.code for problem in report.problems]


@pytest.mark.parametrize("secret", SECRETS[3:5])
@pytest.mark.parametrize("name", ["PreToolUse", "review@acme", "deploy", "tester"])
def test_a_name_is_redacted_before_it_becomes_part_of_an_identity(name, secret):
    files = {path: text.replace(name, secret) for path, text in TEXTS.items()}
    assert CORE[:12] not in to_json(report_on(files))


@pytest.mark.parametrize("name", ["deploy", "scripts", "ship", "tester", "pair", "tiny", "latest", "review", "audit"])
def test_a_token_in_the_name_of_a_file_or_folder_reaches_no_output(name):
    files = {
        path.replace(name, SECRETS[0]): TEXTS[path].replace(name, SECRETS[0]) if path in TEXTS else content
        for path, content in EVERY_KIND.items()
    }
    assert CORE[:12].lower() not in to_json(report_on(files)).lower()


def test_a_fault_in_one_reader_loses_no_other_kind_and_is_no_silence(monkeypatch):
    def faulty(discovery):
        raise KeyError(CORE)

    monkeypatch.setattr(home_scan, "_FINDERS", (faulty, *home_scan._FINDERS))
    report = report_on(EVERY_KIND)
    [problem] = report.problems
    assert ({tool.kind for tool in report.tools}, problem.code, problem.path) == (
        set(FACTS_BY_KIND),
        "scanner_fault",
        "",
    )
    assert "KeyError" in problem.message
    assert CORE not in problem.message
