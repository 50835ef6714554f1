import hashlib
import plistlib
from pathlib import Path

import pytest

from scanner.clients import CLIENTS
from tests.support.homes import desktop, npx

CODEX = "node_modules/@openai/codex/package.json"
OLLAMA = "pkg:golang/github.com/ollama/ollama"


def found(laptop, files=None, **options):
    report = laptop.scan(files, **options)
    assert report.problems == ()
    return {tool.clients[0]: (tool.facts.version, tool.facts.package) for tool in report.tools if tool.kind == "agent"}


def bundle(path, identifier, version="1.2.3", fmt=plistlib.FMT_XML, **more):
    info = {"CFBundleIdentifier": identifier, "CFBundleShortVersionString": version, **more}
    return {f"{path}.app/Contents/Info.plist": plistlib.dumps(info, fmt=fmt)}


def entry(name, command, more=""):
    return f"[Desktop Entry]\nName={name}\nExec={command}\n{more}\n[Desktop Action new]\nName=New window\n"


def test_there_are_agents_of_all_six_types():
    types = {client.agent_type for client in CLIENTS}
    assert types == {"coding", "desktop", "saas", "browser", "autonomous", "model_runner"}


@pytest.mark.parametrize(
    ("os", "prefix"),
    [
        ("linux", ".npm-global/lib"),
        ("linux", ".nvm/versions/node/v22.1.0/lib"),
        ("linux", ".volta/tools/image/packages/@openai/codex/lib"),
        ("linux", ".local/share/mise/installs/npm-openai-codex/0.38.0/lib"),
        ("macos", "Library/Application Support/fnm/node-versions/v22.1.0/installation/lib"),
        ("windows", "AppData/Roaming/npm"),
        ("windows", "AppData/Local/nvs/node/22.1.0/x64"),
        ("linux", ".linuxbrew/lib"),
        ("linux", ".nix-profile/lib"),
        ("linux", ".any-prefix/lib"),
        ("linux", ".local/share/npm/lib"),
        ("linux", ".config/nvm/versions/node/v22.1.0/lib"),
        ("linux", ".local/share/rtx/installs/node/22.1.0/lib"),
        ("linux", ".proto/tools/node/globals/lib"),
        ("linux", ".anyenv/envs/nodenv/versions/22.1.0/lib"),
        ("linux", ".version-fox/cache/nodejs/v-22.1.0/nodejs-22.1.0/lib"),
        ("macos", ".nodebrew/node/v22.1.0/lib"),
        ("macos", "miniforge3/envs/agents/lib"),
    ],
)
def test_a_global_npm_package(home, os, prefix):
    files = {f"{prefix}/{CODEX}": {"version": "0.38.0"}}
    assert found(home, files, os=os) == {"codex": ("0.38.0", "pkg:npm/%40openai/codex")}


@pytest.mark.parametrize(
    "project", [".bun/install/global", ".local/share/pnpm/global/5", ".local/share/pnpm/global/v11/a"]
)
def test_a_global_project_installs_only_what_it_asks_for(home, project):
    files = {f"{project}/{CODEX}": {"version": "0.38.0"}, f"{project}/package.json": {"dependencies": {"other": "1"}}}
    assert found(home, files) == {}
    assert "codex" in found(home, {f"{project}/package.json": {"dependencies": {"@openai/codex": "1"}}})


@pytest.mark.parametrize(
    "folder", ["shop", ".npm/_npx/0123", ".npm-global/lib/node_modules/other", "shop/lib", ".cache/node/lib"]
)
def test_a_dependency_or_a_cached_copy_is_no_installation(home, folder):
    assert found(home, {f"{folder}/{CODEX}": {"version": "0.38.0"}}) == {}


@pytest.mark.parametrize(
    ("os", "packages"),
    [
        ("linux", ".local/share/uv/tools/open-webui/lib/python3.12/site-packages"),
        ("macos", ".local/pipx/venvs/open-webui/lib/python3.12/site-packages"),
        ("windows", "AppData/Roaming/uv/tools/open-webui/Lib/site-packages"),
        ("linux", ".local/lib/python3.12/site-packages"),
        ("linux", ".pyenv/versions/3.12.4/lib/python3.12/site-packages"),
        ("linux", ".local/share/mise/installs/pipx-open-webui/0.6.34/open-webui/lib/python3.12/site-packages"),
        ("windows", "miniconda3/Lib/site-packages"),
    ],
)
def test_a_python_tool(home, os, packages):
    files = {f"{packages}/open_webui-0.6.34.dist-info/METADATA": ""}
    assert found(home, files, os=os) == {"open-webui": ("0.6.34", "pkg:pypi/open-webui")}


def test_a_virtual_environment_or_a_clients_plugins_are_no_installation(home):
    files = {".venv/lib/python3.12/site-packages/vllm-0.6.0.dist-info/METADATA": "", ".venv/pyvenv.cfg": ""}
    files |= {f".config/editor/{CODEX}": {"version": "0.38.0"}, ".config/editor/package.json": {}}
    assert found(home, files) == found(home, os="windows") == {}


