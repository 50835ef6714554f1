"""What the console tells a laptop to do, and what the laptop proves in return. The server shares these types."""

from __future__ import annotations

from dataclasses import dataclass

ALLOW, WARN, BLOCK = "allow", "warn", "block"

PENDING, ENFORCED, OVERRIDDEN, NOT_ENFORCEABLE = "pending", "enforced", "overridden", "not_enforceable"

MAX_ENFORCEMENT_RESULTS = 10_000


@dataclass(frozen=True)
class InstallationRef:
    """One installation, as the report named it."""

    user: str
    path: str
    name: str


@dataclass(frozen=True)
class LaptopDecision:
    """The decision that wins for one tool on this laptop."""

    kind: str
    identity: str
    action: str
    reason: str
    # A default goes by each installation's own score, so it names those that it covers. Empty means all.
    only: tuple[InstallationRef, ...] = ()


@dataclass(frozen=True)
class LaptopDecisions:
    # Changes when the orders do, and when `link` is renewed.
    revision: str = ""
    # False while the laptop's group is held at observe, or enforcement is switched off: all rules are withdrawn.
    enforce: bool = False
    # The employee's page about this laptop.
    link: str = ""
    orders: tuple[LaptopDecision, ...] = ()


@dataclass(frozen=True)
class EnforcementResult:
    """What the disk shows of one warning or block, in one client that has the tool switched on."""

    kind: str
    identity: str
    action: str
    # Empty for a tool that belongs to no client.
    client: str
    state: str
    # A sentence: how it is enforced, or why it is not.
    detail: str


@dataclass(frozen=True)
class EnforcementReport:
    # Whether the scanner ran with `--enforce`.
    enforcing: bool
    proofs: tuple[EnforcementResult, ...] = ()
