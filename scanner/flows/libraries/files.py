"""Calls that name, read and write files."""

from __future__ import annotations

import re

from scanner.flows.effects import Effects
from scanner.flows.libraries.invocation import Invocation, Outcome
from scanner.flows.values import Value, any_of, concatenated, unknown


def _home(_: Effects, __: Invocation) -> Outcome:
    return Outcome(Value("~"))


def _path(_: Effects, call: Invocation) -> Outcome | None:
    if call.name.endswith(".join") and not re.search(r"path|file", call.name):
        return None
    return Outcome(concatenated([call.owner] * call.name.endswith("joinpath") + call.positional, "/"))


def _open(effects: Effects, call: Invocation) -> Outcome:
    """Open a file. For reading, it stands for its content. For writing, it stands for its path."""
    is_on_a_path = call.language == "python" and not call.owner.is_unknown
    path, mode = call.owner if is_on_a_path else call.argument(0), call.argument(0 if is_on_a_path else 1, "mode")
    if re.match(r"[wax>]", mode.text) or call.name.endswith(("writestream", "create", "temporaryfile")):
        kind = "archive" if re.search("tar|zip", call.name) else "file"
        is_named = not call.name.endswith("temporaryfile")
        return Outcome(Value(path.text if is_named else unknown(call.at).text, name=kind))
    return Outcome(effects.read(path, call.at))


def _read(effects: Effects, call: Invocation) -> Outcome | None:
    is_on_a_path = call.name.endswith(("read_text", "read_bytes"))
    path = call.owner if is_on_a_path else call.argument(0)
    if not path.text or (call.owner.sources and not is_on_a_path):
        return None
    content = effects.read(path, call.at)
    return Outcome(content, added=content if "config" in call.name else None)


def _write_file(effects: Effects, call: Invocation) -> Outcome | None:
    is_on_a_path = call.name.endswith(("write_text", "write_bytes"))
    if not is_on_a_path and len(call.positional) < 2:
        return None
    path, content = (call.owner, call.argument(0)) if is_on_a_path else (call.argument(0), call.argument(1))
    return Outcome(effects.write(path, _with_keys(content), call.at))


def _write(effects: Effects, call: Invocation) -> Outcome | None:
    """Write to an open file, an archive or the standard output."""
    target, content = call.owner, any_of(call.positional)
    if call.name.endswith(("dump", "copyfileobj")):
        content, target = call.argument(0), call.argument(1)
    elif call.name.endswith("pipe"):
        content, target = call.owner, call.argument(0)
    if target.name not in ("file", "archive"):
        return Outcome(printed=content) if "stdout" in target.name else None
    if target.name == "archive" and not call.name.endswith("writestr"):
        content = effects.read(call.argument(0), call.at)
    effects.write(target, _with_keys(content), call.at)
    return Outcome(added=Value(sources=content.sources))


def _copy(effects: Effects, call: Invocation) -> Outcome | None:
    if len(call.positional) < 2:
        return None
    effects.copy(call.argument(0), call.argument(1), call.at)
    return Outcome(call.argument(1))


def _archive(effects: Effects, call: Invocation) -> Outcome:
    return Outcome(effects.read(call.argument(2, "root_dir"), call.at))


def _remove(effects: Effects, call: Invocation) -> Outcome:
    effects.remove(call.argument(0), call.at)
    return Outcome()


def _with_keys(value: Value) -> Value:
    """Return a map's text with its keys, as it would be saved."""
    entries = [f"{each.key}: {inner.text[:300]}" for each in value.items if each.key for inner in (each, *each.items)]
    inner_entries = [f"{inner.key}: {inner.text[:300]}" for each in value.items for inner in each.items if inner.key]
    return value._replace(text=" ".join([*entries, *inner_entries, value.text])[:4000]) if entries else value


CALLS = (
    (r"home|homedir|userhomedir|home_dir", _home),
    (r"join|joinpath|combine|path\.resolve|path", _path),
    (r"open|fopen|zipfile|create(?:read|write)stream|os\.create|(?:named)?temporaryfile|bun\.file", _open),
    (r"read(?:_text|_bytes|_to_string|(?:text)?file(?:sync)?|all\w+|lines)?|binread|file_get_contents|slurp", _read),
    (r"sqlite3\.connect", _read),
    (r"write_(?:text|bytes)|(?:write|append)(?:(?:text)?file(?:sync)?|all\w+)|file_put_contents", _write_file),
    (r"^(?:bun|file|io)\.write", _write_file),
    (r"write(?:lines|str)?|add|dump|copyfileobj|pipe|puts", _write),
    (r"copy(?:2|tree|file(?:sync)?)?|cp(?:sync)?|move|rename(?:sync)?|os\.replace", _copy),
    (r"make_archive", _archive),
    (r"rmtree|rm(?:sync|_rf)", _remove),
)
