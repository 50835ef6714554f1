"""What we add to a managed file, as changes to its parsed value that can be taken back exactly."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, NamedTuple

from scanner.clients.marks import ALLOW_LIST_MARK

Keys = tuple[str, ...]
# What a map holds when we are the ones who make it, by its keys. The whole file is `()`.
Seeds = Mapping[Keys, dict[str, Any]]


class Addition(NamedTuple):
    """One value that we put into a managed file's settings."""

    keys: Keys
    value: Any
    # It is an item of the list at `keys`, and not the value there.
    listed: bool = False


def list_item(key: str, value: object) -> Addition:
    """Make the addition of an item to the list at a dotted key."""
    return Addition(tuple(key.split(".")), value, listed=True)


def value_at(settings: object, *keys: str) -> Any:
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def holds(settings: object, addition: Addition) -> bool:
    """Tell whether some settings have an addition in them."""
    found = value_at(settings, *addition.keys)
    return isinstance(found, list) and addition.value in found if addition.listed else bool(found == addition.value)


def is_contradicted(settings: Any, addition: Addition) -> bool:
    """Tell whether some settings hold another value in an addition's place, or on the way there."""
    for key in addition.keys:
        if not isinstance(settings, dict):
            return True
        if key not in settings:
            return False
        settings = settings[key]
    return not isinstance(settings, list) if addition.listed else bool(settings != addition.value)


def add(settings: dict[str, Any], addition: Addition, seeds: Seeds) -> list[Keys]:
    """Put an addition into some settings, and return the keys of the maps and the list that had to be made for it."""
    keys, made = addition.keys, []
    holder: Any = settings
    for depth, key in enumerate(keys if addition.listed else keys[:-1], start=1):
        if key not in holder:
            holder[key] = [] if depth == len(keys) else deepcopy(seeds.get(keys[:depth], {}))
            made.append(keys[:depth])
        holder = holder[key]
    if addition.listed:
        holder.append(addition.value)
    else:
        holder[keys[-1]] = deepcopy(addition.value)
    return made


def remove(settings: dict[str, Any], addition: Addition) -> None:
    """Take an addition out of some settings. If the company has added to an allow list of ours, its entries stay."""
    found = value_at(settings, *addition.keys)
    if addition.listed:
        if holds(settings, addition):
            found.remove(addition.value)
        return
    is_our_list = isinstance(found, (list, dict)) and all(
        ALLOW_LIST_MARK in str(each) for each in (found, addition.value)
    )
    if is_our_list or holds(settings, addition):
        holder = value_at(settings, *addition.keys[:-1])
        if theirs := is_our_list and _without(found, addition.value):
            holder[addition.keys[-1]] = theirs
        else:
            del holder[addition.keys[-1]]


def _without(entries: list[Any] | dict[str, Any], ours: Any) -> list[Any] | dict[str, Any]:
    if isinstance(entries, list):
        return [each for each in entries if each not in list(ours)]
    return {name: each for name, each in entries.items() if name not in ours}


def prune(settings: dict[str, Any], made: list[Keys], seeds: Seeds) -> list[Keys]:
    """Remove the maps and lists that we made, unless the company has filled them.

    Return the keys of those that are left, and of the file itself.
    """
    for keys in sorted(filter(None, made), key=len, reverse=True):
        if value_at(settings, *keys) in ([], seeds.get(keys, {})):
            del value_at(settings, *keys[:-1])[keys[-1]]
    return [keys for keys in made if value_at(settings, *keys) is not None]
