"""What a report keeps when it cannot keep all."""

import json
from dataclasses import replace

import pytest

from scanner.report import (
    MAX_PROBLEMS,
    MAX_REPORT_BYTES,
    MAX_REPORT_VALUES,
    MAX_TOOLS,
    Problem,
    Source,
    count_values,
    to_compact_json,
)
from scanner.scanning import limits

SKILL = {".claude/skills/lint/SKILL.md": "Run the linter."}
SERVER = {".cursor/mcp.json": {"mcpServers": {"notes": {"command": "notes"}}}}


def copies(tool, count, name="copy", **facts):
    facts = replace(tool.facts, **facts)
    return [
        replace(tool, name=f"{name}{n}", facts=facts, source=Source(f"~/.claude/skills/{name}{n}/SKILL.md"))
        for n in range(count)
    ]


@pytest.fixture
def report(home):
    return home.scan(SKILL | SERVER)


def of_kind(report, kind):
    return next(tool for tool in report.tools if tool.kind == kind)


def test_an_ordinary_report_is_left_as_it_is(report):
    assert limits.fit_to_limits(report) == report


def test_what_is_sent_has_no_white_space_and_no_default(report):
    text = to_compact_json(report)
    [sent] = [tool for tool in json.loads(text)["tools"] if tool["kind"] == "mcp_server"]
    assert (sent["facts"], "partial" in sent, "\n" in text) == ({"command": "notes"}, False, False)


def test_past_the_limit_signals_come_first_and_no_kind_is_crowded_out(report):
    skill = of_kind(report, "skill")
    skills = [
        *copies(skill, 500, "plain"),
        *copies(skill, MAX_TOOLS, "broad", shell_unasked=True),
        *copies(skill, 1, "worst", reverse_shell=True),
    ]
    sent = limits.fit_to_limits(replace(report, tools=(*skills, of_kind(report, "mcp_server"))))
    names = {tool.name for tool in sent.tools}
    assert (len(names), names >= {"worst0", "notes"}, "plain0" in names) == (MAX_TOOLS, True, False)
    assert [(each.code, each.path) for each in sent.problems] == [("tools_omitted", "~/.claude/skills")]
    assert len(sent.covered.omitted) == 502


def test_too_many_to_name_leave_their_folder_unread(report, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TOOLS", 2)
    monkeypatch.setattr(limits, "MAX_OMITTED", 2)
    sent = limits.fit_to_limits(replace(report, tools=tuple(copies(of_kind(report, "skill"), 5))))
    assert [(each.code, each.path) for each in sent.problems] == [("report_limit", "~/.claude/skills")]
    assert sent.covered.omitted == ()


@pytest.mark.parametrize("args", [("é" * 1500,) * 20, ("," * 1500,) * 20], ids=["long", "many values"])
def test_a_report_stays_within_its_size(report, args):
    sent = limits.fit_to_limits(replace(report, tools=tuple(copies(of_kind(report, "mcp_server"), 200, args=args))))
    body = to_compact_json(sent).encode()
    assert len(body) <= MAX_REPORT_BYTES
    assert count_values(body) <= MAX_REPORT_VALUES
    assert len(sent.covered.omitted) == 200 - len(sent.tools) > 0


def test_problems_past_the_limit_are_summed_up_by_folder(report):
    problems = [Problem("unreadable", f"~/vendor/{n}/.mcp.json", "Denied.") for n in range(MAX_PROBLEMS + 50)]
    *named, rest = limits.fit_to_limits(replace(report, problems=tuple(problems))).problems
    assert named == problems[: len(named)]
    assert (rest.path, f"{len(problems) - len(named)} more problems" in rest.message) == ("~/vendor", True)
