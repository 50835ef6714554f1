"""What a policy is, wherever it was written: in the catalogue, a file, the editor or the API. No Django here."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import msgspec

from policies.conditions import InvalidCondition, compile_condition
from policies.engine import Outcome, evaluate_conditions
from policies.fact_types import condition_variables
from scanner.facts import FACTS_BY_KIND, FACTS_REVISION
from scanner.report import MAX_LIST_LENGTH, MAX_TEXT_LENGTH, storable

BUILTIN_PREFIX = "fl."
LOWEST_SCORE, HIGHEST_SCORE = Decimal(1), Decimal("9.5")
MAX_TITLE_LENGTH = 200
MAX_PROSE_LENGTH = 2000
MAX_ITEMS = 20
MAX_EXAMPLES_LENGTH = 10_000

_NAME = r"[a-z0-9][a-z0-9._-]{0,99}", "up to 100 small letters, digits, dots, hyphens and underscores"
_FORMS = {
    "id": _NAME,
    "group": _NAME,
    "tags": _NAME,
    "cwe": (r"CWE-[0-9]{1,5}", "the form CWE-78"),
    "owasp": (r"[A-Z]{1,5}[0-9]{2}:20[0-9]{2}", "the form LLM01:2025, with the list's year"),
}


class InvalidPolicy(Exception):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(f"{field}: {message}")
        self.field, self.message = field, message


class Examples(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Each is a map of facts; `known.NAME` sets a field of `known`."""

    match: list[dict[str, Any]] = []
    no_match: list[dict[str, Any]] = []


class PolicyDefinition(
    msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, rename={"key": "id"}
):
    key: str
    title: str
    kind: str
    group: str
    score: Decimal
    condition: str
    why: str = ""
    fix: str = ""
    recommends_block: bool = False
    enabled: bool = True
    tags: list[str] = []
    cwe: list[str] = []
    owasp: list[str] = []
    examples: Examples = Examples()


class PolicyAdjustment(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename={"key": "id"}):
    """All that an organisation can change of a built-in policy. Without a score, the catalogue's holds.

    Its defaults are written out, since an import leaves alone what a file does not mention.
    """

    key: str
    enabled: bool = True
    score: Decimal | None = None


def validate_own_policy(definition: PolicyDefinition) -> None:
    if definition.key.startswith(BUILTIN_PREFIX):
        raise InvalidPolicy("id", f"Ids that start with `{BUILTIN_PREFIX}` are kept for built-in policies.")
    validate_definition(definition)


def validate_definition(definition: PolicyDefinition) -> None:
    for field, message in _faults_of_form(definition):
        raise InvalidPolicy(field, message)
    validate_score(definition.score)
    try:
        compile_condition(definition.kind, definition.condition)
    except InvalidCondition as error:
        raise InvalidPolicy("condition", str(error)) from None
    for name, wanted in (("match", Outcome.FAILED), ("no_match", Outcome.PASSED)):
        for number, example in enumerate(getattr(definition.examples, name), start=1):
            facts, known = example_inputs(definition.kind, example)
            [verdict] = evaluate_conditions([definition], definition.kind, facts, FACTS_REVISION, known)
            if verdict.outcome != wanted:
                result = verdict.detail or ("It matches." if wanted == Outcome.PASSED else "It does not match.")
                raise InvalidPolicy("examples", f"Example {number} under `{name}`: {result}")


def validate_score(score: Decimal) -> None:
    if not score.is_finite() or not LOWEST_SCORE <= score <= HIGHEST_SCORE or score != round(score, 1):
        raise InvalidPolicy("score", f"A score is from {LOWEST_SCORE} to {HIGHEST_SCORE}, with one decimal at most.")


def example_inputs(kind: str, example: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The whole of `facts` and of `known` that an example stands for."""
    given: dict[str, dict[str, Any]] = {"facts": {}, "known": {}}
    types = condition_variables(kind)
    for written, value in example.items():
        variable, _, name = written.rpartition(".") if "." in written else ("facts", "", written)
        if variable not in types or name not in types[variable].__dataclass_fields__:
            raise InvalidPolicy("examples", f"This kind of tool has no fact `{storable(written[:60])}`.")
        given[variable][name] = value
    try:
        facts, known = (vars(msgspec.convert(given[variable], types[variable])) for variable in given)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidPolicy("examples", f"{error}.") from None
    items = [item for value in example.values() for item in (value if isinstance(value, list) else [value])]
    if any(storable(str(item)) != str(item) or (isinstance(item, int) and abs(item) >= 2**63) for item in items):
        raise InvalidPolicy("examples", "It holds a character or a number that cannot be stored.")
    # A condition's cost was judged for facts of the size that a report may hold.
    lists = [value for value in example.values() if isinstance(value, list)]
    if any(len(each) > MAX_LIST_LENGTH for each in lists) or any(len(str(item)) > MAX_TEXT_LENGTH for item in items):
        raise InvalidPolicy(
            "examples", f"A fact has {MAX_LIST_LENGTH} items or {MAX_TEXT_LENGTH:,} characters at most."
        )
    return facts, known


def _faults_of_form(definition: PolicyDefinition) -> Iterator[tuple[str, str]]:
    values = msgspec.structs.asdict(definition) | {"id": definition.key}
    if definition.kind not in FACTS_BY_KIND:
        yield "kind", f"The kinds are {', '.join(FACTS_BY_KIND)}."
    if not definition.title.strip():
        yield "title", "Give it a title."
    for field, limit in (("title", MAX_TITLE_LENGTH), ("why", MAX_PROSE_LENGTH), ("fix", MAX_PROSE_LENGTH)):
        if len(values[field]) > limit:
            yield field, f"It is longer than {limit:,} characters."
    for field, (pattern, form) in _FORMS.items():
        items = values[field] if isinstance(values[field], list) else [values[field]]
        if len(items) > MAX_ITEMS:
            yield field, f"It has more than {MAX_ITEMS} items."
        yield from (
            (field, f"{item[:60]!r} will not do: use {form}.") for item in items if not re.fullmatch(pattern, item)
        )
    for field in ("title", "why", "fix", "condition"):
        if storable(values[field]) != values[field]:
            yield field, "It holds a character that cannot be stored."
    if max(len(definition.examples.match), len(definition.examples.no_match)) > MAX_ITEMS:
        yield "examples", f"It has more than {MAX_ITEMS} of one sort."
    if len(str(definition.examples)) > MAX_EXAMPLES_LENGTH:
        yield "examples", f"Together they are longer than {MAX_EXAMPLES_LENGTH:,} characters."


PolicySpec = PolicyDefinition | PolicyAdjustment
