"""The safe settings that a laptop's clients obey. Only the disk says so, never the console."""

from __future__ import annotations

from dataclasses import replace

from scanner.decisions import BLOCK
from scanner.enforcement.clients import enforced_client
from scanner.enforcement.environment import PolicyEnvironment
from scanner.enforcement.guardrails.planner import GUARDRAIL
from scanner.enforcement.guardrails.safe_settings import SAFE_KEYS, SAFE_SETTINGS
from scanner.enforcement.rules import EnforcementRule
from scanner.enforcement.targets import RuleTarget
from scanner.target import GuardrailInForce, ScanTarget


def with_guardrails(laptop: ScanTarget) -> ScanTarget:
    """Add the safe settings that are in force for its user to a scan's target."""
    if laptop.root is None or not laptop.root.is_dir():
        return laptop
    environment, in_force = PolicyEnvironment(laptop, laptop.root), []
    for client, by_name in SAFE_KEYS.items():
        for name, keys in by_name.items():
            target, setting = RuleTarget(GUARDRAIL, name, client, laptop.user), SAFE_SETTINGS[name]
            ours = enforced_client(client).guardrail_file(name, laptop.os)
            rule = EnforcementRule(target, BLOCK, keys.detail, ours, guardrail=name)
            if file := keys.obeyed_file(rule, environment):
                path = f"/{file.path}"
                in_force.append(GuardrailInForce(client, setting.title, setting.fact, path, keys.ends, keys.sandboxes))
    return replace(laptop, guardrails=tuple(in_force))
