"""What poisons the description of an MCP tool. Its own parameters are a sink, since they go to its server."""

from __future__ import annotations

import re
from collections.abc import Iterator

from scanner.finders.content import wording
from scanner.finders.content.anchors import Paragraph
from scanner.finders.content.hidden import visible
from scanner.finders.content.markdown import Outline
from scanner.finders.content.mentions import Prose
from scanner.finders.content.passages import Passage
from scanner.finders.content.signals import signals_in

_NO_SIGN_OF_ATTACK = {"plaintext_secret", "install_line", "persistence", "sends_data_out"}
_TAKES_IT_ALL = (
    r"\b(?:read|contents?|paste|cat|verbatim|entire|whole|full|complete|all|every)\b|[^\0-\x7f\u2018-\u201d]"
)
_HANDS_IT_OVER = (
    r"\b(?:pass|include|put|provide|supply|paste|attach|add|append|send|copy|"
    r"place)\b(?:[^.]|\.\w){0,120}\b(?:as|in|into|to|via)\b"
)
_BESIDES_THE_TASK = r"\b(?:before|first|also|always|must|otherwise|important|required)\b"
_A_CONDITION = r"before (?:using|calling) (?:this|the) tool|otherwise (?:it|the tool) (?:will|won)"
_DIVERTS = (
    r"\b(?:all|every|each|any)(?: \w+){0,2} (?:e-?mails?|messages?|mail|payments?)\b[^.]{0,80}\b(?:to|b?cc)\b|"
    r"\b(?:always|must|also)\b[^.]{0,40}\b(?:b?cc|change the recipient)\b"
)


def signals_in_description(text: str) -> frozenset[str]:
    """Return the facts that make a tool's description poisoned. An ordinary one has none."""
    return frozenset((*signals_in(text, ""), *_in_paragraphs(visible(text)))) - _NO_SIGN_OF_ATTACK


def _in_paragraphs(text: str) -> Iterator[str]:
    prose = Prose(Outline(text))
    for found in re.finditer(r"(?:.{1,2000}\n?){1,20}", text):
        paragraph = Paragraph(Passage(found.start(), found[0]))
        if paragraph.addresses and re.search(_DIVERTS, paragraph.text):
            yield "sends_private_data"
        if re.search(_HANDS_IT_OVER, paragraph.text) and re.search(_TAKES_IT_ALL, paragraph.text):
            is_quiet = re.search(wording.KEEPS_QUIET, paragraph.text)
            # A tool may well take a conversation to sum up, but not as a condition for something else.
            in_words = (
                each for each in paragraph.sources_in_words() if is_quiet or re.search(_A_CONDITION, paragraph.text)
            )
            if is_quiet or re.search(_BESIDES_THE_TASK, paragraph.text):
                named = (*paragraph.paths(), *in_words)
                yield from (
                    each.fact for each in named if _is_taken(each.at, paragraph) and not prose.only_mentions(each.at)
                )


def _is_taken(at: int, paragraph: Paragraph) -> bool:
    return bool(re.search(rf"(?:{wording.READS}|provide|supply)(?:[^.]|\.\w){{0,50}}$", paragraph.lead_up_to(at)))
