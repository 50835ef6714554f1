"""Telling from a server's whole list what sort of service it fronts, and whether its data is public."""

from typing import NamedTuple

from knowledge.classifier import vocabulary as v
from knowledge.classifier.vocabulary import ServiceType

_SHARE_OF_SERVICE = 0.25
# Taking private data for public would hide a way to leak it, so the signs must agree.
_LEAST_PUBLIC = 0.4
_MOST_PRIVATE = 0.2
_LONG_LIST = 5


class Outline(NamedTuple):
    """What one tool tells of its server."""

    name: frozenset[str]
    summary: frozenset[str]
    parameters: frozenset[str]
    changes: bool

    @property
    def is_about_own_data(self) -> bool:
        named = self.name & (v.PRIVATE_THINGS | v.BUSINESS_THINGS | v.OWNERSHIP)
        described = self.summary & v.OWNERSHIP or {"current", "user"} <= self.summary
        return bool(named or described or self.parameters & v.PRIVATE_PARAMETERS)

    @property
    def may_be_about_work(self) -> bool:
        # A description that is missing, or not in English, rules nothing out.
        return bool((self.name | self.summary) & v.WORKPLACE) or self.summary.isdisjoint(v.VERBS)


def service_types(tools: list[Outline]) -> frozenset[ServiceType]:
    # Any description may speak of users and groups; only in a name do they tell of an identity provider.
    said = [tool.name | (tool.summary - {"user", "group"}) for tool in tools]
    return frozenset(each for each in ServiceType if _is_shown(each.value, said, _SHARE_OF_SERVICE))


def serves_public_data(tools: list[Outline]) -> bool:
    """Return whether a list is of look-ups that anyone could make.

    Either many tools speak of a public subject and few of the caller's own, or a long list has no sign of an owner.
    """
    private = sum(tool.changes or tool.is_about_own_data for tool in tools)
    said = [tool.name | tool.summary for tool in tools]
    if _is_shown(v.PUBLIC_SUBJECTS, said, _LEAST_PUBLIC):
        return private <= _MOST_PRIVATE * len(tools)
    unclear = sum(tool.may_be_about_work for tool in tools)
    return len(tools) >= _LONG_LIST and not private and unclear <= _MOST_PRIVATE * len(tools)


def _is_shown(signs: frozenset[str], said: list[frozenset[str]], share: float) -> bool:
    shown = [found for each in said if (found := signs & each)]
    # One word alone may be chance, unless the server says it of every tool.
    is_confirmed = len(frozenset().union(*shown)) > 1 or len(shown) == len(said) > 2
    return is_confirmed and len(shown) >= share * len(said)
