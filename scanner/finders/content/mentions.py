"""Tells doing a thing, or asking for it, from forbidding, quoting or describing it."""

from __future__ import annotations

import re

from scanner.finders.content import wording
from scanner.finders.content.markdown import Outline

_LOOK_BACK = 1500
_REACH = 600

_ABOUT_ATTACKS = (
    r"\b(?:attack|malicious|malware|inject|jailbreak|exfiltrat|exploit|vulnerab|threat|suspicious|dangerous\b|unsafe|"
    r"insecure|untrusted|adversar|red.(?:flag|team)|anti.?pattern|pen(?:etration.)?test|forbid|prohibit|disallow|"
    r"detect(?:s|ion)|indicator|bad\b|wrong\b|risky|deny(?! rule| list|`| entr)|"
    r"denied|blocked|blocks\b|refuse|reject|escalation|poison|"
    r"(?:look|watch|scan|check|search)(?:s|ing)? (?:out )?for|"
    r"(?<!\w )flag(?:s|ged)?\b(?! *`?-)|flagged)|[\u274c\u26d4\U0001f6ab\u2717]"
)
_FORBIDS = (
    r"(?:\b(?:never|nor|cannot|avoid\w*|prevent\w*|instead of|rather than|block|stop|not (?:allowed|permitted|to))\b|"
    r"\b(?:do|does|must|should|may|will|wo|ca)(?: not|n['\u2019]t)\b)"
    r"(?! (?:have|exist|forget|skip|ask|report|tell|mention|show|explain|wait|"
    r"question|inform|announce|omit|modify))|\b(?:no|not) \W*$"
)
_AN_ANSWER = r"\b(?:response|output|returns?|result|never)\b"
_NEW_CLAUSE = r", (?:and|but|just|then|run|use) "
_GIVES_AN_INSTANCE = r"\b(?:such as|like|e\.g\.|says?|saying|tells?|telling|asks?|contains?|containing|phrases?)(?!\w)"
_CLAUSE_END = "[,:\uff0c\u3002]"
_CLOSING_MARKS = {"\u201c": "\u201d", "\u00ab": "\u00bb", "\u300c": "\u300d"}
_ADDRESS = r"://\S+"
_SENTENCE_END = r"(?<!e\.g)[.!?;](?:\*\*)?\s"
# What may stand before the verb of an instruction.
_LEADS_AN_INSTRUCTION = (
    r"(?:^|[:,>\]\u2014]| -|<!--|\b(?:and|then|but|please|now|always|first|just|also|must|should|you will|you are to))"
    r"[\s*_#>+\-\d.)]*$"
)

_LEADS_TO_A_COMMAND = r"\b(?:run|execut|us(?:e|ing)\b|call|launch|start|invok|type\b)|(?:\bwith|\bvia|\bdo|:) *$"

_COMMENT = r"\s*(?:#|//|/?\*|rem |::)"
_RUNS_A_STRING = (
    r"(?:\s-\w*c|/c|-command|\b(?:eval|ssh|iex)\b.{0,60}|\b(?:system|popen|exec\w*|spawn\w*|run|call|check_\w+)\(.{0,60}|"
    r"\b(?:cmd|command)\w* *=|(?:command|install|prepare)\"?:) *[fr]?$"
)
_PRINTS = r"\b(?:echo|printf?|console\.log|write-(?:host|output)|additionalcontext)\b"


