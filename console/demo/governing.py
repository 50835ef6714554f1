"""What the demo's security team has decided, carried out by the real enforcer in temporary folders."""

import tempfile
from pathlib import Path

import msgspec

from governance.access_requests import ask
from governance.decisions import Target, Terms, decide
from governance.holds import set_hold
from governance.orders import orders_for
from governance.proofs import store_proofs
from inventory.models import Laptop, Tool
from inventory.report_reader import read_report
from scanner.decisions import ALLOW, EnforcementReport, EnforcementResult
from scanner.enforcement.apply import enforce
from scanner.enforcement.verification import verify
from scanner.target import ScanTarget
from tenants.groups import group_named

_DECISIONS = {
    "wiki": ("allow", "Run by our own platform team, and signed in to through single sign-on."),
    "context7": ("allow", "Reads public documentation only. Pin its version."),
    "metrics": ("warn", "Its endpoint is plain HTTP. Move to the HTTPS address before the end of the quarter."),
    "containers": ("block", "It holds the container engine's socket, and with it the whole laptop."),
}
_REQUEST = "I need it this week, to find out why the staging images fail to build."


def govern(actor: str) -> None:
    for tool in Tool.objects.filter(name__in=_DECISIONS):
        decide(Target.of(tool), Terms(*_DECISIONS[tool.name]), actor=actor)
    set_hold(group_named("ops", actor=actor), held=True, actor=actor)
    for blocked in Tool.objects.filter(name="containers"):
        for laptop in Laptop.objects.filter(installations__tool=blocked).order_by("pk")[:1]:
            ask(laptop, blocked.digest, _REQUEST)


def follow_orders(laptop: Laptop, report: bytes) -> None:
    orders = orders_for(laptop, link="")
    proofs: tuple[EnforcementResult, ...] = ()
    if any(order.action != ALLOW for order in orders.orders):
        tools = read_report(report).tools
        with tempfile.TemporaryDirectory(prefix="fleetlens-demo-") as root:
            target = ScanTarget(home=Path(root), os=laptop.os, user=laptop.user_names, root=Path(root))
            enforce(target, tools, orders)
            proofs = verify(target, tools, orders, enforcing=True)
    store_proofs(laptop.pk, msgspec.json.encode(EnforcementReport(enforcing=True, proofs=proofs)))
