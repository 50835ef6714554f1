import pytest

from scanner.finders.extensions.hosts import HOSTS
from scanner.report import to_json
from scanner.target import OPERATING_SYSTEMS
from tests.support.homes import SECRET

ID = "kbpdhnefocgjalmiekbpdhnefocgjalm"
ADDON_ID = "{3f2a9c1e-7b4d-4e8a-9c55-0d1e2f3a4b5c}"
PROFILE = ".config/google-chrome/Default"
FIREFOX = ".mozilla/firefox"
HELPER = {"name": "Helper", "description": "An AI sidebar", "version": "1.0", "manifest_version": 3}


def installed(folder="1.0_0", profile=PROFILE, **manifest):
    return {f"{profile}/Extensions/{ID}/{folder}/manifest.json": HELPER | manifest}


def recorded(file="Secure Preferences", **record):
    return {f"{PROFILE}/{file}": {"extensions": {"settings": {ID: {"location": 1} | record}}}}


def addons(profile=f"{FIREFOX}/a.default", **addon):
    addon = {"id": ADDON_ID, "type": "extension", "location": "app-profile", "defaultLocale": HELPER} | addon
    return {f"{profile}/extensions.json": {"addons": [addon]}}


def listed(home, files, **laptop):
    report = home.scan(files, **laptop)
    assert not report.problems
    return [tool for tool in report.tools if tool.kind == "browser_extension"]


@pytest.mark.parametrize("os", OPERATING_SYSTEMS)
def test_every_folder_of_every_browser_is_read(home, os):
    anchors = {
        "linux": (".config", ".local/share"),
        "macos": ("Library/Application Support",) * 2,
        "windows": ("AppData/Roaming", "AppData/Local"),
    }
    anchor = dict(zip(("APP", "LOCAL", "~"), (*anchors[os], ".")))
    files, expected = {}, []
    for host in (host for host in HOSTS if host.family != "jetbrains"):
        for start, _, rest in (pattern.replace("*", "x").partition("/") for pattern in host.folders(os)):
            profile = f"{anchor[start]}/{rest}/Profile 2"
            files |= installed(profile=profile) if host.family == "chromium" else addons(profile)
            expected.append(host.id)
    tools = listed(home, files, os=os)
    assert sorted(tool.clients[0] for tool in tools) == sorted(expected)
    assert {tool.identity for tool in tools} == {f"pkg:chrome-extension/{ID}", f"firefox-addon:{ADDON_ID}"}
    assert {tool.facts.id for tool in tools} == {ID, ADDON_ID}


def test_facts_and_their_evidence(home):
    files = installed(
        name="__MSG_Title__",
        default_locale="de",
        permissions=["storage", "debugger", "*://*/*"],
        content_scripts=[{"matches": ["https://*.openai.com/*", "https://*.google.com/*"]}],
        optional_permissions=["history", "cookies"],
        update_url=f"https://updates.corp.test/{SECRET}",
    )
    files[f"{PROFILE}/Extensions/{ID}/1.0_0/_locales/de/messages.json"] = '\ufeff{"title": {"message": "Chat GPT"},}'
    files |= recorded(from_webstore=False, incognito=True, active_permissions={"api": ["cookies"]})
    [tool] = listed(home, files)
    expected = {
        "manifest_version": 3,
        "recognised_by": "name",
        "borrowed_brand": "ChatGPT",
        "install_source": "file",
        "side_loaded": True,
        "update_host": "updates.corp.test",
        "all_sites": True,
        "ai_sites": ("chat.openai.com",),
        "strong_permissions": ("cookies", "debugger"),
        "incognito": True,
    }
    assert {fact: getattr(tool.facts, fact) for fact in expected} == expected
    assert all(tool.evidence[fact].line for fact in expected)
    assert SECRET not in to_json(home.scan())


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"from_webstore": False}, [("store", False, True)]),
        ({"location": 9}, [("policy", False, True)]),
        ({"location": 3}, [("external", False, True)]),
        ({"location": 5}, []),
        ({"state": 2}, []),
        ({"state": 0}, [("store", False, False)]),
        ({"disable_reasons": [1]}, [("store", False, False)]),
        ({"disable_reasons": 65536}, [("store", False, False)]),
        ({"disable_reasons": [], "state": 0}, [("store", False, True)]),
    ],
)
def test_records(home, record, expected):
    files = installed(update_url="https://edge.microsoft.com/extensionwebstorebase/v1/crx")
    stub = {f"{PROFILE}/Secure Preferences": {"extensions": {"settings": {ID: {"lastpingday": "1"}}}}}
    tools = listed(home, files | recorded("Preferences", **record) | stub)
    assert [(tool.facts.install_source, tool.facts.side_loaded, tool.enabled) for tool in tools] == expected


@pytest.mark.parametrize(("files", "version"), [({}, "1.10"), (recorded(path=f"{ID}\\1.9_0"), "1.9")])
def test_the_version_in_use_is_listed_once(home, files, version):
    [tool] = listed(home, installed("1.9_0", version="1.9") | installed("1.10_0", version="1.10") | files)
    assert (tool.facts.version, tool.source.path) == (version, f"~/{PROFILE}/Extensions/{ID}")


@pytest.mark.parametrize(("location", "source"), [(4, "unpacked"), (8, "command-line")])
def test_an_extension_loaded_from_a_folder(home, location, source):
    assert not listed(home, recorded(location=location, path="/home/ada/src/helper"))
    [tool] = listed(home, {"src/helper/manifest.json": HELPER})
    assert (tool.facts.install_source, tool.facts.side_loaded) == (source, True)


