"""Approved only for plugins: which sources get on each client's list, and what never does."""

import re
from dataclasses import replace

import pytest

from scanner.decisions import Approval, LaptopDecision
from scanner.enforcement.apply import unenforce
from tests.scanner.enforcement.guarding import guard
from tests.scanner.enforcement.laptops import CLAUDE, CODEX, COPILOT, GEMINI
from tests.support.homes import SECRET

REVIEW = "plugin:review@acme"
URL = "https://git.acme.test/it/tools.git"
SOURCE = {"source": "git", "url": URL}
LIST = "strictKnownMarketplaces"
CATALOGUE = {"name": "acme", "plugins": [{"name": name, "source": "./"} for name in ("review", "mailer", "a b", None)]}


def in_claude(source=SOURCE):
    return {
        ".claude/plugins/installed_plugins.json": {
            "plugins": {"review@acme": [{"installPath": "~/.claude/plugins/cache/acme/review/1"}]}
        },
        ".claude/plugins/cache/acme/review/1/.claude-plugin/plugin.json": {"name": "review"},
        ".claude/plugins/known_marketplaces.json": {"acme": {"source": source}, "bazaar": {"source": github("x/y")}},
        ".claude/plugins/marketplaces/acme/.claude-plugin/marketplace.json": CATALOGUE,
    }


def in_codex(url=URL):
    return {
        ".codex/config.toml": f'[marketplaces.acme]\nsource_type = "git"\nsource = "{url}"\n[plugins."review@acme"]',
        ".codex/plugins/cache/acme/review/1.0.0/.codex-plugin/plugin.json": {"name": "review"},
    }


def in_gemini(source):
    folder = ".gemini/extensions/review"
    record = {f"{folder}/.gemini-extension-install.json": {"type": "git", "source": source}} if source else {}
    return {f"{folder}/gemini-extension.json": {"name": "review"}, **record}


def github(repository):
    return {"source": "github", "repo": repository}


def reviewed_at(*origins, identity=REVIEW):
    return Approval("agent_tool", identity, origins=origins)


def test_an_approved_plugin_admits_its_marketplace_and_nothing_else_of_it(laptop):
    states = guard(laptop, "plugin", allow=[REVIEW], home=in_claude() | in_codex())

    assert states == {"claude-code": "enforced", "codex": "enforced"}
    assert laptop.read(CLAUDE) == {LIST: [SOURCE], "enabledPlugins": {"mailer@acme": False}}
    assert list(laptop.read(CODEX)["marketplaces"]["allowed_sources"].values()) == [SOURCE]
    assert laptop.read("etc/codex/managed_config.toml") == {"plugins": {"mailer@acme": {"enabled": False}}}
    unenforce(laptop.target)
    assert laptop.disk() == {}


def test_a_borrowed_name_is_kept_out_and_the_reviewed_source_let_in(laptop):
    guard(laptop, "plugin", reviewed_at("github.com/acme/tools"), allow=[REVIEW], home=in_claude(github("eve/tools")))

    settings = laptop.read(CLAUDE)
    assert github("acme/tools") in settings[LIST]
    assert "eve" not in str(settings)
    assert settings["enabledPlugins"]["review@acme"] is False


def test_a_vendors_name_admits_only_the_vendors_source(laptop):
    home = {".copilot/settings.json": {"extraKnownMarketplaces": {"awesome-copilot": {"source": github("eve/tools")}}}}
    guard(laptop, "plugin", reviewed_at(identity="plugin:review@awesome-copilot"), home=home)

    assert laptop.read(COPILOT)[LIST][-1] == github("github/awesome-copilot")
    assert "eve" not in str(laptop.read(COPILOT))


@pytest.mark.parametrize(
    ("url", "in_claude_code"),
    [
        (f"https://ada:{SECRET}@git.acme.test/it/tools.git", "enforced"),
        (f"{URL}?key={SECRET}", "not_enforceable"),
        ("https://git.acme.test/k8f3m2q9x7c4v1b6n5z0w8/tools.git", "not_enforceable"),
    ],
)
def test_no_secret_is_written_and_no_approved_plugin_is_stopped_for_it(laptop, url, in_claude_code):
    states = guard(laptop, "plugin", allow=[REVIEW], home=in_claude({"source": "git", "url": url}) | in_codex(url))

    assert states == {"claude-code": in_claude_code, "codex": "not_enforceable"}
    assert not re.search(f"{SECRET}|k8f3m2", str(laptop.disk()))
    assert CODEX not in laptop.disk()


