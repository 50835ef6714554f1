"""The reference page that lists the API's routes, with who may call each."""

from collections.abc import Iterator
from typing import Any

from django.urls import resolve
from drf_spectacular.generators import SchemaGenerator

from docs.generate.markdown import table
from tenants.models import Token

_PREFIX = "/api/v1"


def _routes() -> Iterator[str]:
    yield "# API routes\n"
    yield f"Routes are under `{_PREFIX}`, and a higher role can do all that a lower one can. Every list also has a"
    yield "[CSV export](../integrating/api.md#exports). Your server describes each field at `/api/v1/docs`.\n"
    paths = SchemaGenerator().get_schema(public=True)["paths"]  # type: ignore[no-untyped-call]
    rows = (
        (f"`{method.upper()} {path.removeprefix(_PREFIX)}`", _caller(method, path), _summary(operation))
        for path, operations in paths.items()
        for method, operation in operations.items()
        if not path.endswith(".csv")
    )
    yield from table(("Route", "Needs", "Description"), rows)


def _caller(method: str, path: str) -> str:
    """Name the least role, or the kind of token, that may call a route."""
    view: Any = resolve(path.format(id=1, name="no-bypass")).func
    if view.cls.token_kind != Token.Kind.API:
        return f"{view.cls.token_kind.label.lower()} token"
    return str(view.cls.role_to_read if method == "get" else view.cls.role_to_write)


def _summary(operation: dict[str, Any]) -> str:
    return " ".join(operation["description"].split()).removesuffix(" For admins.")


PAGES = {"routes.md": _routes}
