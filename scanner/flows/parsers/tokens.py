"""JavaScript, TypeScript and other languages with calls and brackets, by their tokens.

Operators have no precedence here, since it does not change where data goes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from scanner.flows.parsers.cursor import Cursor
from scanner.flows.syntax import (
    EMPTY,
    Assignment,
    Block,
    Call,
    Collection,
    Concatenation,
    Discarded,
    Function,
    Member,
    Name,
    Node,
    Pair,
    Return,
    Text,
    concatenation,
    constructing,
    dotted_name,
)
from scanner.flows.values import CARRIED

_HASH_COMMENT = r"#.*"
_SLASH_COMMENT = r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
_COMMENTS = {**dict.fromkeys(("python", "ruby", "perl"), _HASH_COMMENT), "php": f"{_HASH_COMMENT}|{_SLASH_COMMENT}"}
_CLOSERS = {"(": r"\)", "[": r"\]", "{": r"\}"}
_NAME = r"[$@%]?(?:[^\W\d]|\$)[\w$]*"
_DECLARES = r"(?:const|let|var|my|our|local|val)\s+"
_MODIFIERS = r"(?:(?:await|new|async|export|default|static|private|public|protected|defer|yield|mut)\s+|\.\.\.|[&*\\])*"
_BRANCHES = r"(?:if|else|for|foreach|while|switch|try|catch|finally|do|with)\b(?![.:])"
_FUNCTION = (
    rf"(?:function\b\*?|func\b(?: \([^()\n]{{0,80}}\)(?= \w))?|fn\b|sub\b) *({_NAME})?(?:<[^()\n]{{0,80}}>)? *(?=[({{])"
)
_RETURN_TYPE = r"(?: *: *(?:[\w.<>\[\]|, ]|(?<=<)\{[^{}]{0,300}\}){1,200}?)? *"
_IMPORT = r"import\s+([\w$\s,*{}]{1,500}?)\s*from\s*['\"]([^'\"\n]+)['\"]"
# Ruby and Perl call without brackets.
_CALLS_WITHOUT_BRACKETS = ("eval", "exec", "system", "print", "puts", "require")
_OPERATOR = r"=>|[=!]==?|=~|[<>]=|:=|(?:[-+*/.|&?]|\|\||\?\?)?=|&&|\|\||\?\?|\.\.?|<<|[-+*/%<>|&?^]|(?:of|in|or|and)\b"
_COMPARISON = r"[=!]==?|=~|[<>]=?"
_REGULAR_EXPRESSION = r"/(?:\\.|\[(?:\\.|[^\]\n\\]){0,200}\]|[^/\n\\\[]){1,500}/[a-z]*"
_ESCAPES = {"n": "\n", "t": "\t", "r": "", "\n": ""}


def parse(text: str, language: str) -> Node:
    return Block(Parser(text, language).sequence(r"\Z"))


class Parser(Cursor):
    def __init__(self, text: str, language: str) -> None:
        super().__init__(text)
        self._language = language
        self._blanks = rf"(?:\s+|{_COMMENTS.get(language, _SLASH_COMMENT)})*"

    def sequence(self, closer: str) -> list[Node]:
        """Read statements, arguments or items, up to a closing bracket."""
        items: list[Node] = []
        while self.takes(self._blanks) and not self.has_ended and not self.takes(closer):
            start = self.at
            if not self.takes(r"[,;]") and (item := self._item()):
                items.append(item)
            self.at = max(self.at, start + 1)
        return items

    def _item(self) -> Node | None:
        start = self.at
        if imported := self.takes(_IMPORT):
            return Block(list(_imports(imported[1], imported[2], start)))
        if function := self.takes(r"def +(?:self\.)?(\w+)[?!]? *"):
            return self._indented_function(function[1], start)
        if self.takes(r"return\b"):
            return Return(self._expression() or EMPTY)
        if self.takes(_BRANCHES):
            head = self.sequence(r"\)") if self.takes(r" *(?:await *)?\(") else []
            body = self.sequence(r"\}") if self.takes(r"\s*\{") else []
            return Block([Discarded(head), *body], is_conditional=True)
        if kind := self.takes(r"(?:export +)?(?:default +)?class +([\w$]+)[^{}\n]{0,200}\{"):
            return Block([constructing(kind[1], each) for each in self.sequence(r"\}")])
        if self.takes(r"\{"):
            return self._operators(Collection(self.sequence(r"\}")))
        if self.takes(rf"{_DECLARES}\{{"):
            return self._destructuring(start)
        if self.takes(_DECLARES) and (typed := self.takes(r"([\w$]+) *:[^=;\n]{1,200}=(?!>)")):
            return Assignment(Name(typed[1], start), self._expression() or EMPTY)
        if key := self.takes(r"""(?:([\w$]+)\??|["']([^"'\n]{1,80})["']) *(?::(?![:=])|(?:(?<=["'])|(?<=["'] ))=>)"""):
            return Pair(key[1] or key[2], self._expression() or EMPTY)
        if names := self.takes(r"(\w+), *\w+ *:?=(?!=)(?<=:=)"):
            return Assignment(Name(names[1], start), self._expression() or EMPTY)
        return self._expression()

    def _destructuring(self, start: int) -> Node:
        """Read `{a, b: c, d = 1} = value`, which takes a member for each name."""
        names, whole = self.sequence(r"\}"), Name("{}", start)
        self.takes(r"\s*(?::[^=;\n]{1,200})?(?:=|of\b)")
        members = (
            Assignment(each.value if isinstance(each, Pair) else Name(key, start), Member(whole, Text(key), start))
            for each, key in zip(names, parameters(names))
        )
        return Block([Assignment(whole, self._expression() or EMPTY), *members])

    def _indented_function(self, name: str, start: int) -> Node:
        """Read Ruby's or Python's `def`, which ends where the indentation does. Ruby returns its last value."""
        head = self.sequence(r"\)") if self.takes(r"\(") else []
        indent = len(self.text[max(0, start - 40) : start].rpartition("\n")[2])
        body = self.sequence("|".join(rf"(?<=\n {{{width}}})(?=\S)" for width in range(indent + 1)))
        names = [each for each in parameters(head) if each != "self"]
        return Function(name, names, Block([*body[:-1], *map(Return, body[-1:])]))

    def _expression(self) -> Node | None:
        left = self._operand()
        return self._operators(left) if left else None

    def _operators(self, left: Node) -> Node:
        # Operands that are joined as text stay together, as one of the alternatives.
        alternatives, parts, is_comparison = list[Node](), [left], False
        while self.takes(self._blanks) and (found := self.takes(f"{_OPERATOR}|:" if alternatives else _OPERATOR)):
            operator = found[0]
            if operator == "=>":
                parts[-1] = self._arrow(parts[-1])
            elif re.fullmatch(_COMPARISON, operator):
                is_comparison = True
                parts.append(self._operand() or EMPTY)
            elif operator.endswith("=") or (operator in ("of", "in", "<<") and not alternatives):
                return _assignment(parts[-1], operator, self._expression() or EMPTY)
            elif operator in ("+", ".", "..", "/", "%"):
                parts += [Text("/" * (operator == "/")), self._operand() or EMPTY]
            else:
                is_tested = is_comparison or operator in ("?", "&&")
                alternatives.append(Discarded(parts) if is_tested else concatenation(parts))
                parts, is_comparison = [self._operand() or EMPTY], False
        last = Discarded(parts) if is_comparison else concatenation(parts)
        return Collection([*alternatives, last]) if alternatives else last

    def _arrow(self, head: Node) -> Node:
        body = Block(self.sequence(r"\}")) if self.takes(r"\s*\{") else Return(self._expression() or EMPTY)
        return Function("", parameters(head.items if isinstance(head, Collection) else [head]), body)

    def _operand(self) -> Node | None:
        self.takes(self._blanks)
        is_negated = self.takes(r"(?:!|typeof\b|not\b) *")
        self.takes(_MODIFIERS)
        primary = self._primary()
        operand = self._postfixes(primary) if primary else None
        return Discarded([operand]) if operand and is_negated else operand

    def _primary(self) -> Node | None:
        start = self.at
        if function := self.takes(_FUNCTION):
            head = self.sequence(r"\)") if self.takes(r"\(") else []
            body = self.sequence(r"\}") if self.takes(rf"{_RETURN_TYPE}\s*\{{|[^{{}}\n;]{{0,80}}\{{") else []
            return Function(function[1] or "", parameters(head), Block(body))
        if quote := self.takes(r"([bfr]{0,2})(\"\"\"|'''|[\"'`])"):
            return self._string(quote[2], "f" in quote[1], start)
        if name := self.takes(_NAME):
            return self._named(name[0], start)
        if bracket := self.takes(r"[(\[{]"):
            items = self.sequence(_CLOSERS[bracket[0]])
            if bracket[0] == "(":
                self.takes(rf"{_RETURN_TYPE}(?==>)")
            return items[0] if bracket[0] == "(" and len(items) == 1 else Collection(items)
        if literal := self.takes(rf"\d\w*|{CARRIED}"):
            return Text(literal[0])
        return EMPTY if self.takes(_REGULAR_EXPRESSION) else None

    def _named(self, written: str, start: int) -> Node:
        name = Name(written.lstrip("$@%") or written, start)
        if written in _CALLS_WITHOUT_BRACKETS and self.takes(r" +(?=[\w$\"'`])"):
            return Call(name, [self._expression() or EMPTY], start)
        if written in ("ENV", "%ENV") or (written == "$ENV" and self.sees(r"\{")):
            environment = Name("os.environ", start)
            key = self.takes(r"\{\W?(\w+)\W?\}")
            return Member(environment, Text(key[1]), start) if key else environment
        return name

    def _postfixes(self, node: Node) -> Node:
        while True:
            start = self.at
            if member := self.takes(r"\s{0,200}(?:[?!&]?\.|::|->)#?([^\W\d][\w$]*)"):
                node = Member(node, Text(member[1]), member.start(1))
            elif self.takes(r"(?:\?\.|<[\w\[\], ]{1,80}>)?\("):
                node = self._call(node, self.sequence(r"\)"), start)
            elif self.takes(r"(?:\?\.)?\["):
                node = Member(node, concatenation(self.sequence(r"\]") or [EMPTY]), start)
            elif block := self._language == "ruby" and self.takes(r" *(?:do|\{) *\|(\w+)[^|\n]{0,80}\|"):
                return Assignment(Name(block[1], start), node)
            elif dotted_name(node).endswith("$") and self.takes("`"):
                node = Call(Name("system", start), [self._string("`", False, start)], start)
            elif not self.takes(r"!(?!=)|\+\+|--| as [\w.]+"):
                return node

    def _call(self, callee: Node, arguments: list[Node], start: int) -> Node:
        if isinstance(callee, Name) and self._language == "javascript" and self.takes(rf"{_RETURN_TYPE}\{{"):
            return Function(callee.name, parameters(arguments), Block(self.sequence(r"\}")))
        return Call(callee, arguments, start)

    def _string(self, quote: str, is_formatted: bool, start: int) -> Node:
        is_scripting = self._language in ("ruby", "perl", "php")
        opener = r"\{" if is_formatted else r"#\{" if is_scripting and quote != "'" else r"\$\{" if quote == "`" else ""
        variable = r"\$(\w+)" if self._language in ("perl", "php") and quote != "'" else ""
        closer = quote if len(quote) == 3 or quote == "`" else rf"{quote}|\n"
        parts: list[Node] = [EMPTY]
        while not self.has_ended and not self.takes(closer):
            if opener and self.takes(opener):
                parts.append(concatenation(self.sequence(r"\}") or [EMPTY]))
            elif variable and (name := self.takes(variable)):
                parts.append(Name(name[1], name.start()))
            elif piece := self.takes(r"(?s)\\x([0-9a-fA-F]{2})|\\([ntr\W])|[^\\\"'`$#{\n]+|."):
                escaped = chr(int(piece[1], 16)) if piece[1] else piece[2] and _ESCAPES.get(piece[2], piece[2])
                parts.append(Text(piece[0] if escaped is None else escaped))
        text = concatenation(parts[1:] or parts)
        return Call(Name("system", start), [text], start) if is_scripting and quote == "`" else text


def parameters(head: Sequence[Node]) -> list[str]:
    return [
        each.key if isinstance(each, Pair) else dotted_name(each.target if isinstance(each, Assignment) else each)
        for each in head
    ]


def _assignment(target: Node, operator: str, value: Node) -> Node:
    if isinstance(value, Function) and (name := dotted_name(target)):
        return value._replace(name=name.rpartition(".")[2])
    return Assignment(target, Concatenation([target, value]) if operator in ("+=", ".=", "<<") else value)


def _imports(names: str, module: str, at: int) -> Iterator[Node]:
    module = module.removeprefix("node:").replace("/", ".")
    whole, _, members = names.partition("{")
    for alias in re.findall(r"([\w$]+)\s*(?:,|$)", whole):
        yield Assignment(Name(alias, at), Name(module, at))
    for member, alias in re.findall(r"([\w$]+)(?: as ([\w$]+))?", members):
        yield Assignment(Name(alias or member, at), Name(f"{module}.{member}", at))