def test_the_newest_command_line_copy_comes_before_an_extension(home):
    extension = {".vscode/extensions/openai.chatgpt-0.4.11-linux-x64/package.json": {}}
    assert found(home, extension)["codex"] == ("0.4.11", "pkg:vscode-extension/openai/chatgpt")
    versions = enumerate(["0.9.0", "0.10.0", "0.10.0-alpha.2", ["odd"]])
    files = {f".nvm/versions/node/v{node}/lib/{CODEX}": {"version": version} for node, version in versions}
    assert found(home, files)["codex"] == ("0.10.0", "pkg:npm/%40openai/codex")


def test_a_removed_extension_carries_nothing(home):
    name = "openai.chatgpt-0.4.11"
    files = {f".vscode/extensions/{name}/package.json": {}, ".vscode/extensions/.obsolete": {name: True}}
    assert "codex" not in found(home, files)


def test_the_command_tells_which_kept_version_is_in_use(home):
    kept = {f".local/share/claude/versions/{version}": b"" for version in ("2.0.9", "2.0.70")}
    assert found(home, kept)["claude-code"] == ("2.0.70", "pkg:npm/%40anthropic-ai/claude-code")
    assert found(home, {".local/bin/claude": Path(".local/share/claude/versions/2.0.9")})["claude-code"][0] == "2.0.9"


@pytest.mark.parametrize(
    ("keg", "expected"),
    [
        ("Cellar/ollama/0.1.33_1", ("0.1.33", OLLAMA)),
        ("Caskroom/ollama-app/0.5.1,77", ("0.5.1", OLLAMA)),
        ("Cellar/node/22.1.0", ("", "")),
    ],
)
def test_homebrew_is_read_only_with_a_root(home, root, keg, expected):
    root.write({f"opt/homebrew/{keg}/ollama": b"", "opt/homebrew/bin/ollama": Path(f"opt/homebrew/{keg}/ollama")})
    assert found(home, os="macos") == {}
    assert found(home, os="macos", root=root.path) == {"ollama": expected}


def test_a_link_out_of_the_home_shows_presence_and_a_link_to_nothing_does_not(home, root):
    root.write({"codex/package.json": {"version": "1.0.0"}})
    links = {
        ".local/bin/ollama": root.path / "ollama",
        ".npm-global/lib/node_modules/@openai/codex": root.path / "codex",
        ".local/bin/claude": Path("gone"),
    }
    assert found(home, links) == {"ollama": ("", ""), "codex": ("", "")}


def test_macos_bundles_are_told_by_their_id(home, root):
    root.write(
        bundle("Applications/ChatGPT", "com.openai.codex", "26.1")
        | bundle("Applications/ChatGPT Classic", "com.openai.chat", fmt=plistlib.FMT_BINARY)
        | bundle("Applications/Gemini", "com.example.duplicates")
        | bundle("Applications/Dia", "company.thebrowser.dia")
        | bundle("Applications/Ollama", "com.electron.ollama")
    )
    web_apps = bundle(
        "Applications/Chrome Apps.localized/Claude",
        "com.google.Chrome.app.x",
        CrAppModeShortcutURL="https://claude.ai/",
    ) | bundle("Applications/Helper", "com.apple.Safari.WebApp.1", Manifest={"start_url": "https://manus.im/app"})
    assert found(home, web_apps, os="macos", root=root.path) == {
        "codex": ("26.1", ""),
        "chatgpt": ("1.2.3", ""),
        "dia": ("1.2.3", ""),
        "ollama": ("1.2.3", OLLAMA),
        "claude-web": ("", ""),
        "manus": ("", ""),
    }


def test_a_damaged_bundle_is_listed_with_a_problem(home):
    report = home.scan({"Applications/Ollama.app/Contents/Info.plist": b"bplist00\xff"}, os="macos")
    assert ([tool.name for tool in report.tools], [each.code for each in report.problems]) == (
        ["Ollama"],
        ["invalid_syntax"],
    )


def test_windows(home, root):
    root.write({"Program Files/Dia/bin/dia.exe": b"", "Program Files/Perplexity/Comet/Application/comet.exe": b""})
    files = {
        "AppData/Local/Programs/cursor/resources/app/package.json": {"version": "2.1.0"},
        "AppData/Local/Programs/Microsoft VS Code/0123456789/resources/app/package.json": {"version": "1.109.0"},
        "AppData/Local/Packages/OpenAI.ChatGPT-Desktop_2p2nqsd0c76g0/Settings/x": b"",
        "AppData/Local/Packages/www.perplexity.ai-1A2B3C4D_abc/Settings/x": b"",
        "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Chrome Apps/Google Gemini.lnk": b"",
        "scoop/shims/ollama.exe": b"",
        "scoop/shims/ollama.shim": r'path = "C:\Users\ada\scoop\apps\ollama-full\current\ollama.exe"',
        "scoop/apps/ollama-full/current/manifest.json": {"version": "0.9.0"},
    }
    versions = {key: version for key, (version, _) in found(home, files, os="windows", root=root.path).items()}
    unversioned = dict.fromkeys(("chatgpt", "comet", "gemini-web", "perplexity-web"), "")
    assert versions == {"cursor": "2.1.0", "vscode": "1.109.0", "ollama": "0.9.0", **unversioned}


