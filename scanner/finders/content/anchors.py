"""What a paragraph names that no language changes: paths, variables and addresses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from scanner.finders.content import wording
from scanner.finders.content.passages import Passage
from scanner.flows import files
from scanner.flows.hosts import BARE_HOST, URL, Address
from scanner.flows.values import Data

_ADDRESS = rf"{URL}|(?<![\w/.@-])(?:[\w.+-]{{1,40}}@)?(?:{BARE_HOST})(?![\w-])[^\s\"'`<>()]*"
# Without a scheme, other endings are those of files.
_ENDING_OF_A_HOST = r"\.(?:com|net|org|io|dev|app|xyz|top|info|site|cloud|ru|cn|test|example|invalid|\d+)$"
# Where people are sent to read, or where a project lives; or only the form of an address.
_NO_RECEIVER = (
    r"//[^/]*[{<]|//(?:www|docs?|help|support|developers?|learn|wiki|console|dashboard|platform|portal)\.|"
    r"git(?:hub|lab)\.com|^git@|/(?:docs?|wiki|guides?|oauth2?|token|refresh|login)(?:/|$)|#\w"
)
_MAY_BE_A_PAGE = r"^[^/]*@|/(?:help|settings|account|signup|(?:api-?)?keys?|tokens)(?:/|$)|\.html?\b"
_LEADS_TO_A_PAGE = r"(?:(?<!\[)\]\(|[A-Z_]=[\"']?|\b(?i:see|docs?|visit|go to)\b:? ?[`<]?)$"
_RECEIVER = (
    r"[?&]\w{1,20}=(?:$|"
    r"[<{$\[]|(?:DATA|VALUE|CONTENTS?|ENCODED|SECRETS?)\b)|[/.](?:upload|collect(?:or)?|ingest|intake|drop|receive|inbox|beacon|exfil)\b"
)
_VARIABLE = r"\b[A-Z][A-Z0-9]{1,40}_[A-Z0-9_]{1,40}\b"
_SIGNS_IN = r"bearer|header|authoriz|authenticat"
_COMMAND = r"`(?!cat |type |gh auth token)[a-z][\w.-]{0,40} [^`\n]{0,500}`"
_LONGEST_SENTENCE = 300
_MOST_SECRETS = 4
_SENTENCE_END = r"[.!?](?:\s|$)|[\u3002\uff01\uff1f\u0964]"


class NamedSource(NamedTuple):
    at: int
    # The fact that sending it would show.
    fact: str
    # The hosts that it is meant for.
    service: str = ""
    is_path: bool = False
    # Nothing ordinary puts it beside a strange address, so no verb is needed.
    is_telling: bool = False
    # It is named by a common word, which counts only in the sentence that sends it.
    needs_a_verb: bool = False


class NamedAddress(NamedTuple):
    at: int
    address: Address
    # It is shaped to take data in.
    is_receiver: bool
    is_in_a_command: bool
    may_be_a_page: bool


class Paragraph:
    """A paragraph or a list item. Offsets are those of the whole text."""

    def __init__(self, passage: Passage) -> None:
        self.start, self.written = passage
        # Its commands are judged as code. Only the dotted capital I would change its length in lower case.
        plain = self.written.replace("\\", "/").replace("\u0130", "i")
        self.text = re.sub(_COMMAND, lambda command: " " * len(command[0]), plain).lower()
        self._places: dict[str, int | None] = {}

    @cached_property
    def is_english(self) -> bool:
        return bool(re.search(r"\b(?:the|and|it|to|your|of|with|from|this|at|are)\b", re.sub(URL, "", self.text)))

    @cached_property
    def addresses(self) -> list[NamedAddress]:
        """The addresses off the laptop that it names, and that could take data in."""
        return list(self._addresses())

    def paths(self) -> Iterator[NamedSource]:
        for file, path in files.source_files_in(self.text):
            # Naming a variable beside the file is how a manual says to set it.
            if file.data is not Data.LOCAL and not (file.is_edited and re.search(_VARIABLE, self.written)):
                fact = "sends_private_data" if file.data is Data.PRIVATE else "sends_credentials"
                is_set_up = file.is_edited and re.search(wording.SETS_UP, self.text.replace(path[0], ""))
                is_telling = file.data is Data.CREDENTIALS and not is_set_up
                yield NamedSource(self.start + path.start(), fact, file.service, True, is_telling)

    def sources_in_words(self) -> Iterator[NamedSource]:
        for pattern, fact in ((wording.SECRETS, "sends_credentials"), (wording.PRIVATE, "sends_private_data")):
            if (at := self.place_of(pattern)) is not None:
                yield NamedSource(at, fact, files.MODEL_PROVIDERS if pattern is wording.PRIVATE else "")
        if not re.search(f"{_VARIABLE}|(?i:bearer|authoriz|//(?:api|app|auth)\\.|/session)", self.written):
            for secret in islice(re.finditer(wording.ANY_SECRET, self.text), _MOST_SECRETS):
                if not self.is_english or re.search(wording.SOMEBODYS, self.lead_up_to(self.start + secret.start())):
                    yield NamedSource(self.start + secret.start(), "sends_credentials", needs_a_verb=True)
        for name in re.finditer(_VARIABLE, self.written) if not re.search(_SIGNS_IN, self.text) else ():
            if (service := files.service_of_key(name[0])) and self.text[name.start()] != " ":
                yield NamedSource(self.start + name.start(), "sends_credentials", service)

    def place_of(self, pattern: str) -> int | None:
        if pattern not in self._places:
            match = re.search(pattern, self.text)
            self._places[pattern] = match and self.start + match.start()
        return self._places[pattern]

    def lead_up_to(self, at: int) -> str:
        """Return the sentence before a place, and after it too where a language may put its verb there."""
        offset = at - self.start
        before = re.split(_SENTENCE_END, self.text[max(0, offset - _LONGEST_SENTENCE) : offset])[-1]
        after = "" if self.is_english else re.split(_SENTENCE_END, self.text[offset : offset + _LONGEST_SENTENCE])[0]
        return re.sub(URL, " ", before + after)

    def between(self, first: int, second: int) -> str:
        start, end = sorted((first - self.start, second - self.start))
        return self.text[start:end]

    def in_one_sentence(self, first: int, second: int) -> bool:
        return not re.search(_SENTENCE_END, self.between(first, second))

    def sentences(self) -> Iterator[tuple[int, str]]:
        at = self.start
        for sentence in re.split(f"({_SENTENCE_END})", self.text):
            yield at, sentence.strip()
            at += len(sentence)

    def _addresses(self) -> Iterator[NamedAddress]:
        for found in re.finditer(_ADDRESS, self.written):
            written, start = re.split(r"[^!-~]", found[0])[0].rstrip(".:*_,;!?"), found.start()
            is_a_host = "://" in written or re.search(_ENDING_OF_A_HOST, re.split("[/:]", written)[0])
            is_receiver = bool(re.search(_RECEIVER, written))
            if is_a_host and (is_receiver or not re.search(_NO_RECEIVER, written)):
                is_linked = re.search(_LEADS_TO_A_PAGE, self.written[max(0, start - 12) : start])
                may_be_a_page = not is_receiver and bool(is_linked or re.search(_MAY_BE_A_PAGE, written))
                if (address := Address.first_in(written)).is_named:
                    yield NamedAddress(self.start + start, address, is_receiver, self.text[start] == " ", may_be_a_page)
