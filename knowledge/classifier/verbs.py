"""Finding the verbs that say what a tool does, in its name, its description and its parameters."""

import re
from itertools import dropwhile, groupby, pairwise, takewhile

from knowledge.classifier import vocabulary as v
from knowledge.classifier.text import as_written, before, phrase
from knowledge.classifier.tool_list import ToolParameter
from knowledge.classifier.vocabulary import Act

PROSE_SPAN = 14
_QUOTED = re.compile(r"['\"`]([\w-]+)['\"`]")
_BETWEEN_CHOICES = re.compile(r"[,:|/()]|\bor\b")
_FILLER = v.words("this tool endpoint use used is to will can allow let you it a an the bulk batch perform")
_REASSURING = v.DENIALS | v.words("safe harmless only readonly")

# With one of these, what is generated is kept, and not only returned.
_KEPT = v.words("save saved file directory path store upload token key password certificate invoice image video")
_ACTION_PARAMETERS = v.words("action method operation op subcommand command mode")
# A name with one of these stands for several actions.
_UMBRELLAS = v.words("manage management manager operation crud")
# With one of these, what is generated is made from the caller's own data.
_WORKPLACE = v.words("""user team company employee table database db sql schema report metric analytic document file log
    workbook dataset index alert event error test job pipeline build admin resource config configuration system
    repository repo note memory screenshot screen cost usage billing spend revenue sale lead meeting calendar""")


Parameters = list[tuple[list[str], ToolParameter]]


def summary_of(sentences: list[list[str]]) -> list[str]:
    """Return the first sentence that says what the tool does."""
    return next((words for words in sentences if words[1:] and not _only_reassures(words)), [])


def _only_reassures(sentence: list[str]) -> bool:
    if _REASSURING.isdisjoint(sentence):
        return False
    opening = list(dropwhile(_FILLER.__contains__, sentence))[:2]
    return not opening_verbs(sentence) or not _REASSURING.isdisjoint(opening)


def named_verbs(name: list[str]) -> set[str]:
    """Return the verbs in a tool's name, which comes as written, because a plural is no verb."""
    found = [word for word in before(v.PREPOSITIONS, name) if word in v.VERBS]
    found = found or [word for word in name[-1:] if word in v.VERBS]
    likely = [word for word in found if word not in v.MOSTLY_NOUNS]
    if not likely:
        return set() if name[1:2] == ["request"] else set(found[:1]) & set(name[:1])
    # An idle verb grants nothing, so it must not hide another: a product may be called Echo.
    likely = [word for word in likely if v.VERBS[word] is not Act.IDLE or word == likely[-1]]
    plain = [word for word in likely if word not in v.ALSO_NOUNS]
    main = _main_verb(name, likely, plain)
    joined = {word for join, word in pairwise(name) if join in v.JOINS and word in v.VERBS}
    # `get_delete_protection` only looks, but `search_index_delete` removes.
    graver = plain if v.VERBS[main] is not Act.LOOK else [word for word in plain if word == name[-1]]
    return {main} | joined | {word for word in graver if v.VERBS[word] is Act.REMOVE or word in ("exec", "execute")}


def _main_verb(name: list[str], likely: list[str], plain: list[str]) -> str:
    """Choose among a name's `likely` verbs, of which the `plain` ones cannot be nouns."""
    if name[0] in ("list", "search") and name[-1] not in plain:
        return name[0]
    if plain:
        return plain[0]
    # `build_list` lists builds.
    if name[-1] in ("list", "search", "query") and likely[0] in ("post", "build", "deploy", "commit", "backup"):
        return name[-1]
    return likely[0]


def are_nouns(named: set[str], name: list[str], described: str) -> bool:
    """Return whether what look like the name's verbs name a thing, as in `transfer_status` or `last_run_errors`."""
    if named <= v.MOSTLY_NOUNS:
        return True
    is_noun_phrase = name[-1] in v.REPORTS or "list" in set(name) - named or named.isdisjoint((name[0], name[-1]))
    return is_noun_phrase and named <= v.ALSO_NOUNS and v.VERBS[described] is Act.LOOK


def opening_verbs(summary: list[str]) -> list[str]:
    """Return the verbs that a sentence opens with: two in "Gets or updates a page"."""
    rest = list(dropwhile(lambda word: word in _FILLER or (word.endswith("ly") and word not in v.VERBS), summary))
    opening = list(takewhile(lambda word: word in v.VERBS or word in v.JOINS, rest[:PROSE_SPAN]))
    # The objects may look like verbs too, as in "Lists commit messages".
    if joins := [place for place, word in enumerate(opening[:-1]) if word in v.JOINS]:
        return [word for word in opening[: joins[-1] + 2] if word in v.VERBS]
    verbs = [word for word in opening if word in v.VERBS]
    return verbs if len(set(verbs) - v.ALSO_NOUNS) > 2 else verbs[:1]


