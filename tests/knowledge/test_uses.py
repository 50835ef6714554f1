import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.queries import package_uses
from tests.support.homes import desktop, scan_home


def uses(folder, files, kind="mcp_server"):
    [tool] = [each for each in scan_home(folder, files)["tools"] if each["kind"] == kind]
    return sorted((use.package, use.version) for use in package_uses(tool["identity"], tool["facts"]))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["uvx", "--with", "Extra_Lib==1.2", "notes"], [("pypi/extra-lib", "1.2"), ("pypi/notes", "")]),
        (["uvx --with extra notes==2.0"], [("pypi/extra", ""), ("pypi/notes", "2.0")]),
        (["uvx", "--with=a[x,y]>=1, <3,b==2", "notes"], [("pypi/a", ""), ("pypi/b", "2"), ("pypi/notes", "")]),
        (["uv", "tool", "run", "-w", "a", "-wb", "notes"], [("pypi/a", ""), ("pypi/b", ""), ("pypi/notes", "")]),
        (["uv", "run", "--with", "mcp[cli]", "--with", "a", "mcp", "run", "s.py"], [("pypi/a", ""), ("pypi/mcp", "")]),
        (["uv", "run", "--with", "a==1; python_version < '3.13'", "server.py"], [("pypi/a", "1")]),
        (["uv", "run", "--with", "./own", "--with-requirements", "all.txt", "server.py"], []),
        (["uv", "run", "server.py", "--with", "its-own-option"], []),
        (["fastmcp", "run", "server.py", "--with", "a"], [("pypi/a", "")]),
        (["npx", "-y", "-p", "a@1.0.0", "-p", "@b/c@2.0.0", "a"], [("npm/@b/c", "2.0.0"), ("npm/a", "1.0.0")]),
        (["cmd", "/c", "npx", "--package=a", "--package=b@^2", "a"], [("npm/a", ""), ("npm/b", "")]),
        (["bash", "-c", "cd '/my work' && uvx --with a notes"], [("pypi/a", ""), ("pypi/notes", "")]),
        (["C:\\Program Files\\uv\\uvx.exe", "--with", "a", "notes"], [("pypi/a", ""), ("pypi/notes", "")]),
    ],
)
def test_a_server_uses_every_package_that_its_command_names(tmp_path, words, expected):
    assert uses(tmp_path, desktop(server={"command": words[0], "args": words[1:]})) == expected


def test_so_does_a_hook(tmp_path):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "date; uvx --with a==1.0 chime"}]}]}
    found = uses(tmp_path, {".claude/settings.json": {"hooks": hooks}}, "agent_tool")
    assert found == [("pypi/a", "1.0"), ("pypi/chime", "")]


WORDS = ["uvx", "uv", "run", "npx", "-p", "--with", "-w", "sh", "-c", "docker", "env", "--", "a@1", "a==", "[", "'", ""]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=8), min_size=1, max_size=8))
def test_any_command_that_a_laptop_reports_can_be_read(words):
    for facts in ({"transport": "stdio", "command": words[0], "args": words[1:]}, {"command": " ".join(words)}):
        assert all("/" in use.package for use in package_uses("program:a", facts))
