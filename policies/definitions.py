"""What a policy is, wherever it was written: in the catalogue, a file, the editor or the API. No Django here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from typing import Annotated, Any, NamedTuple, get_args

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
#: A policy's matching examples, and likewise its other examples, its tags and its references.
MAX_ITEMS = 20
#: Characters of a policy's examples.
MAX_EXAMPLES_LENGTH = 10_000


class InvalidPolicy(Exception):
    """One field of a policy is not valid."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(f"{field}: {message}")
        self.field, self.message = field, message


class FieldImpact(Enum):
    """What a change to a policy's field can change about the fleet."""

    MATCHES = auto()
    SCORES = auto()
    SUGGESTED_DECISIONS = auto()


class TextFormat(NamedTuple):
    """A regular expression that a text must match, and how to say so to its author."""

    pattern: str
    description: str


_NAME = TextFormat(r"[a-z0-9][a-z0-9._-]{0,99}", "up to 100 small letters, digits, dots, hyphens and underscores")
_CWE = TextFormat(r"CWE-[0-9]{1,5}", "the form CWE-78")
_OWASP = TextFormat(r"[A-Z]{1,5}[0-9]{2}:20[0-9]{2}", "the form LLM01:2025, with the list's year")


@dataclass(frozen=True, kw_only=True)
class PolicyField:
    """How one field of a policy is validated, shown in the editor and described in the API."""

    # None for a field that only people read.
    impact: FieldImpact | None = None
    max_length: int | None = None
    # The format of its text, or of each item of its list.
    format: TextFormat | None = None
    # It is kept exactly as typed.
    is_code: bool = False
    label: str | None = None
    placeholder: str = ""
    rows: int = 1
    help_text: str | None = None

    # POLICY_FIELDS fills these in from the annotated attribute. `name` is the one in files, forms and the API.
    name: str = ""
    attribute: str = ""
    type: Any = None
    required: bool = False
    default: Any = None


