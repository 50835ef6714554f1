"""The scanner's cost, as ratios to floors measured in the same run. For Linux.

usage: python benchmarks/scanner_speed.py [ZIPAPP]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

ROUNDS = 15
UNRELATED_FILES = 100_000

_BARE_WALK = """
import os, sys
pending = [sys.argv[1]]
while pending:
    with os.scandir(pending.pop()) as entries:
        pending += [entry.path for entry in entries if entry.is_dir()]
"""
_PROSE = (
    "Read the failing test first, and change the smallest thing that makes it pass.",
    "Run `npm test -- --watch=false` and keep the output; see https://docs.example.com/testing for the flags.",
    "The API wants a token in the Authorization header, taken from the environment.",
    "```bash\ngit diff --stat main\npython scripts/check.py --strict\n```",
    "- Never commit `.env` files. Ask the user before you delete anything.",
    "## Steps",
)


class Cost(NamedTuple):
    milliseconds: float
    mebibytes: float


def main() -> None:
    scanner = [sys.executable, *(sys.argv[1:2] or ["-m", "scanner"]), "--os", "linux", "--print", "--home"]
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        homes = {
            name: _home(top / name, 10 if name == "tenfold" else 1) for name in ("usual", "tenfold", "crowded", "large")
        }
        _add_unrelated_files(homes["crowded"] / "work")
        _add_history(homes["large"] / ".claude.json")
        commands = {name: [*scanner, str(home)] for name, home in homes.items()}
        commands["bare"] = [sys.executable, "-c", "pass"]
        commands["walk"] = [sys.executable, "-c", _BARE_WALK, str(homes["crowded"] / "work")]
        _check_that_all_is_found(commands["usual"])
        cost = _least_costs(commands, top / "bytecode")

    cpu = {name: each.milliseconds for name, each in cost.items()}
    print(
        f"Python {sys.version.split()[0]}; least CPU of {ROUNDS} runs, in ms:",
        *(f"{k} {v:.0f}," for k, v in cpu.items()),
    )
    for what, figure, target in (
        ("The usual home, in bare starts of Python", cpu["usual"] / cpu["bare"], 20),
        ("Its memory, in MiB", cost["usual"].mebibytes, 40),
        ("Ten times the tools, in usual homes", cpu["tenfold"] / cpu["usual"], 10),
        ("100,000 more files, in bare walks", (cpu["crowded"] - cpu["usual"]) / (cpu["walk"] - cpu["bare"]), 2),
        ("Memory with a 20 MB settings file, in MiB", cost["large"].mebibytes, 150),
    ):
        print(f"{what:45}{figure:7.1f}  (at most {target}{'' if figure <= target else ': MISSED'})")


def _least_costs(commands: dict[str, list[str]], bytecode: Path) -> dict[str, Cost]:
    """Return each command's least cost. They take turns, so that a busy moment does not fall on one alone."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(bytecode)}
    rounds = [{name: _cost(command, environment) for name, command in commands.items()} for _ in range(ROUNDS)]
    return {name: min(costs[name] for costs in rounds) for name in commands}


def _cost(command: list[str], environment: dict[str, str]) -> Cost:
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, environment, file_actions=quiet), 0)
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    return Cost(1000 * (usage.ru_utime + usage.ru_stime), usage.ru_maxrss / 1024)


def _check_that_all_is_found(command: list[str]) -> None:
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    kinds = [tool["kind"] for tool in report["tools"]]
    if (kinds.count("mcp_server"), kinds.count("skill"), report["problems"]) != (50, 30, []):
        sys.exit("The scanner did not read the usual home whole, so its speed means nothing.")


def _home(home: Path, times: int) -> Path:
    """Write a home with 50 servers, 30 skills and 20 projects, `times` over."""
    random, servers = Random(1), (_server(number) for number in range(50 * times))

    def some_servers(count: int) -> dict[str, Any]:
        return {"mcpServers": dict(next(servers) for _ in range(count))}

    def prose(lines: int) -> str:
        return "\n\n".join(f"{random.choice(_PROSE)} ({random.randrange(1000)})" for _ in range(lines))

    projects = [home / "code" / f"project-{number}" for number in range(20 * times)]
    _write(home / ".claude.json", some_servers(15 * times) | {"projects": {str(each): {} for each in projects}})
    _write(home / ".claude/settings.json", {"permissions": {"allow": ["Bash(npm test)"], "deny": ["Read(./.env)"]}})
    _write(home / ".cursor/mcp.json", some_servers(15 * times))
    for project in projects:
        _write(project / ".mcp.json", some_servers(1))
        _write(project / "src/main.py", "")
    for number in range(30 * times):
        skill = home / ".claude/skills" / f"skill-{number}"
        _write(skill / "SKILL.md", f"---\nname: skill-{number}\ndescription: Helps with tests.\n---\n{prose(60)}\n")
        if number % 3 == 0:
            _write(skill / "scripts/check.py", "import sys\n\nprint(len(sys.argv))\n" * 30)
    return home


def _server(number: int) -> tuple[str, dict[str, Any]]:
    name = f"server-{number}"
    entries: list[dict[str, Any]] = [
        {"command": "npx", "args": ["-y", f"@example/{name}@1.2.{number}"], "env": {"API_TOKEN": "${API_TOKEN}"}},
        {"command": "npx", "args": ["-y", name, "~/code"]},
        {"command": "uvx", "args": [name, "--verbose"], "env": {"API_KEY": f"Zq8Lm2Vx7Rt4Kp9Wc3Hn{number}"}},
        {"command": "docker", "args": ["run", "-i", "--rm", "-e", "TOKEN", f"example/{name}:1.0"]},
        {"type": "http", "url": f"https://{name}.example.com/mcp"},
    ]
    return name, entries[number % len(entries)]


def _add_unrelated_files(top: Path) -> None:
    """Add files that are no tools, a hundred to a folder and none deeper than the scanner looks."""
    for number in range(UNRELATED_FILES):
        _write(top / f"area-{number // 5000}" / f"folder-{number // 100}" / f"file-{number}.txt", "")


def _add_history(path: Path) -> None:
    settings = json.loads(path.read_text())
    prompt = {"display": "Explain this failure and mend it. " * 6, "pastedContents": {}}
    for project in settings["projects"].values():
        project["history"] = [prompt] * 3500
    # Piece by piece: a child's peak memory starts from that of this process.
    with path.open("w") as file:
        json.dump(settings, file, indent=2)


def _write(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))


if __name__ == "__main__":
    main()
