"""Turning a tool's name, description and parameters into the words that the rules ask about."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from knowledge.classifier import vocabulary as v
from knowledge.classifier.services import Outline, serves_public_data, service_types
from knowledge.classifier.text import as_written, before, first, sentences, singular, split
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
from knowledge.classifier.vocabulary import Act, ServiceType
from scoring.capabilities import Capability

_MAX_PREFIXES = 2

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
    # What the rest of the list tells.
    systems: frozenset[ServiceType] = frozenset()
    is_among_public_data: bool = False
    # Some lists, such as an extension's manifest, give no tool's parameters.
    has_schema: bool = True

    @property
    def looks(self) -> bool:
        """Whether it returns data, as a tool of unknown purpose may."""
        runs_inquiry = self.does(Act.RUN) and (self.says(v.INQUIRIES) or self.acts_on(v.INSPECTIONS))
        return bool(runs_inquiry or self.does(Act.LOOK) or not self.verbs)

    @property
    def outline(self) -> Outline:
        taken = frozenset(word for name, _ in self.parameters for word in name)
        return Outline(frozenset(split(self.listed.name)), frozenset(self.summary), taken, bool(self.does(*v.CHANGES)))

    def does(self, *acts: Act) -> str:
        return first(verb for verb in self.verbs if v.VERBS.get(verb) in acts)

    def about(self, nouns: frozenset[str]) -> str:
        return first(nouns.intersection(self.objects))

    def acts_on(self, nouns: frozenset[str]) -> str:
        return first(nouns & self.heads)

    def says(self, known: frozenset[str]) -> str:
        return first(known.intersection(self.name + self.summary))

    def ends_in(self, nouns: frozenset[str]) -> str:
        return first(nouns.intersection(self.objects[-1:]))

    def affirmed(self) -> set[str]:
        """Return the words of the description, less those of sentences that deny something."""
        return {word for sentence in self.sentences if v.DENIALS.isdisjoint(sentence) for word in sentence}

    def opens_with(self, verbs: frozenset[str]) -> str:
        return first(verbs.intersection(opening_verbs(self.summary)))

    def takes(self, names: frozenset[str]) -> str:
        """Return one of `names` that ends the name of an open parameter, which gives that parameter's kind."""
        return first(name[-1] for name, each in self.parameters if each.is_open and name[-1] in names)


def wordings(tools: list[DeclaredTool]) -> list[ToolWording]:
    """Return the wording of each of a server's tools, with what the whole list tells."""
    names = _without_affixes([as_written(tool.name) for tool in tools])
    alone = [_wording(tool, name) for tool, name in zip(tools, names, strict=True)]
    outlines = [each.outline for each in alone]
    systems, is_public = service_types(outlines), serves_public_data(outlines)
    has_schema = any(tool.parameters for tool in tools)
    return [replace(each, systems=systems, is_among_public_data=is_public, has_schema=has_schema) for each in alone]


def _without_affixes(names: list[list[str]]) -> list[list[str]]:
    """Drop the words that a server puts before or after its tools' names, which say nothing of any one of them."""
    for _ in range(_MAX_PREFIXES):
        prefix = _shared([name[0] for name in names if name])
        if prefix not in v.VERBS or prefix in v.MOSTLY_NOUNS:
            names = [name[1:] if name[1:] and name[0] == prefix else name for name in names]
    suffix = _shared([name[-1] for name in names if name])
    return [name[:-1] if name[1:] and name[-1] == suffix and suffix in v.SUFFIXES else name for name in names]


def _shared(words: list[str]) -> str:
    return first(word for word, count in Counter(words).items() if count >= max(3, 0.8 * len(words)))


def _wording(tool: DeclaredTool, written: list[str]) -> ToolWording:
    name, said = [singular(word) for word in written], sentences(tool.description)
    summary = summary_of(said)
    parameters = [(words, each) for each in tool.parameters if (words := split(each.name))]
    named, described = named_verbs(written), opening_verbs(summary)
    if described and are_nouns(named, name, described[0]):
        named = set()
    objects = [word for place, word in enumerate(name) if word not in named and (place, word) != (0, "post")]
    objects = before(v.QUALIFIERS, objects) or objects
    if not objects:
        objects = [word for word in before(v.PREPOSITIONS, summary[:PROSE_SPAN]) if word not in described]
    heads = {word for word, after in pairwise([*objects, "and"]) if after in v.PREPOSITIONS | {"and", "or"}}
    verbs = in_context(
        all_verbs(named, name, said, parameters), heads, {*name, *summary, *(words[-1] for words, _ in parameters)}
    )
    return ToolWording(tool, name, summary, said, verbs, objects, frozenset(heads), parameters)
