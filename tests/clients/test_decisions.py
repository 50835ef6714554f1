"""`mailer` is decided on. `notes` is the control: a client that rejects its managed settings may stop every tool."""

import pytest

from tests.clients.company import REASON
from tests.clients.drivers import DRIVERS, install_plugins

BOTH = {"mailer", "notes"}
TOOLS = {name: name for name in BOTH}
STARTING_ALIKE = {"my-mailer__eu": "longer", "my": "shorter"}
SPELT_ALIKE = {"my_mailer": "twin"}
# A Codex without a terminal runs the hook, but prints no warning.
SHOW_WARNINGS = ("claude-code", "gemini-cli")

SKILL = "---\nname: {0}\ndescription: Helps.\n---\nran:{0}\n"
CONTENT = {
    ("claude-code", "skill"): (".claude/skills/{}/SKILL.md", lambda name: ("Skill", {"skill": name})),
    ("claude-code", "subagent"): (
        ".claude/agents/{}.md",
        lambda name: ("Agent", {"subagent_type": name, "description": "Help", "prompt": "Go"}),
    ),
    ("gemini-cli", "skill"): (".gemini/skills/{}/SKILL.md", lambda name: ("activate_skill", {"name": name})),
    ("gemini-cli", "subagent"): (
        ".gemini/agents/{}.md",
        lambda name: ("invoke_agent", {"agent_name": name, "prompt": "Go"}),
    ),
}


def works_stops_and_works_again(company, client, run, name="mailer", markers=BOTH):
    assert run().markers == markers
    company.scan()

    states = company.decide(name, "block")
    assert run().markers == markers - {"mailer"}
    assert states[client] == "enforced"

    states = company.decide(name, "allow")
    assert run().markers == markers
    assert states.get(client) != "enforced"


@pytest.mark.parametrize("client", DRIVERS)
def test_a_block_stops_a_server_or_extension_until_it_is_allowed(company, laptop, client):
    works_stops_and_works_again(company, client, DRIVERS[client](laptop, TOOLS))


@pytest.mark.parametrize(("client", "kind"), CONTENT)
def test_a_block_stops_a_skill_or_subagent_until_it_is_allowed(company, laptop, client, kind):
    path, call = CONTENT[client, kind]
    laptop.write({path.format(name): SKILL.format(name) for name in BOTH})
    run = DRIVERS[client](laptop, {})
    works_stops_and_works_again(company, client, lambda: run(calls=[call(name) for name in sorted(BOTH)]))


@pytest.mark.parametrize("name", ["mailer", "mailer-server"])
@pytest.mark.parametrize("client", ["claude-code", "copilot-cli"])
def test_a_block_stops_a_plugin_or_its_server_until_it_is_allowed(company, laptop, client, name):
    run = DRIVERS[client](laptop, {})
    install_plugins(laptop, run, BOTH)
    works_stops_and_works_again(company, client, run, name)


@pytest.mark.parametrize(
    ("client", "others"),
    [
        ("gemini-cli", STARTING_ALIKE | SPELT_ALIKE),
        ("copilot-cli", STARTING_ALIKE | SPELT_ALIKE),
        ("codex", STARTING_ALIKE),
        pytest.param("codex", SPELT_ALIKE, marks=pytest.mark.xfail(reason="Reported as not enforceable.", strict=True)),
    ],
)
def test_a_block_spares_servers_that_are_named_alike(company, laptop, client, others):
    servers = {"my-mailer": "mailer", **others}
    works_stops_and_works_again(company, client, DRIVERS[client](laptop, servers), "my-mailer", set(servers.values()))


@pytest.mark.parametrize("client", [*SHOW_WARNINGS, "codex"])
def test_a_warning_lets_the_call_run(company, laptop, console, client):
    run = DRIVERS[client](laptop, TOOLS)
    company.scan()
    assert company.decide("mailer", "warn")[client] == "enforced"
    markers, output = run()
    assert markers == BOTH
    if client in SHOW_WARNINGS:
        assert REASON in output
        assert console.url in output
