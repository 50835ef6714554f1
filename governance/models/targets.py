"""Conditions for whether a decision's target takes in a tool: filters of decisions, and their reverse."""

import re
from collections.abc import Callable, Collection
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any

from django.db.models import F, Q, TextField, Value
from django.db.models.functions import Concat, Left, Length, Substr
from django.db.models.lookups import Exact, Regex

if TYPE_CHECKING:
    from governance.models.decisions import Decision

REMOTE = "remote:"

# Gives a field's value or `OuterRef`, by its name.
Fields = Callable[[str], Any]

# Two dots in any spelling: encoded, encoded again, or parted by what a URL's parser drops. Both databases read these.
_MAY_CLIMB = r"\.\.|%(2[5Ee]|[CcEe]0|[Uu%])|[\t\n\r]"
# A variable may hold two dots as well. That is reason enough not to allow, but not to lift a block.
_MAY_CLIMB_OR_VARY = rf"{_MAY_CLIMB}|[${{<]|%\w+%(?![0-9A-Fa-f]{{2}})"


def covers(of_tool: Fields, as_reported: Fields) -> Q:
    """Match the decisions on a tool, on its origin, or on the identity that a scanner reports for it."""
    return (
        Q(tool_digest=of_tool("digest"))
        | Q(tool_digest=as_reported("reported_digest"))
        | Q(origin=of_tool("origin_id"), origin__isnull=False)
        | is_prefix_of(of_tool("kind"), of_tool("identity"), as_reported("reported_identity"))
        | is_address_above(of_tool("identity"))
    )


def covers_version(of_configuration: Fields) -> Q:
    """Match the decisions on all versions, on a configuration's own, or on a span that holds all that it may run."""
    holds_it = Q(version_start__gt="", version_start__lte=of_configuration("version_start"))
    holds_it &= Q(version_end__gte=of_configuration("version_end"))
    return Q(versions="") | Q(exact_version__gt="", exact_version=of_configuration("version")) | holds_it


def within_versions(allow: "Decision") -> Q:
    """Match the configurations that `covers_version` finds an allow of some versions for."""
    exact = Q(version=allow.exact_version) if allow.exact_version else Q()
    span = Q(version_start__gte=allow.version_start, version_end__lte=allow.version_end) if allow.version_start else Q()
    return exact | span


def is_prefix_of(kind: Any, *identities: Any) -> Q:
    # Not `startswith`, which ignores case on SQLite.
    starts = (
        Q(Exact(F("identity"), Left(_operand(each), Length("identity"), output_field=TextField())))
        for each in identities
    )
    return Q(reduce(or_, starts), tool_digest="", kind=kind)


def is_address_above(identity: Any) -> Q:
    """Match the decisions that cover the paths beneath their address, where this identity is one of those."""
    text, length = _operand(identity), Length("identity") + 1
    start, rest = Left(text, length, output_field=TextField()), Substr(text, length, output_field=TextField())
    may_leave = Q(Regex(rest, _MAY_CLIMB)) | Q(Regex(rest, _MAY_CLIMB_OR_VARY), action="allow")
    return Q(covers_paths=True) & Q(Exact(Concat("identity", Value("/"), output_field=TextField()), start)) & ~may_leave


def named_by(decisions: Collection["Decision"]) -> tuple[Q, Q]:
    """Turn `covers` round: match the tools that decisions cover, and the configurations by what was reported."""
    digests = [each.tool_digest for each in decisions if each.tool_digest]
    tools = Q(digest__in=digests) | Q(origin__in=[each.origin_id for each in decisions if each.origin_id])
    configurations = Q(reported_digest__in=digests)
    for prefix in (each for each in decisions if each.is_prefix):
        length = len(prefix.identity)
        tools |= Q(Exact(Left("identity", length), prefix.identity), kind=prefix.kind)
        configurations |= Q(Exact(Left("reported_identity", length), prefix.identity), tool__kind=prefix.kind)
    for address in (each for each in decisions if each.covers_paths):
        length = len(address.identity) + 1
        may_leave = Q(Regex(Substr("identity", length), _may_leave(address.action)))
        tools |= Q(Exact(Left("identity", length), f"{address.identity}/"), ~may_leave, kind=address.kind)
    return tools, configurations


def is_beneath(identity: str, address: str, action: str) -> bool:
    return identity.startswith(f"{address}/") and not re.search(_may_leave(action), identity[len(address) :])


def _may_leave(action: str) -> str:
    return _MAY_CLIMB_OR_VARY if action == "allow" else _MAY_CLIMB


def _operand(text: Any) -> Any:
    return Value(text) if isinstance(text, str) else text
