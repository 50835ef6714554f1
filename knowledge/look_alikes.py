"""Package names that are easily taken for a well-known one.

Honest names crowd together (`mcp-server-git`, `mcp-server-gif`), so nearness alone is not enough. A name counts only
when it differs in a way that a slip of the hand or the eye would, and that someone choosing a name would not.
"""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

_WELL_KNOWN = Path(__file__).parent / "data" / "well_known_packages.txt"

# One changed letter turns a shorter word into another word.
_LONG_WORD = 6
# From this length on, even another consonant seldom does.
_RARE_WORD = 8
# Nobody comes near an owner's name of this length by chance.
_DISTINCTIVE_OWNER = 12
_SHORTEST_NAME = 7
_LOOK_THE_SAME = (("rn", "m"), ("vv", "w"), ("0", "o"), ("1", "l"), ("i", "l"))
_GENERIC_WORDS = frozenset({"mcp", "server", "cli", "dev"})
_OWNERS_SUFFIX = r"[-_]?(?:ai|hq|inc|official|team)$"
_VOWELS = frozenset("aeiouy")


class _Name(NamedTuple):
    ecosystem: str
    # An npm scope or an extension's publisher. Only its owner can publish under it.
    owner: str
    name: str

    @classmethod
    def of(cls, package: str) -> "_Name":
        ecosystem, _, rest = package.partition("/")
        owner, _, name = rest.rpartition("/")
        return cls(ecosystem, owner.removeprefix("@"), name)

    def __str__(self) -> str:
        if self.ecosystem == "vscode-extension":
            return f"{self.owner}.{self.name}"
        return f"@{self.owner}/{self.name}" if self.owner else self.name


@lru_cache(maxsize=4096)
def imitated_by(package: str) -> str:
    """Return the well-known name that a `package_key` imitates, or an empty text."""
    suspect = _Name.of(package)
    originals = [each for each in _well_known() if each.ecosystem == suspect.ecosystem]
    if suspect in originals or (suspect.owner and any(each.owner == suspect.owner for each in originals)):
        return ""
    originals.sort(key=lambda each: each.name != suspect.name)
    return next((str(each) for each in originals if _imitates(suspect, each)), "")


@cache
def _well_known() -> tuple[_Name, ...]:
    lines = _WELL_KNOWN.read_text("utf-8").splitlines()
    return tuple(_Name.of(line) for line in lines if line and not line.startswith("#"))


def _imitates(suspect: _Name, original: _Name) -> bool:
    if suspect.owner:
        return bool(original.owner) and _imitates_owner(suspect, original)
    if original.owner:
        return _imitates_without_owner(suspect.name, original)
    return len(original.name) >= _SHORTEST_NAME and _is_slip(suspect.name, original.name)


def _imitates_owner(suspect: _Name, original: _Name) -> bool:
    is_slip = _is_slip(suspect.owner, original.owner) or suspect.owner == f"{original.owner}s"
    if suspect.name != original.name:
        return is_slip and len(original.owner) >= _DISTINCTIVE_OWNER
    return is_slip or re.sub(_OWNERS_SUFFIX, "", suspect.owner) == re.sub(_OWNERS_SUFFIX, "", original.owner)


def _imitates_without_owner(name: str, original: _Name) -> bool:
    """Return whether a name is the original with its scope flattened in, or its bare name misspelt.

    Rightly spelt, the bare name is often an honest namesake.
    """
    # `stripe-mcp` is what anybody would call a server for Stripe, so `@stripe/mcp` has no claim to it.
    if _GENERIC_WORDS.issuperset(original.name.split("-")):
        return False
    is_flattened = _appearance(name) == _appearance(original.owner + original.name)
    return is_flattened or ("-" in original.name and _has_one_typo(name, original.name))


def _is_slip(written: str, meant: str) -> bool:
    return _appearance(written) == _appearance(meant) or _has_one_typo(written, meant)


def _has_one_typo(written: str, meant: str) -> bool:
    if abs(len(written) - len(meant)) > 1:
        return False
    words, meant_words = (re.split(r"[-_.]", each) for each in (written, meant))
    if len(words) != len(meant_words):
        return False
    differing = [pair for pair in zip(words, meant_words, strict=True) if pair[0] != pair[1]]
    return len(differing) == 1 and _is_typo(*differing[0])


@lru_cache(maxsize=1024)
def _appearance(name: str) -> str:
    name = re.sub(r"[-_.]", "", name)
    for one, other in _LOOK_THE_SAME:
        name = name.replace(one, other)
    return name


def _is_typo(written: str, meant: str) -> bool:
    """Return whether a word is a slip for another. A new first or last letter is none: `slender`, `postgrest`."""
    start = _shared_start(written, meant)
    end = _shared_start(written[start:][::-1], meant[start:][::-1])
    put, lost = written[start : len(written) - end], meant[start : len(meant) - end]
    is_swap = len(lost) == 2 and put == lost[::-1]
    is_doubled = start > 0 and not lost and put == meant[start - 1]
    if is_swap or is_doubled:
        return len(meant) > 3 or meant == "mcp"
    if len(meant) < _LONG_WORD or start == 0 or max(len(put), len(lost)) > 1:
        return False
    if put and lost:
        return {put, lost} <= _VOWELS or (len(meant) >= _RARE_WORD and end > 0)
    return bool(lost or end)


def _shared_start(one: str, other: str) -> int:
    length = min(len(one), len(other))
    return next((index for index in range(length) if one[index] != other[index]), length)
