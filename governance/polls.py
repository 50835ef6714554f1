"""Answering a laptop's poll. Nearly all find nothing new, and one query can tell so without ranking any decision."""

import hashlib
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from django.db import OperationalError
from django.db.models import F, Min, QuerySet, Sum
from django.utils import timezone

import scanner
from governance.models import LastOrders
from governance.orders import orders_for
from governance.resolution import in_force
from inventory.models import Laptop
from scanner.decisions import LaptopDecisions
from tenants.bulk import insert

_NEVER = datetime.max.replace(tzinfo=UTC)


def polling() -> QuerySet[Laptop]:
    """Laptops with all that their orders rest on. Defaults go by scores, and each new score has a new id."""
    return Laptop.objects.annotate(
        rules_version=F("organisation__rules_version"),
        scores=Sum("installations__configuration__evaluation"),
        last_stamp=F("last_orders__stamp"),
        last_ends_at=F("last_orders__ends_at"),
    ).only("group", "organisation", "report_digest")


def new_orders(laptop: Any, link: str, since: str) -> LaptopDecisions | None:
    """None if the laptop has them already. It is one of `polling`, so a change from now on outdates what is stored."""
    if laptop.last_stamp == _stamp(laptop, link, since) and (laptop.last_ends_at or _NEVER) > timezone.now():
        return None
    ends_at = in_force().aggregate(first=Min("expires_at"))["first"]
    orders = orders_for(laptop, link)
    row = {"laptop_id": laptop.pk, "stamp": _stamp(laptop, link, orders.revision), "ends_at": ends_at}
    with suppress(OperationalError):  # it only saves work next time, and blocks must go out even on a full disk
        insert(LastOrders, [row], replace_on=["laptop_id"])
    return None if orders.revision == since else orders


def _stamp(laptop: Any, link: str, revision: str) -> str:
    inputs = (scanner.__version__, laptop.rules_version, laptop.report_digest, laptop.scores, laptop.group_id, link)
    return hashlib.sha256(ascii((inputs, revision)).encode()).hexdigest()
