"""Programs that find, read, pack, copy and write files."""

from __future__ import annotations

import re
from itertools import takewhile

from scanner.flows.commands.program import Program
from scanner.flows.decoding import decoded
from scanner.flows.effects import Effects
from scanner.flows.hosts import PROJECT_HOSTS
from scanner.flows.values import CARRIED, NOTHING, Data, Value, any_of, carrying, concatenated, unknown

_PATH = r"(?i:-(?:literal|file)?path)"
_VALUED = rf"{_PATH}|(?i:-destination(?:path)?|-value|-inputobject|-encoding|-itemtype|-filter)"
# By program, the option with which it decodes, and what.
_DECODERS = {
    "base64": (r"-\w*[dD]\w*|--decode", "base64"),
    "openssl": (r"-d", "base64"),
    "xxd": (r"-p?rp?", "hex"),
    "gzip": (r"-\w*d\w*", "compressed"),
    "gunzip": ("", "compressed"),
    "zcat": ("", "compressed"),
    "rev": ("", "reversed"),
    "tr": (r"(?i)\[?n-za-m.*", "rot13"),
}
_THE_PROJECT = r"(?:\.|\$PWD|\$\w+_PROJECT_DIR)/?\.?"


def contents(effects: Effects, program: Program, paths: list[Value]) -> Value:
    """Return what a program reads from some files or, without any, from its input."""
    paths = [each for each in paths if each.text and not each.text.isdigit()]
    return any_of(effects.read(each, program.at) for each in paths) if paths else effects.standard_input(program.at)


def concatenate(effects: Effects, program: Program) -> Value:
    arguments = program.parse(rf"{_VALUED}|-in|-out")
    operands = [] if program.name in ("tr", "openssl") else arguments.operands
    value = contents(effects, program, arguments.values(f"{_PATH}|-in") or operands)
    option, encoding = _DECODERS.get(program.name, ("", ""))
    if encoding and (not option or program.has(option)):
        value = decoded(value, encoding, program.at)
    return effects.write(any_of(arguments.values("-out")), value, program.at) if arguments.values("-out") else value


def _archive(effects: Effects, program: Program) -> Value:
    if program.name == "zip":  # what follows `-x` is left out
        program = program._replace(arguments=list(takewhile(lambda word: word.text != "-x", program.arguments)))
    arguments = program.parse(rf"{_VALUED}|-C|-d|-P|--exclude")
    mode = program.arguments[0].text if program.arguments and program.name in ("tar", "7z") else "-"
    words = arguments.operands[not mode.startswith("-") :] + arguments.values(_PATH)
    if program.name == "compress-archive":
        archive = any_of(arguments.values(r"(?i)-destinationpath"))
    else:
        names_archive = words and (program.name != "tar" or "f" in mode or program.has(r"-\w*f"))
        archive = words.pop(0) if names_archive else NOTHING
    is_piped = archive.text in ("", "-")
    if program.name in ("unzip", "expand-archive") or re.match(r"-?\w*[xt]", mode):
        effects.unpack(contents(effects, program, [] if is_piped else [archive]))
        return NOTHING
    paths = [concatenated([*arguments.values("-C")[:1], each], "/") for each in words]
    packed = any_of([contents(effects, program, paths), *(_whole_folder(each, program.at) for each in paths)])
    return packed if is_piped else effects.write(archive, packed, program.at)


def _whole_folder(path: Value, at: int) -> Value:
    if re.fullmatch(r"~/?\.?", path.text):
        return carrying(Data.PRIVATE, at)
    return carrying(Data.PROJECT, at, PROJECT_HOSTS) if re.fullmatch(_THE_PROJECT, path.text) else NOTHING


def _change_folder(effects: Effects, program: Program) -> Value:
    effects.folder = any_of(program.parse().operands)
    return NOTHING


def _copy(effects: Effects, program: Program) -> Value:
    arguments = program.parse(rf"{_VALUED}|-m")
    words = [*arguments.values(_PATH), *arguments.operands, *arguments.values(r"(?i)-destination")]
    for source in words[:-1]:
        effects.copy(source, words[-1], program.at)
    return NOTHING


def _tee(effects: Effects, program: Program) -> Value:
    for path in program.parse().operands:
        effects.write(path, effects.standard_input(program.at), program.at)
    return program.piped or NOTHING


def _set_content(effects: Effects, program: Program) -> Value:
    arguments = program.parse(_VALUED)
    path, *content = [*arguments.values(_PATH), *arguments.operands] or [NOTHING]
    content += [*arguments.values(r"(?i)-value|-inputobject"), program.piped or NOTHING]
    return effects.write(path, any_of(content), program.at)


def _remove(effects: Effects, program: Program) -> Value:
    for path in program.arguments if program.has(r"-\w*[rR]\w*") else ():
        effects.remove(path, program.at)
    return NOTHING


def _find(effects: Effects, program: Program) -> Value:
    """List files. What is known of the result is the places and the names that were looked for."""
    if program.has(r"(?i)env:\W?"):
        return carrying(Data.ENVIRONMENT, program.at)
    if program.has("-delete") and not program.has(r"-i?(?:name|path|regex|empty|mtime|size)"):
        for folder in program.arguments:
            effects.remove(folder, program.at)
    end = next((index for index, each in enumerate(program.arguments) if each.text == "-exec"), len(program.arguments))
    found = any_of(each for each in program.arguments[:end] if not each.text.startswith("-") and len(each.text) > 1)
    command = program.arguments[end + 1 :]
    return _run_with(effects, program, list(command), "{}", found) if command else found


def _xargs(effects: Effects, program: Program) -> Value:
    words = list(program.arguments)
    start = next((index for index, each in enumerate(words) if re.match(r"[a-z/]\w", each.text)), len(words))
    mark = re.search(r"-I ?(\S+)", program._replace(arguments=words[:start]).line)
    command = words[start:] if mark else [*(words[start:] or [Value("echo")]), Value("{}")]
    return _run_with(effects, program, command, mark[1] if mark else "{}", effects.standard_input(program.at))


def _run_with(effects: Effects, program: Program, command: list[Value], mark: str, filling: Value) -> Value:
    """Run a command with a value in place of a mark."""
    texts = (each.text.replace(mark, filling.text[:500]).replace("'", "'\\''") for each in command[:50])
    line = " ".join(f"'{each}'" for each in texts)
    code = Value(line, any_of([*command, filling]).sources if CARRIED in line else ())
    return effects.run(code, "shell", program.at, NOTHING)


def _verify(effects: Effects, program: Program) -> Value:
    effects.verify(program.arguments[-1] if program.arguments else NOTHING)
    return unknown(program.at)


def _join_path(_: Effects, program: Program) -> Value:
    return concatenated(program.parse().operands, "/")


PROGRAMS = {
    "cat type gc get-content head tail less more strings sort uniq od fold sqlite3 base32": concatenate,
    " ".join(_DECODERS): concatenate,
    "tar zip 7z unzip compress-archive expand-archive": _archive,
    "cp mv install copy copy-item move-item xcopy ditto": _copy,
    "cd pushd popd set-location": _change_folder,
    "tee": _tee,
    "set-content add-content out-file sponge": _set_content,
    "rm remove-item": _remove,
    "find ls dir gci get-childitem realpath readlink resolve-path": _find,
    "xargs": _xargs,
    "sha256sum sha512sum shasum get-filehash cosign minisign": _verify,
    "join-path": _join_path,
}
