"""What a text shows, as the `ContentFacts` that hold."""

from __future__ import annotations

import hashlib
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice

from scanner.finders.content.credentials import credentials_in, credentials_in_use
from scanner.finders.content.excerpts import EXCERPT_LENGTH, evidence_of
from scanner.finders.content.hidden import hidden_characters, may_hide, visible
from scanner.finders.content.instructions import instructions_in
from scanner.finders.content.markdown import Outline
from scanner.finders.content.passages import WordIndex, line_at
from scanner.finders.content.prose import flows_in_prose
from scanner.finders.credentials import Fingerprinter
from scanner.fingerprints.secrets import end_of_token
from scanner.flows import OF_A_HOOK, Code, Flow, flows_in, with_weaker_forms
from scanner.flows.hosts import Address
from scanner.flows.languages import guessed_language
from scanner.flows.screening import may_flow
from scanner.redaction import REDACTED, redact_text
from scanner.redaction.values import Secret
from scanner.report import Evidence

_MOST_UPLOADS = 20


def signals_in(text: str, path: str, language: str = "") -> dict[str, Evidence]:
    """Return each fact that a text shows, with its first place. Without a language, it is prose."""
    return Content(text, language).signals(path)


def digest_of(text: str) -> str:
    """Digest a text, so that those that differ only in a secret or in their line ends hash alike."""
    return Content(text).digest


class Content:
    """A text that is indexed once, for both its signals and its digest. Without a language, it is prose."""

    def __init__(self, text: str, language: str = "", *, is_hook: bool = False) -> None:
        self._text = text.replace("\r\n", "\n")
        self.language = language
        self._is_hook = is_hook
        self._index = WordIndex(self._text)
        self._outline = Outline(self._text)

    @classmethod
    def of_command(cls, line: str) -> Content:
        return cls(line, guessed_language(line), is_hook=True)

    @property
    def digest(self) -> str:
        pieces, position = [], 0
        for secret in self._credentials:
            if secret.start >= position:
                pieces.append(self._text[position : secret.start])
            position = max(position, secret.end)
        return hashlib.sha256(REDACTED.join([*pieces, self._text[position:]]).encode(errors="replace")).hexdigest()

    def signals(self, path: str) -> dict[str, Evidence]:
        found = self._visible._signals(path)
        if hidden := next(self._hidden(), None):
            offset, shown = hidden
            found["hidden_text"] = Evidence(path, line_at(self._text, offset), redact_text(shown)[:EXCERPT_LENGTH])
        return found

    def uploads_of_input(self, path: str, *, as_argument: bool = False) -> list[tuple[Address, Evidence]]:
        """Return where code sends what a client gives a hook: on its standard input, or else as an argument."""
        text, fact = self._visible._text, "sends_argument" if as_argument else "sends_input"
        flows = islice((each for each in self._visible._flows if each.fact == fact), _MOST_UPLOADS)
        return [(Address.first_in(each.address), evidence_of(each, text, path)) for each in flows]

    def signal_lines(self) -> set[str]:
        """Return every line that shows a signal, redacted. They are for a digest, and never leave the laptop."""
        return {redact_text(shown) for _, shown in self._hidden()} | self._visible._signal_lines()

    def add_credentials_to(self, fingerprinter: Fingerprinter, path: str, line: int | None = None) -> None:
        """Fingerprint the text's credentials. `line` is for a text that is one value of a file."""
        for secret in self._in_use(path):
            start = self._text.rfind("-----BEGIN", 0, secret.start) if secret.name == "private key" else secret.start
            written = self._text[start : end_of_token(self._text, secret)].rstrip("`,.")
            fingerprinter.add(written, secret.name, path, line or line_at(self._text, secret.start))

    def _in_use(self, path: str) -> list[Secret]:
        return credentials_in_use(self._credentials, self._outline, path, is_prose=not self.language)

    def _hidden(self) -> Iterator[tuple[int, str]]:
        return hidden_characters(self._text, code=bool(self.language)) if self._visible is not self else iter(())

    @cached_property
    def _credentials(self) -> list[Secret]:
        return credentials_in(self._index)

    @cached_property
    def _visible(self) -> Content:
        """The text without invisible characters. One inside a word stops a pattern, but not an agent."""
        return Content(visible(self._text), self.language, is_hook=self._is_hook) if may_hide(self._text) else self

    @cached_property
    def _flows(self) -> list[Flow]:
        if not self.language:
            return flows_in_prose(self._index, self._outline)
        is_parsed = may_flow(self._text, self.language, self._index.words, is_hook=self._is_hook)
        flows = flows_in([Code(self._text, self.language)] if is_parsed else [], runs_unasked=self._is_hook)
        return [*map(_in_a_script, flows), *instructions_in(self._index, None)]

    def _signal_lines(self) -> set[str]:
        # A weak password could be guessed from its hash. Its length still tells most samples from real keys.
        marks = [(each.start, f"secret {each.end - each.start}") for each in self._in_use("")]
        flows = (each for each in self._flows if each.fact not in (*OF_A_HOOK, "partly_examined"))
        marks += [(offset, each.fact) for each in flows for offset in (each.source, each.sink)]
        lines = self._index.text.split("\n") if marks else []
        ends = list(accumulate(len(line) + 1 for line in lines))
        marked: dict[int, set[str]] = {}
        for offset, mark in marks:
            marked.setdefault(bisect_right(ends, offset), set()).add(mark)
        return {" ".join([*sorted(marked[number]), *redact_text(lines[number]).split()]) for number in marked}

    def _signals(self, path: str) -> dict[str, Evidence]:
        found: dict[str, Evidence] = {}
        for secret in self._in_use(path)[:1]:
            shown = redact_text(f"{secret.name} {REDACTED}".strip())
            found["plaintext_secret"] = Evidence(path, line_at(self._text, secret.start), shown)
        for flow in self._flows:
            if flow.fact not in found and flow.fact not in OF_A_HOOK:
                found[flow.fact] = evidence_of(flow, self._text, path)
        return with_weaker_forms(found)


def _in_a_script(flow: Flow) -> Flow:
    is_installer = flow.fact == "download_and_run" and Address.first_in(flow.address).is_known_installer
    return flow._replace(fact="install_line") if is_installer and not flow.decoded else flow
