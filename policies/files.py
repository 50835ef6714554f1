"""Reading and writing an organisation's policies as YAML: its own, and its adjustments of built-in ones."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import yaml

from knowledge.encodings import read_text
from policies.catalogue import builtin_policies
from policies.definitions import (
    BUILTIN_PREFIX,
    InvalidPolicy,
    PolicyAdjustment,
    PolicyDefinition,
    PolicySpec,
    validate_own_policy,
    validate_score,
)
from scanner.report import storable

#: Size of a policy file.
MAX_FILE_BYTES = 1024 * 1024


class PolicyFileEntry(NamedTuple):
    """One policy of a file, and the names of the fields that the file gives it."""

    spec: PolicySpec
    fields: set[str]


class InvalidPolicyFile(Exception):
    """A file of policies cannot be used. The message names the file and the place."""


class _StrictLoader(yaml.SafeLoader):
    """A loader that refuses what YAML would read as something other than what its writer meant."""

    def get_event(self) -> Any:
        event = super().get_event()  # type: ignore[no-untyped-call]
        # `condition: ! facts.pinned` is a tag and then `facts.pinned`: the opposite rule.
        if getattr(event, "tag", None):
            raise _fault("put quotes around a value that starts with `!`", event)
        if isinstance(event, yaml.ScalarEvent) and storable(event.value) != event.value:
            raise _fault("a character cannot be stored", event)
        return event

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise _fault(f"`{key.value[:60]}` is given twice; a line of `---` starts another policy", key)
            seen.add(key.value)
        return node


def _fault(problem: str, at: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=at.start_mark)


def read_policy_file(content: bytes, name: str) -> list[PolicyFileEntry]:
    """Parse and validate a file's policies, which stand apart by `---` or are the items of a list."""
    if len(content) > MAX_FILE_BYTES:
        raise InvalidPolicyFile(f"{name} is larger than {MAX_FILE_BYTES // 2**20} MiB.")
    entries = []
    for line, document in yaml_documents(read_text(content), name):
        try:
            entries.append(PolicyFileEntry(_parse_spec(document), set(document)))
        except (InvalidPolicy, msgspec.ValidationError) as error:
            raise InvalidPolicyFile(f"{name}, the policy at line {line}: {str(error).rstrip('.')}.") from None
    return _refusing_duplicates(entries, name)


def read_policy_folder(folder: Path) -> list[PolicySpec]:
    """Read the policies of one file, or of all YAML files in a folder.

    A folder with no policy is refused: a check that was told to use some must not pass without them.
    """
    files = sorted(folder.rglob("*")) if folder.is_dir() else [folder]
    wanted = [
        path for path in files if path == folder or (path.suffix.lower() in (".yaml", ".yml") and path.name[0] != ".")
    ]
    try:
        entries = [entry for path in wanted for entry in read_policy_file(path.read_bytes(), str(path))]
    except OSError as error:
        raise InvalidPolicyFile(f"Cannot read {error.filename}: {error.strerror}.") from None
    if not entries:
        raise InvalidPolicyFile(f"{folder} holds no policy. They are read from files that end in .yaml or .yml.")
    return [entry.spec for entry in _refusing_duplicates(entries, str(folder))]


def write_policy_file(specs: Iterable[PolicySpec]) -> str:
    """Return policies as the YAML that `read_policy_file` reads."""
    documents = [msgspec.to_builtins(spec, builtin_types=[Decimal]) for spec in specs]
    for document in (each for each in documents if each["score"] is not None):
        document["score"] = float(document["score"])
    return yaml.safe_dump_all(documents, sort_keys=False, allow_unicode=True, explicit_start=True, width=120)


def yaml_documents(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Yield each document of a YAML text, or each item of one that is a list, with its first line."""
    try:
        loader = _StrictLoader(text)
        while loader.check_node():
            top = loader.get_node()
            if top and not _is_within_bounds(top):
                raise InvalidPolicyFile(f"{name} is too large once its aliases are written out.")
            for node in top.value if isinstance(top, yaml.SequenceNode) else filter(None, [top]):
                if (document := loader.construct_document(node)) is not None:
                    yield node.start_mark.line + 1, document
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f"{name}, line {mark.line + 1}, column {mark.column + 1}" if mark else name
        raise InvalidPolicyFile(f"{place}: it is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        raise InvalidPolicyFile(f"{name} is not a YAML text that can be read.") from None


def _is_within_bounds(top: yaml.Node) -> bool:
    """Return whether a document is still small once its aliases are written out."""
    budget, pending = 2 * MAX_FILE_BYTES, [top]
    while pending and budget > 0:
        node = pending.pop()
        budget -= 1 + len(node.value)
        if isinstance(node, yaml.CollectionNode):
            pending += chain.from_iterable(node.value) if isinstance(node, yaml.MappingNode) else node.value
    return budget > 0


def _parse_spec(document: Any) -> PolicySpec:
    if (
        isinstance(document, dict)
        and str(document.get("id")).startswith(BUILTIN_PREFIX)
        and "condition" not in document
    ):
        adjustment = msgspec.convert(document, PolicyAdjustment)
        if adjustment.key not in {policy.key for policy in builtin_policies()}:
            raise InvalidPolicy("id", f"There is no built-in policy {adjustment.key!r}.")
        if adjustment.score is not None:
            validate_score(adjustment.score)
        return adjustment
    definition = msgspec.convert(document, PolicyDefinition)
    validate_own_policy(definition)
    return definition


def _refusing_duplicates(entries: list[PolicyFileEntry], name: str) -> list[PolicyFileEntry]:
    seen = set()
    for spec, _ in entries:
        if spec.key in seen:
            raise InvalidPolicyFile(f"{name} has the id {spec.key} twice.")
        seen.add(spec.key)
    return entries