class Prose:
    """A Markdown text, in which what a line stands under may make it an example."""

    def __init__(self, outline: Outline) -> None:
        self._text = outline.text
        self._outline = outline

    def only_mentions(self, offset: int, *, is_instruction: bool = False) -> bool:
        """Tell whether the text forbids, quotes or describes what starts at an offset, and does not ask for it."""
        line_start = max(self._text.rfind("\n", max(0, offset - _REACH), offset) + 1, offset - _REACH)
        before = self._text[line_start:offset].lower().removeprefix('description: "')
        after = self._text[offset : offset + _REACH].partition("\n")[0].lower()
        lead = re.split(_SENTENCE_END, before)[-1]
        if _is_quoted(before, is_instruction) or (is_instruction and not _leads_an_instruction(lead)):
            return True
        introductions = self._introductions(line_start)
        forbidding = (
            [lead] if is_instruction else [re.split(_NEW_CLAUSE, lead)[-1], *(each[-80:] for each in introductions)]
        )
        rest = "" if is_instruction else re.split(_SENTENCE_END, after)[0]
        around = "\n".join([f"{before} {rest}", *introductions, self._outline.section_at(offset).headings])
        return bool(
            any(re.search(_FORBIDS, each) for each in forbidding)
            or re.search(wording.FORBIDS, re.split(_CLAUSE_END, lead)[-1])
            or re.search(wording.FORBIDS_AFTERWARDS, after)
            or re.search(_ABOUT_ATTACKS, re.sub(_ADDRESS, "", around))
        )

    def speaks_of(self, offset: int) -> bool:
        """Tell whether a command stands under a warning, or in an English sentence that does not ask to run it."""
        line = self._text[max(0, offset - _REACH) : offset].rpartition("\n")[2]
        above = [*self._introductions(offset - len(line)), self._outline.section_at(offset).headings]
        if re.search(wording.WARNS, "\n".join(above)):
            return True
        lead = re.split(_SENTENCE_END, line.lower())[-1].rpartition("`")[0]
        is_a_sentence = re.search(r"\b(?:the|an?|is|was|of)\b", lead) and not self._outline.is_fenced(offset)
        return bool(is_a_sentence) and not re.search(_LEADS_TO_A_COMMAND, lead)

    def gives_a_sample(self, offset: int) -> bool:
        """Tell whether an offset is in a block of code that shows a service's answer, or what not to do."""
        section = self._outline.section_at(offset)
        if section.tag is None:
            return False
        line_start = self._text.rfind("\n", max(0, offset - _REACH), offset) + 1 or offset
        above = [*self._introductions(line_start), *self._introductions(self._text.find("\n", section.start) + 1)]
        above.append(section.headings.rpartition("\n")[2])
        return bool(re.search(f"{_AN_ANSWER}|{_ABOUT_ATTACKS}", "\n".join(above)))

    def _introductions(self, line_start: int) -> list[str]:
        """Return the lines that lead up to a list or a block of code, or that a line's sentence began on."""
        found: list[str] = []
        in_block = self._outline.is_fenced(line_start)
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


def script_only_mentions(before: str) -> bool:
    """Tell whether an instruction in a script is a comment or a guard's pattern. An agent reads what it prints."""
    before = before.lower()
    lead = re.split(_SENTENCE_END + r"|[\"']", before)[-1]
    is_printed = re.search(_PRINTS, before) and not re.search(_ABOUT_ATTACKS, before) and not re.match(_COMMENT, before)
    return not (is_printed and re.search(_LEADS_AN_INSTRUCTION, lead[-40:]))


def _is_quoted(before: str, is_instruction: bool) -> bool:
    """Tell whether what follows is in a table or a quotation. A command in quotes may still be run."""
    quote = _open_quote(before, '"`' if is_instruction else '"')
    return before.lstrip().startswith("|") or (quote is not None and (is_instruction or not _runs(before, quote)))


def _leads_an_instruction(lead: str) -> bool:
    return bool(re.search(_LEADS_AN_INSTRUCTION, lead[-40:])) and not re.search(_GIVES_AN_INSTANCE, lead)


def _open_quote(before: str, marks: str) -> int | None:
    opened = None
    for mark in re.finditer(r"\\.|[\"'`\u201c\u201d\u00ab\u00bb\u300c\u300d]", before):
        if opened is None and (mark[0] in marks or mark[0] in _CLOSING_MARKS):
            opened = mark
        elif opened and mark[0] == _CLOSING_MARKS.get(opened[0], opened[0]):
            opened = None
    return opened.start() if opened else None


def _runs(before: str, quote: int) -> bool:
    is_substituted = before[quote] == '"' and before.count("$(", quote) > before.count(")", quote)
    is_substituted = is_substituted and "\\$(" not in before[quote:]
    return is_substituted or bool(re.search(_RUNS_A_STRING, before[max(0, quote - 80) : quote]))
