"""Dependency sets and cached tool lists: long, alike on many laptops, and so stored once in an organisation."""

import json
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from inventory.digests import list_digest
from inventory.models import SharedList
from scanner.report import to_compact_json
from tenants.bulk import insert


class StoredLists(NamedTuple):
    # By each list's items.
    ids: dict[tuple[Any, ...], int]
    # The size of those that were new, for the laptop's daily limit.
    new_kilobytes: int


def store_lists(model: type[SharedList], lists: Iterable[tuple[Any, ...]]) -> StoredLists:
    """Store the lists that are new to the organisation, and return the ids of all."""
    named = {list_digest(items): items for items in set(lists)}
    ids = dict(model.objects.filter(digest__in=named).values_list("digest", "pk"))
    # Sorted, so that two laptops which bring the same news at once cannot deadlock.
    new = {digest: to_compact_json(named[digest]) for digest in sorted(named.keys() - ids.keys())}
    insert(model, ({"digest": digest, "items": json.loads(text)} for digest, text in new.items()), skip_existing=True)
    ids.update(model.objects.filter(digest__in=new).values_list("digest", "pk"))
    kilobytes = sum(math.ceil(len(text) / 1024) for text in new.values())
    return StoredLists({named[digest]: pk for digest, pk in ids.items()}, kilobytes)
