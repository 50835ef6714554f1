"""PowerShell, by its tokens: commands and pipes as in a shell, around expressions as in other languages."""

from __future__ import annotations

from scanner.flows.parsers.tokens import Parser, parameters
from scanner.flows.syntax import (
    EMPTY,
    Assignment,
    Block,
    Call,
    Collection,
    Command,
    Concatenation,
    Discarded,
    Function,
    Member,
    Name,
    Node,
    Pair,
    Pipeline,
    Redirection,
    Text,
    concatenation,
)

_IN_A_LINE = r"(?:[ \t\r]|`\n)*"
_VARIABLE = r"\$(?:\{([\w:]+)\}|(?i:script:|global:)?((?i:env:)?\w+))"
_CAST = r"\[[\w.\[\]]{1,80}\] *"
_ATTRIBUTES = r"(?:\s*\[\w{1,40}\([^\]\n]{0,200}\)\])*\s*"
_BARE = r"[^\s;|(){}\"'$>,]+"
_KEYWORD = r"(?i)(?:if|elseif|else|foreach(?!-)|for|while|do|try|catch|finally|switch|begin|process|end)\b(?![.-])"


def parse(text: str) -> Node:
    return Block(_Parser(text).sequence(r"\Z"))


class _Parser(Parser):
    def __init__(self, text: str) -> None:
        super().__init__(text, "powershell")
        self._blanks = r"(?:\s+|<#(?s:.*?)(?:#>|\Z)|#.*)*"

    def _item(self) -> Node | None:
        self.takes(_ATTRIBUTES)
        start = self.at
        if function := self.takes(r"(?i)function +([\w-]+)\s*"):
            head = self.sequence(r"\)") if self.takes(r"\(") else []
            if not self.takes(r"\s*\{"):
                return None
            head += self.sequence(r"\)") if self.takes(rf"(?i){_ATTRIBUTES}param *\(") else []
            return Function(function[1].lower(), parameters(head), Block(self.sequence(r"\}")))
        if self.takes(_KEYWORD):
            head = self.sequence(r"\)") if self.takes(r" *\(") else []
            body = self.sequence(r"\}") if self.takes(r"\s*\{") else []
            return Block([Discarded(head), *body], is_conditional=True)
        if assigned := self.takes(rf"(?:{_CAST})?{_VARIABLE}(?:\.\w+|\[[^\]\n]{{0,80}}\])? *(\+?=|in\b)\s*"):
            target, value = Name((assigned[1] or assigned[2]).lower(), start), self._item() or EMPTY
            adds = assigned[3] == "+=" or "." in assigned[0] or "]" in assigned[0].partition("$")[2]
            return Assignment(target, Collection([target, value]) if adds else value)
        if key := self.takes(r"([\"']?)([\w-]+)\1 *= *"):
            return Pair(key[2], self._item() or EMPTY)
        self.takes(r"(?i)return\b *")
        stages = [self._stage()]
        while self.takes(rf"{_IN_A_LINE}\|\s*"):
            stages.append(self._stage())
        return stages[0] if len(stages) == 1 else Pipeline(stages)

    def _stage(self) -> Node:
        start = self.at
        is_command = self.takes(r"[&.](?= |[($]) *") or self.sees(r"[A-Za-z%?~]|\.+[\\/]")
        words: list[Node] = []
        while self.takes(rf"{_IN_A_LINE}(?:,{_IN_A_LINE})?" if is_command else _IN_A_LINE) and (word := self._word()):
            words.append(word)
        node = Command(words, start) if is_command and words else _joined(words)
        while operator := self.takes(rf"{_IN_A_LINE}(?<![2-6])>>?(?:&\d)? *|>>?(?:&\d)? *"):
            node = Redirection(node, ">", self._word() or EMPTY, operator.start())
        return node

    def _word(self) -> Node | None:
        parts: list[Node] = []
        while not self.sees("#" if not parts else r"\Z"):
            if primary := self._primary():
                parts.append(self._postfixes(primary))
            elif bare := self.takes(_BARE):
                parts.append(Text(bare[0]))
            else:
                break
        return concatenation(parts) if parts else None

    def _primary(self) -> Node | None:
        start = self.at
        if kind := self.takes(r"\[([\w.]{1,80})\](?=::)"):
            return Name(kind[1].lower(), start)
        self.takes(rf"{_CAST}(?=[$(@\[\"'])")
        if variable := self.takes(_VARIABLE):
            return _variable(variable[1] or variable[2], start)
        if spread := self.takes(r"@(\w+)"):
            return Pair("@", Name(spread[1].lower(), start))
        if quoted := self.takes(r"@'((?s:.*?))(?:\n'@|\Z)|'([^']*)'?"):
            return Text(quoted[1] or quoted[2] or "")
        if quote := self.takes(r'@?"'):
            return self._expanded(r'\n"@' if len(quote[0]) == 2 else '"')
        if self.takes(r"[$@]?\("):
            items = self.sequence(r"\)")
            return items[0] if len(items) == 1 else Collection(items)
        if brace := self.takes(r"@?\{"):
            items = self.sequence(r"\}")
            return Collection(items) if len(brace[0]) == 2 else Function("", ["_"], Block(items))
        return None

    def _postfixes(self, node: Node) -> Node:
        while member := self.takes(r"(?:\.|::)([A-Za-z]\w*)(\()?|\[\W?(\w*)[^\]\n]{0,80}\]"):
            node = Member(node, Text(member[1] or member[3]), member.start())
            if member[2]:
                node = Call(node, self.sequence(r"\)"), member.start())
        return node

    def _expanded(self, closer: str) -> Node:
        parts: list[Node] = [EMPTY]
        while not self.has_ended and not self.takes(closer):
            if variable := self.takes(_VARIABLE):
                parts.append(_variable(variable[1] or variable[2], variable.start()))
            elif self.takes(r"\$\("):
                parts.append(Block(self.sequence(r"\)")))
            elif piece := self.takes(r'(?s)`(.)|[^"`$\n]+|.'):
                parts.append(Text("\n" if piece[1] == "n" else piece[1] or piece[0]))
        return concatenation(parts[1:] or parts)


def _variable(name: str, at: int) -> Node:
    if name.lower().startswith("env:"):
        return Member(Name("os.environ", at), Text(name[4:].upper()), at)
    return Name(name.lower(), at)


def _joined(words: list[Node]) -> Node:
    """Return an expression's value, from its operands and operators."""
    operators = {word.text.lower() for word in words if isinstance(word, Text)}
    if operators & {"-eq", "-ne", "-match", "-notmatch", "-like", "-contains", "-not", "-gt", "-lt"}:
        return Discarded(words)
    return words[0] if len(words) == 1 else Concatenation([word for word in words if word != Text("+")])
