"""What programs and cmdlets do with their arguments and their input. Each handler returns what its program prints."""

from __future__ import annotations

from collections.abc import Callable

from scanner.flows.commands import files, interpreters, network, system, text
from scanner.flows.commands.program import Program
from scanner.flows.effects import Effects
from scanner.flows.values import CARRIED, Value, unknown

_MOST_WRAPPERS = 6
_HANDLERS: dict[str, Callable[[Effects, Program], Value]] = {
    name: handler
    for module in (files, text, network, interpreters, system)
    for names, handler in module.PROGRAMS.items()
    for name in names.split()
}


def run_program(effects: Effects, program: Program) -> Value:
    for _ in range(_MOST_WRAPPERS):
        program = interpreters.wrapped_by(program) or program
    if program.path.text.strip() == CARRIED:
        effects.run_unseen(program.path, program.at)
        return unknown(program.at)
    if program.name in _HANDLERS:
        return _HANDLERS[program.name](effects, program)
    if printed := effects.run_file(program.path, "", program.at):
        return printed
    if "stratum+" in program.line:  # only a miner speaks to a mining pool
        effects.note("tampering", program.at)
    # An unknown program may well be a filter. What it makes of its arguments is anyone's guess.
    return program.piped if program.piped and program.piped.sources else unknown(program.at)
