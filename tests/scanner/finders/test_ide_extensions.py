import io
import zipfile

import pytest

from scanner.finders.extensions import jetbrains as jars

VSCODE = ".vscode/extensions"
IDEA = ".local/share/JetBrains/IntelliJIdea2025.2"
HELPER = {"displayName": "Helper", "description": "An AI pair programmer"}
A_TOOL = {"languageModelTools": [{"name": "look_up"}]}


def extension(version="1.0.0", folder=VSCODE, **manifest):
    manifest = {"name": "Helper", "publisher": "Acme", "version": version, "main": "main.js", **manifest}
    return {f"{folder}/acme.helper-{version}/package.json": manifest}


def record(version, source="gallery"):
    return {"relativeLocation": f"acme.helper-{version}", "metadata": {"source": source}}


def listed(home, files, **laptop):
    report = home.scan(files, **laptop)
    assert not report.problems
    return [tool for tool in report.tools if tool.kind == "ide_extension"]


def jar(content, name="META-INF/plugin.xml", compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        archive.writestr("samples/META-INF/plugin.xml", "<broken")
        archive.writestr(name, content)
    return buffer.getvalue()


def descriptor(name="Helper", description="<![CDATA[<p>Chat with an <b>LLM</b></p>]]>", version="2.1", more=""):
    return (
        f"<idea-plugin><id>test.acme.Helper</id><name>{name}</name><version>{version}</version><vendor>Acme</vendor>"
        f"<description>{description}</description>{more}</idea-plugin>"
    )


def test_facts_of_a_side_loaded_extension(home):
    files = extension(
        displayName="%title%",
        activationEvents=["onStartupFinished"],
        capabilities={"untrustedWorkspaces": {"supported": True}},
        contributes=A_TOOL | {"mcpServerDefinitionProviders": [{"id": "acme"}]},
    ) | {
        f"{VSCODE}/acme.helper-1.0.0/package.nls.json": {"title": {"message": "Claude Helper"}},
        f"{VSCODE}/extensions.json": [record("1.0.0", "vsix")],
    }
    [tool] = listed(home, files)
    assert (tool.name, tool.identity, tool.clients) == (
        "Claude Helper",
        "pkg:vscode-extension/acme/helper",
        ("vscode",),
    )
    raised = {"side_loaded", "provides_tools", "provides_mcp_servers", "starts_at_launch", "runs_untrusted"}
    assert {fact for fact, value in vars(tool.facts).items() if value is True} == raised
    assert all(tool.evidence[fact].line for fact in (*raised, "borrowed_brand", "recognised_by"))
    assert (tool.facts.id, tool.facts.install_source, tool.facts.borrowed_brand) == ("acme.helper", "vsix", "Claude")


def test_forks_share_an_identity_but_not_a_marketplace(home):
    tools = listed(home, extension(**HELPER) | extension(folder=".cursor/extensions", **HELPER))
    assert len({tool.identity for tool in tools}) == 1
    assert {tool.clients: tool.facts.marketplace for tool in tools} == {
        ("vscode",): "visual-studio",
        ("cursor",): "open-vsx",
    }


def test_a_vendor_does_not_borrow_its_own_brand(home):
    [tool] = listed(home, extension(publisher="Anthropic", name="claude-code", displayName="Claude Code"))
    assert (tool.facts.recognised_by, tool.facts.borrowed_brand) == ("id", "")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, [("1.10.0", True)]),
        ({f"{VSCODE}/.obsolete": {"acme.helper-1.10.0": True}}, [("1.9.0", True)]),
        ({f"{VSCODE}/.obsolete": {"acme.helper-1.10.0": True, "acme.helper-1.9.0": True}}, []),
        ({f"{VSCODE}/extensions.json": [record("1.9.0")]}, [("1.9.0", True)]),
        ({f"{VSCODE}/extensions.json": []}, [("1.10.0", False)]),
        (
            {f"{VSCODE}/extensions.json": [], ".config/Code/User/profiles/7/extensions.json": [record("1.9.0")]},
            [("1.9.0", True)],
        ),
    ],
)
def test_the_installed_version_is_listed_once(home, files, expected):
    tools = listed(home, extension("1.9.0", **HELPER) | extension("1.10.0", **HELPER) | files)
    assert [(tool.facts.version, tool.enabled) for tool in tools] == expected
    assert {tool.source.path for tool in tools} <= {f"~/{VSCODE}"}


def test_an_extension_installed_from_a_folder(home):
    entry = {"location": {"path": "/c:/Users/ada/src/acme.helper-1.0.0"}, "metadata": {"source": "resource"}}
    [tool] = listed(home, extension(folder="src", **HELPER) | {f"{VSCODE}/extensions.json": [entry]}, os="windows")
    assert (tool.facts.install_source, tool.facts.side_loaded) == ("folder", True)


