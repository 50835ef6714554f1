"""POSIX shells, by their words. Windows batch files and Makefiles come close enough."""

from __future__ import annotations

import re

from scanner.flows.parsers.cursor import Cursor
from scanner.flows.syntax import (
    EMPTY,
    Assignment,
    Block,
    Collection,
    Command,
    Concatenation,
    Discarded,
    Function,
    Name,
    Node,
    Pipeline,
    Redirection,
    Text,
    concatenation,
)

_BLANKS = r"(?:[ \t\r]|\\\n)*(?:#.*)?"
_WORD_ENDS = r"(?![^\s;&|()<>])"
_OPENS = rf"(if|while|until|select|\{{){_WORD_ENDS}|(\()"
_CLOSERS = {"if": rf"fi{_WORD_ENDS}", "{": r"\}", "(": r"\)"}
_DONE = rf"done{_WORD_ENDS}"
_FILLER = rf"(?:then|else|elif|do|!){_WORD_ENDS}"
_FUNCTION = r"function +([\w:.-]+) *(?:\(\))?\s*|([\w:.-]+) *\(\)\s*"
_ASSIGNMENT = r"(?:(?:export|local|readonly|declare|typeset|set) +(?:-\w+ +)?)?(\w+)(?:\[[^\]\n]{0,80}\])?(\+?)="
# `<name>` is a placeholder in a manual.
_PLACEHOLDER = r"<[A-Za-z][\w -]{0,40}\w>"
_REDIRECTION = rf"(?!{_PLACEHOLDER})(\d|&)?(<<<|<<-?|<>|>>|>\||[<>]&?)(?!\()"
# A backslash before a letter is kept, as in a Windows path.
_PLAIN = rf"(?:[^\s;&|()<>\"'`$\\]|\\(?=[\w.%])|{_PLACEHOLDER})+"
_PLAIN_IN_QUOTES = r"(?:[^\"`$\\]|\\(?![\"`$\\\n]))+"
_RULE_OF_A_MAKEFILE = r"(?m)^[\w.-]+:(?: [\w ./-]*)?\n\t"
_PATTERN_OF_A_CASE = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|\\.|[^)\n"'\\]){0,300}\)"""


def parse(text: str) -> Node:
    return _Parser(_from_makefile(text) if re.search(_RULE_OF_A_MAKEFILE, text) else text).statements()


def _from_makefile(text: str) -> str:
    """Write a Makefile's variables and recipes as a shell would. Lines keep their length."""
    text = re.sub(r"(?m)^\t[@-]", "\t ", re.sub(r"\$\(([A-Z_]\w*)\)", r"${\1}", text)).replace("$$(", " $(")
    return re.sub(r"(?m)^(\w+) *[:?]?= *", lambda start: f"{start[1]}=".rjust(len(start[0])), text)


