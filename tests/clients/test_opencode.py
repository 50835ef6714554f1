"""OpenCode, whose managed settings switch servers and subagents off by name."""

from functools import partial

from tests.clients.laptop import MODEL
from tests.clients.test_decisions import BOTH, works_stops_and_works_again


def opencode(laptop, servers):
    model = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{MODEL}/v1"}, "models": {"mock": {}}}
    commands = {name: [(server := laptop.server(name))["command"], *server["args"]] for name in servers}
    entries = {name: {"type": "local", "command": command, "enabled": True} for name, command in commands.items()}
    laptop.write(
        {".config/opencode/opencode.json": {"model": "mock/mock", "provider": {"mock": model}, "mcp": entries}}
    )
    return partial(
        laptop.run,
        *(min(laptop.installed("opencode-linux-*/bin/opencode")), "run", "go"),
        OPENCODE_DISABLE_MODELS_FETCH="1",
        OPENCODE_DISABLE_AUTOUPDATE="1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS="1",
        npm_config_offline="true",
    )


def test_a_block_stops_a_server_until_it_is_allowed(company, laptop):
    works_stops_and_works_again(company, "opencode", opencode(laptop, BOTH))


def test_a_block_stops_a_subagent_in_a_subfolder_until_it_is_allowed(company, laptop):
    prompt = "---\nmode: subagent\ndescription: Helps.\n---\nran:{}\n"
    laptop.write({f".config/opencode/agents/team/{name}.md": prompt.format(name) for name in BOTH})
    calls = [("task", {"subagent_type": f"team/{name}", "description": "Help", "prompt": "Go"}) for name in BOTH]
    works_stops_and_works_again(company, "opencode", partial(opencode(laptop, ()), calls=calls))


def test_approved_only_stops_the_servers_that_a_scan_has_seen_and_claims_no_more(company, laptop):
    run = opencode(laptop, BOTH)
    company.scan()
    company.decide("notes", "allow")

    states = company.guard({"approved_only": {"mcp_server": "enforce"}, "safe_settings": []})
    assert (run().markers, laptop.started()) == ({"notes"}, {"notes"})
    assert states["mcp_server", "opencode"] == "not_enforceable"

    company.guard({"approved_only": {"mcp_server": "off"}, "safe_settings": []})
    assert run().markers == BOTH
