"""Versions, as manifests and the names of folders write them."""

from __future__ import annotations

import re


def as_version(written: object) -> str:
    """Return a value as a version, or "" if it does not read as one."""
    match = re.fullmatch(r"v?(\d[\w.+!-]{0,63})", written.strip()) if isinstance(written, str) else None
    return match[1] if match else ""


def version_in(name: str) -> str:
    match = re.search(r"(?<!\d)\d+(\.\d+)+(-(alpha|beta|rc|preview|nightly)[.\d]*(?<!\.)|-[0-9a-f]{7}\b)?", name)
    return match[0] if match else ""


def recency(version: str) -> tuple[list[int], bool, list[int]]:
    """Return a key that sorts versions by number, with a release after its previews."""
    release, rest = re.split(r"(?![\d.])", version, maxsplit=1)
    return numbers_in(release), not rest, numbers_in(rest)


def numbers_in(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]
