"""Which cause a finding has: the one file, of one origin, whose edit would end it."""

import hashlib
from collections.abc import Mapping
from typing import Any, Protocol

import msgspec
from msgspec import Struct

from inventory.models import OriginKind
from inventory.origins import SHARED_KINDS
from policies.engine import PolicyLike, evidence_for
from scanner.report import Origin

# What `cause_of` reads of an installation.
INSTALLATION_COLUMNS = (
    *("laptop", "user", "path", "clients", "places"),
    *("origin_kind", "origin__name", "origin_root", "configuration__facts__by_default"),
)


class GroupedPolicy(PolicyLike, Protocol):
    @property
    def group(self) -> str: ...


class CausePlace(Struct, frozen=True, array_like=True, order=True):
    """What tells one cause from another. It is stored as a JSON array: never reorder its fields."""

    group: str
    origin_kind: str
    # A repository's or a pack's name, or the id of the client whose default it is.
    origin_name: str = ""
    path: str = ""
    # Only for a person's own file, which is another one on each laptop.
    laptop_id: int = 0
    user: str = ""

    @property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()


def cause_of(installation: Mapping[str, Any], policy: GroupedPolicy) -> CausePlace:
    """Place a finding by its first piece of evidence. That may lie in another file than the tool does."""
    group = policy.group
    places = {fact: {**place, "fact": fact} for fact, place in installation["places"].items()}
    evidence = next(iter(evidence_for(policy, places)), {"path": installation["path"]})
    if evidence.get("fact") == "poisoned_tools":
        # Its evidence is a client's copy, and only removing the server's entry ends it.
        evidence = {"path": installation["path"]}
    own_origin = Origin(installation["origin_kind"], installation["origin__name"] or "", installation["origin_root"])
    origin, path = Origin(**evidence["origin"]) if "origin" in evidence else own_origin, evidence["path"]
    if _is_left_unset(evidence, installation):
        return CausePlace(group, OriginKind.DEFAULT.value, next(iter(installation["clients"]), ""))
    if origin.kind == "default":
        return CausePlace(group, origin.kind, origin.name, path)
    if origin.kind in SHARED_KINDS:
        return CausePlace(group, origin.kind, origin.name, origin.path_within(path))
    # Also where the scanner is too old to tell, since a person can at least edit their own copy.
    return CausePlace(group, OriginKind.PERSONAL.value, "", path, installation["laptop"], installation["user"])


def _is_left_unset(evidence: Mapping[str, Any], installation: Mapping[str, Any]) -> bool:
    defaults = ("sandbox", *(installation["configuration__facts__by_default"] or ()))
    return evidence.get("fact") in defaults and not evidence["line"]
