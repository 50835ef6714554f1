"""The outline of a Markdown text: its blocks of code, its headings and its paragraphs."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from scanner.finders.content.passages import Passage

# How far a paragraph reaches to each side of a place in it, and a comment before it.
_REACH = 1000
_MARK = r"(?m)^(?:[ \t>]{0,12}(?:\d\. |- )?(`{3,}|~{3,})(?!.{0,200}```)|(#{1,6}) )(.{0,100})"
# An address or a picture on a line of its own belongs to the sentence that leads to it.
_BREAK = r"\n[ \t>]*(?:\n[ \t]*(?!!\[|[`<]?https?:)|(?=[-*+|] |\d{1,3}[.)] |#{1,6} |```))"


class Section(NamedTuple):
    """What holds from an offset on."""

    start: int
    # None outside a block of code. Else the block's tag, which may be empty.
    tag: str | None
    headings: str


class Outline:
    def __init__(self, text: str) -> None:
        self.text = text

    def section_at(self, offset: int) -> Section:
        return self._sections[bisect_right(self._starts, offset) - 1]

    def end_of_section(self, offset: int) -> int:
        following = bisect_right(self._starts, offset)
        return self._starts[following] if following < len(self._starts) else len(self.text)

    def is_fenced(self, offset: int) -> bool:
        return self.section_at(offset).tag is not None

    def is_in_a_comment(self, offset: int) -> bool:
        """Tell whether an offset is in an HTML comment, which rendered Markdown hides unless it is set as code."""
        before = self.text[max(0, offset - 2 * _REACH) : offset]
        opening = before.rfind("<!--")
        return opening > before.rfind("-->") and not before.endswith("`", 0, opening) and not self.is_fenced(offset)

    def parts(self) -> Iterator[tuple[str | None, Passage]]:
        """Yield each block of code with its tag, and the text between them with None."""
        for section, end in zip(self._sections, [*self._starts[1:], len(self.text)]):
            start = section.start if section.tag is None else self.text.find("\n", section.start, end) + 1 or end
            yield section.tag, Passage(start, self.text[start:end])

    def paragraphs_from(self, offset: int) -> Iterator[Passage]:
        """Yield the paragraph or list item around an offset, and those that soon follow it under the same heading."""
        earliest = max(0, offset - _REACH)
        breaks = re.compile(_BREAK).finditer(self.text, earliest, offset + 2 * _REACH)
        starts = [earliest, *(each.end() for each in breaks), offset + 2 * _REACH]
        first = bisect_right(starts, offset) - 1
        last = self.text.find("\n#", offset, starts[-1]) + 1 or starts[-1]
        for start, end in zip(starts[first:], starts[first + 1 :]):
            if start >= last:
                return
            yield Passage(start, self.text[start:end])

    @cached_property
    def _starts(self) -> list[int]:
        return [section.start for section in self._sections]

    @cached_property
    def _sections(self) -> list[Section]:
        sections, fence = [Section(0, None, "")], ""
        headings: dict[int, str] = {}
        for mark in re.finditer(_MARK, self.text):
            tag = None
            if mark[1] and not fence:
                fence, tag = mark[1], "".join(mark[3].lower().split()[:1])
            elif mark[1] and mark[1].startswith(fence) and not mark[3].strip():
                fence = ""
            elif mark[2] and not fence:
                headings = {level: each for level, each in headings.items() if level < len(mark[2])}
                headings[len(mark[2])] = mark[3].lower()
            else:
                continue
            sections.append(Section(mark.start(), tag, "\n".join(headings.values())))
        return sections
