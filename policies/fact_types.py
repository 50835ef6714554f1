"""The scanner's facts as protobuf messages, which is how CEL learns their names and types."""

from dataclasses import fields
from functools import cache
from typing import Any, get_type_hints

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.message import Message

from knowledge.known import Known
from scanner.facts import FACTS_BY_KIND

POOL = descriptor_pool.Default()

_FIELD_TYPES = {
    bool: ("yes or no", Field.TYPE_BOOL, Field.LABEL_OPTIONAL),
    bool | None: ("yes, no or null", Field.TYPE_BOOL, Field.LABEL_OPTIONAL),
    int: ("number", Field.TYPE_INT64, Field.LABEL_OPTIONAL),
    str: ("text", Field.TYPE_STRING, Field.LABEL_OPTIONAL),
    str | None: ("text or null", Field.TYPE_STRING, Field.LABEL_OPTIONAL),
    tuple[str, ...]: ("list", Field.TYPE_STRING, Field.LABEL_REPEATED),
}
_hints = cache(get_type_hints)


def type_name(facts_type: type, name: str) -> str:
    """Return a fact's type in the manual's words, such as "yes or no"."""
    return _FIELD_TYPES[_hints(facts_type)[name]][0]


def condition_variables(kind: str) -> dict[str, Any]:
    """Return the variables that a condition on this kind of tool can read, each with its dataclass."""
    return {"facts": FACTS_BY_KIND[kind], "known": Known}


def list_fact_names(kind: str) -> set[str]:
    """Return the names of the fields of `facts` and `known` that are lists."""
    return {
        name for each in condition_variables(kind).values() for name in _hints(each) if type_name(each, name) == "list"
    }


@cache
def message_type(facts_type: type) -> type[Message]:
    """Return the protobuf message class that mirrors a dataclass of facts."""
    # Under proto2 a field knows whether it was set, so `has(facts.pinned)` tells null from false.
    file = FileDescriptorProto(name=f"fleetlens/{facts_type.__name__}.proto", package="fleetlens", syntax="proto2")
    message = file.message_type.add(name=facts_type.__name__)
    for number, (name, hint) in enumerate(_hints(facts_type).items(), start=1):
        _, field_type, label = _FIELD_TYPES[hint]
        message.field.add(name=name, number=number, type=field_type, label=label)
    POOL.Add(file)
    descriptor = POOL.FindMessageTypeByName(f"fleetlens.{message.name}")
    return message_factory.GetMessageClass(descriptor)


@cache
def fact_revisions(kind: str) -> dict[str, int]:
    """Return the revision that a report must have for a condition to read each fact. Any will do if it refines."""
    return {
        fact.name: 1 if fact.metadata["refines"] else fact.metadata["since"] for fact in fields(FACTS_BY_KIND[kind])
    }
