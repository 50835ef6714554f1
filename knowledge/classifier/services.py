"""Telling from a server's whole list what sort of service it fronts, and whether its data is public."""

from typing import NamedTuple

from knowledge.classifier import vocabulary as v
from knowledge.classifier.vocabulary import ServiceType

_SHARE_OF_SERVICE = 0.25
# Taking private data for public would hide a way to leak it, so the signs must agree.
_LEAST_PUBLIC = 0.4
_MOST_PRIVATE = 0.2


class Outline(NamedTuple):
    """What one tool tells of its server."""

    name: frozenset[str]
    summary: frozenset[str]
    parameters: frozenset[str]
    changes: bool

    @property
    def is_about_own_data(self) -> bool:
        named = self.name & (v.PRIVATE_THINGS | v.BUSINESS_THINGS | v.OWNERSHIP)
        return bool(named or self.summary & v.OWNERSHIP or self.parameters & v.PRIVATE_PARAMETERS)


def service_types(tools: list[Outline]) -> frozenset[ServiceType]:
    # Any description may speak of users and groups; only in a name do they tell of an identity provider.
    said = [tool.name | (tool.summary - {"user", "group"}) for tool in tools]
    return frozenset(each for each in ServiceType if _is_shown(each.value, said, _SHARE_OF_SERVICE))


def serves_public_data(tools: list[Outline]) -> bool:
    """Return whether many tools speak of a public subject, and few change anything or speak of the caller's own."""
    private = sum(tool.changes or tool.is_about_own_data for tool in tools)
    said = [tool.name | tool.summary for tool in tools]
    return private <= _MOST_PRIVATE * len(tools) and _is_shown(v.PUBLIC_SUBJECTS, said, _LEAST_PUBLIC)


def _is_shown(signs: frozenset[str], said: list[frozenset[str]], share: float) -> bool:
    shown = [found for each in said if (found := signs & each)]
    # One word alone may be chance, unless the server says it of every tool.
    is_confirmed = len(frozenset().union(*shown)) > 1 or len(shown) == len(said) > 2
    return is_confirmed and len(shown) >= share * len(said)
