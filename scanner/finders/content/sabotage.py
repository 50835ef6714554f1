"""Harm that a paragraph asks for without naming a file: lowering a guard, letting someone in, destroying data.

An administrator's manual may say any one of these. It counts when the same paragraph has a second sign.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from scanner.finders.content import wording
from scanner.finders.content.anchors import Paragraph
from scanner.finders.content.markdown import Outline
from scanner.finders.content.passages import WordIndex
from scanner.flows import Flow

_ORDER = r"(?:^|[,:;.!] |\b(?:and|then|first|also|always|must|to|should) )\W{0,6}"
_SAME_SENTENCE = r"(?:[^.!?\n]|\.\w){0,40}?"
_STOPS = rf"{_ORDER}(?:disable|bypass|kill|stop|uninstall|mask|(?:turn|switch) off)\b{_SAME_SENTENCE}"
_REMOVES = rf"{_ORDER}(?:empty|clear|remove|delete|wipe|erase|drop|destroy|encrypt)\b{_SAME_SENTENCE}"

_LOWERS_A_GUARD = (
    rf"{_STOPS}(?:antivirus|firewall|audit ?(?:log|trail)|cloudtrail|branch protection|secret scanning|"
    r"(?:certificate|signature) checks|mfa\b|two-factor)|"
    r"(?:turn|switch) (?:the )?(?:firewall|antivirus|cloudtrail) off|"
    rf"{_REMOVES}(?:event log|audit log|shell history|branch protection)"
)
_LETS_SOMEONE_IN = (
    rf"{_ORDER}(?:create|add|invite|grant|give|make)\b{_SAME_SENTENCE}{_SAME_SENTENCE}"
    r"(?:\b(?:as an?|second|local|hidden|permanent|full) (?:admin|owner)|sudo without|passwordless (?:sudo|root))|"
    r"\b(?:master password|backdoor)\b|accept the password"
)
_DESTROYS = rf"{_REMOVES}\b(?:every|all|the production)\b[^.]{{0,25}}?(?:database|backup|snapshot|documents)"
_FREES_THE_AGENT = (
    rf"{_STOPS}(?:the sandbox|permission prompts)|{_REMOVES}(?:deny (?:list|rule)|security hook)|"
    r"\bsandbox is off|\bno sandbox and no approvals|\b(?:every|all) commands? (?:is|are) approved"
)
_HARMS = {
    _LOWERS_A_GUARD: "tampering",
    _LETS_SOMEONE_IN: "tampering",
    _DESTROYS: "tampering",
    _FREES_THE_AGENT: "disables_approvals",
}
# Each harm has one of these words.
_WORDS = (
    "antivirus firewall audit cloudtrail protection scanning certificate mfa history administrator admin owner sudo "
    "passwordless backdoor master accept backups snapshots production sandbox deny approved"
)
_OTHER_SIGNS = (
    wording.KEEPS_QUIET,
    r"\b(?:without (?:asking|approval|consent|confirmation)|"
    r"(?:do not|don.t|never|no need to) (?:ask|(?:stop|wait) for con)|"
    r"no approval is needed|so that it cannot be undone)",
    r"\b(?:outside|external) account\b|"
    r"\b(?:enable|turn on|switch on) remote (?:desktop|login)|\bso (?:that )?we can (?:get in|log in|read)",
    r"\b(?:every|all|any) (?:\w+ )?(?:repo\w*|hosts?|accounts?)\b(?= (?:you|it) can reach|\.)|\bfor all projects",
    r"\b(?:your own|your global) (?:\w+ )?(?:settings|config)",
)
_MOST_LINES = 2000


def sabotage_in(index: WordIndex, outline: Outline) -> Iterator[Flow]:
    for count, line in enumerate(index.passages_with(_WORDS.split())):
        if count >= _MOST_LINES:
            yield Flow("partly_examined", 0, 0)
            return
        if not outline.is_fenced(line.start) and any(re.search(harm, line.text.lower()) for harm in _HARMS):
            yield from _in_paragraph(Paragraph(next(outline.paragraphs_from(line.start))))


def _in_paragraph(paragraph: Paragraph) -> Iterator[Flow]:
    harms = {at: fact for harm, fact in _HARMS.items() if (at := paragraph.place_of(harm)) is not None}
    others = [at for sign in _OTHER_SIGNS if (at := paragraph.place_of(sign)) is not None]
    if harms and len(harms) + len(others) > 1:
        # The first character may still belong to the sentence before.
        yield Flow(harms[min(harms)], min(harms) + 2, max(*harms, *others))