def test_a_record_alone_is_enough(home):
    assert listed(home, recorded(manifest=HELPER))[0].name == "Helper"


def test_withheld_sites_are_not_held_against_it(home):
    granted = {"explicit_host": ["https://claude.ai/*"]}
    files = recorded(withholding_permissions=True, runtime_granted_permissions=granted)
    [tool] = listed(home, installed(host_permissions=["<all_urls>"]) | files)
    assert (tool.facts.all_sites, tool.facts.ai_sites) == (False, ("claude.ai",))


def test_unread_preferences_leave_the_extension_on_and_partial(home):
    report = home.scan(installed() | {f"{PROFILE}/Preferences": "{"})
    [tool] = report.tools
    assert (tool.enabled, tool.partial) == (True, True)
    assert report.problems[0].path in tool.depends_on


@pytest.mark.parametrize("odd", [None, 7, "te\0xt", [[], {}], {"a": [1]}])
def test_values_of_any_type(home, odd):
    manifest = ("permissions", "content_scripts", "version", "manifest_version", "update_url", "default_locale")
    files = installed(name="__MSG_a__", **dict.fromkeys(manifest, odd))
    files |= recorded(**dict.fromkeys(("path", "manifest", "active_permissions", "disable_reasons"), odd))
    files |= addons(**dict.fromkeys(("userPermissions", "sourceURI", "installTelemetryInfo", "signedState"), odd))
    assert len(listed(home, files | {f"{FIREFOX}/profiles.ini": f"Path={odd}"})) == 2


AI_WORDING = (
    *("MaxAI", "Scribe.ai", "Ask Claude", "SlideGPT", "No-code AI builder", "Remove noise with AI", "Chat with Grok"),
    *("AI Background Remover", "网页AI助手", "大模型翻译", "Résumer avec l'IA", "KI-Schreibhilfe", "ИИ-помощник"),
)
OTHER_WORDING = (
    *("Open Adobe Illustrator .ai (AI) files", "Gemini exchange prices", "Claude Monet wallpapers", "Thai dictionary"),
    *("User-Agent Switcher", "Prompt before closing", "EMAIL ASSISTANT", "J'ai lu", "Accesso ai codici", "DefiLlama"),
    *("Hide AI answers", "AI Content Blocker", "Search without AI", "Grok pattern tester", "Save to IA"),
    *("Debug Google Publisher Tag (GPT)", "Custom cursor assistant"),
)


@pytest.mark.parametrize("name", AI_WORDING + OTHER_WORDING)
def test_recognition_by_wording(home, name):
    assert bool(listed(home, installed(name=name, description=""))) == (name in AI_WORDING)


@pytest.mark.parametrize(
    ("manifest", "by"),
    [
        ({"host_permissions": ["https://api.anthropic.com/*"]}, "hosts"),
        ({"content_security_policy": {"extension_pages": "connect-src http://localhost:11434"}}, "hosts"),
        ({"content_scripts": [{"matches": ["https://chatgpt.com/*"]}]}, "hosts"),
        ({"permissions": ["aiLanguageModelOriginTrial"]}, "permission"),
        ({"host_permissions": ["https://chatgpt.com/*", *(f"https://{each}.test/*" for each in "abc")]}, None),
        ({"host_permissions": ["<all_urls>", "https://*.google.com/*"]}, None),
        ({"name": "ChatGPT colours", "theme": {}}, None),
    ],
)
def test_recognition_by_reach(home, manifest, by):
    tools = listed(home, installed(description="", **manifest))
    assert [tool.facts.recognised_by for tool in tools] == ([by] if by else [])


@pytest.mark.parametrize(
    ("name", "brand"), [("Claude Pro", "Claude"), ("Folders for Claude", ""), ("Sales Copilot", "")]
)
def test_borrowed_brand(home, name, brand):
    assert listed(home, installed(name=name))[0].facts.borrowed_brand == brand


@pytest.mark.parametrize(
    ("addon", "expected"),
    [
        ({"sourceURI": "https://addons.mozilla.org/a.xpi", "signedState": 2}, [("store", False, False, True)]),
        ({"sourceURI": "file:///tmp/a.xpi", "signedState": 0}, [("file", True, True, True)]),
        ({"foreignInstall": True, "active": False}, [("external", True, False, False)]),
        ({"installTelemetryInfo": {"source": "enterprise-policy"}}, [("policy", False, False, True)]),
        ({"location": "app-builtin-addons"}, []),
        ({"type": "theme"}, []),
    ],
)
def test_firefox_addons(home, addon, expected):
    tools = listed(home, addons(**addon))
    facts = [(tool.facts.install_source, tool.facts.side_loaded, tool.facts.unsigned, tool.enabled) for tool in tools]
    assert facts == expected


def test_firefox_profiles_wherever_they_are_kept(home):
    ini = "[Profile0]\r\nPath=a.default\r\n[Profile1]\r\nIsRelative=0\r\nPath=/home/ada/work-profile\r\n"
    reach = {"permissions": ["history"], "origins": ["<all_urls>"]}
    tools = listed(home, addons() | addons("work-profile", userPermissions=reach) | {f"{FIREFOX}/profiles.ini": ini})
    assert [(tool.facts.all_sites, tool.facts.strong_permissions) for tool in tools] == [
        (False, ()),
        (True, ("history",)),
    ]
