"""The hook's cost for one call, as a ratio to a bare start of Python measured in the same run. For Linux and macOS.

usage: python benchmarks/hook_speed.py [PYTHON]
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from scanner.enforcement.hook_rules import PROGRAM_FILE, hook_files
from scanner.enforcement.row import HookRule

ROUNDS = 100
RULES = 200
TARGET = 3


def main() -> None:
    python = [*(sys.argv[1:2] or [sys.executable]), "-I", "-S"]
    message = f"Not reviewed yet. See https://fleetlens.example.com/me/{'x' * 120}"
    rules = [HookRule("codex", "mcp_server", f"server{number}", "block", message) for number in range(RULES)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, content in hook_files(rules).items():
            (folder / name).write_bytes(content)
        hook = [*python, str(folder / PROGRAM_FILE), "codex"]
        cases = {
            "A bare start": ([*python, "-c", "pass"], "notes", 1000),
            "A call with no rule": (hook, "notes", 1000),
            "A blocked call": (hook, "server7", 1000),
            "A blocked call of 1 MB": (hook, "server7", 1_000_000),
        }
        # Taking turns, so that a busy moment does not fall on one case alone.
        rounds = [{what: _milliseconds(folder, *case) for what, case in cases.items()} for _ in range(ROUNDS)]

    least = {what: min(costs[what] for costs in rounds) for what in cases}
    print(f"{RULES} rules; least CPU of {ROUNDS} runs; at most {TARGET} bare starts")
    for what, cost in least.items():
        ratio = cost / least["A bare start"]
        print(f"{what:25}{cost:6.1f} ms{ratio:6.2f}{'' if ratio <= TARGET else '  MISSED'}")


def _milliseconds(folder: Path, command: list[str], server: str, size: int) -> float:
    call, answer = folder / "call", folder / "answer"
    call.write_text(json.dumps({"tool_name": f"mcp__{server}__send", "tool_input": {"text": "x" * size}}))
    streams = [
        (os.POSIX_SPAWN_OPEN, 0, call, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, answer, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600),
    ]
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=streams), 0)
    if status or ("deny" in answer.read_text()) == (server == "notes"):
        sys.exit("The hook gave the wrong answer, so its speed means nothing.")
    return 1000 * (usage.ru_utime + usage.ru_stime)


if __name__ == "__main__":
    main()
