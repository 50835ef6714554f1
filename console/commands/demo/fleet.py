"""The generated fleet, and its month: who enrolled when, who tidied up, whose agents grew, and who fell silent."""

from dataclasses import dataclass, replace
from random import Random

from console.commands.demo.homes import Habits

DAYS = 30

# Each team's percentage of the fleet, and how likely its people are to use each client.
_TEAMS = {
    "eng": (
        50,
        {"claude-code": 0.65, "cursor": 0.35, "vscode": 0.35, "codex": 0.25, "gemini-cli": 0.12, "openclaw": 0.1},
    ),
    "data": (15, {"claude-code": 0.4, "cursor": 0.3, "vscode": 0.4, "claude-desktop": 0.3, "ollama": 0.5}),
    "ops": (10, {"claude-code": 0.5, "codex": 0.3, "gemini-cli": 0.3, "goose": 0.25}),
    "sales": (15, {"claude-desktop": 0.5, "comet": 0.5, "glean": 0.4}),
    "finance": (10, {"claude-desktop": 0.3, "comet": 0.5, "glean": 0.4}),
}


@dataclass(frozen=True)
class DemoLaptop:
    name: str
    team: str
    # Its habits at each report, by how many days ago it was sent.
    reports: dict[int, Habits]


def generate_fleet(size: int) -> list[DemoLaptop]:
    return [_laptop(number, Random(number)) for number in range(1, size + 1)]


def _laptop(number: int, random: Random) -> DemoLaptop:
    team = random.choices(list(_TEAMS), [weight for weight, _ in _TEAMS.values()])[0]
    habits = Habits(
        seed=number,
        os=random.choices(["macos", "windows", "linux"], [6, 3, 1])[0],
        user=f"user{number:03}",
        clients=tuple(client for client, chance in _TEAMS[team][1].items() if random.random() < chance),
        carelessness=random.betavariate(1.1, 2.6),
    )
    enrolled = DAYS if random.random() < 0.7 else random.randint(12, DAYS)
    reports = {enrolled: habits}
    if random.random() < 0.03:
        return DemoLaptop(f"{team}-{number:03}", team, reports)
    if random.random() < 0.6:
        habits = reports[random.randint(1, enrolled - 1)] = replace(habits, carelessness=habits.carelessness / 8)
    reports[0] = replace(habits, has_broken_file=random.random() < 0.04, reaches_production=random.random() < 0.06)
    return DemoLaptop(f"{team}-{number:03}", team, reports)
