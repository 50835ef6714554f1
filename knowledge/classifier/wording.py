"""Turning a tool's name, description and parameters into the words that the rules ask about."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from knowledge.classifier import vocabulary as v
from knowledge.classifier.services import Outline, Service, ServiceType, service_of
from knowledge.classifier.text import before, first, name_words, sentences, singular, split
from knowledge.classifier.tool_list import DeclaredTool
from knowledge.classifier.verbs import (
    PROSE_SPAN,
    Parameters,
    all_verbs,
    are_nouns,
    in_context,
    named_verbs,
    opening_verbs,
    summary_of,
)
from knowledge.classifier.vocabulary import Act
from scoring.capabilities import Capability

_MAX_PREFIXES = 2
# The words of a summary that hold its verb and that verb's object.
_OPENING = 8

_SUFFIXES = v.words("tool api v")


Reasons = Iterator[tuple[Capability, str]]


@dataclass(frozen=True)
class ToolWording:
    """A tool's words. Its methods return the word that answers a question, or an empty text for no."""

    listed: DeclaredTool
    name: list[str]
    # The first sentence that says what the tool does.
    summary: list[str]
    sentences: list[list[str]]
    verbs: frozenset[str]
    # What is acted on: the rest of the name, or the start of the summary where the name is a bare verb.
    objects: list[str]
    # The nouns that end the phrases of `objects`: "user" and "group" in `add_guest_user_to_access_group`.
    heads: frozenset[str]
    parameters: Parameters
    service: Service = field(default_factory=Service)

    @property
    def looks(self) -> bool:
        """Whether it returns data, as a tool of unknown purpose may."""
        is_inquiry = v.INQUIRIES.intersection(self.name + self.summary[:_OPENING]) or self.acts_on(v.INSPECTIONS)
        return bool(self.does(Act.LOOK) or (self.does(Act.RUN) and is_inquiry) or not self.verbs)

    @property
    def outline(self) -> Outline:
        taken = frozenset(word for name, _ in self.parameters for word in name)
        return Outline(frozenset(split(self.listed.name)), frozenset(self.summary), taken, bool(self.does(*v.CHANGES)))

    def fronts(self, *types: ServiceType) -> bool:
        return not self.service.types.isdisjoint(types)

    def does(self, *acts: Act) -> str:
        return first(verb for verb in self.verbs if v.VERBS.get(verb) in acts)

    def opens_with(self, verbs: frozenset[str]) -> str:
        return first(verbs.intersection(opening_verbs(self.summary)))

    # Four questions about nouns, from the loosest to the strictest.

    def says(self, nouns: frozenset[str]) -> str:
        return first(nouns.intersection(self.name + self.summary))

    def about(self, nouns: frozenset[str]) -> str:
        return first(nouns.intersection(self.objects))

    def acts_on(self, nouns: frozenset[str]) -> str:
        return first(nouns & self.heads)

    def ends_in(self, nouns: frozenset[str]) -> str:
        return first(nouns.intersection(self.objects[-1:]))

    def takes(self, names: frozenset[str]) -> str:
        """Return one of `names` that ends the name of an open parameter, which gives that parameter's kind."""
        return first(name[-1] for name, each in self.parameters if each.is_open and name[-1] in names)

    def affirmed(self) -> set[str]:
        """Return the words of the description, less those of sentences that deny something."""
        return {word for sentence in self.sentences if v.DENIALS.isdisjoint(sentence) for word in sentence}


def wordings(tools: list[DeclaredTool]) -> list[ToolWording]:
    """Return the wording of each of a server's tools, with what the whole list tells."""
    names = _without_affixes([name_words(tool.name) for tool in tools])
    alone = [_wording(tool, name) for tool, name in zip(tools, names, strict=True)]
    service = service_of([each.outline for each in alone])
    return [replace(each, service=service) for each in alone]


def _without_affixes(names: list[list[str]]) -> list[list[str]]:
    """Drop the words that a server puts before or after its tools' names, which say nothing of any one of them."""
    for _ in range(_MAX_PREFIXES):
        prefix = _shared([name[0] for name in names if name])
        if prefix not in v.VERBS or prefix in v.MOSTLY_NOUNS:
            names = [name[1:] if name[1:] and name[0] == prefix else name for name in names]
    suffix = _shared([name[-1] for name in names if name])
    return [name[:-1] if name[1:] and name[-1] == suffix and suffix in _SUFFIXES else name for name in names]


def _shared(words: list[str]) -> str:
    return first(word for word, count in Counter(words).items() if count >= max(3, 0.8 * len(words)))


def _wording(tool: DeclaredTool, written: list[str]) -> ToolWording:
    name, said = [singular(word) for word in written], sentences(tool.description)
    summary = summary_of(said)
    parameters = [(words, each) for each in tool.parameters if (words := _noun_phrase(split(each.name)))]
    named, described = named_verbs(written), opening_verbs(summary)
    if described and are_nouns(named, name, described[0]):
        named = set()
    objects = _objects(name, named) or _described_objects(summary, described)
    heads = frozenset(word for word, after in pairwise([*objects, "and"]) if after in v.PREPOSITIONS | v.JOINS)
    context = {*name, *summary, *(words[-1] for words, _ in parameters)}
    verbs = in_context(all_verbs(named, name, said, parameters), heads, context)
    return ToolWording(tool, name, summary, said, verbs, objects, heads, parameters)


def _noun_phrase(name: list[str]) -> list[str]:
    """Return the part of a parameter's name that ends in its kind: `urls_to_scrape` holds addresses."""
    return before(frozenset({"to"}), name) or name


def _objects(name: list[str], verbs: set[str]) -> list[str]:
    # A name made from an API's route may open with its method.
    nouns = [word for place, word in enumerate(name) if word not in verbs and (place, word) != (0, "post")]
    return before(v.QUALIFIERS, nouns) or nouns


def _described_objects(summary: list[str], verbs: list[str]) -> list[str]:
    return [word for word in before(v.PREPOSITIONS, summary[:PROSE_SPAN]) if word not in verbs]
