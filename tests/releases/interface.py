"""Prints all that people's scripts, bookmarks and queues can name in the installed Fleetlens, as JSON.

It runs with each release's own Python, so it imports nothing from the tests.
"""

import argparse
import json
import re
from pathlib import Path

import django
from django.urls import URLResolver, get_resolver

import console.cli
import scanner.cli


def interface():
    """By subject, the names that it offers."""
    subjects = {
        "routes": _routes(get_resolver()),
        "settings": _settings(),
        "tasks": _tasks(),
        "policies": _policies(),
        **dict(_commands(console.cli.build_parser())),
        **dict(_commands(scanner.cli.build_parser())),
        **dict(_operations()),
    }
    return {subject: sorted(set(names)) for subject, names in subjects.items()}


def _routes(resolver, prefix="/"):
    for each in resolver.url_patterns:
        route = prefix + re.sub(r"<.*?>", "{}", str(each.pattern))
        yield from _routes(each, route) if isinstance(each, URLResolver) else [route]


def _settings():
    for package in (console, scanner):
        for module in Path(package.__file__).parent.rglob("*.py"):
            yield from re.findall(r'"(FLEETLENS_[A-Z_]+|DATABASE_URL|REDIS_URL)"', module.read_text())


def _tasks():
    from console.celery import app

    app.loader.import_default_modules()
    return [name for name in app.tasks if not name.startswith("celery.")]


def _policies():
    from policies.catalogue import builtin_policies

    return [policy.key for policy in builtin_policies()]


def _commands(parser):
    names = []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from _commands(command)
        else:
            for flag in action.option_strings or [action.dest]:
                names += [flag, *(f"{flag}={choice}" for choice in action.choices or ())]
    yield parser.prog, names
    required = [action for action in parser._actions if action.required]
    yield f"{parser.prog} requires", [(action.option_strings or [action.dest])[0] for action in required]


def _operations():
    from drf_spectacular.generators import SchemaGenerator

    schema = SchemaGenerator().get_schema(public=True)
    components = schema["components"]["schemas"]
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            subject = f"{method.upper()} {re.sub(r'{.*?}', '{}', path)}"
            query = [each for each in operation.get("parameters", []) if each["in"] != "path"]
            taken = [name for each in query for name in _fields(each["schema"], f"?{each['name']}", components)]
            required = [f"?{each['name']}" for each in query if each.get("required")]
            for body in _bodies(operation.get("requestBody", {})):
                taken += _fields(body, "", components)
                required += _resolved(body, components).get("required", [])
            yield f"{subject} takes", taken
            yield f"{subject} requires", required
            successes = [answer for status, answer in operation["responses"].items() if status < "400"]
            bodies = [body for answer in successes for body in _bodies(answer)]
            yield f"{subject} gives", [name for body in bodies for name in _fields(body, "", components)]


def _bodies(message):
    return [content.get("schema", {}) for content in message.get("content", {}).values()]


def _resolved(schema, components):
    return components[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _fields(schema, name, components):
    """Each field by its path, with its type and each of its choices. The names of components are no promise."""
    schema = _resolved(schema, components)
    if name:
        types = schema.get("type", [])
        yield from [f"{name}:{each}" for each in ([types] if isinstance(types, str) else types)] or [name]
    yield from (f"{name}={choice}" for choice in schema.get("enum", []))
    for part in (*schema.get("allOf", []), *schema.get("oneOf", []), *schema.get("anyOf", [])):
        yield from _fields(part, name, components)
    for key, part in schema.get("properties", {}).items():
        yield from _fields(part, f"{name}.{key}".lstrip("."), components)
    for key, suffix in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(schema.get(key), dict):
            yield from _fields(schema[key], name + suffix, components)


if __name__ == "__main__":
    django.setup()
    print(
        "{", ",\n".join(f"{json.dumps(key)}: {json.dumps(names)}" for key, names in interface().items()), "}", sep="\n"
    )