def test_linux(home, root):
    root.write(
        {
            "usr/share/applications/code.desktop": entry("Visual Studio Code", "/usr/share/code/code %F"),
            "usr/share/code/resources/app/package.json": {"version": "1.99.0"},
            "usr/share/applications/org.gnome.Dia.desktop": entry("Dia", "dia"),
            "snap/ollama/current/meta/snap.yaml": "name: ollama\nversion: v0.9.0\n",
            "var/lib/flatpak/app/ai.jan.Jan/current/active/files/share/metainfo/ai.jan.Jan.metainfo.xml": (
                '<?xml version="1.0"?><releases><release date="2026-01-01" version="0.7.5"/></releases>'
            ),
        }
    )
    files = {
        ".local/share/applications/chrome-abc-Default.desktop": entry("Claude", "google-chrome --app-id=abc"),
        ".local/share/applications/ChatGPT.desktop": entry("Chat", 'chromium --app="https://chatgpt.com/"'),
        ".local/share/applications/appimagekit_1.desktop": entry("Cursor", "x", "X-AppImage-Version=2.0.1"),
        ".local/share/applications/msty.desktop": entry("Msty", "msty", "Hidden=true"),
        "Applications/LM-Studio-0.3.9-6-x64.AppImage": b"",
    }
    versions = {key: version for key, (version, _) in found(home, files, root=root.path).items()}
    assert versions == {
        "vscode": "1.99.0",
        "ollama": "0.9.0",
        "jan": "0.7.5",
        "cursor": "2.0.1",
        "lm-studio": "0.3.9",
        "claude-web": "",
        "chatgpt-web": "",
    }


def in_npx_cache(request, package, version):
    digest = hashlib.sha512(request.encode()).hexdigest()[:16]
    return {f".npm/_npx/{digest}/node_modules/{package}/package.json": {"version": version}}


def in_uv_cache(name, *distributions):
    packages = f".cache/uv/archive-v0/{name}/lib/python3.12/site-packages"
    files = {f"{packages}/{each}.dist-info/METADATA": requires for each, requires in distributions}
    return files | {f".cache/uv/environments-v2/python/{name}": Path(f".cache/uv/archive-v0/{name}")}


CACHES = {
    ".npm/_npx/a9bef924e4cb6cdb/node_modules/semver/package.json": {"version": "7.8.6"},  # as npx named it
    **in_npx_cache("@acme/notes@latest", "@acme/notes", "2.0.0"),
    **in_npx_cache("@acme/notes@^1", "@acme/notes", "1.4.0"),
    **in_npx_cache("other", "mail", "3.0.0"),
    ".bun/install/cache/.bunx-501/@acme/files@latest/node_modules/@acme/files/package.json": {"version": "0.2.0"},
    **in_uv_cache("a", ("acme_git-1.9.0", "")),
    **in_uv_cache("b", ("acme_git-1.10.0", "Requires-Dist: mcp>=1"), ("mcp-1.2.0", "")),
    **in_uv_cache("c", ("acme_git-2.0.0", ""), ("suite-1.0", "Name: suite\nRequires-Dist: Acme.Git[all]>=2")),
    ".cache/uv/archive-v0/d/Lib/site-packages/clock-0.5.dist-info/METADATA": "",
    ".cache/uv/environments-v2/python/d": "archive-v0/d",
}


@pytest.mark.parametrize(
    ("command", "version"),
    [
        ("npx semver", "7.8.6"),
        ("npx @acme/notes@latest", "2.0.0"),
        ("npx @acme/notes@^1", "1.4.0"),
        ("npx @acme/notes", ""),
        ("npx mail", ""),
        ("bunx @acme/files", "0.2.0"),
        ("uvx acme-git", "1.10.0"),
        ("uvx --from acme-git<1.10 git", ""),
        ("uvx mcp", ""),
        ("uvx clock@latest", "0.5"),
    ],
)
def test_a_floating_launch_has_the_version_that_was_cached_for_it(home, command, version):
    home.write(CACHES)
    assert home.server(command.split()).facts.cached_version == version


def test_a_package_name_steers_no_path(home):
    files = in_npx_cache("@../x", "y", "1.0.0") | in_npx_cache("@../x", "@../x", "1.0.0") | desktop(it=npx("@../x"))
    assert home.servers(files)["it"].facts.cached_version == ""
