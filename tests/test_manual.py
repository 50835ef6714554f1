import re

import pytest

from docs.generate import FOLDER, pages
from policies.files import read_policy_file


@pytest.mark.parametrize(("name", "text"), pages().items(), ids=pages())
def test_generated_pages_are_current(name, text):
    assert (FOLDER / name).read_text() == text, "Run .venv/bin/python docs/generate.py"


def test_the_guides_policy_file_is_valid():
    [example] = re.findall(r"```yaml\n(.*?)```", (FOLDER / "policies.md").read_text(), re.DOTALL)
    assert len(read_policy_file(example.encode(), "policies.md")) == 3


def test_links_between_pages_lead_somewhere():
    for page in [*FOLDER.glob("*.md"), FOLDER.parent / "README.md"]:
        for name, anchor in re.findall(r"\]\(([\w/.-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {name}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
                assert anchor in [re.sub(r"[^\w-]", "", each.lower().replace(" ", "-")) for each in headings], page.name
