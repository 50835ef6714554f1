"""The list of generated pages. Importing it needs Django to be set up."""

from collections.abc import Callable, Iterable

from docs.generate import inventory, laptops, routes, server, weights
from docs.generate.comments import ROOT

FOLDER = ROOT / "docs/reference"
PAGES: dict[str, Callable[[], Iterable[str]]] = {
    **inventory.PAGES,
    **laptops.PAGES,
    **server.PAGES,
    **routes.PAGES,
    **weights.PAGES,
}

_NOTICE = "<!-- Generated from the source by `python -m docs.generate`. Do not edit. -->"


def render(name: str) -> str:
    """Return the text of the page with this file name."""
    return "\n".join([_NOTICE, "", *PAGES[name]()]).rstrip() + "\n"


def write_pages() -> None:
    for name in PAGES:
        (FOLDER / name).write_text(render(name), "utf-8")
