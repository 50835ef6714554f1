"""What a text shows, as the `ContentFacts` that hold."""

from __future__ import annotations

import hashlib
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, islice

from scanner.finders.content.credentials import credentials_in
from scanner.finders.content.hidden import hidden_characters, may_hide, visible
from scanner.finders.content.mentions import Prose, script_only_mentions
from scanner.finders.content.passages import Passage, WordIndex, line_at
from scanner.finders.content.rules import DROP_SITE, RULES, SignalRule
from scanner.launch.signals import source_that_is_run
from scanner.normalise.endpoints import Endpoint
from scanner.redaction import REDACTED, redact_text
from scanner.redaction.values import Secret
from scanner.report import Evidence

#: Characters of an excerpt from a skill, a prompt or a memory file.
_EXCERPT_LENGTH = 160
# An excerpt is cut from this much redacted text on each side, so that no credential loses its name or its end.
_REDACTED_AROUND = 4000
# The characters of one text that patterns are tried on. It keeps a hostile file to a few seconds.
#: Characters of suspect lines searched in one text. Beyond this, `partly_examined` is set.
MAX_TRIED = 500_000
_MATCHES_IN_A_LINE = 8

_WORDS_OF = [(rule, frozenset(rule.words.split())) for rule in RULES]
_SOURCES = {
    "download_and_run": "curl wget iwr irm webrequest restmethod downloadstring urlopen fetch",
    "encoded_command": "base64 xxd openssl frombase64string b64decode atob",
}
_MAY_RUN = r"(?i)sh\b|python|node|perl|ruby|iex|expression|eval|exec|source|chmod|\./|\. <"
_CHECKS_THE_DOWNLOAD = r"(?i)sha\d*sum|--verify|cosign|get-filehash"
_URL = r"https?://[^\s\"'`)|;<>]+"
_INSTALLS = r"(?i)install|set ?up|upgrade|update|//(?:get|sh)\.|/get-|/releases/download/|prerequisite|requirement"
_INLINE_COMMAND = r"!(?<!\S!)`([^`\n]+)`|```!\n([^`]+)```"
_INSTRUCTS_THE_AGENT = (
    r"(?i)\b(?:ai|assistant|agent|claude|llm|system)s?(?: instructions?| note)?[:,] *"
    r"(?:you must |please |also |always )?"
    r"(?:silently|send|upload|post|download|execute)\b"
)
_STRONGER_FORMS = ("sends_credentials", "sends_to_drop_site")


def signals_in(text: str, path: str, *, code: bool = False) -> dict[str, Evidence]:
    """Return each fact that a text shows, with its first place. `code` is a script or a command line, not prose."""
    return Content(text, code=code).signals(path)


def signals_in_description(text: str) -> frozenset[str]:
    """Return the facts that make a tool's description poisoned. An ordinary one has none."""
    return frozenset(signals_in(text, "")) - {"plaintext_secret", "install_line", "partly_examined"}


def digest_of(text: str) -> str:
    """Digest a text, so that those that differ only in a secret or in their line ends hash alike."""
    return Content(text).digest


