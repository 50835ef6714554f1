"""Keeping AI extensions to what is approved.

An editor's or a browser's allow list would stop every other extension too. So the console sends a block for each AI
extension that is not approved, and the guardrail stands for all of those blocks.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from scanner.decisions import BLOCK
from scanner.enforcement.guardrails.homes import Home
from scanner.enforcement.names import build_obstacle, extension_names
from scanner.enforcement.row import Guardrail
from scanner.finders.extensions.hosts import HOSTS

if TYPE_CHECKING:
    from scanner.enforcement.environment import PolicyEnvironment
    from scanner.enforcement.guardrails.planner import GuardrailPlanner
    from scanner.enforcement.rules import EnforcementRule
    from scanner.enforcement.targets import RuleTarget

_UNTIL_THE_NEXT_SCAN = (
    "Other extensions are left alone, so an AI extension that Fleetlens does not know runs until the next scan or, on "
    "macOS and Windows, until a new export is deployed."
)
_NO_ID = "An AI extension that is not approved has no id that the policy takes."


def _unapproved(target: RuleTarget, planner: GuardrailPlanner) -> list[str]:
    """Return the identities of the blocked extensions of a guardrail's type."""
    blocks = (each for each in planner.decisions.orders if each.action == BLOCK and not each.only)
    return sorted({each.identity for each in blocks if each.kind == target.identity})


def _ids(target: RuleTarget, planner: GuardrailPlanner) -> tuple[str, ...]:
    return tuple(name for identity in _unapproved(target, planner) for name in extension_names(identity, target.row))


def _obstacle(target: RuleTarget, planner: GuardrailPlanner) -> str:
    """Say what of the client is beyond its policy on this laptop, if anything is."""
    installed = [tool for tool in planner.tools if tool.kind == target.identity and target.client in tool.clients]
    unapproved = set(_unapproved(target, planner)) & {tool.identity for tool in installed}
    if not all(extension_names(identity, target.row) for identity in unapproved):
        return _NO_ID
    folders = (f"{folder}/" for folder in planner.environment.browser_folders(target.client))
    return next(filter(None, map(build_obstacle, (*folders, *(tool.source.path for tool in installed)))), "")


def _plan(rule: EnforcementRule, planner: GuardrailPlanner) -> EnforcementRule:
    target, row = rule.target, rule.target.row
    if obstacle := _obstacle(target, planner):
        return rule.given_up(obstacle)
    ids, block = _ids(target, planner), row.blocks[target.identity].additions
    assert block is not None
    return rule._replace(
        target=target._replace(names=ids),
        additions=tuple(addition for name in ids for addition in block(name)),
        backstops=tuple(row.backstops(rule, [], planner.environment)) if ids else (),
    )


def _is_in_device_policy(target: RuleTarget, planner: GuardrailPlanner) -> bool:
    environment, place = planner.environment, target.row.device_policy
    if environment.os == "linux" or _obstacle(target, planner):
        return False
    policy = environment.device_policy(place, target.user)
    return all(place.blocks_extension(policy, name, environment.os) for name in _ids(target, planner))


def browser_users(environment: PolicyEnvironment, browser: str) -> list[str]:
    """List the users who have a browser's folder, whether or not it holds an AI extension."""
    folders = [folder for host in HOSTS if host.id == browser for folder in host.folders(environment.os)]
    return [user for user in environment.homes if Home(environment, user).matching(folders)]


def _by_blocks(effect: str) -> Guardrail:
    return Guardrail(f"{effect} {_UNTIL_THE_NEXT_SCAN}", _plan, is_in_device_policy=_is_in_device_policy)


def _in_browser(effect: str) -> dict[str, Guardrail]:
    return {"browser_extension": _by_blocks(effect)._replace(users=browser_users)}


VSCODE = {"ide_extension": _by_blocks("The editor's policy disables the AI extensions that are not approved.")}
CHROMIUM = _in_browser("The browser's policy disables the AI extensions that are not approved.")
FIREFOX = _in_browser(
    "The browser's policy uninstalls the AI extensions that are not approved, and approving one does not bring it back."
)
