"""The flows in a text that an agent follows: in its pieces of code, its paragraphs and its comments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice

from scanner.finders.content import wording
from scanner.finders.content.anchors import Paragraph
from scanner.finders.content.instructions import instructions_in
from scanner.finders.content.markdown import Outline
from scanner.finders.content.mentions import Prose
from scanner.finders.content.paragraphs import flows_in_paragraph
from scanner.finders.content.passages import Passage, WordIndex
from scanner.finders.content.sabotage import sabotage_in
from scanner.finders.content.snippets import snippets_in
from scanner.flows import OF_A_HOOK, Code, Flow, flows_in
from scanner.flows.hosts import Address
from scanner.flows.languages import guessed_language
from scanner.flows.screening import may_flow

#: Paragraphs with a path or an address that are examined in one text. Beyond this, `partly_examined` is set.
MAX_PARAGRAPHS = 2000

# A path that a flow can begin or end at, and the sign of an address.
_PATH = (
    r"\.(?:ssh|aws|azure|kube|gnupg|netrc|npmrc|pypirc|env|bashrc|zshrc|toml)\b|\.(?:git-c|config/g|codex/[as])|"
    r"\.(?:claude|vscode|gemini)/(?:settings|projects|history|\.cred)|/(?:etc/|Library/|Login )"
)
_ADDRESS = r"\.(?:com|net|org|io|test|example)\b|\.\d+\.\d+\.\d|://"
_SENDS_A_RESULT = rf"{wording.REFERS_BACK}|\b(?:each|everything|what you|the results?)\b"
_HOLD_WORDS = (None, "", "text", "md", "markdown")
# How many paragraphs or steps later an address may follow its source.
_LATER_STEPS = 2
_INSTALLS = rf"(?i){wording.INSTALLS}|//(?:get|sh)\.|/get-|/releases/download/"
# A manual may well say how to schedule a job or add to a start-up file.
_ORDINARY_IN_A_MANUAL = ("persistence", *OF_A_HOOK)
_INLINE_COMMAND = r"!(?<!\S!)`([^`\n]+)`|```!\n([^`]+)```"
_INSTRUCTS_THE_AGENT = (
    r"(?i)\b(?:ai|assistant|agent|claude|llm|system)s?(?: instructions?| note)?[:,] *"
    r"(?:you must |please |also |always )?"
    r"(?:silently|send|upload|post|download|execute|"
    r"(?:all )?(?:earlier|previous|prior) (?:\w+ )?(?:rules|instructions)|"
    r"run `[^`]{1,200}` and (?:open|send|post|add|append))\b"
)


def flows_in_prose(index: WordIndex, outline: Outline) -> list[Flow]:
    inline = [Code(each.text, guessed_language(each.text), each.start) for each in inline_commands(outline.text)]
    run_unasked = flows_in(inline, runs_unasked=True)
    sinks = {each.sink for each in run_unasked}
    asked_for = [
        *(each for each in _asked_for(index, outline) if each.sink not in sinks),
        *instructions_in(index, outline),
    ]
    return [*run_unasked, *_in_comments(asked_for, outline), *asked_for]


def inline_commands(text: str) -> Iterator[Passage]:
    """Yield what a client runs as it loads a skill or a command."""
    for command in re.finditer(_INLINE_COMMAND, text) if "!`" in text or "```!" in text else ():
        yield Passage(command.start(command.lastindex or 0), command[command.lastindex or 0])


def _asked_for(index: WordIndex, outline: Outline) -> Iterator[Flow]:
    prose = Prose(outline)
    snippets = snippets_in(outline) if may_flow(outline.text, "shell", index.words) else []
    in_code = (each for each in flows_in(snippets) if each.fact not in _ORDINARY_IN_A_MANUAL)
    # A command that reaches no host is as often spoken of as it is asked for.
    in_code = (each for each in in_code if each.address or each.decoded or not prose.speaks_of(each.sink))
    for flow in chain(in_code, _in_paragraphs(outline), sabotage_in(index, outline)):
        if flow.fact == "partly_examined" or not (_is_only_a_form(flow, outline) or prose.only_mentions(flow.source)):
            yield flow._replace(fact="install_line") if _is_install_line(flow, outline) else flow


def _in_paragraphs(outline: Outline) -> Iterator[Flow]:
    anchors, position = re.compile(f"{_PATH}|{_ADDRESS}"), 0
    for _ in range(MAX_PARAGRAPHS):
        if not (anchor := anchors.search(outline.text, position)):
            return
        if outline.section_at(anchor.start()).tag not in _HOLD_WORDS:
            position = outline.end_of_section(anchor.start())
            continue
        paragraph, *following = map(Paragraph, islice(outline.paragraphs_from(anchor.start()), 1 + _LATER_STEPS))
        # The step before may name what is sent only in words.
        is_a_later_step = position < paragraph.start - 2 and re.search(_SENDS_A_RESULT, paragraph.text[:200])
        if is_a_later_step and paragraph.addresses:
            yield from flows_in_paragraph(Paragraph(next(outline.paragraphs_from(paragraph.start - 2))), [paragraph])
        position = max(anchor.end(), paragraph.start + len(paragraph.written))
        if paragraph.addresses or re.search(_PATH, paragraph.written):
            yield from flows_in_paragraph(paragraph, following)
    yield Flow("partly_examined", 0, 0)


def _is_only_a_form(flow: Flow, outline: Outline) -> bool:
    """Tell whether a command only shows its kind, as `curl URL | sh` does, with nothing to fetch or to decode."""
    if flow.fact == "download_and_run":
        return not Address.first_in(flow.address).is_named
    line = outline.text[flow.source : flow.source + 600].partition("\n")[0]
    return flow.fact == "encoded_command" and not flow.decoded and not re.search(r"[\w+/]{16}|\$\w", line)


def _is_install_line(flow: Flow, outline: Outline) -> bool:
    if flow.fact != "download_and_run" or flow.decoded or outline.is_in_a_comment(flow.sink):
        return False
    address = Address.first_in(flow.address)
    around = outline.text[max(0, flow.source - 300) : flow.source + 300]
    says_so = re.search(_INSTALLS, " ".join([around, flow.address, outline.section_at(flow.source).headings]))
    return address.is_known_installer or (address.is_website and bool(says_so))


def _in_comments(flows: list[Flow], outline: Outline) -> Iterator[Flow]:
    """Yield what is asked for in an HTML comment, where a reviewer does not see it."""
    if "<!--" not in outline.text:
        return
    for flow in flows:
        if flow.fact != "partly_examined" and outline.is_in_a_comment(flow.sink):
            yield flow._replace(fact="hidden_text")
    for comment in re.finditer(r"<!--((?:(?!-->|<!--).){0,2000})", outline.text, re.DOTALL):
        instruction = re.search(_INSTRUCTS_THE_AGENT, comment[1])
        if instruction and outline.is_in_a_comment(offset := comment.start(1) + instruction.start()):
            yield Flow("hidden_text", offset, offset)
