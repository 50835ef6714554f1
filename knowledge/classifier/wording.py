"""Turning a tool's name, description and parameters into the words and verbs that the rules ask about."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile, pairwise, takewhile

from knowledge.classifier import vocabulary as v
from knowledge.classifier.tool_list import DeclaredTool, ToolParameter
from knowledge.classifier.vocabulary import Act, ServiceType

_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_BRAND_CASE = re.compile(
    r"(?:Java|Type|Apple)Script|PowerShell|Git(?:Hub|Lab)|YouTube|OAuth|SQLite"
    r"|(?:Graph|MyS|PostgreS|Parti|Surreal|Edge)QL"
)
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s|\n")
_TAG = re.compile(r"^(?:\[[^\]]{0,40}\]|<\w{1,20}>)")
_QUOTED = re.compile(r"['\"`]([\w-]+)['\"`]")
_BETWEEN_CHOICES = re.compile(r"[,:|/()]|\bor\b")
_NOT_PLURAL = v.words("news docs js sms status alias redis dns tls aws ios canvas analysis")
_JOINS = v.words("and or then")
_PREPOSITIONS = v.words("as by for from in of to with")
_FILLER = v.words("this tool use to will can allow let you it a an the bulk batch perform")
_REASSURING = v.DENIALS | v.words("safe harmless only readonly")
_PROSE_SPAN = 14
_MAX_SENTENCES = 40
_SHARE_OF_SYSTEM = 0.25

Parameters = list[tuple[list[str], ToolParameter]]


def split(text: str) -> list[str]:
    """Return the words of a text or identifier, in lower case and singular."""
    return [_singular(word) for word in _as_written(text)]


def _as_written(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(_BRAND_CASE.sub(lambda match: match[0].capitalize(), text))]


def _singular(word: str) -> str:
    if word in _NOT_PLURAL or len(word) < 3 or not word.endswith("s") or word.endswith("ss"):
        return word
    if word.endswith("ies"):
        return "cookie" if word == "cookies" else word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "ches", "shes", "xes", "statuses")) else word[:-1]


def first(found: Iterable[str]) -> str:
    """Return the alphabetically first word, or an empty text, so that a reason does not depend on a set's order."""
    return min(found, default="")


def phrase(sequence: Sequence[str], phrases: Iterable[tuple[str, str]]) -> str:
    """Return one of the two-word `phrases` that the sequence has, or an empty text."""
    return first(" ".join(pair) for pair in set(pairwise(sequence)).intersection(phrases))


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
    parameters: Parameters
    systems: frozenset[ServiceType]

    def does(self, *acts: Act) -> str:
        return first(verb for verb in self.verbs if v.VERBS.get(verb) in acts)

    def about(self, nouns: frozenset[str]) -> str:
        return first(nouns.intersection(self.objects))

    def says(self, known: frozenset[str]) -> str:
        return first(known.intersection(self.name + self.summary))

    def ends_in(self, nouns: frozenset[str]) -> str:
        return first(nouns.intersection(self.objects[-1:]))

    def affirmed(self) -> set[str]:
        """Return the words of the description, less those of sentences that deny something."""
        return {word for sentence in self.sentences if v.DENIALS.isdisjoint(sentence) for word in sentence}

    def opens_with(self, verbs: frozenset[str]) -> str:
        return first(verbs.intersection(_opening_verbs(self.summary)))

    def takes(self, names: frozenset[str]) -> str:
        """Return one of `names` that ends the name of an open parameter, which gives that parameter's kind."""
        return first(name[-1] for name, each in self.parameters if each.is_open and name[-1] in names)


def wordings(tools: list[DeclaredTool]) -> list[ToolWording]:
    """Return the wording of each of a server's tools, without a prefix that their names share."""
    names = [_as_written(tool.name) for tool in tools]
    descriptions = [_sentences(tool.description) for tool in tools]
    # Any description may speak of users and groups; only in a name do they tell of an identity provider.
    systems = _systems(
        [
            {*map(_singular, name)} | ({*_summary(sentences)} - {"user", "group"})
            for name, sentences in zip(names, descriptions, strict=True)
        ]
    )
    prefix = _prefix(names)
    return [
        _wording(tool, name[1:] if name[:1] == [prefix] and name[1:] else name, sentences, systems)
        for tool, name, sentences in zip(tools, names, descriptions, strict=True)
    ]


