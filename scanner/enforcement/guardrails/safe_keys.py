"""One safe setting in one client: its managed keys, and what they override in the user's files."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from scanner.discovery.sandboxes import missing_sandbox_programs
from scanner.enforcement.additions import Addition, holds, is_contradicted, value_at
from scanner.enforcement.environment import PolicyEnvironment, paths_matching
from scanner.enforcement.row import Guardrail, ManagedFile

if TYPE_CHECKING:
    from scanner.enforcement.rules import EnforcementRule

NO_SANDBOX_PROGRAMS = "A program that the client's sandbox needs is not installed, so nothing is written."
NOT_ON_WINDOWS = "The client's sandbox cannot be relied on to start on Windows, so nothing is written."


class SafeKeys(NamedTuple):
    # Whole sentences for the console: what the keys do, what people lose by them, and what they leave open.
    detail: str
    # By dotted key.
    values: Mapping[str, Any]
    # The agent's facts that the keys end, each with a pattern for the values that they end.
    ends: Mapping[str, str] = {}
    # They switch the client's sandbox on.
    sandboxes: bool = False
    # A list that the company has in place of one of ours does as well, unless it has one of these.
    forbidden: tuple[str, ...] = ()
    works_on_windows: bool = True
    # Patterns for all the files that the client merges with our drop-in, from the folder above the drop-in's.
    merged_files: tuple[str, ...] = ()
    override: Callable[[EnforcementRule, dict[str, Any], PolicyEnvironment], str] = lambda *_: ""

    def as_guardrail(self) -> Guardrail:
        return Guardrail(self.detail, lambda rule, planner: self.plan(rule, planner.environment), self.override)

    def obstacle(self, os: str, *, lacks_sandbox: bool) -> str:
        """Say why the keys would do harm on a laptop. A client that must use a sandbox and has none cannot work."""
        if os == "windows" and not self.works_on_windows:
            return NOT_ON_WINDOWS
        return NO_SANDBOX_PROGRAMS if self.sandboxes and lacks_sandbox else ""

    def plan(self, rule: EnforcementRule, environment: PolicyEnvironment) -> EnforcementRule:
        """Complete a rule with the keys, or give up its file and say why."""
        if rule.file is None:
            return rule
        missing = missing_sandbox_programs(rule.target.client, environment.laptop)
        if obstacle := self.obstacle(environment.os, lacks_sandbox=bool(missing)):
            advice = f" Install {' and '.join(missing)}." if missing else ""
            return rule.given_up(obstacle + advice)
        files = self._read(rule.file, environment)
        additions = tuple(self._addition(key, files[rule.file]) for key in self.values)
        # Our drop-in would win over the company's value, and half of a setting is none.
        for file, settings in files.items():
            if not file.own and (other := next((each for each in additions if is_contradicted(settings, each)), None)):
                return rule.given_up(f"The company's own `{'.'.join(other.keys)}` in /{file.path} says otherwise.")
        return rule._replace(additions=additions)

    def obeyed_file(self, rule: EnforcementRule, environment: PolicyEnvironment) -> ManagedFile | None:
        """Return the managed file that has the keys, whoever wrote them, if the client will obey it."""
        rule = self.plan(rule, environment)
        for file, settings in self._read(rule.file, environment).items() if rule.file else ():
            if all(holds(settings, each) for each in rule.additions) and not environment.files.flaw(file.path):
                overrides = (rule.target.row.override, self.override)
                return None if any(override(rule, settings, environment) for override in overrides) else file
        return None

    def _addition(self, key: str, settings: dict[str, Any]) -> Addition:
        keys = tuple(key.split("."))
        theirs = value_at(settings, *keys)
        does_as_well = self.forbidden and isinstance(theirs, list) and not any(map(theirs.__contains__, self.forbidden))
        return Addition(keys, theirs if does_as_well else self.values[key])

    def _read(self, ours: ManagedFile, environment: PolicyEnvironment) -> dict[ManagedFile, dict[str, Any]]:
        """Read a file and those that are merged with it."""
        root = environment.root
        paths = (path for each in self.merged_files for path in paths_matching((root / ours.path).parents[1], each))
        names = (path.relative_to(root).as_posix() for path in paths)
        files = (ours, *(ManagedFile(name) for name in names if name != ours.path))
        return {file: environment.managed_settings(file) for file in files}
