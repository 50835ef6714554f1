"""Finds the few lines of a text that are worth a pattern's time, by the words that stand in them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scanner.flows.screening import plain_words

# How far a passage reaches to each side of its word, in a longer line.
_REACH = 600


class Passage(NamedTuple):
    """A line, with those that a backslash joins to it."""

    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class WordIndex:
    """A text and the set of its words."""

    def __init__(self, text: str) -> None:
        # Blanks of the same length keep every offset true.
        self.text = text.replace("\\\n", "  ")
        self._plain = f" {plain_words(text)} "
        self.words = set(self._plain.split())

    def passages_with(self, words: Iterable[str]) -> Iterator[Passage]:
        """Yield the passages that hold any of some words, in order and each once."""
        covered = -1
        for offset in sorted(offset for word in self.words.intersection(words) for offset in self._offsets(word)):
            if offset > covered:
                passage = self._passage_at(offset)
                covered = min(passage.end, offset + _REACH // 2)
                yield passage

    def _offsets(self, word: str) -> Iterator[int]:
        offset = -1
        while (offset := self._plain.find(f" {word} ", offset + 1)) >= 0:
            yield offset

    def _passage_at(self, offset: int) -> Passage:
        earliest = max(0, offset - _REACH)
        start = self.text.rfind("\n", earliest, offset) + 1 or earliest
        end = self.text.find("\n", offset, offset + _REACH)
        return Passage(start, self.text[start : end if end >= 0 else offset + _REACH])


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
