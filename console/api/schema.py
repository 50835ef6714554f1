"""What the OpenAPI schema cannot learn from serializers: the token, the error shape and the scanner's report."""

import json
from dataclasses import fields
from typing import Any

import msgspec
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers

from scanner.decisions import EnforcementReport, LaptopDecisions
from scanner.facts import FACTS_BY_KIND
from scanner.report import CachedToolList, Dependencies, Report, Tool, sent_fields

_PREFIX = "Scanner"
_REFERENCE = f"#/components/schemas/{_PREFIX}{{name}}"
# Component names are part of the API, so these keep the names under which they were first published.
_PUBLISHED_NAMES = {
    "LaptopDecisions": "Orders",
    "LaptopDecision": "Order",
    "InstallationRef": "Entry",
    "ScanCoverage": "Coverage",
    "EnforcementReport": "Proofs",
    "EnforcementResult": "Proof",
}

FACTS_SCHEMA = {"anyOf": [{"$ref": _REFERENCE.format(name=facts.__name__)} for facts in FACTS_BY_KIND.values()]}


def scanner_schema(name: str) -> dict[str, str]:
    return {"$ref": _REFERENCE.format(name=name)}


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "console.api.authentication.BearerToken"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class ErrorDetailSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        messages_by_field = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
        return {"code": serializers.CharField(), "message": serializers.CharField(), "fields": messages_by_field}


class ErrorSerializer(serializers.Serializer[Any]):
    error = ErrorDetailSerializer()


class SchemaWithErrors(AutoSchema):
    """Adds the API's error responses to every operation."""

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            error = self.resolve_serializer(ErrorSerializer, "response").ref
            operation["responses"]["4XX"] = {
                "description": "Refused; the message names the cause.",
                "content": {"application/json": {"schema": error}},
            }
            operation["responses"]["414"] = {
                "description": "The address is over 4 KB, and the web server refused it.",
                "content": {"text/html": {"schema": {"type": "string"}}},
            }
        return operation


def add_report_types(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Add the scanner's own types to the schema's components."""
    records = [Report, LaptopDecisions, EnforcementReport, *FACTS_BY_KIND.values()]
    types = msgspec.json.schema_components(records, ref_template=_REFERENCE)[1]
    types = _with_published_names(types)
    types["Tool"]["properties"]["facts"] = FACTS_SCHEMA
    for record in (Tool, Dependencies, CachedToolList):
        for local in {*fields(record)}.difference(sent_fields(record)):
            del types[record.__name__]["properties"][local.name]
    for facts in FACTS_BY_KIND.values():
        for fact in fields(facts):
            types[facts.__name__]["properties"][fact.name]["description"] = fact.metadata["meaning"]
    result["components"]["schemas"] |= {_PREFIX + name: schema for name, schema in types.items()}
    return result


def _with_published_names(types: dict[str, Any]) -> dict[str, Any]:
    text = json.dumps(types)
    for name, published in _PUBLISHED_NAMES.items():
        for form in ("{name}", _REFERENCE):
            text = text.replace(f'"{form.format(name=name)}"', f'"{form.format(name=published)}"')
    return dict(json.loads(text))
