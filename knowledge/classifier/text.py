"""Splitting names and descriptions into words."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile

from knowledge.classifier import vocabulary as v

_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_LETTERS = re.compile(r"[A-Za-z]+")
_BRAND_CASE = re.compile(
    r"(?:Java|Type|Apple)Script|PowerShell|Git(?:Hub|Lab)|YouTube|LinkedIn|OAuth|SQLite"
    r"|(?:Graph|MyS|PostgreS|Parti|Surreal|Edge)QL"
)
_RUN_TOGETHER = re.compile(r"(?<![A-Za-z])(create|update|delete|remove|execute)(?=[a-z]{3})")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s|\n")
_TAG = re.compile(r"^(?:\[[^\]]{0,40}\]|<\w{1,20}>)")
_NOT_PLURAL = v.words("news docs js sms status alias redis dns tls aws ios canvas analysis this species series gas ens")
_MAX_SENTENCES = 40


def as_written(name: str) -> list[str]:
    """Return the words of an identifier, in lower case."""
    return [word.lower() for word in _WORD.findall(_BRAND_CASE.sub(lambda match: match[0].capitalize(), name))]


def name_words(name: str) -> list[str]:
    """Return the words of a tool's name, which may run its verb and object together, as in `deletefile`."""
    return as_written(_RUN_TOGETHER.sub(r"\1_", name))


def split(name: str) -> list[str]:
    """Return the words of an identifier, in lower case and singular."""
    return [singular(word) for word in as_written(name)]


def sentences(description: str) -> list[list[str]]:
    """Return the words of each sentence, in lower case and singular."""
    texts = (_TAG.sub("", each.strip()) for each in _SENTENCE_END.split(description, _MAX_SENTENCES))
    return [words for text in texts if (words := [word for each in _LETTERS.findall(text) for word in _parted(each)])]


def _parted(word: str) -> list[str]:
    """Part an operation's name, such as "DeleteTable", but not a product's, whose parts say nothing."""
    parts = split(word)
    return parts if parts[0] in v.VERBS else [singular(word.lower())]


def singular(word: str) -> str:
    if word in _NOT_PLURAL or len(word) < 3 or not word.endswith("s") or word.endswith("ss"):
        return word
    if word.endswith("ies"):
        return word[:-1] if word in ("cookies", "movies") else word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "ches", "shes", "xes", "statuses")) else word[:-1]


def before(stops: frozenset[str], words: Iterable[str]) -> list[str]:
    return list(takewhile(lambda word: word not in stops, words))


def first(found: Iterable[str]) -> str:
    """Return the alphabetically first word, or an empty text, so that a reason does not depend on a set's order."""
    return min(found, default="")


def phrase(sequence: Sequence[str], phrases: Iterable[tuple[str, ...]]) -> str:
    """Return one of the two-word `phrases` that the sequence has, or an empty text."""
    return first(" ".join(pair) for pair in set(pairwise(sequence)).intersection(phrases))
