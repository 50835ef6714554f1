"""Versions and ranges as people write them, read into spans whose ends a database can compare.

`comparable_version` says which versions are releases. As in npm and pip, no range holds a pre-release.
"""

import re
from typing import NamedTuple

from knowledge.advisories import comparable_version

#: Characters of a version or a range.
MAX_VERSIONS_LENGTH = 200

_NUMBERS = r"\d{1,20}(?:\.\d{1,20})*"
_RELEASE = re.compile(rf"({_NUMBERS})(?![\d!])[\w.+-]*", re.ASCII)
_BOUND = re.compile(rf"(>=|<=|~=|==?|[<>^~])? ?v?({_NUMBERS})((?:\.[xX*])*)", re.ASCII)
_BETWEEN_BOUNDS = re.compile(r" ?, ?|(?<![<>=^~]) ")
_ONE_VERSION = re.compile(r"(?:={1,3} ?)?(?:v(?=\d))?(?=.*\d)(\w[\w.!+:-]*)(?<!\.[xX])", re.ASCII)
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}|[0-9a-f]{7,40}")
# In these `1.2` stands for any `1.2.x`. Elsewhere it is a version.
_THREE_NUMBERS = ("npm/", "jsr/", "golang/", "docker/", "vscode-extension/")


class VersionSpan(NamedTuple):
    """The releases from one on and below another. Its ends sort as text, and hold only digits, for any collation."""

    start: str = ""
    end: str = ""

    def holds(self, other: "VersionSpan") -> bool:
        return bool(self.start) and self.start <= other.start and other.end <= self.end


_ALL_RELEASES = VersionSpan("1", "3")


def one_version(package: str, text: str) -> str:
    """Return a text without its `v` or `=` if it names one version, tag or digest. Empty for a range or a word."""
    named = _ONE_VERSION.fullmatch(text)
    return named[1] if named and not _is_partial(package, named[1]) else ""


def is_version(package: str, version: str) -> bool:
    """Tell a version, digest or commit from a tag such as `latest`, and from a slip of the hand."""
    return bool(_DIGEST.fullmatch(version)) or comparable_version(package, version) is not None


def span_of_version(package: str, version: str) -> VersionSpan:
    """Return a version's place among the releases. A pre-release, a digest and a commit have none."""
    numbered, whole = _RELEASE.fullmatch(version), comparable_version(package, version)
    release = numbered and comparable_version(package, numbered[1])
    if not (numbered and release and whole) or whole < release or _DIGEST.fullmatch(version):
        return VersionSpan()
    if whole == release:
        return _span_of_bound(package, numbered[1])
    after_release = _key(_numbers(numbered[1])) + "1"
    return VersionSpan(after_release, after_release + "0")


def span_of_range(package: str, text: str) -> VersionSpan:
    """Return the releases in a range as npm or pip would read it, or raise a ValueError that says what is wrong."""
    if "|" in text or "!=" in text:
        raise ValueError("A range cannot have gaps. Make one allow for each part of it.")
    bounds = _BETWEEN_BOUNDS.split(re.sub(r"^(\S+) - (\S+)$", r">=\1 <=\2", text))
    starts, ends = zip(*(_span_of_bound(package, each) for each in bounds), strict=True)
    if max(starts) >= min(ends):
        raise ValueError(f"No version is all of {' and '.join(bounds)}. For several versions, make one allow for each.")
    return VersionSpan(max(starts), min(ends))


def is_plain_release(version: str) -> bool:
    return bool(re.fullmatch(_NUMBERS, version, re.ASCII))


def _span_of_bound(package: str, text: str) -> VersionSpan:
    if not (bound := _BOUND.fullmatch(text)):
        if re.fullmatch(r"[<>=^~]+ ?v?\d[\d.]*[-+]?[a-z][\w.+-]*", text):
            raise ValueError("A range holds only releases, and its bounds are numbers. Allow a pre-release by itself.")
        raise ValueError(f"“{text}” is no version or range. Write one as 1.2.3, 1.x, ^1.2.0, ~=1.2 or >=1.2 <2.")
    operator, written, wildcard = bound.groups("")
    numbers = _numbers(written)
    start = _key(numbers)
    end = _key_after(numbers) if wildcard or _is_partial(package, written) else start + "0"
    if operator == "~=" and len(numbers) == 1:
        raise ValueError(f"~= needs two numbers, as in ~={written}.0.")
    first_not_zero = next((place for place, number in enumerate(numbers) if number), len(numbers))
    match operator:
        case ">=" | ">":
            return _ALL_RELEASES._replace(start=start if operator == ">=" else end)
        case "<=" | "<":
            return _ALL_RELEASES._replace(end=end if operator == "<=" else start)
        case "^":
            return VersionSpan(start, _key_after(numbers[: first_not_zero + 1]))
        case "~":
            return VersionSpan(start, _key_after(numbers[:2]))
        case "~=":
            return VersionSpan(start, _key_after(numbers[:-1]))
        case _:
            return VersionSpan(start, end)


def _is_partial(package: str, version: str) -> bool:
    return package.startswith(_THREE_NUMBERS) and bool(re.fullmatch(r"\d{1,6}(\.\d+)?", version))


def _numbers(written: str) -> list[int]:
    return [int(each) for each in written.split(".")]


def _key(numbers: list[int]) -> str:
    """Write each number as a 2, its length and its digits. So adding a 0 or a 1 gives a key before the next release."""
    while len(numbers) > 1 and not numbers[-1]:
        numbers = numbers[:-1]
    return "".join(f"2{len(str(number)):02}{number}" for number in numbers)


def _key_after(numbers: list[int]) -> str:
    """Return the key of the first release that does not begin with these numbers."""
    return _key([*numbers[:-1], numbers[-1] + 1])
