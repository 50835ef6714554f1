"""Walks a syntax tree, keeping what is known of each variable. Every branch is taken, and every loop once."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from scanner.flows import Code, Flow, syntax
from scanner.flows.commands import run_program
from scanner.flows.commands.program import Program
from scanner.flows.effects import Effects
from scanner.flows.libraries import call_library
from scanner.flows.libraries.invocation import Invocation
from scanner.flows.parsers import parse
from scanner.flows.sources import as_login, member, piece_of, unassigned
from scanner.flows.syntax import Node, dotted_name
from scanner.flows.values import NOTHING, Data, Value, any_of, carrying, concatenated, listed
from scanner.flows.variables import Variables, is_of_the_object

# With this, the time is linear in the text, however functions call each other and strings hold more code.
#: Steps of following data, for each character of a script. Beyond this, `partly_examined` is set.
MAX_STEPS = 4
#: Characters of code in which data is followed, in one file. Beyond this, `partly_examined` is set.
MAX_CODE_LENGTH = 500_000

_STEPS_FOR_ANY_TEXT = 20_000
_CHARACTERS_IN_A_STEP = 100
_DEEPEST_CALL = 8
_CALLS_WITH_OTHER_TEXT = 6
_LONGEST_WAY_TO_A_STRING = 300
# The function that a promise's callback is given.
_RESOLVE = Value("$resolve", name="promise.resolve")
_SHELLS = ("shell", "powershell")


class _OutOfStepsError(Exception):
    pass


class _Context(NamedTuple):
    language: str
    variables: Variables
    # What the code prints, and what the function that is being walked returns.
    printed: list[Value]
    returned: list[Value]
    # The offset of the code or, for code that is not written out as it is run, of what runs it.
    start: int
    # The string that the code is in, if any.
    string: Value | None = None
    piped: Value | None = None
    is_conditional: bool = False
    depth: int = 0
    is_written_out: bool = True

    def place(self, offset: int) -> int:
        return self.start + offset if self.is_written_out else self.start


class _Function:
    """A function, where it was defined, and what it has given for the arguments that it was walked with."""

    def __init__(self, node: syntax.Function, context: _Context) -> None:
        self.node = node
        self.context = context
        self.results: dict[object, Value] = {}


class Interpreter:
    def __init__(self, runs_unasked: bool) -> None:
        self._steps_left = _STEPS_FOR_ANY_TEXT
        self._effects = Effects(self._run_string, self._standard_input, runs_unasked)
        self._named: dict[str, _Function] = {}
        self._functions: list[_Function] = []
        # The kinds of data that variables have held. A function may read those, so a new kind is a reason to walk it.
        self._assigned: set[Data] = set()
        self._resolved: list[Value] = []
        self._piece = Code("", "")
        # Of the command or call whose effects are being applied.
        self._caller = _Context("", Variables(), [], [], 0)

    def flows(self, pieces: Sequence[Code]) -> list[Flow]:
        length, variables = 0, self._caller.variables
        for piece in pieces:
            text, language, start = self._piece = piece
            self._steps_left += MAX_STEPS * len(text)
            self._effects.start_anew()
            try:
                code = text[: max(0, MAX_CODE_LENGTH - length)]
                self._effects.show(self._walk(code, _Context(language, variables, [], [], start)))
            except (_OutOfStepsError, RecursionError):
                self._effects.note("partly_examined", start)
            length += len(text)
        if length > MAX_CODE_LENGTH:
            self._effects.note("partly_examined", 0)
        return list(dict.fromkeys(self._effects.flows))

    def _run_string(self, code: Value, language: str, piped: Value | None, at: int) -> Value:
        """Walk code in a string. It knows the variables around it only if it is in their language."""
        self._spend(len(code.text) * _CHARACTERS_IN_A_STEP // 2)
        caller = self._caller
        variables = Variables(caller.variables if language == caller.language else None)
        written = self._place_of(code.text, at)
        context = _Context(language, variables, [], [], written or at, code, piped or caller.piped, depth=caller.depth)
        printed = self._walk(code.text, context._replace(is_written_out=bool(written)))
        self._caller = caller
        return printed

    def _place_of(self, code: str, at: int) -> int | None:
        """Find code of several lines, as in a here-document, after what runs it. Evidence can then quote its lines."""
        offset = at - self._piece.start
        found = self._piece.text.find(code, offset, offset + _LONGEST_WAY_TO_A_STRING + len(code))
        return self._piece.start + found if found >= 0 and "\n" in code.rstrip() else None

    def _walk(self, code: str, context: _Context) -> Value:
        """Walk some code, and then the functions that it never calls. Return what it prints."""
        index = len(self._functions)
        output = self._value(parse(code, context.language), context)
        while index < len(self._functions):
            if not self._functions[index].results:
                self._call_function(self._functions[index], [], context)
            index += 1
        return any_of([*context.printed, output if context.language in _SHELLS else NOTHING])

    def _spend(self, characters: int) -> None:
        self._steps_left -= 1 + characters // _CHARACTERS_IN_A_STEP
        if self._steps_left < 0:
            raise _OutOfStepsError

    def _standard_input(self, at: int) -> Value:
        return self._caller.piped or carrying(Data.INPUT, at)

    def _value(self, node: Node, context: _Context) -> Value:
        value = _WALKERS[type(node)](self, node, context)
        self._spend(len(value.text))
        return value

    def _values(self, nodes: Sequence[Node], context: _Context) -> list[Value]:
        """Walk some nodes. A function among them can be called before the line that defines it."""
        for node in nodes:
            if isinstance(node, syntax.Function) and node.name:
                self._functions.append(_Function(node, context))
                self._named[node.name] = self._functions[-1]
        return [self._value(node, context) for node in nodes]

    def _text(self, node: syntax.Text, context: _Context) -> Value:
        return (context.string or NOTHING).part(node.text)

    def _name(self, node: syntax.Name, context: _Context) -> Value:
        if value := context.variables.get(node.name):
            return value
        if node.name in self._named and context.language not in _SHELLS:
            return Value(function=self._named[node.name])
        value = unassigned(node.name, context.language, context.place(node.at))
        return value.without(Data.ARGUMENT) if context.depth and context.language == "shell" else _fed(value, context)

    def _member(self, node: syntax.Member, context: _Context) -> Value:
        if is_of_the_object(node):
            # A class's own attributes are assigned by their names alone.
            name = dotted_name(node)
            if value := context.variables.get(name) or context.variables.get(name.partition(".")[2]):
                return value
        owner, key = self._value(node.owner, context), self._value(node.key, context)
        return _fed(member(owner, key, context.place(node.at)), context)

    def _concatenation(self, node: syntax.Concatenation, context: _Context) -> Value:
        value = concatenated(self._values(node.parts, context))
        return as_login(value.text, value)

    def _collection(self, node: syntax.Collection, context: _Context) -> Value:
        values = self._values(node.items, context)
        # A shell's arrays do not nest.
        return listed([word for each in values for word in _as_words(each)] if context.language == "shell" else values)

    def _pair(self, node: syntax.Pair, context: _Context) -> Value:
        return as_login(node.key, self._value(node.value, context))._replace(key=node.key)

    def _discarded(self, node: syntax.Discarded, context: _Context) -> Value:
        self._values(node.items, context)
        return NOTHING

    def _block(self, node: syntax.Block, context: _Context) -> Value:
        inner = context._replace(is_conditional=True) if node.is_conditional else context
        outputs = [each for each in self._values(node.statements, inner) if each.text or each.sources]
        return outputs[0] if len(outputs) == 1 else concatenated(outputs, "\n")

    def _function(self, node: syntax.Function, context: _Context) -> Value:
        if node.name:
            return NOTHING
        self._functions.append(_Function(node, context))
        return Value(function=self._functions[-1])

    def _return(self, node: syntax.Return, context: _Context) -> Value:
        context.returned.append(self._value(node.value, context))
        return NOTHING

    def _assignment(self, node: syntax.Assignment, context: _Context) -> Value:
        value = self._value(node.value, context)._replace(key="")
        self._assigned.update(source.data for source in value.sources)
        self._assign(node.target, value, context)
        return NOTHING

    def _assign(self, target: Node, value: Value, context: _Context) -> None:
        if isinstance(target, syntax.Collection):
            for each in target.items:
                self._assign(each.value if isinstance(each, syntax.Pair) else each, value, context)
        elif isinstance(target, syntax.Name) or is_of_the_object(target):
            context.variables.set(dotted_name(target), value, is_conditional=context.is_conditional)
        elif isinstance(target, syntax.Member):
            key = self._value(target.key, context).text[:100]
            context.variables.add_to(target.owner, as_login(key, value)._replace(key=key))

    def _call(self, node: syntax.Call, context: _Context) -> Value:
        if isinstance(node.callee, syntax.Member) and isinstance(node.callee.key, syntax.Text):
            holder, method = node.callee.owner, node.callee.key.text
            owner = self._value(holder, context)
            callee = Value(name=owner.name_of(method))
        else:
            holder, method, owner = syntax.EMPTY, dotted_name(node.callee), NOTHING
            callee = self._value(node.callee, context)
        arguments = self._values(node.arguments, context)
        if method == "Promise" and arguments and arguments[0].function:
            return self._promised(arguments[0].function, context)
        if callee.name == _RESOLVE.name:
            self._resolved += arguments
        elif method.lower() == "startswith" and owner.source(Data.ENV_FILE):  # one line is being picked out
            self._assign(holder, piece_of(owner), context._replace(is_conditional=False))
        own = None if owner.sources else self._named.get(method)
        if function := callee.function or (owner.name in ("self", "this") and own):
            return self._call_function(function, arguments, context)
        given = [each for each in arguments if not _is_callback(each)]
        self._caller = context
        call = Invocation(callee.name, owner, given, context.place(node.at), context.language)
        if not (outcome := call_library(self._effects, call)) and own:
            return self._call_function(own, arguments, context)
        result, added, printed = outcome or call.passed_through()
        if added:
            context.variables.add_to(holder, added)
        context.printed.extend([printed] if printed else [])
        answers = [self._call_back(each, result, call.at, context) for each in arguments if _is_callback(each)]
        return any_of(answers) if answers and method in ("then", "map") else result

    def _promised(self, executor: _Function, context: _Context) -> Value:
        outer, self._resolved = self._resolved, []
        self._call_function(executor, [_RESOLVE], context)
        resolved, self._resolved = self._resolved, outer
        return any_of(resolved)

    def _call_back(self, callback: Value, argument: Value, at: int, context: _Context) -> Value:
        if function := callback.function:
            return self._call_function(function, [argument] * len(function.node.parameters), context)
        return self._effects.run(argument, context.language, at)

    def _call_function(self, function: _Function, arguments: Sequence[Value], caller: _Context) -> Value:
        """Walk a function again whenever it may be given new data, and for the first few texts that it is given."""
        kinds = [source.data for each in (*arguments, caller.piped or NOTHING) for source in each.sources]
        is_exact = kinds or len(function.results) < _CALLS_WITH_OTHER_TEXT
        texts = [each.text[:200] for each in arguments if is_exact and not each.is_unknown]
        key = (len(self._assigned), *kinds, *texts)
        if key not in function.results and caller.depth < _DEEPEST_CALL:
            function.results[key] = any_of(arguments)  # for a call from within itself
            function.results[key] = self._walk_function(function, arguments, caller)
        return function.results.get(key) or any_of(arguments)

    def _walk_function(self, function: _Function, arguments: Sequence[Value], caller: _Context) -> Value:
        language = function.context.language
        # A callback and a shell's function assign to the variables around them.
        variables = Variables(function.context.variables, is_shared=language == "shell" or not function.node.name)
        variables.bind(_parameters(function.node, arguments, language))
        context = function.context._replace(
            variables=variables, returned=[], piped=caller.piped, is_conditional=False, depth=caller.depth + 1
        )
        output = self._value(function.node.body, context._replace(printed=caller.printed))
        return any_of([*context.returned, output if language in _SHELLS else NOTHING])._replace(key="")

    def _command(self, node: syntax.Command, context: _Context) -> Value:
        at, words = context.place(node.at), self._values(node.words, context)
        name = words[0].text.lower() if context.language == "powershell" else words[0].text
        self._caller = context
        if name in self._named:
            given = words[1:] if context.language == "shell" else _by_name(words[1:])
            return self._call_function(self._named[name], given, context)
        if name == "shift" and (remaining := context.variables.get("@")):
            context.variables.bind(_numbered(remaining.items[1:]))
            return NOTHING
        if name in ("read", "mapfile", "readarray"):
            line, names = self._standard_input(at), [each.text for each in words[1:] if each.text.isidentifier()]
            for each in names:
                self._assign(syntax.Name(each, at), piece_of(line) if len(names) > 1 else line, context)
            return NOTHING
        if blocks := [each for each in words if each.function]:
            answers = [self._call_back(each, context.piped or NOTHING, at, context) for each in blocks]
            return context.piped or NOTHING if name in ("where-object", "where", "?") else any_of(answers)
        spread = [part for word in words for part in _as_words(word)]
        if isinstance(node.words[0], syntax.Name) and " " in spread[0].text:  # it holds a command line, or its start
            if len(spread) == 1:
                return self._effects.run(words[0], context.language, at)
            if " -" in spread[0].text:
                spread[:1] = map(spread[0].part, spread[0].text.split())
        return run_program(self._effects, Program.of(spread, context.piped, at))

    def _redirection(self, node: syntax.Redirection, context: _Context) -> Value:
        at, target = context.place(node.at), self._value(node.target, context)
        if node.operator == ">":
            output = self._value(node.body, context)
            self._caller = context
            return self._effects.write(target, output, at)
        self._caller = context
        piped = target if node.operator == "<<" else self._effects.read(target, at)
        return piped if node.body == syntax.EMPTY else self._value(node.body, context._replace(piped=piped))

    def _pipeline(self, node: syntax.Pipeline, context: _Context) -> Value:
        value = self._value(node.stages[0], context)
        for stage in node.stages[1:]:
            value = self._value(stage, context._replace(piped=value))
        return value


_WALKERS: dict[type, Callable[[Interpreter, Any, _Context], Value]] = {
    syntax.Text: Interpreter._text,
    syntax.Name: Interpreter._name,
    syntax.Member: Interpreter._member,
    syntax.Concatenation: Interpreter._concatenation,
    syntax.Collection: Interpreter._collection,
    syntax.Pair: Interpreter._pair,
    syntax.Discarded: Interpreter._discarded,
    syntax.Block: Interpreter._block,
    syntax.Function: Interpreter._function,
    syntax.Return: Interpreter._return,
    syntax.Assignment: Interpreter._assignment,
    syntax.Call: Interpreter._call,
    syntax.Command: Interpreter._command,
    syntax.Redirection: Interpreter._redirection,
    syntax.Pipeline: Interpreter._pipeline,
}


def _fed(value: Value, context: _Context) -> Value:
    """Return what is piped in, if the value is the standard input."""
    return context.piped._replace(name=value.name) if context.piped and value.name == "stdin" else value


def _is_callback(value: Value) -> bool:
    return bool(value.function) or value.name == "eval"


def _parameters(function: syntax.Function, arguments: Sequence[Value], language: str) -> dict[str, Value]:
    given = [each for each in arguments if not each.key]
    if language == "shell":
        return _numbered(given)
    named = [name for name in function.parameters if not name.startswith("*")]
    unknown = {name: Value(f"${name}", name=name.lower()) for name in named}
    left = [*given[len(named) :], *(each for each in arguments if each.key and each.key not in named)]
    rest = {name[1:]: listed(left) for name in function.parameters if name.startswith("*")}
    by_keyword = {each.key: each._replace(key="") for each in arguments if each.key}
    return {**unknown, **rest, **dict(zip(named, given)), **by_keyword}


def _numbered(words: Sequence[Value]) -> dict[str, Value]:
    return {"@": listed(words), "*": listed(words), **{str(number): each for number, each in enumerate(words, 1)}}


def _by_name(words: Sequence[Value]) -> list[Value]:
    """Pair the values that a PowerShell function is given with the names before them."""
    names = [each.text[1:].lower() if re.fullmatch(r"-[A-Za-z]+", each.text) else "" for each in words]
    return [word._replace(key=before) for before, name, word in zip(["", *names], names, words) if not name]


def _as_words(value: Value) -> Sequence[Value]:
    """Spread a shell's array, or a map of PowerShell's parameters."""
    if value.key == "@":
        return [word for each in value.items for word in (Value(f"-{each.key}"), each)]
    # A variable with a default has two items too.
    is_array = len(value.items) > 2 or (value.items and value.text.startswith("-"))
    return value.items if is_array and not value.items[0].key else [value]
