"""The short, redacted quotations that are the evidence for a signal."""

from __future__ import annotations

import re

from scanner.finders.content.hidden import visible
from scanner.finders.content.passages import line_at
from scanner.flows import Flow
from scanner.redaction import REDACTED, redact_text
from scanner.report import Evidence

#: Characters of an excerpt from a skill, a prompt or a memory file.
EXCERPT_LENGTH = 160
#: Characters of each of the two lines that show a flow.
FLOW_LINE_LENGTH = 105
_LONGEST_PATH = 30
# An excerpt is cut from this much redacted text on each side, so that no credential loses its name or its end.
_REDACTED_AROUND = 4000
# The call that sends is what gets quoted, and it may take a password that only its place gives away.
_PASSWORD_IN_A_CALL = (
    r"""(?i)((?:auth|login|credential|signin)\w{0,20}["']? ?[=:]? ?[(\[][^,()\n]{1,80}, ?[bf]?["']|"""
    r"""securestring (?:-\w+ ){0,3}["'])[^"'\n]+"""
)


def evidence_of(flow: Flow, text: str, path: str) -> Evidence:
    """Quote a flow's sink and, if it is on another line, its source, each after its line's number."""
    if flow.fact == "partly_examined":
        return Evidence(path)
    source, sink = line_at(text, flow.source), line_at(text, flow.sink)
    if flow.decoded:
        decoded = " ".join(_redacted(visible(flow.decoded[:_REDACTED_AROUND])).split())
        lines = [excerpt_at(text, flow.sink, FLOW_LINE_LENGTH), f"decoded: {decoded[:FLOW_LINE_LENGTH]}"]
    elif source != sink:
        places = sorted([(source, flow.source), (sink, flow.sink)])
        file = flow.path[-_LONGEST_PATH:]
        is_named = file.rpartition("/")[2] in excerpt_at(text, flow.source, FLOW_LINE_LENGTH).lower()
        length = FLOW_LINE_LENGTH - (0 if is_named else _LONGEST_PATH // 2)
        lines = [f"{line}: {excerpt_at(text, offset, length)}" for line, offset in places]
        lines += [] if is_named else [f"reads: {file}"]
    elif abs(flow.sink - flow.source) > EXCERPT_LENGTH // 2 and len(excerpt_at(text, flow.sink, 999)) > EXCERPT_LENGTH:
        lines = [excerpt_at(text, offset, FLOW_LINE_LENGTH) for offset in sorted((flow.source, flow.sink))]
    else:
        lines = [excerpt_at(text, min(flow.source, flow.sink))]
    return Evidence(path, sink, "\n".join(lines))


def excerpt_at(text: str, offset: int, length: int = EXCERPT_LENGTH) -> str:
    """Quote the line around an offset, with those that a backslash joins to it."""
    before = text[max(0, offset - _REDACTED_AROUND) : offset].replace("\\\n", " ").rpartition("\n")[2]
    after = text[offset : offset + _REDACTED_AROUND].replace("\\\n", " ").partition("\n")[0]
    before = visible(before).lstrip()
    line = _redacted(before + visible(after))
    start = max(0, min(len(_redacted(before)) - length // 4, len(line) - length))
    return " ".join(line[start : start + length].split())


def _redacted(code: str) -> str:
    return redact_text(re.sub(_PASSWORD_IN_A_CALL, rf"\1{REDACTED}", code))