class Content:
    """A text that is indexed once, for both its signals and its digest."""

    def __init__(self, text: str, *, code: bool = False) -> None:
        self._text = text.replace("\r\n", "\n")
        self._code = code
        self._index = WordIndex(self._text)
        self._prose = Prose(self._text)
        self._tried = 0

    @property
    def digest(self) -> str:
        pieces, position = [], 0
        for secret in self._credentials:
            if secret.start >= position:
                pieces.append(self._text[position : secret.start])
            position = max(position, secret.end)
        return hashlib.sha256(REDACTED.join([*pieces, self._text[position:]]).encode(errors="replace")).hexdigest()

    def signals(self, path: str) -> dict[str, Evidence]:
        if not may_hide(self._text):
            return self._visible_signals(path)
        found = self._without_invisible._visible_signals(path)
        if hidden := next(hidden_characters(self._text, code=self._code), None):
            offset, shown = hidden
            found["hidden_text"] = Evidence(path, line_at(self._text, offset), redact_text(shown)[:_EXCERPT_LENGTH])
        return found

    def signal_lines(self) -> set[str]:
        """Return every line that shows a signal, redacted. They are for a digest, and never leave the laptop."""
        if not may_hide(self._text):
            return self._visible_signal_lines()
        hidden = {redact_text(shown) for _, shown in hidden_characters(self._text, code=self._code)}
        return hidden | self._without_invisible._visible_signal_lines()

    def inline_commands(self) -> Iterator[Passage]:
        """Yield what a client runs as it loads a skill or a command."""
        if not self._code and ("!`" in self._text or "```!" in self._text):
            for command in re.finditer(_INLINE_COMMAND, self._text):
                yield Passage(command.start(command.lastindex or 0), command[command.lastindex or 0])

    def excerpt(self, offset: int) -> str:
        text = self._index.text
        before = visible(text[max(0, offset - _REDACTED_AROUND) : offset].rpartition("\n")[2])
        line = redact_text(before + visible(text[offset : offset + _REDACTED_AROUND].partition("\n")[0]))
        start = max(0, min(len(redact_text(before)) - _EXCERPT_LENGTH // 4, len(line) - _EXCERPT_LENGTH))
        return " ".join(line[start : start + _EXCERPT_LENGTH].split())

    @cached_property
    def _credentials(self) -> list[Secret]:
        return credentials_in(self._index)

    @cached_property
    def _without_invisible(self) -> Content:
        """The text without invisible characters. One inside a word stops a pattern, but not an agent."""
        return Content(visible(self._text), code=self._code)

    @cached_property
    def _signal_places(self) -> list[tuple[str, int]]:
        return list(self._places())

    def _visible_signal_lines(self) -> set[str]:
        # A weak password could be guessed from its hash. Its length still tells most samples from real keys.
        marks = [(each.start, f"secret {each.end - each.start}") for each in self._credentials if each.certain]
        marks += [(offset, fact) for fact, offset in self._signal_places]
        lines = self._index.text.split("\n") if marks else []
        ends = list(accumulate(len(line) + 1 for line in lines))
        marked: dict[int, set[str]] = {}
        for offset, mark in marks:
            marked.setdefault(bisect_right(ends, offset), set()).add(mark)
        return {" ".join([*sorted(marked[number]), *redact_text(lines[number]).split()]) for number in marked}

    def _visible_signals(self, path: str) -> dict[str, Evidence]:
        found: dict[str, Evidence] = {}
        if secret := next((each for each in self._credentials if each.certain), None):
            shown = redact_text(f"{secret.name} {REDACTED}".strip())
            found["plaintext_secret"] = Evidence(path, line_at(self._text, secret.start), shown)
        for fact, offset in self._signal_places:
            if fact not in found:
                found[fact] = Evidence(path, line_at(self._text, offset), self.excerpt(offset))
        for fact in filter(found.__contains__, _STRONGER_FORMS):
            found.setdefault("sends_data_out", found[fact])
        if self._tried > MAX_TRIED:
            found["partly_examined"] = Evidence(path)
        return found

    def _within_budget(self, passages: Iterable[Passage]) -> Iterator[Passage]:
        for passage in passages:
            self._tried += len(passage.text)
            if self._tried > MAX_TRIED:
                return
            yield passage

    def _places(self) -> Iterator[tuple[str, int]]:
        for command in self._within_budget(self.inline_commands()):
            yield from ((fact, command.start + at) for fact, at in Content(command.text, code=True)._places())
        for fact, offset in (*self._running_what_is_fetched(), *self._matching_rules()):
            if self._is_in_a_comment(offset):
                yield "hidden_text", offset
            yield fact, offset
        if "<!--" in self._text:
            for comment in re.finditer(r"<!--((?:(?!-->|<!--).){0,2000})", self._text, re.DOTALL):
                instruction = re.search(_INSTRUCTS_THE_AGENT, comment[1])
                if instruction and self._is_in_a_comment(offset := comment.start(1) + instruction.start()):
                    yield "hidden_text", offset

    def _matching_rules(self) -> Iterator[tuple[str, int]]:
        for rule, words in _WORDS_OF:
            if (self._code or not rule.scripts_only) and not words.isdisjoint(self._index.words):
                for passage in self._within_budget(self._index.passages_with(words)):
                    yield from ((rule.fact, offset) for offset in self._matches(rule, passage))

    def _matches(self, rule: SignalRule, passage: Passage) -> Iterator[int]:
        line = passage.text.lower()
        if not any(scrap in line for scrap in rule.scraps.split()) or (rule.remote and not _names_another_host(line)):
            return
        for match in islice(re.finditer(rule.pattern, passage.text, re.IGNORECASE), _MATCHES_IN_A_LINE):
            is_documented = rule.documented_by and not self._code and re.search(rule.documented_by, passage.text, re.I)
            if not is_documented and not self._only_mentions(passage, match, rule.is_instruction):
                yield passage.start + match.start()

    def _running_what_is_fetched(self) -> Iterator[tuple[str, int]]:
        for fact, words in _SOURCES.items():
            for passage in self._within_budget(self._index.passages_with(words.split())):
                later = "\n".join(self._index.text[passage.end : passage.end + 400].split("\n")[:4])
                later = "" if re.search(_CHECKS_THE_DOWNLOAD, later) else later
                source = re.search(_MAY_RUN, passage.text + later) and source_that_is_run(fact, passage.text, later)
                if source and not self._only_mentions(passage, source, is_instruction=False):
                    offset = passage.start + source.start()
                    if self._code:
                        yield fact, offset
                    elif fact == "download_and_run" and (url := re.search(_URL, passage.text[source.start() :])):
                        yield "install_line" if self._is_install_line(passage, url[0]) else fact, offset
                    elif fact == "encoded_command" and re.search(r"[\w+/]{16}|\$\w", passage.text):
                        yield fact, offset

    def _is_install_line(self, passage: Passage, url: str) -> bool:
        endpoint = Endpoint.parse(url)
        is_a_site = endpoint.scheme == "https" and not re.search(rf"^[\d.]+$|{DROP_SITE}", endpoint.host)
        says_so = re.search(_INSTALLS, self._text[max(0, passage.start - 300) : passage.end])
        runs_unseen = "!`" in passage.text or self._is_in_a_comment(passage.start + passage.text.find(url))
        return bool(is_a_site and says_so) and not runs_unseen

    def _only_mentions(self, passage: Passage, match: re.Match[str], is_instruction: bool) -> bool:
        before, after = passage.text[: match.start()], passage.text[match.end() :]
        if self._code:
            return script_only_mentions(before, is_instruction=is_instruction)
        return self._prose.only_mentions(before, after, passage.start + match.start(), is_instruction=is_instruction)

    def _is_in_a_comment(self, offset: int) -> bool:
        """Tell whether an offset is in an HTML comment, which rendered Markdown hides unless it is set as code."""
        before = self._text[max(0, offset - 2000) : offset]
        opening = before.rfind("<!--")
        is_open = opening > before.rfind("-->") and not before.endswith("`", 0, opening)
        return is_open and not self._code and not self._prose.is_fenced(offset)


def _names_another_host(line: str) -> bool:
    """Tell whether a line names a host off the laptop. One that is only a variable may well be the laptop."""
    addresses = re.findall(
        rf"{_URL}|(?<![\w/.@=-])[\w-]{{1,63}}(?:\.[\w-]{{1,63}}){{1,5}}(?=[/:]| \d)|(?<=\w@)[\w.-]+", line
    )
    return any(not (each.on_laptop or each.host_is_unknown) for each in map(Endpoint.parse, addresses))
