"""A file that breaks, or a folder that closes, must not pass for a tool's removal, nor invent one."""

import io
import os
import shutil
import tempfile
import zipfile
from pathlib import Path

import pytest

from scanner.scanning.scan import scan
from scanner.target import ScanTarget
from tests.support.every_kind import EVERY_KIND
from tests.support.homes import npx, write_home

SERVERS = {"mcpServers": {"s": npx("a")}}


def _jar():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as jar:
        jar.writestr("META-INF/plugin.xml", "<idea-plugin><id>a.b</id><name>AI Chat</name></idea-plugin>")
    return content.getvalue()


# With tools that are found only through another file.
FILES = EVERY_KIND | {
    ".mozilla/firefox/profiles.ini": "[Profile0]\nPath=/home/ada/ffp\n",
    "ffp/extensions.json": {"addons": [{"id": "a@b", "type": "extension", "defaultLocale": {"name": "ChatGPT bar"}}]},
    ".local/share/JetBrains/IdeaIC2025.1/ai/lib/ai.jar": _jar(),
    ".vscode/extensions/extensions.json": [{"relativeLocation": "acme.pair-1.4.0"}],
    ".vscode/extensions/saoudrizwan.claude-dev-3.0.0/package.json": {"name": "claude-dev", "publisher": "saoudrizwan"},
    ".npm-global/lib/node_modules/@github/copilot/package.json": {"version": "1.0.0"},
    ".bun/install/global/package.json": {"dependencies": {"opencode-ai": "1"}},
    ".bun/install/global/node_modules/opencode-ai/package.json": {"version": "1.0.0"},
    ".local/bin/vllm": "x",
    ".codex/config.toml": EVERY_KIND[".codex/config.toml"] + '[plugins."p@m"]\nenabled=true\n',
    ".codex/plugins/cache/m/p/1.0/.codex-plugin/plugin.json": {"name": "p", "skills": "./x"},
    ".codex/plugins/cache/m/p/1.0/x/k/SKILL.md": "hi",
    ".codex/plugins/cache/m/p/1.0/.mcp.json": SERVERS,
    ".cursor/plugins/local/q/.cursor-plugin/plugin.json": {"name": "qq", **SERVERS},
    ".gemini/extensions/g/gemini-extension.json": {"name": "g", **SERVERS},
    ".gemini/extensions/l/.gemini-extension-install.json": {"type": "link", "source": "/home/ada/src/l"},
    "src/l/gemini-extension.json": {"name": "l", **SERVERS},
    ".config/Claude/Claude Extensions/e/manifest.json": {"name": "e", "server": {"entry_point": "a.js"}},
    ".kiro/powers/installed.json": {"installedPowers": [{"name": "k"}]},
    ".kiro/powers/installed/k/mcp.json": SERVERS,
    ".lmstudio/settings.json": {"downloadsFolder": "/home/ada/mm"},
    "mm/a/b/m.gguf": b"GGUF",
    ".cache/gpt4all/m.gguf": b"GGUF",
    "jan/models/j/model.gguf": b"GGUF",
    ".config/Code/User/workspaceStorage/1/workspace.json": {"folder": "file:///home/ada/a/b/c/d/e/f"},
    "a/b/c/d/e/f/.mcp.json": SERVERS,
    "a/b/c/d/e/f/CLAUDE.md": "x",
    "a/b/c/d/e/f/.claude/skills/z/SKILL.md": "x",
    "a/b/c/d/e/f/.agents/plugins/w/plugin.json": {"name": "w"},
    "a/b/c/d/e/f/.claude/skills/pl/.claude-plugin/plugin.json": {"name": "pl", **SERVERS},
    "kept/skills/linked/SKILL.md": "x",
    "shop/.cursor/hooks.json": {"hooks": {"stop": [{"command": "x"}]}},
    "shop/.cursor/rules/a.mdc": "x",
    "shop/.clinerules/hooks/TaskStart": "#!/bin/sh",
    "shop/.claude/settings.json": {"permissions": {"defaultMode": "acceptEdits"}},
    ".claude/plugins/cache/acme/review/1.0.0/hooks/hooks.json": {
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x"}]}]}
    },
    ".config/google-chrome/P2/Preferences": {
        "extensions": {"settings": {"b" * 32: {"location": 4, "path": "/home/ada/ext"}}}
    },
    "ext/manifest.json": {"name": "__MSG_n__", "default_locale": "en"},
    "ext/_locales/en/messages.json": {"n": {"message": "ChatGPT bar"}},
}

FOLDERS = sorted({str(folder) for name in FILES for folder in Path(name).parents if len(folder.parts) in (1, 5)})
PARSED = [name for name, content in FILES.items() if isinstance(content, (dict, list))]


@pytest.fixture(scope="module")
def whole():
    """The home and its tools. Not under pytest's folder, which only its own user may enter."""
    home = write_home(Path(tempfile.mkdtemp()).resolve(), FILES | {".claude/skills/linked": Path("kept/skills/linked")})
    home.chmod(0o755)
    report = scan(ScanTarget(home, "linux", "ada"))
    assert report.problems == ()
    yield home, report.tools
    shutil.rmtree(home)


def place_of(tool):
    return tool.kind, tool.project, tool.identity if tool.kind == "agent" else (tool.source.path, tool.entry)


def taken_as_removed(tools, report):
    """By the server's rule."""

    def hides(problem, tool):
        within = any(f"{path}/".startswith(f"{problem.path}/") for path in (tool.source.path, *tool.depends_on))
        return within and problem.entry in (None, tool.name)

    still_there = {(place_of(tool), tool.identity) for tool in report.tools}
    gone = (tool for tool in tools if (place_of(tool), tool.identity) not in still_there)
    return [tool.identity for tool in gone if not any(hides(problem, tool) for problem in report.problems)]


@pytest.mark.parametrize(
    ("name", "damage"), [*((name, "pipe") for name in FILES), *((name, "cut short") for name in PARSED)]
)
def test_a_broken_file_removes_nothing(whole, name, damage):
    home, tools = whole
    path = home / name
    content = path.read_bytes()
    path.unlink()
    try:
        os.mkfifo(path) if damage == "pipe" else path.write_bytes(content[:-2])
        report = scan(ScanTarget(home, "linux", "ada"))
    finally:
        path.unlink()
        path.write_bytes(content)
    assert taken_as_removed(tools, report) == []
    assert "scanner_fault" not in [problem.code for problem in report.problems]


@pytest.mark.parametrize("name", FOLDERS)
def test_a_closed_folder_removes_nothing_and_invents_nothing(whole, name):
    home, tools = whole
    user = os.geteuid()
    (home / name).chmod(0)
    try:
        os.seteuid(user or 61001)  # nothing is closed to root
        report = scan(ScanTarget(home, "linux", "ada"))
    finally:
        os.seteuid(user)
        (home / name).chmod(0o755)
    assert taken_as_removed(tools, report) == []
    assert set(map(place_of, report.tools)) <= set(map(place_of, tools))
    hooks = [tool for tool in report.tools if "audit.sh" in tool.identity]
    assert all(hook.facts.sends_credentials or hook.partial for hook in hooks)


def test_an_agent_whose_version_cannot_be_read_is_partial(home):
    manifest = ".npm-global/lib/node_modules/@anthropic-ai/claude-code/package.json"
    assert home.agents({".claude.json": {}, manifest: '{"version": '})["claude-code", None].partial
