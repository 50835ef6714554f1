"""A client is one row, and each row is complete."""

import pytest

from scanner.clients import CLIENTS
from scanner.enforcement import clients, hook
from scanner.enforcement.additions import list_item
from scanner.enforcement.apply import unenforce
from scanner.enforcement.clients import ENFORCED_CLIENTS
from scanner.enforcement.row import HOOK_KEYS, ON_THE_DENY_LIST, Block, EnforcedClient, in_system_folders
from scanner.enforcement.support import support
from scanner.finders.extensions.hosts import HOSTS
from scanner.target import OPERATING_SYSTEMS
from tests.scanner.enforcement.laptops import MAILER
from tests.support.homes import npx

every_row = pytest.mark.parametrize("row", ENFORCED_CLIENTS, ids=lambda row: row.id)


def test_a_new_row_is_supported_applied_verified_and_withdrawn(laptop, monkeypatch):
    home = {".kiro/settings/mcp.json": {"mcpServers": {"mailer": npx("mailer-mcp")}}}
    assert laptop.check_in(MAILER, home=home) == {"kiro": "not_enforceable"}

    made_up = EnforcedClient(
        "kiro",
        file=in_system_folders(("made-up", "MadeUp", "ProgramData/MadeUp"), "policy.json"),
        blocks={"mcp_server": Block(ON_THE_DENY_LIST, lambda name: [list_item("servers.denied", name)])},
    )
    monkeypatch.setattr(clients, "ENFORCED_CLIENTS", (*ENFORCED_CLIENTS, made_up))
    assert support("mcp_server", "kiro", "macos", "block") == (True, ON_THE_DENY_LIST)
    assert laptop.check_in(MAILER) == {"kiro": "enforced"}
    assert laptop.read("etc/made-up/policy.json") == {"servers": {"denied": ["mailer"]}}
    unenforce(laptop.target)
    assert laptop.disk() == {}


@every_row
def test_a_row_is_of_a_client_that_the_scanner_finds(row):
    assert row.id in {each.id for each in (*CLIENTS, *HOSTS)}


@every_row
def test_a_row_has_a_file_wherever_it_blocks(row):
    for tool_type in row.blocks:
        is_extension = tool_type.endswith("_extension")
        assert set(row.file_owner(tool_type).file) >= set(["linux"] if is_extension else OPERATING_SYSTEMS)
        assert row.extension_id or not is_extension


@every_row
def test_a_row_that_relies_on_the_hook_registers_it_and_is_understood_by_it(row):
    hooked = {*row.hook.warns, *(tool_type for tool_type, block in row.blocks.items() if not block.additions)}
    keys = {addition.keys[0] for addition in row.hook.registration("the-hook")}
    assert (bool(keys), keys - set(HOOK_KEYS)) == (bool(hooked), set())
    understood = {tool_type for (client, _), (tool_type, _) in hook._RUNNERS.items() if client == row.id}
    assert hooked <= {"mcp_server", *understood}
