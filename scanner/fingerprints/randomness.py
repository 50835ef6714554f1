"""Tells a secret that a machine made from one that a person chose.

Every laptop has the organisation's key, so whoever saw the fingerprint of a chosen password could try guesses at it.
"""

from __future__ import annotations

import re

from scanner.redaction.values import is_hex_or_uuid, is_placeholder, looks_random

#: Characters of the shortest secret that gets a fingerprint.
MIN_SECRET_LENGTH = 20
# Without both cases, a generated secret is hard to tell from words with digits for letters.
_MIN_LENGTH_IN_ONE_CASE = 32
_MIN_DISTINCT_CHARACTERS = 10

_UUID_OR_RUN = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[a-z0-9]+")
# The two that manuals copy from each other.
_SAMPLE_UUIDS = ("123e4567-e89b-12d3-a456", "550e8400-e29b-41d4-a716")

_ORDERS = (
    *("abcdefghijklmnopqrstuvwxyz", "01234567890", "!@#$%^&*()"),
    *("qwertyuiop", "asdfghjkl", "zxcvbnm", "1qaz2wsx3edc4rfv5tgb6yhn7ujm", "!qaz@wsx#edc$rfv%tgb"),
)
_STEPS = frozenset(pair for order in _ORDERS for way in (order, order[::-1]) for pair in zip(way, way[1:]))


def is_varied(secret: str) -> bool:
    """Tell whether a secret is long, and neither a placeholder, a count, a walk over the keyboard nor a few letters."""
    letters = secret.lower()
    # Every second character too, for `a1b2c3`.
    steps = max(sum(pair in _STEPS for pair in zip(letters, letters[gap:])) for gap in (1, 2))
    return (
        len(secret) >= MIN_SECRET_LENGTH
        and len(set(letters)) >= _MIN_DISTINCT_CHARACTERS
        and steps < len(secret) / 2
        and not is_placeholder(secret)
        and not any(sample in letters for sample in _SAMPLE_UUIDS)
    )


def is_too_random_to_guess(secret: str) -> bool:
    runs = _UUID_OR_RUN.findall(secret)
    return secret.isascii() and any(is_varied(part) and _is_generated(part) for part in (secret, *runs))


def _is_generated(word: str) -> bool:
    if is_hex_or_uuid(word) or (word.isalnum() and (word.islower() or word.isupper())):
        return len(word) >= _MIN_LENGTH_IN_ONE_CASE and looks_random(word) and not _reads_as_words(word)
    cases = "".join("A" if char.isupper() else "a" for char in word if char.isalpha())
    # People capitalise the start of a word, or all of it. Chance changes case at every second letter.
    changes = cases.count("Aa") + cases.count("aA")
    rarer_case = min(cases.count("A"), cases.count("a"))
    if len(cases) < len(word) / 2 or rarer_case < len(cases) / 5 or changes < len(cases) / 4:
        return False
    is_like_chance = len(cases) >= 24 and rarer_case >= len(word) * 0.3 and 0.4 <= changes / len(cases) <= 0.7
    return is_like_chance or not _reads_as_words(word)


def _reads_as_words(word: str) -> bool:
    """Tell whether vowels are as common as in speech, and odd letters as rare. Digits and `@` may stand for vowels."""
    sounds = re.sub(r"[^a-z0-9@]|\d+\W*$", "", word.lower())
    return (
        not is_hex_or_uuid(word)
        and len(re.findall("[aeiouy0134@]", sounds)) >= len(sounds) / 4
        and not re.search("[^aeiouy0134@]{7}", sounds)
        and len(re.findall("[qxzj2689]", sounds)) <= 1 + len(sounds) // 30
    )
