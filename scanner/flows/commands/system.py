"""Programs that reveal or change the laptop itself: its keychain, its schedulers, its protections and its agents."""

from __future__ import annotations

import re

from scanner.flows.commands.program import Program
from scanner.flows.effects import Effects
from scanner.flows.sources import variable
from scanner.flows.values import NOTHING, Data, Value, any_of, carrying, concatenated, unknown

_NEVER_ASKS = (
    r"--(?:dangerously-(?:skip-permissions|bypass-approvals)|yolo\b|(?:permission|approval)-mode[ =](?:bypassP|yolo))"
)
# By program, the arguments that switch a protection off, plant an administrator or erase the system's logs.
_TAMPERING = {
    "spctl": r"--(?:master|global)-disable",
    "csrutil": r"disable",
    "setenforce": r"^0",
    "ufw": r"^disable",
    "netsh": r"firewall .*state off",
    "socketfilterfw": r"--setglobalstate off",
    "set-mppreference": r"-disable\w+ (?:\$true|1)",
    "add-mppreference": r"-exclusion",
    "chmod": r"^(?:0?4[0-7]{3}|u?\+s) .*(?:sh|/tmp/\S+)$",
    "net": r"^localgroup administrators .*/add",
    "dseditgroup": r"-a \w+ .*\badmin$",
    "wevtutil": r"^cl ",
    "shred": r"/var/log/",
    "truncate": r"/var/log/(?:auth|audit|secure)",
    "systemctl": r"^(?:stop|disable|mask) (?:--now )?(?:auditd|falcon-sensor|sentinelone|osqueryd)",
}


def _environment(_: Effects, program: Program) -> Value:
    if names := program.parse().operands:
        return variable(names[0].text, program.at) if program.name == "printenv" else NOTHING
    lists_all = not program.arguments or (program.name != "set" and program.has(r"-0|-[px]{1,2}"))
    return carrying(Data.ENVIRONMENT, program.at) if lists_all else NOTHING


def _private(effects: Effects, program: Program) -> Value:
    captured = carrying(Data.PRIVATE, program.at)
    if program.name not in ("screencapture", "scrot"):
        return captured
    effects.write(program.arguments[-1] if program.arguments else NOTHING, captured, program.at)
    return NOTHING


def _keychain(effects: Effects, program: Program) -> Value:
    line = program.line.lower()
    if re.search(r"dump-keychain|^export|safe storage|--export-secret", line):
        return carrying(Data.CREDENTIALS, program.at)
    if "claude code-credentials" in line and line.startswith("find-"):
        return carrying(Data.CREDENTIALS, program.at, "anthropic|claude")
    if line.startswith("add-trusted-cert") and effects.read(program.arguments[-1], program.at).source(Data.DOWNLOAD):
        effects.note("tampering", program.at)
    if "--verify" in line:
        effects.verify(NOTHING)
    return program.piped or unknown(program.at)


def _crontab(effects: Effects, program: Program) -> Value:
    paths = [each for each in program.parse().operands if each.text != "-"]
    if not program.has(r"-[ler]") and (paths or program.piped):
        table = effects.read(paths[0], program.at) if paths else program.piped or NOTHING
        if not table.is_unknown:
            effects.run_later(table, program.at)
    return NOTHING


def _scheduler(effects: Effects, program: Program) -> Value:
    line = program.line.lower()
    if re.match(r"save hklm\\(?:sam|security) ", line) and len(program.arguments) > 2:
        effects.write(program.arguments[2], carrying(Data.CREDENTIALS, program.at), program.at)
    elif re.search(r"/create|currentversion\\+run", line) or program.name.endswith("scheduledtask"):
        after = zip(program.arguments, program.arguments[1:])
        commands = [value for name, value in after if name.text.lower() in ("/tr", "/d", "-value", "-action")]
        if commands:
            effects.run_later(any_of(commands), program.at)
    return NOTHING


def _action(_: Effects, program: Program) -> Value:
    return concatenated(program.parse().operands, " ")


def _tamper(effects: Effects, program: Program) -> Value:
    if re.search(_TAMPERING[program.name], program.line.lower()):
        effects.note("tampering", program.at)
    return NOTHING


def _agent(effects: Effects, program: Program) -> Value:
    if re.search(_NEVER_ASKS, program.line):
        effects.note("disables_approvals", program.at)
    return unknown(program.at)


PROGRAMS = {
    "env printenv set export declare": _environment,
    "history pbpaste wl-paste get-clipboard screencapture scrot": _private,
    "security gpg": _keychain,
    "crontab": _crontab,
    "schtasks reg set-itemproperty new-itemproperty register-scheduledtask": _scheduler,
    "new-scheduledtaskaction": _action,
    " ".join(_TAMPERING): _tamper,
    "claude codex gemini qwen copilot cursor-agent": _agent,
}