@pytest.mark.parametrize(
    ("manifest", "by"),
    [
        ({"keywords": ["ai", "tests"]}, "keywords"),
        ({"contributes": A_TOOL}, "contribution"),
        ({"contributes": {"languageModelChatProviders": [{}], "languages": [{}]}}, "contribution"),
        ({"categories": ["AI"]}, "category"),
        ({"dependencies": {"openai": "^5"}}, "dependency"),
        (
            {"contributes": {"configuration": {"properties": {"url": {"default": "http://localhost:11434"}}}}},
            "settings",
        ),
        ({"categories": ["Chat"], "description": "Talk to your team"}, None),
        ({"categories": ["AI", "Linters"], "contributes": A_TOOL}, None),
        ({"contributes": A_TOOL | {"debuggers": [{}]}, "description": "Debug Lua. Works with Copilot."}, None),
        ({"contributes": A_TOOL | {"commands": [{}] * 50}, "keywords": ["git", "blame", "log", "diff", "ai"]}, None),
        ({"displayName": "Claude Dark", "categories": ["Themes"], "contributes": {"themes": [{}]}}, None),
        ({"displayName": "AI Pack", "main": None, "extensionPack": ["acme.other"]}, None),
        ({"description": "Preview gemtext", "keywords": ["gemini"]}, None),
    ],
)
def test_recognition(home, manifest, by):
    assert [tool.facts.recognised_by for tool in listed(home, extension(**manifest))] == ([by] if by else [])


@pytest.mark.parametrize("odd", [None, 7, "text", [[], {}], {"a": [1]}])
def test_values_of_any_type(home, odd):
    keys = ("publisher", "description", "keywords", "categories", "contributes", "capabilities", "activationEvents")
    files = extension(displayName="AI Helper", **dict.fromkeys(keys, odd))
    assert len(listed(home, files | {f"{VSCODE}/extensions.json": [odd, {"location": odd, "metadata": odd}]})) == 1


def test_an_unread_list_leaves_the_extension_on_and_partial(home):
    report = home.scan(extension(**HELPER) | {f"{VSCODE}/extensions.json": "[{"})
    [tool] = [tool for tool in report.tools if tool.kind == "ide_extension"]
    assert (tool.enabled, tool.partial) == (True, True)
    assert report.problems[0].path in tool.depends_on


@pytest.mark.parametrize(
    ("os", "plugins", "settings", "client"),
    [
        ("linux", IDEA, ".config/JetBrains/IntelliJIdea2025.2", "jetbrains"),
        ("macos", "{}/plugins", "Library/Application Support/Google/AndroidStudio2025.1.3", "android-studio"),
        ("windows", "{}/plugins", "AppData/Roaming/JetBrains/PyCharm2025.2", "jetbrains"),
    ],
)
def test_jetbrains_layouts(home, os, plugins, settings, client):
    library = f"{plugins.format(settings)}/helper/lib"
    files = {
        f"{library}/a.jar": jar(descriptor("Library", "Parses dates")),
        f"{library}/helper.jar": jar("", "Main.class"),
        f"{library}/helper-2.1.jar": jar(descriptor(more="<extensions><postStartupActivity/></extensions>")),
        f"{settings}/disabled_plugins.txt": "other\r\ntest.acme.Helper\r\n",
    }
    [tool] = listed(home, files, os=os)
    assert (tool.identity, tool.clients, tool.enabled) == ("jetbrains-plugin:test.acme.Helper", (client,), False)
    assert (tool.facts.version, tool.facts.publisher, tool.facts.starts_at_launch) == ("2.1", "Acme", True)


def test_only_ai_plugins_of_the_newest_ide_are_listed(home):
    files = {
        f"{IDEA}/helper.jar": jar(descriptor("Hélper&nbsp;").encode("utf-16"), compression=zipfile.ZIP_STORED),
        f"{IDEA}/brackets.jar": jar(descriptor("Brackets", "Colours brackets. " * 30 + "Now with AI.")),
        ".local/share/JetBrains/IntelliJIdea2024.3/helper.jar": jar(descriptor(version="1.0")),
    }
    assert [(tool.name, tool.facts.version) for tool in listed(home, files)] == [("Hélper", "2.1")]


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (lambda: b"not a jar", "invalid_syntax"),
        (lambda: jar(descriptor())[40:], "invalid_syntax"),
        (lambda: jar("<idea-plugin>"), "invalid_syntax"),
        (lambda: jar('<!DOCTYPE a [<!ENTITY b "AI">]>' + descriptor("&b;")), "invalid_syntax"),
        (lambda: jar(" " * (jars.MAX_MEMBER_BYTES + 1)), "too_large"),
    ],
)
def test_a_bad_jar_is_a_problem(home, content, code):
    report = home.scan({f"{IDEA}/helper.jar": content()})
    assert [(problem.code, problem.path) for problem in report.problems] == [(code, f"~/{IDEA}/helper.jar")]
    assert not [tool for tool in report.tools if tool.kind == "ide_extension"]