class Examples(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Facts that a policy must match, and facts that it must not. The key `known.NAME` sets a field of `known`."""

    match: list[dict[str, Any]] = []
    no_match: list[dict[str, Any]] = []


class PolicyDefinition(
    msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, rename={"key": "id"}
):
    """A whole policy. Files, validation, the editor's form and the API's serializers all follow from these fields.

    A new field also needs a column of the same name on `policies.models.Policy`, and a place in the editor's template.
    """

    key: Annotated[str, PolicyField(max_length=100, format=_NAME, placeholder="no-remote-servers")]
    title: Annotated[str, PolicyField(max_length=MAX_TITLE_LENGTH)]
    kind: Annotated[str, PolicyField(impact=FieldImpact.MATCHES, label="Kind of tool")]
    group: Annotated[
        str,
        PolicyField(
            impact=FieldImpact.SCORES,
            max_length=100,
            format=_NAME,
            label="Risk group",
            help_text="Of one group, only a tool's worst finding counts.",
        ),
    ]
    score: Annotated[Decimal, PolicyField(impact=FieldImpact.SCORES, help_text=f"{LOWEST_SCORE} to {HIGHEST_SCORE}.")]
    condition: Annotated[
        str,
        PolicyField(
            impact=FieldImpact.MATCHES,
            is_code=True,
            label="It fails when",
            placeholder='facts.transport == "remote"',
            rows=5,
            help_text="CEL over `facts` and `known`.",
        ),
    ]
    why: Annotated[str, PolicyField(max_length=MAX_PROSE_LENGTH, label="Why it matters", rows=2)] = ""
    fix: Annotated[str, PolicyField(max_length=MAX_PROSE_LENGTH, label="The fix", rows=2)] = ""
    recommends_block: Annotated[
        bool, PolicyField(impact=FieldImpact.SUGGESTED_DECISIONS, label="Recommends a block")
    ] = False
    enabled: Annotated[bool, PolicyField(impact=FieldImpact.MATCHES, label="Switched on")] = True
    tags: Annotated[list[str], PolicyField(format=_NAME)] = []
    cwe: Annotated[list[str], PolicyField(format=_CWE, label="CWE", placeholder="CWE-319")] = []
    owasp: Annotated[list[str], PolicyField(format=_OWASP, label="OWASP", placeholder="MCP09:2025")] = []
    examples: Annotated[
        Examples,
        PolicyField(
            is_code=True,
            label="Examples, which must hold before it is saved",
            placeholder="match: [{transport: remote}]\nno_match: [{transport: stdio}]",
            rows=4,
        ),
    ] = Examples()


class PolicyAdjustment(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename={"key": "id"}):
    """All that an organisation can change of a built-in policy. Without a score, the catalogue's holds.

    Its defaults are written out, since an import leaves alone what a file does not mention.
    """

    key: str
    enabled: bool = True
    score: Decimal | None = None


# What an organisation says of one policy: all of its own, or its choices about a built-in one.
PolicySpec = PolicyDefinition | PolicyAdjustment


def _policy_field(info: msgspec.structs.FieldInfo) -> PolicyField:
    value_type, declared = get_args(info.type)
    field: PolicyField = replace(declared, name=info.encode_name, attribute=info.name, type=value_type)
    return replace(field, required=info.required, default=info.default)


POLICY_FIELDS = tuple(map(_policy_field, msgspec.structs.fields(PolicyDefinition)))


def fields_with_impact(*impacts: FieldImpact) -> list[str]:
    """Return the names of the policy fields that have any of these impacts."""
    return [field.name for field in POLICY_FIELDS if field.impact in impacts]


def validate_own_policy(definition: PolicyDefinition) -> None:
    """Raise InvalidPolicy unless a definition is valid and its id is not kept for built-in policies."""
    if definition.key.startswith(BUILTIN_PREFIX):
        raise InvalidPolicy("id", f"Ids that start with `{BUILTIN_PREFIX}` are kept for built-in policies.")
    validate_definition(definition)


def validate_definition(definition: PolicyDefinition) -> None:
    """Raise InvalidPolicy unless a definition's fields are well formed, it compiles, and its examples hold."""
    for field, message in _field_faults(definition):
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
    """Return the whole of `facts` and of `known` that an example stands for."""
    inputs: dict[str, dict[str, Any]] = {"facts": {}, "known": {}}
    types = condition_variables(kind)
    for written, value in example.items():
        variable, _, name = written.rpartition(".") if "." in written else ("facts", "", written)
        if variable not in types or name not in types[variable].__dataclass_fields__:
            raise InvalidPolicy("examples", f"This kind of tool has no fact `{storable(written[:60])}`.")
        inputs[variable][name] = value
    try:
        facts, known = (vars(msgspec.convert(inputs[variable], types[variable])) for variable in inputs)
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


def _field_faults(definition: PolicyDefinition) -> Iterator[tuple[str, str]]:
    """Yield the name of each field whose value is malformed, with the reason."""
    if definition.kind not in FACTS_BY_KIND:
        yield "kind", f"The kinds are {', '.join(FACTS_BY_KIND)}."
    if not definition.title.strip():
        yield "title", "Give it a title."
    for field in POLICY_FIELDS:
        yield from ((field.name, fault) for fault in _value_faults(field, getattr(definition, field.attribute)))


def _value_faults(field: PolicyField, value: Any) -> Iterator[str]:
    if field.format:
        items = value if isinstance(value, list) else [value]
        if len(items) > MAX_ITEMS:
            yield f"It has more than {MAX_ITEMS} items."
        for item in items:
            if not re.fullmatch(field.format.pattern, item):
                yield f"{item[:60]!r} will not do: use {field.format.description}."
    elif isinstance(value, str):
        if field.max_length and len(value) > field.max_length:
            yield f"It is longer than {field.max_length:,} characters."
        if storable(value) != value:
            yield "It holds a character that cannot be stored."
    elif isinstance(value, Examples):
        if max(len(value.match), len(value.no_match)) > MAX_ITEMS:
            yield f"It has more than {MAX_ITEMS} of one sort."
        if len(str(value)) > MAX_EXAMPLES_LENGTH:
            yield f"Together they are longer than {MAX_EXAMPLES_LENGTH:,} characters."
