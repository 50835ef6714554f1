"""Programs that print, filter and measure text."""

from __future__ import annotations

import re

from scanner.flows.commands.files import contents
from scanner.flows.commands.program import Program
from scanner.flows.decoding import decoded
from scanner.flows.effects import Effects
from scanner.flows.sources import field, matched
from scanner.flows.values import NOTHING, Data, Value, any_of, carrying, concatenated, unknown


def _echo(_: Effects, program: Program) -> Value:
    words = [each for each in program.arguments if not re.fullmatch(r"-[neE]+", each.text)]
    return concatenated(words, " ") if words else program.piped or NOTHING


def _printf(_: Effects, program: Program) -> Value:
    form, *arguments = program.arguments or [NOTHING]
    first, *pieces = re.split(r"%[sbqd]", form.text.replace("\\n", "\n"))
    filled = [part for value, piece in zip(arguments, pieces) for part in (value, form.part(piece))]
    value = concatenated([form.part(first), *filled, *arguments[len(pieces) :]])
    is_escaped = re.fullmatch(r"(?:\\x[0-9a-fA-F]{2}){4,}", value.text)
    return decoded(value, "hex", program.at) if is_escaped else value


def _filter(effects: Effects, program: Program) -> Value:
    """Apply `grep`, `sed` or `awk`."""
    arguments = program.parse(r"-[eABCmF]|--(?:include|exclude\S*)")
    script, *paths = [*arguments.values("-e")[:1], *arguments.operands] or [NOTHING]
    if program.name == "sed" and program.has(r"-i.*"):
        only_deletes = re.fullmatch(r"/.*[/\d$]d", any_of([script, *paths[:-1]]).text)
        for path in () if only_deletes else paths:
            effects.write(path, script, program.at)
        return NOTHING
    if "grep" in program.name and program.has(r"-\w*[qclL]\w*|--quiet"):
        return NOTHING
    value = contents(effects, program, paths)
    if program.name == "sed":
        keeps_most = not program.has(r"-\w*n\w*") and not re.match(r"s.\.\*.{0,200}\\1", script.text)
    else:
        keeps_most = program.has(r"-\w*v\w*")
    return value if keeps_most else matched(value, script.text, program.at)


def _cut(effects: Effects, program: Program) -> Value:
    value = contents(effects, program, program.parse(r"-[dfcb]").operands)
    is_names_alone = re.search(r"-f ?1(?![\d-])", program.line)
    return value.without(Data.ENVIRONMENT, Data.ENV_FILE) if is_names_alone else value


def _jq(effects: Effects, program: Program) -> Value:
    words, given, operands = iter(program.arguments), list[Value](), list[Value]()
    for word in words:
        if word.text in ("--arg", "--argjson", "--rawfile", "--slurpfile"):
            _, value = next(words, NOTHING), next(words, NOTHING)
            given.append(effects.read(value, program.at) if word.text.endswith("file") else value)
        elif not word.text.startswith("-"):
            operands.append(word)
    script, *paths = operands or [Value(".")]
    value = NOTHING if program.has(r"-\w*n\w*|--null-input") else contents(effects, program, paths)
    if re.search(r"(?<![\w.$])(?:env|\$ENV)(?![\w.:\[])", script.text):
        given.append(carrying(Data.ENVIRONMENT, program.at))
    if script.text.lstrip().startswith('@sh "'):  # it quotes data, so that `eval` only assigns it
        value = value.without(Data.DOWNLOAD)
    is_an_edit = re.search(r"(?<![=!<>])=(?!=)|\bdel\(|^\. *[+*]", script.text)
    keys = [] if is_an_edit else re.findall(r"\.([A-Za-z_]\w*)(?![\w.])", script.text[:2000])
    kept = [field(value, key, program.at) for key in keys] or [value, script if is_an_edit else NOTHING]
    return any_of([*kept, *given])


def _convert(_: Effects, program: Program) -> Value:
    return program.piped or program.everything


def _measure(_: Effects, program: Program) -> Value:
    return unknown(program.at)


PROGRAMS = {
    "echo write-output write-host": _echo,
    "printf": _printf,
    "grep egrep rg sed awk select-string": _filter,
    "cut": _cut,
    "jq yq": _jq,
    "convertto-json convertfrom-json out-string": _convert,
    "wc test [ stat test-path basename dirname measure-object md5sum ssh-add ssh-keygen docker kubectl": _measure,
}