def _systems(tools: list[set[str]]) -> frozenset[ServiceType]:
    def is_fronted(system: ServiceType) -> bool:
        signs = [found for each in tools if (found := system.value & each)]
        # One word alone may be chance, unless the server says it of every tool.
        is_confirmed = len(frozenset().union(*signs)) > 1 or len(signs) == len(tools) > 2
        return is_confirmed and len(signs) >= _SHARE_OF_SYSTEM * len(tools)

    return frozenset(filter(is_fronted, ServiceType))


def _prefix(names: list[list[str]]) -> str:
    """Return the word that a server puts before its tools' names, which says nothing of any one of them."""
    for word, count in Counter(name[0] for name in names if name).most_common(1):
        if count >= max(3, 0.8 * len(names)) and (word not in v.VERBS or word in v.MOSTLY_NOUNS):
            return word
    return ""


def _wording(
    tool: DeclaredTool, written: list[str], sentences: list[list[str]], systems: frozenset[ServiceType]
) -> ToolWording:
    name, summary = [_singular(word) for word in written], _summary(sentences)
    parameters = [(words, each) for each in tool.parameters if (words := split(each.name))]
    named, described = _named_verbs(written), _opening_verbs(summary)
    if described and _are_nouns(named, name, described[0]):
        named = set()
    # Where the name has a verb, the description can add to it but not replace it.
    verbs = named | {verb for verb in described if not named or described[1:] or v.VERBS[verb] is Act.REMOVE}
    verbs |= _offered_verbs(parameters)
    if any(v.VERBS[verb] is Act.CHANGE for verb in verbs):
        verbs |= _removing_switches(parameters) | _further_removals(name, summary)
    if "manage" in verbs or _has_untold_actions(name, verbs, parameters):
        verbs |= _mentioned_actions(sentences)
    if not verbs and _is_command(name, summary):
        verbs = {"change"}
    objects = [word for place, word in enumerate(name) if word not in named and (place, word) != (0, "post")]
    if not objects:
        objects = [word for word in _before_preposition(summary[:_PROSE_SPAN]) if word not in described]
    return ToolWording(tool, name, summary, sentences, frozenset(verbs), objects, parameters, systems)


def _is_command(name: list[str], summary: list[str]) -> bool:
    """Return whether a tool reads as a command, as in "Dim the lights" or `lights_off`.

    Verbs of looking are few and known, so an unknown one most likely changes something.
    """
    opens_with_verb = summary[1:2] in (["a"], ["an"], ["the"]) and summary[0] in name
    return opens_with_verb or name[-1:] in (["on"], ["off"], ["action"])


def _before_preposition(words: list[str]) -> list[str]:
    return list(takewhile(lambda word: word not in _PREPOSITIONS, words))


def _are_nouns(named: set[str], name: list[str], described: str) -> bool:
    if named <= v.MOSTLY_NOUNS:
        return True
    return named <= v.ALSO_NOUNS and name[-1] in v.REPORTS and v.VERBS[described] is Act.LOOK


def _sentences(description: str) -> list[list[str]]:
    sentences = (split(_TAG.sub("", each.strip())) for each in _SENTENCE_END.split(description, _MAX_SENTENCES))
    return [words for words in sentences if words]


def _summary(sentences: list[list[str]]) -> list[str]:
    return next((words for words in sentences if words[1:] and not _only_reassures(words)), [])


def _only_reassures(sentence: list[str]) -> bool:
    if _REASSURING.isdisjoint(sentence):
        return False
    opening = list(dropwhile(_FILLER.__contains__, sentence))[:2]
    return not _opening_verbs(sentence) or not _REASSURING.isdisjoint(opening)


