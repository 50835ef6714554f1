"""The manual's generated pages are current, and its links lead somewhere."""

import os
import re
from pathlib import Path

import pytest

from docs.generate.pages import FOLDER, PAGES, render
from policies.files import read_policy_file

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))

CODE = re.compile(r"(?ms)^```.*?^```|`[^`\n]*`")
# Inline links and images, reference definitions, and HTML attributes.
TARGET = re.compile(r"""(?m)\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)|\b(?:href|src)="([^"]+)\"""")
# A path in the manual, unless it is the end of a longer path or address.
MANUAL_PATH = re.compile(r"(?<![\w/.-])docs/[\w/.-]+\.(?:md|py|png|ya?ml|json)(?:#[\w-]+)?")
SOURCE_SUFFIXES = {"", ".css", ".html", ".js", ".md", ".ps1", ".py", ".sh", ".toml", ".txt", ".yaml", ".yml"}


def links(page):
    """List the relative links of a page, each as the file that it names and its anchor."""
    targets = ("".join(groups) for groups in TARGET.findall(CODE.sub("", page.read_text("utf-8"))))
    relative = (target.partition("#") for target in targets if not re.match(r"[a-z]+:", target))
    return [((page.parent / name).resolve() if name else page, anchor) for name, _, anchor in relative]


def anchors(page):
    """List the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8")))
    return [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]


def leads_somewhere(path, anchor):
    return path.exists() and (not anchor or anchor in anchors(path))


def source_files():
    for folder, subfolders, names in os.walk(ROOT):
        subfolders[:] = [name for name in subfolders if name == ".ci" or not re.match(r"\.|__|data$", name)]
        paths = (Path(folder, name) for name in names if not name.startswith("."))
        yield from (path for path in paths if path.suffix in SOURCE_SUFFIXES)


@pytest.mark.parametrize("name", PAGES)
def test_generated_pages_are_current(name):
    assert (FOLDER / name).read_text("utf-8") == render(name), "Run .venv/bin/python -m docs.generate"


def test_the_reference_holds_only_generated_pages():
    assert {page.name for page in FOLDER.iterdir()} == PAGES.keys()


@pytest.mark.parametrize(
    "page", [README, ROOT / "CONTRIBUTING.md", *MANUAL], ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_images_and_anchors_lead_somewhere(page):
    assert [link for link in links(page) if not leads_somewhere(*link)] == []


def test_the_readme_links_to_every_page():
    assert set(MANUAL) - {path for path, _ in links(README)} == set()


def test_every_path_of_the_manual_that_the_source_names_exists():
    named = {
        (str(file.relative_to(ROOT)), *path.partition("#")[::2])
        for file in source_files()
        for path in MANUAL_PATH.findall(file.read_text("utf-8", errors="replace"))
    }
    assert named
    assert [(file, path) for file, path, anchor in sorted(named) if not leads_somewhere(ROOT / path, anchor)] == []


def test_the_guides_policy_file_is_valid():
    [example] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/using/policies.md").read_text("utf-8"), re.DOTALL)
    assert len(read_policy_file(example.encode(), "policies.md")) == 3