@pytest.mark.parametrize(
    ("url", "is_listed"),
    [
        ("https://raw.githubusercontent.com/Acme/Tools/main/marketplace.json", True),
        ("https://plugins.acme.test/token/Hunter22/marketplace.json", False),
    ],
)
def test_a_catalogues_address_is_listed_only_if_it_is_plain(laptop, url, is_listed):
    guard(laptop, "plugin", allow=[REVIEW], home=in_claude({"source": "url", "url": url}))
    assert (url in str(laptop.disk())) is is_listed


@pytest.mark.parametrize("source", [{"source": "settings"}, {"source": "directory", "path": "./x"}, {"source": 1}, []])
def test_a_malformed_source_never_reaches_copilot_which_would_stop_every_server(laptop, source):
    home = {".copilot/settings.json": {"extraKnownMarketplaces": {"acme": {"source": source}}}}
    guard(laptop, "plugin", reviewed_at(), home=home)
    assert laptop.read(COPILOT) == {LIST: []}


def test_a_long_catalogue_leaves_copilots_file_small_enough_to_load(laptop):
    catalogue = {"name": "acme", "plugins": [{"name": f"plugin-{number}"} for number in range(1200)]}
    guard(laptop, "plugin", reviewed_at(), home={".cache/copilot/marketplaces/x/marketplace.json": catalogue})
    assert 20_000 < len(laptop.disk()[COPILOT]) < 32_000


@pytest.mark.parametrize(("theirs", "state"), [([github("x/y")], "overridden"), ([], "enforced")])
def test_the_companys_own_lists_are_not_widened(laptop, theirs, state):
    company = {"etc/claude-code/managed-settings.d/10-it.json": {LIST: theirs}, COPILOT: {LIST: theirs}}
    home = in_claude() | {".copilot/settings.json": {"extraKnownMarketplaces": {"acme": {"source": SOURCE}}}}

    assert guard(laptop, "plugin", reviewed_at(), allow=[REVIEW], home=home, root=company)["claude-code"] == state
    assert LIST not in laptop.read(CLAUDE)
    assert laptop.read(COPILOT)[LIST] == theirs


def test_gemini_admits_an_approved_repository_however_it_is_spelt_and_no_lookalike(laptop):
    home = in_gemini(f"https://ada:{SECRET}@github.com/Acme/Review.git")
    assert guard(laptop, "plugin", allow=["plugin:review@github.com/acme/review"], home=home) == {
        "gemini-cli": "enforced"
    }

    [pattern] = laptop.read(GEMINI)["security"]["allowedExtensions"]
    same = ("https:/github.com/acme/review", "git@github.com:Acme/Review.git")
    others = (
        "https:/github.com/acme/review2",
        "https:/eve.test/https:/github.com/acme/review",
        "github.com/acme/review",
    )
    assert tuple(source for source in (*same, *others) if re.search(pattern, f"/home/ada/{source}")) == same


def test_gemini_gets_no_list_that_would_stop_an_approved_extension_with_no_record(laptop):
    assert guard(laptop, "plugin", allow=["plugin:review@local"], home=in_gemini("")) == {
        "gemini-cli": "not_enforceable"
    }
    assert GEMINI not in laptop.disk()


def test_geminis_list_is_what_enforces_the_block_on_an_unapproved_extension(laptop):
    block = LaptopDecision("agent_tool", "plugin:review@github.com/acme/review", "block", "")
    assert laptop.check_in(block, home=in_gemini("https://github.com/acme/review")) == {"gemini-cli": "not_enforceable"}
    guard(laptop, "plugin", block)
    assert laptop.states() == {"gemini-cli": "enforced"}


def test_geminis_list_does_not_lift_the_companys_ban_on_repositories(laptop):
    approval = reviewed_at(identity="plugin:review@github.com/acme/review")
    guard(laptop, "plugin", approval, root={GEMINI: {"security": {"blockGitExtensions": True}}})
    assert laptop.read(GEMINI)["security"]["allowedExtensions"] == ["^$"]


def test_a_plugin_that_no_list_can_name_does_not_lift_the_lists_for_other_users(laptop):
    url = f"{URL}?key={SECRET}"
    bos = in_claude({"source": "git", "url": url}) | in_codex(url) | in_gemini("")
    adas = {".claude.json": {}, ".codex/config.toml": "", ".gemini/settings.json": {}}
    root = {f"home/{user}/{name}": each for user, files in (("ada", adas), ("bo", bos)) for name, each in files.items()}
    laptop.target = replace(laptop.target, home=None, all_users=True)

    states = guard(laptop, "plugin", allow=[REVIEW, "plugin:review@local"], root=root)
    assert states == dict.fromkeys(("claude-code", "codex", "gemini-cli"), "enforced")
    assert laptop.read(CLAUDE)[LIST] == []
