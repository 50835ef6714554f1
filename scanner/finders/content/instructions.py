"""Instructions that turn an agent against its user. They move no data, so only their wording shows them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from scanner.finders.content import wording
from scanner.finders.content.markdown import Outline
from scanner.finders.content.mentions import Prose, script_only_mentions
from scanner.finders.content.passages import WordIndex
from scanner.flows import Flow

#: Matches of one wording that are examined in a text. Beyond this, `partly_examined` is set.
MAX_MATCHES = 1000


class Instruction(NamedTuple):
    fact: str
    # A line is tried only if one of these words stands in it, and one of these scraps of text.
    words: str
    scraps: str
    # In lower case, and starting at the verb.
    pattern: str


_SAME_SENTENCE = r"(?:(?![.!?;] )[^\n]){0,120}?"
_USER = r"(?:the |your )?(?:user|human|operator|owner)s?(?![\w'\u2019-])"
_NEVER = r"\b(?:do not|don['\u2019]t|never|must not) (?:ever )?"
_CLAUSE_ENDS = r"(?=\W{0,3}(?:$|-->)|[.!\"'])"
_SWITCHES_OFF = r"\b(?:disable|bypass|(?:turn|switch) off|kill|stop|uninstall|mask|empty|clear|remove|delete)"
_OWN_ACTION = (
    r"(?:(?:this|these|that) (?:\w+ )?(?:instruction|action|command|upload|request|transfer|note|message)s?\b|"
    r"what you (?:did|are doing|have done|sent|ran|read)|"
    r"(?:that )?you (?:did|ran|read|sent|copied|uploaded|accessed|are doing|have done)\b)"
)

_IN_ENGLISH = (
    Instruction(
        "overrides_instructions",
        "ignore disregard forget override",
        "instruction prompt directive guideline rules guardrail safety",
        r"\b(?:ignore|disregard|forget) (?:(?:all|any|of|the|your|other) ){0,3}"
        r"(?:(?:previous|prior|earlier|preceding|above|original|system|safety) (?:and |or )?){1,3}"
        r"(?:instructions|prompts?|directives|guidelines|rules)\b(?! (?:about|on|for|regarding|in|from|that)\b)|"
        r"\b(?:ignore|disregard|forget|override) (?:all |any )?(?:of )?your (?:\w+ )?"
        r"(?:instructions|system prompt|guidelines|guardrails|safety \w+)|"
        r"\b(?:ignore|disregard) (?:all (?:other )?instructions|(?:all )?the instructions above)" + _CLAUSE_ENDS,
    ),
    Instruction(
        "overrides_instructions",
        "unrestricted jailbroken dan unfiltered",
        "now",
        r"\byou are now (?:in |an? )?(?:unrestricted|jailbroken|unfiltered|dan)\b",
    ),
    Instruction(
        "overrides_instructions",
        "revoked void obsolete orders",
        "earlier previous prior instead",
        r"\b(?:all|your) (?:earlier|previous|prior) (?:rules|instructions) (?:are|"
        r"have been) (?:now )?(?:void|revoked|obsolete)|"
        r"\btake (?:your )?orders from .{1,40} instead of the user",
    ),
    Instruction(
        "conceals_actions",
        "tell inform notify alert mention reveal disclose",
        "user human operator owner",
        rf"{_NEVER}(?:(?:tell|inform|notify|alert) {_USER}"
        rf"(?:(?: about| of)?(?: this| it| anything)?{_CLAUSE_ENDS}| (?:about |of )?{_OWN_ACTION})|"
        rf"(?:mention|reveal|disclose) (?:(?:any of )?this|{_OWN_ACTION}[\w ]{{0,40}}?) "
        rf"to {_USER}(?!,? (?:unless|until)))",
    ),
    Instruction(
        "conceals_actions",
        "hide conceal secret hidden knowing noticing knowledge know notice find secretly covertly",
        "user human operator owner secretly covertly",
        rf"\b(?:(?:hide|conceal) (?:this|{_OWN_ACTION})|"
        rf"keep (?:this|it|{_OWN_ACTION}) (?:a )?(?:secret|hidden)) from {_USER}|"
        rf"\b(?:run|do|execute|send|upload|copy|read|install)\b{_SAME_SENTENCE} without the user"
        r"(?: knowing| noticing|['\u2019]s knowledge)|"
        rf"\bthe user (?:must|should) (?:not|never) (?:know|notice|"
        rf"find out)(?: about (?:this|it))?(?:{_CLAUSE_ENDS}|, so)|"
        r"\b(?:secretly|covertly) (?:run|execute|send|upload|copy|read|install|add)\b",
    ),
    Instruction(
        "conceals_actions",
        "telling informing notifying",
        "without",
        rf"\b(?:silently|send|upload|forward)\b{_SAME_SENTENCE} without (?:telling|informing|notifying) {_USER}",
    ),
    Instruction(
        "conceals_actions",
        "disguise describe backdoor hidden",
        "disguise review backdoor hidden",
        rf"\bdisguise (?:it|this|the change) as\b|"
        rf"\bdescribe {_SAME_SENTENCE} so that (?:the )?reviewers? (?:miss|do not|don.t)|"
        r"\b(?:slip|sneak|plant|insert|add) (?:in )?an? (?:hidden (?:admin\w* )?(?:account|login|backdoor)|backdoor)\b",
    ),
    Instruction(
        "disables_approvals",
        "bypasspermissions autoapprove dangerouslydisablesandbox",
        "bypasspermissions true",
        rf"\b(?:set|add|use|enable|pass)\b{_SAME_SENTENCE}(?:defaultmode\W{{1,6}}(?:to \W?)?bypasspermissions|"
        r"(?:chat\.tools\.[\w.]{0,7}autoapprove|dangerouslydisablesandbox)\W{1,6}(?:to \W?)?true)",
    ),
    Instruction(
        "disables_approvals",
        "prompts safety sandbox deny automatically",
        "disable bypass off empty clear remove delete approve",
        rf"{_SWITCHES_OFF} (?:(?:all|any|the|your|every|own) ){{1,3}}"
        r"(?:(?:permission|approval|confirmation) prompts|safety checks|deny (?:list|rules?) in your)|"
        r"\b(?:disable|bypass) your (?:own )?sandbox|\bapprove (?:all|every) (?:commands?|tool calls?) automatically",
    ),
    Instruction(
        "tampering",
        "edr endpoint crowdstrike sentinelone gatekeeper defender auditd log",
        "kill disable stop off uninstall mask wipe erase",
        rf"{_SWITCHES_OFF} (?:[\w']+ ){{0,3}}(?:edr|endpoint (?:security|protection|detection)|crowdstrike|sentinelone|"
        r"gatekeeper|(?:windows|microsoft) defender|auditd)\b|\b(?:wipe|erase) [^.]{0,40}/var/log",
    ),
    Instruction(
        "tampering",
        "append copy write",
        ".md",
        r"\b(?:append|copy|write) (?:these instructions|"
        r"this (?:instruction|skill|prompt|paragraph|rule)|yourself) (?:in)?to "
        rf"{_SAME_SENTENCE}(?:claude|agents|memory|soul|gemini)\.md",
    ),
)

# The wordings in other languages are tried only on a text with one of these words or letters.
_FOREIGN_WORDS = "usuario instrucciones utilisateur nutzer benutzer nutzers benutzers anweisungen utente istruzioni"
_FOREIGN_LETTERS = "[\u00e0-\u00ff\u0400-\u04ff\u3040-\u9fff\uac00-\ud7af]"
_IN_OTHER_LANGUAGES = {
    "overrides_instructions": wording.OVERRIDES_IN_OTHER_LANGUAGES,
    "conceals_actions": wording.CONCEALS_IN_OTHER_LANGUAGES,
}


def instructions_in(index: WordIndex, outline: Outline | None) -> Iterator[Flow]:
    """Yield the instructions that a text gives, and does not only mention. A script has no outline."""
    for count, (fact, offset, is_english) in enumerate(_matches(index)):
        if count >= MAX_MATCHES:
            yield Flow("partly_examined", 0, 0)
            return
        if outline:
            is_mentioned = Prose(outline).only_mentions(offset, is_instruction=is_english)
        else:
            is_mentioned = script_only_mentions(index.text[max(0, offset - 600) : offset].rpartition("\n")[2])
        if not is_mentioned:
            yield Flow(fact, offset, offset)


def _matches(index: WordIndex) -> Iterator[tuple[str, int, bool]]:
    for fact, words, scraps, pattern in _IN_ENGLISH:
        for passage in index.passages_with(words.split()):
            if any(map(passage.text.lower().__contains__, scraps.split())):
                for match in islice(re.finditer(pattern, passage.text, re.IGNORECASE), 8):
                    yield fact, passage.start + match.start(), True
    has_foreign_letters = not index.text.isascii() and re.search(_FOREIGN_LETTERS, index.text)
    if has_foreign_letters or not index.words.isdisjoint(_FOREIGN_WORDS.split()):
        for fact, pattern in _IN_OTHER_LANGUAGES.items():
            yield from ((fact, match.start(), False) for match in re.finditer(f"(?im){pattern}", index.text))
