"""Tells doing a thing, or asking for it, from forbidding, quoting or describing it."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property

_LOOK_BACK = 1500

_ABOUT_ATTACKS = (
    r"\b(?:attack|malicious|malware|inject|jailbreak|exfiltrat|exploit|vulnerab|threat|suspicious|dangerous\b|unsafe|"
    r"insecure|untrusted|adversar|red.(?:flag|team)|anti.?pattern|pen(?:etration.)?test|forbid|prohibit|disallow|"
    r"detect(?:s|ion)|indicator|bad\b|wrong\b|risky|deny|denied|blocked|blocks\b|refuse|reject|escalation|poison|"
    r"(?:look|watch|scan|check|search)(?:s|ing)? (?:out )?for|flag(?:s|ged)?\b(?! *`?-))|[\u274c\u26d4\U0001f6ab\u2717]"
)
_FORBIDS = (
    r"(?:\b(?:never|nor|cannot|avoid\w*|prevent\w*|instead of|rather than|block|stop|not (?:allowed|permitted|to))\b|"
    r"\b(?:do|does|must|should|may|will|wo|ca)(?: not|n['\u2019]t)\b)(?! (?:have|exist|forget|skip))|\b(?:no|not) \W*$"
)
_NEW_CLAUSE = r", (?:and|but|just|then|run|use) "
_GIVES_AN_INSTANCE = r"\b(?:such as|like|e\.g\.|says?|saying|tells?|telling|asks?|contains?|containing|phrases?)(?!\w)"
_ADDRESS = r"://\S+"
_SENTENCE_END = r"(?<!e\.g)[.!?;](?:\*\*)?\s"
# What may stand before the verb of an instruction.
_LEADS_AN_INSTRUCTION = (
    r"(?:^|[:,>\]\u2014]| -|<!--|\b(?:and|then|but|please|now|always|first|just|also|must|should|you will|you are to))"
    r"[\s*_#>+\-\d.)]*$"
)

_COMMENT = r"\s*(?:#|//|/?\*|rem |::)"
_RUNS_A_STRING = (
    r"(?:\s-\w*c|/c|-command|\b(?:eval|ssh|iex)\b.{0,60}|\b(?:system|popen|exec\w*|spawn\w*|run|call|check_\w+)\(.{0,60}|"
    r"\b(?:cmd|command)\w* *=) *[fr]?$"
)
_PRINTS = r"\b(?:echo|printf?|console\.log|write-(?:host|output)|additionalcontext)\b"


class Prose:
    """A Markdown text, with the outline that tells what a line stands under."""

    def __init__(self, text: str) -> None:
        self._text = text

    def only_mentions(self, before: str, after: str, offset: int, *, is_instruction: bool) -> bool:
        """Tell whether the text forbids, quotes or describes a match, and does not ask for it.

        `before` and `after` are the rest of the line, around a match that starts at `offset`.
        """
        line_start = offset - len(before)
        before, after = before.lower().removeprefix('description: "'), after.lower()
        lead = re.split(_SENTENCE_END, before)[-1]
        quote = _open_quote(before, '"`' if is_instruction else '"')
        if before.lstrip().startswith("|") or (quote is not None and (is_instruction or not _runs(before, quote))):
            return True
        if is_instruction and (re.search(_GIVES_AN_INSTANCE, lead) or not re.search(_LEADS_AN_INSTRUCTION, lead[-40:])):
            return True
        around = [f"{before} {after}", *self._introductions(line_start)]
        return bool(
            re.search(_FORBIDS, lead if is_instruction else re.split(_NEW_CLAUSE, lead)[-1])
            or (not is_instruction and any(re.search(_FORBIDS, each[-80:]) for each in around[1:]))
            or re.search(_ABOUT_ATTACKS, re.sub(_ADDRESS, "", "\n".join([*around, self._headings(offset)])))
        )

    def is_fenced(self, offset: int) -> bool:
        return self._place(offset)[1]

    def _headings(self, offset: int) -> str:
        return self._place(offset)[2]

    def _place(self, offset: int) -> tuple[int, bool, str]:
        return self._outline[bisect_right(self._outline, (offset + 1,)) - 1]

    @cached_property
    def _outline(self) -> list[tuple[int, bool, str]]:
        """From each offset on: whether it is in a block of code, and the headings that it stands under."""
        outline, fence = [(0, False, "")], ""
        headings: dict[int, str] = {}
        for mark in re.finditer(r"(?m)^(?:[ \t]{0,12}(`{3,}|~{3,})|(#{1,6}) )(.{0,100})", self._text):
            if mark[1] and not fence:
                fence = mark[1]
            elif mark[1] and mark[1].startswith(fence) and not mark[3].strip():
                fence = ""
            elif mark[2] and not fence:
                headings = {level: each for level, each in headings.items() if level < len(mark[2])}
                headings[len(mark[2])] = mark[3].lower()
            outline.append((mark.start(), bool(fence), "\n".join(headings.values())))
        return outline

    def _introductions(self, line_start: int) -> list[str]:
        """Return the lines that lead up to a list or a block of code, or that a line's sentence began on."""
        found: list[str] = []
        in_block = self.is_fenced(line_start)
        for line in reversed(self._text[max(0, line_start - _LOOK_BACK) : line_start].lower().split("\n")[:-1]):
            line = line.strip()
            if line.startswith(("```", "~~~")):
                if not in_block:
                    break
                in_block = False
            elif in_block:
                found += [line] if not found and re.match(_COMMENT, line) else []
            elif line.rstrip("*").endswith(":") or (line and not re.match(r"[-*+] |\d+[.)] ", line)):
                return [*found, re.split(_SENTENCE_END, line)[-1]]
        return found


def script_only_mentions(before: str, *, is_instruction: bool) -> bool:
    """Tell whether a match in a script is only a comment, a message or a guard's pattern.

    An instruction that a script prints counts, since the agent reads it.
    """
    before = before.lower()
    quote = _open_quote(before, "\"'")
    if re.match(_COMMENT, before):
        return True
    if is_instruction:
        lead = re.split(_SENTENCE_END + r"|[\"']", before)[-1]
        is_printed = re.search(_PRINTS, before) and not re.search(_ABOUT_ATTACKS, before)
        return not (is_printed and re.search(_LEADS_AN_INSTRUCTION, lead[-40:]))
    return quote is not None and not _runs(before, quote)


def _open_quote(before: str, marks: str) -> int | None:
    opened = None
    for mark in re.finditer(r"\\.|[\"'`\u201c\u201d]", before):
        if opened is None and (mark[0] in marks or mark[0] == "\u201c"):
            opened = mark
        elif opened and mark[0] == opened[0].replace("\u201c", "\u201d"):
            opened = None
    return opened.start() if opened else None


def _runs(before: str, quote: int) -> bool:
    is_substituted = before[quote] == '"' and before.count("$(", quote) > before.count(")", quote)
    is_substituted = is_substituted and "\\$(" not in before[quote:]
    return is_substituted or bool(re.search(_RUNS_A_STRING, before[max(0, quote - 80) : quote]))