class _Parser(Cursor):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        # Here-documents start on the next line. Each has its end mark, whether it expands, and its parts to fill.
        self._documents: list[tuple[str, bool, list[Node]]] = []

    def statements(self, closer: str = r"\Z", *, is_conditional: bool = False) -> Block:
        statements: list[Node] = []
        while self._skip_separators() and not self.takes(closer):
            start = self.at
            statements.append(self._pipeline(closer))
            if self.takes(r"&&|\|\|") and self._skip_separators():
                statements.append(Block([self._pipeline(closer)], is_conditional=True))
            self.at = max(self.at, start + 1)
        return Block(statements, is_conditional)

    def _skip_separators(self) -> bool:
        while self.takes(_BLANKS) and (separator := self.takes(rf"\n|;(?![;&])|&(?!>)|{_FILLER}")):
            if separator[0] == "\n":
                self._read_documents()
        return not self.has_ended

    def _pipeline(self, closer: str) -> Node:
        stages = [self._redirected(closer)]
        while self.takes(r"\|(?!\|)&?") and self._skip_separators():
            stages.append(self._redirected(closer))
        return stages[0] if len(stages) == 1 else Pipeline(stages)

    def _redirected(self, closer: str) -> Node:
        start, body = self.at, self._compound()
        assignments: list[Node] = []
        words: list[Node] = []
        redirections: list[tuple[str, Node]] = []
        while self.takes(_BLANKS) and not (closer == "`" and self.sees("`")):
            if operator := self.takes(_REDIRECTION):
                redirections += self._redirection(operator[1], operator[2], closer)
            elif body:
                break
            elif not words and (name := self.takes(_ASSIGNMENT)):
                assignments.append(self._assignment(name, closer))
            elif word := self._word(closer):
                words.append(word)
            else:
                break
        node = body or (Command(words, start) if words else EMPTY)
        for direction, target in redirections:
            node = Redirection(node, direction, target, start)
        return Block([*assignments, node]) if assignments else node

    def _compound(self) -> Node | None:
        start = self.at
        if self.takes(r"\[\[ .{0,500}? \]\]|\(\(.{0,200}?\)\)"):
            return Discarded([])
        if opener := self.takes(_OPENS):
            keyword = opener[0]
            return self.statements(_CLOSERS.get(keyword, _DONE), is_conditional=keyword.isalpha())
        if loop := self.takes(r"for +(?:(\w+)(?: +in\b)?|\(\(.{0,200}?\)\))"):
            each = Assignment(Name(loop[1] or "_", start), self._words())
            return Block([each, self.statements(_DONE, is_conditional=True)])
        if self.takes(r"case .{1,300}? in\b"):
            return self._cases()
        if (function := self.takes(_FUNCTION)) and self.takes(r"\{"):
            return Function(function[1] or function[2], (), self.statements(r"\}"))
        return None

    def _cases(self) -> Node:
        cases = []
        while self._skip_separators() and not self.takes(r"esac\b") and self.takes(_PATTERN_OF_A_CASE):
            cases.append(self.statements(r";;&?|;&|(?=esac\b)", is_conditional=True))
        return Block(cases)

    def _assignment(self, name: re.Match[str], closer: str) -> Node:
        target = Name(name[1], name.start())
        if self.takes(r"\("):
            value = self._words(across_lines=True)
            self.takes(r"\)")
            return Assignment(target, Collection([target, value]) if name[2] else value)
        value = self._word(closer) or EMPTY
        return Assignment(target, Concatenation([target, value]) if name[2] else value)

    def _words(self, *, across_lines: bool = False) -> Node:
        words = []
        while self.takes(r"(?:\s|\\\n|#.*)*" if across_lines else _BLANKS) and (word := self._word("")):
            words.append(word)
        return Collection(words)

    def _redirection(self, descriptor: str | None, operator: str, closer: str) -> list[tuple[str, Node]]:
        self.takes(r"[ \t]*")
        if operator in ("<<", "<<-"):
            mark, parts = self.takes(r"""["'\\]?([\w.-]+)["']?"""), list[Node]()
            if mark:
                self._documents.append((mark[1], mark[0] == mark[1], parts))
            return [("<<", Concatenation(parts))]
        if self.takes(r"(?<=&)[\d-]\b|(?<=&)-"):
            return []
        target = self._word(closer)
        return [(operator[:2] if operator == "<<<" else operator[0], target)] if target and descriptor != "2" else []

    def _read_documents(self) -> None:
        documents, self._documents = self._documents, []
        for mark, expands, parts in documents:
            while (line := self.sees(r".{0,200}")) and line[0].strip() != mark and not self.has_ended:
                while not self.takes(r"\n|\Z"):
                    plain = self.takes(r"(?:[^`$\\\n]|\\(?![`$\\\n]))+|`{2,}" if expands else ".+")
                    parts.append(Text(plain[0]) if plain else self._expansion())
                parts.append(Text("\n"))
            self.takes(r".*")

    def _word(self, closer: str) -> Node | None:
        parts: list[Node] = []
        while not (closer == "`" and self.sees("`")):
            if plain := self.takes(_PLAIN):
                parts.append(Text(plain[0]))
            elif quoted := self.takes(r"'([^']*)'?"):
                parts.append(Text(quoted[1]))
            elif escaped := self.takes(r"\$'((?:[^'\\]|\\.)*)'?"):
                parts.append(Text(escaped[1]))
            elif self.takes('"'):
                parts.append(self._in_quotes())
            elif self.takes(r"[<>]\("):
                parts.append(self.statements(r"\)"))
            elif self.sees(r"[`$\\]"):
                parts.append(self._expansion())
            else:
                break
        return concatenation(parts) if parts else None

    def _in_quotes(self) -> Node:
        parts: list[Node] = [EMPTY]
        while not self.has_ended and not self.takes('"'):
            plain = self.takes(_PLAIN_IN_QUOTES)
            parts.append(Text(plain[0]) if plain else self._expansion())
        return concatenation(parts[1:] or parts)

    def _expansion(self) -> Node:
        """Read what starts with a dollar, a backtick or a backslash."""
        start = self.at
        if self.takes(r"\$\(\(.{0,200}?\)\)|\$\{#\w+(?:\[.\])?\}"):
            return Text("0")
        if opener := self.takes(r"\$\(|`"):
            return self.statements("`" if opener[0] == "`" else r"\)")
        if variable := self.takes(r"\$(env:\w+|[A-Za-z_]\w*|[\d@*])"):
            return Name(variable[1], start)
        if variable := self.takes(r"\$\{!?(\w+|[@*])(:?[-=])?((?:[^{}\n]|\{[^{}\n]{0,100}\}){0,300})\}"):
            name = Name(variable[1], start)
            default = re.sub(r"\$\{(\w+)[^{}]*\}", r"$\1", variable[3].strip("\"'"))
            return Collection([Text(default), name]) if variable[2] and default else name
        character = self.takes(r"(?s)\\?(.)")
        return Text(character[1].strip("\n")) if character else EMPTY
