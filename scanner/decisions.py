"""The decisions that the console sends a laptop, and the enforcement report that comes back.

The server shares these types. Their fields are the JSON's keys, so `orders` and `proofs` keep those names.
"""

from __future__ import annotations

from dataclasses import dataclass

ALLOW, WARN, BLOCK = "allow", "warn", "block"

PENDING, ENFORCED, OVERRIDDEN, NOT_ENFORCEABLE = "pending", "enforced", "overridden", "not_enforceable"

MAX_ENFORCEMENT_RESULTS = 10_000

# The types of tool that can be kept to what is approved. Each is also the name of that guardrail.
APPROVED_ONLY_TYPES = ("mcp_server", "plugin", "ide_extension", "browser_extension")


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
    # The installations that it covers, if not all: a default goes by each one's score, and repositories can differ.
    only: tuple[InstallationRef, ...] = ()


@dataclass(frozen=True)
class Approval:
    """A package, address, plugin or extension that this laptop may have, whether or not it has it yet."""

    kind: str
    identity: str
    is_prefix: bool = False
    # The one version that is approved. Empty if all are.
    version: str = ""
    # Where a plugin came from when it was reviewed, with "" for a folder on a laptop. Empty if that is not known.
    origins: tuple[str, ...] = ()


@dataclass(frozen=True)
class Guardrails:
    """The guardrails that this laptop is to enforce. Those that only observe are not sent."""

    # Some of `APPROVED_ONLY_TYPES`. A tool of such a type is approved if an allow among the decisions covers it.
    approved_only: tuple[str, ...] = ()
    approvals: tuple[Approval, ...] = ()
    safe_settings: tuple[str, ...] = ()


@dataclass(frozen=True)
class LaptopDecisions:
    """All the decisions that apply to one laptop."""

    # Changes when the decisions do, and when `link` is renewed.
    revision: str = ""
    # False while the laptop's group is held at observe, or enforcement is switched off: all rules are withdrawn.
    enforce: bool = False
    # The employee's page about this laptop.
    link: str = ""
    orders: tuple[LaptopDecision, ...] = ()
    guardrails: Guardrails = Guardrails()


@dataclass(frozen=True)
class EnforcementResult:
    """What the disk shows of one warning or block, in one client that has the tool switched on."""

    #: The tool's kind.
    kind: str
    #: The tool's identity.
    identity: str
    #: The decision on it: `warn` or `block`.
    action: str
    #: The client. Empty for a tool that belongs to none.
    client: str
    #: `enforced`, `pending`, `overridden` or `not_enforceable`.
    state: str
    #: A redacted sentence on how it is enforced, or why not. It may name a managed file.
    detail: str


@dataclass(frozen=True)
class GuardrailResult:
    """What the disk shows of one guardrail, in one client. A scanner sends none for one that it does not know."""

    #: A type of tool that is kept to what is approved, or a safe setting's name.
    guardrail: str
    #: The client. Empty if the laptop has none that the guardrail concerns.
    client: str
    #: `enforced`, `pending`, `overridden` or `not_enforceable`.
    state: str
    #: A redacted sentence on how it is enforced, or why not. It names no tool.
    detail: str


@dataclass(frozen=True)
class EnforcementReport:
    """What a laptop found on disk of each warning, block and guardrail."""

    #: Whether the scanner ran with `--enforce`.
    enforcing: bool
    proofs: tuple[EnforcementResult, ...] = ()
    guardrails: tuple[GuardrailResult, ...] = ()