def _named_verbs(name: list[str]) -> set[str]:
    """Return the verbs in a tool's name, which comes as written, because a plural is no verb."""
    found = [word for word in _before_preposition(name) if word in v.VERBS]
    found = found or [word for word in name[-1:] if word in v.VERBS]
    likely = [word for word in found if word not in v.MOSTLY_NOUNS]
    if not likely:
        return set() if name[1:2] == ["request"] else set(found[:1]) & set(name[:1])
    plain = [word for word in likely if word not in v.ALSO_NOUNS]
    if name[0] in ("list", "search") and name[-1] not in plain:
        main = name[0]
    elif plain:
        main = plain[0]
    elif name[-1] in ("list", "search", "query") and likely[0] in ("post", "build", "deploy", "commit", "backup"):
        main = name[-1]
    else:
        main = likely[0]
    joined = {word for before, word in pairwise(name) if before in _JOINS and word in v.VERBS}
    # `get_delete_protection` only looks, but `search_index_delete` removes.
    graver = plain if v.VERBS[main] is not Act.LOOK else [word for word in plain if word == name[-1]]
    return {main} | joined | {word for word in graver if v.VERBS[word] is Act.REMOVE or word in ("exec", "execute")}


def _opening_verbs(summary: list[str]) -> list[str]:
    """Return the verbs that a sentence opens with: two in "Gets or updates a page"."""
    rest = list(dropwhile(lambda word: word in _FILLER or (word.endswith("ly") and word not in v.VERBS), summary))
    opening = list(takewhile(lambda word: word in v.VERBS or word in _JOINS, rest[:_PROSE_SPAN]))
    verbs = [word for word in opening if word in v.VERBS]
    return verbs if verbs[2:] or _JOINS.intersection(opening[:-1]) else verbs[:1]


def _offered_verbs(parameters: Parameters) -> set[str]:
    """Return the actions among which one tool lets its caller choose."""
    verbs = set()
    for name, parameter in parameters:
        if _is_action(name):
            choices = parameter.choices or _QUOTED.findall(parameter.description) or _listed(parameter.description)
            offered = {verb for choice in choices for verb in _named_verbs(_as_written(choice))}
            is_main = name != ["mode"] and not parameter.is_nested
            verbs |= {verb for verb in offered if is_main or v.VERBS[verb] in (Act.REMOVE, Act.RUN)}
    return verbs


def _is_action(name: list[str]) -> bool:
    return name[0] in v.ACTION_PARAMETERS and name[1:] in ([], ["type"], ["name"])


def _listed(description: str) -> list[str]:
    """Return the choices in a description such as "What to do: add, move or delete"."""
    choices = _BETWEEN_CHOICES.split(description)[1:]
    return [choice for choice in choices if len(choice.split()) == 1] if choices[1:] else []


def _has_untold_actions(name: list[str], verbs: set[str], parameters: Parameters) -> bool:
    """Return whether only the description can tell what the tool does."""
    if verbs and all(v.VERBS[verb] is Act.LOOK for verb in verbs):
        return False
    is_asked = any(words in (["action"], ["operation"]) and each.is_open for words, each in parameters)
    return is_asked or bool(v.UMBRELLAS.intersection(name))


def _mentioned_actions(sentences: list[list[str]]) -> set[str]:
    said = {word for sentence in sentences for word in sentence}
    return said & v.words("delete remove drop destroy kill purge create update list get")


def _further_removals(name: list[str], summary: list[str]) -> set[str]:
    """Return the removals beside the main act, as in "Stops a container and removes it", or `move_to_trash`."""
    if phrase(name, [("to", "trash")]):
        return {"trash"}
    pairs = pairwise(takewhile(lambda word: word not in v.DENIALS, summary))
    return {word for before, word in pairs if before in _JOINS} & v.words("delete remove destroy erase purge")


def _removing_switches(parameters: Parameters) -> set[str]:
    switches = [name for name, each in parameters if not each.is_open and not each.is_nested]
    return {"drop", "delete", "purge", "trash"} & {name[-1] if name[0] == "in" else name[0] for name in switches}