def all_verbs(named: set[str], name: list[str], sentences: list[list[str]], parameters: Parameters) -> set[str]:
    """Return the `named` verbs with those that the description and parameters add. They cannot replace any."""
    summary = summary_of(sentences)
    described = opening_verbs(summary)
    verbs = named | {verb for verb in described if not named or described[1:] or v.VERBS[verb] is Act.REMOVE}
    # `mark_read` only seems to look.
    verbs |= set(described[:1]).intersection(name[:1])
    verbs |= _offered_verbs(parameters)
    if not _only_looks(verbs):
        verbs |= _enumerated_verbs(summary)
    if any(v.VERBS[verb] is Act.CHANGE for verb in verbs):
        verbs |= _removing_switches(parameters) | _further_removals(name, summary)
    if "manage" in verbs or _has_untold_actions(name if verbs else name + summary, verbs, parameters):
        verbs |= _mentioned_actions(sentences)
    # With no action named, to manage a thing includes showing it.
    if verbs == {"manage"}:
        verbs.add("get")
    return verbs or ({"change"} if _is_command(name, summary) else set())


def in_context(verbs: set[str], heads: frozenset[str], said: set[str]) -> frozenset[str]:
    """Replace each verb whose sense depends on what it acts on: to resolve a name only looks it up."""
    # What is generated or converted is only returned, unless it is said to be kept.
    senses = {} if said & _KEPT else {"generate": "report" if said & _WORKPLACE else "compute"}
    if "file" in said:
        senses["convert"] = "transform"
    senses |= {verb: sense for alike, nouns, sense in v.SENSES if nouns & heads for verb in alike.split()}
    return frozenset(senses.get(verb, verb) for verb in (verbs - {"drop"} if "drag" in verbs else verbs))


def _only_looks(verbs: set[str]) -> bool:
    return bool(verbs) and all(v.VERBS[verb] is Act.LOOK for verb in verbs)


def _is_command(name: list[str], summary: list[str]) -> bool:
    """Return whether a tool reads as a command, as in "Dim the lights" or `lights_off`.

    Verbs of looking are few and known, so an unknown one most likely changes something.
    """
    opens_with_verb = summary[1:2] in (["a"], ["an"], ["the"]) and summary[0] in name
    return opens_with_verb or name[-1:] in (["on"], ["off"], ["action"])


def _enumerated_verbs(summary: list[str]) -> set[str]:
    """Return the verbs of a list such as "Works on rows (add, move or delete)"."""
    runs = groupby(before(v.DENIALS, summary), lambda word: word in v.VERBS or word in v.JOINS)
    lists = ({word for word in run if word in v.VERBS} - v.ALSO_NOUNS for _, run in runs)
    return {verb for each in lists if len(each) > 2 for verb in each}


def _offered_verbs(parameters: Parameters) -> set[str]:
    """Return the actions among which one tool lets its caller choose."""
    verbs = set()
    for name, parameter in parameters:
        if _is_action(name):
            choices = parameter.choices or _QUOTED.findall(parameter.description) or _listed(parameter.description)
            offered = {verb for choice in choices for verb in named_verbs(as_written(choice))}
            is_main = name != ["mode"] and not parameter.is_nested
            verbs |= {verb for verb in offered if is_main or v.VERBS[verb] in (Act.REMOVE, Act.RUN)}
    return verbs


def _is_action(name: list[str]) -> bool:
    return name[0] in _ACTION_PARAMETERS and name[1:] in ([], ["type"], ["name"])


def _listed(description: str) -> list[str]:
    """Return the choices in a description such as "What to do: add, move or delete"."""
    choices = _BETWEEN_CHOICES.split(description)[1:]
    return [choice for choice in choices if len(choice.split()) == 1] if choices[1:] else []


def _has_untold_actions(name: list[str], verbs: set[str], parameters: Parameters) -> bool:
    """Return whether only the description can tell what the tool does."""
    if _only_looks(verbs):
        return False
    is_asked = any(words in (["action"], ["operation"]) and each.is_open for words, each in parameters)
    return is_asked or bool(_UMBRELLAS.intersection(name))


def _mentioned_actions(sentences: list[list[str]]) -> set[str]:
    said = {word for sentence in sentences for word in sentence}
    return said & v.words("delete remove drop destroy kill purge create update list get")


def _further_removals(name: list[str], summary: list[str]) -> set[str]:
    """Return the removals beside the main act, as in "Stops a container and removes it", or `move_to_trash`."""
    if phrase(name, [("to", "trash")]):
        return {"trash"}
    pairs = pairwise(before(v.DENIALS, summary))
    return {word for join, word in pairs if join in v.JOINS} & v.words("delete remove destroy erase purge")


def _removing_switches(parameters: Parameters) -> set[str]:
    switches = [name for name, each in parameters if not each.is_nested]
    return {"drop", "delete", "purge", "trash"} & {name[-1] if name[0] == "in" else name[0] for name in switches}
