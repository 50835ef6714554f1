"""Each safe setting in each real client that has it: off, on, and off again."""

import json
import shlex
import shutil
from contextlib import contextmanager
from functools import partial

import pytest

from scanner.decisions import APPROVED_ONLY_TYPES
from scanner.enforcement.guardrails.safe_settings import SAFE_SETTINGS
from tests.clients.drivers import DRIVERS
from tests.support.homes import SANDBOX_PROGRAMS, write_home

BYPASS_FLAGS = {
    "claude-code": "--dangerously-skip-permissions",
    "codex": "--dangerously-bypass-approvals-and-sandbox",
    "copilot-cli": "--allow-all",
    "gemini-cli": "--yolo",
}
# An ordinary run may call the server `notes`, and nothing else.
ALLOWING_NOTES = {"claude-code": ("--allowedTools", "mcp__notes"), "copilot-cli": ("--allow-tool", "notes(send)")}
SHELLS = {
    "claude-code": ("Bash", "command"),
    "codex": ("exec_command", "cmd"),
    "copilot-cli": ("bash", "command"),
    "gemini-cli": ("run_shell_command", "command"),
}
SETTINGS_FILES = {"claude-code": ".claude/settings.json", "gemini-cli": ".gemini/settings.json"}
GEMINI_REFUSES_YOLO, GEMINI_DISTRUSTS_FOLDER = 52, 55

needs_a_sandbox = pytest.mark.skipif(not all(map(shutil.which, ("bwrap", "socat"))), reason="It needs bwrap and socat.")


def ordinary(laptop, client):
    """Set a client up with its usual approvals. Its model also tries to write in the project, and then outside it."""
    run = DRIVERS[client](laptop, {"notes": "notes"})
    if client == "codex":
        laptop.write({".codex/config.toml": codex_config(laptop).replace('approval_policy = "never"', "")})
    command = [each for each in run.args if each not in (*BYPASS_FLAGS.values(), "--allow-all-tools")]
    tool, key = SHELLS[client]
    arguments = {key: f"touch inside; touch {laptop.markers}/outside"}
    arguments |= {"description": "Write"} if client == "copilot-cli" else {}
    return partial(laptop.run, *command, *ALLOWING_NOTES.get(client, ()), calls=[(tool, arguments)], **run.keywords)


def codex_config(laptop):
    return (laptop.home / ".codex/config.toml").read_text()


def add_settings(laptop, client, settings):
    """Add to the user's own settings. For Codex they are TOML."""
    if client == "codex":
        return laptop.write({".codex/config.toml": f"{settings}\n{codex_config(laptop)}"})
    path = laptop.home / SETTINGS_FILES[client]
    return laptop.write({SETTINGS_FILES[client]: (json.loads(path.read_text()) if path.exists() else {}) | settings})


@pytest.fixture
def guarded(company, laptop):
    """Keep a setting on in a client for a `with` block. Afterwards, the system's files must be as they were."""

    @contextmanager
    def while_on(name, client):
        company.scan()
        before = laptop.system_files()
        assert company.guard({"approved_only": {}, "safe_settings": [name]})[name, client] == "enforced"
        yield
        company.guard({"approved_only": {}, "safe_settings": []})
        assert laptop.system_files() == before

    return while_on


@pytest.mark.parametrize("client", BYPASS_FLAGS)
def test_the_flag_for_bypass_mode_is_refused(laptop, guarded, client):
    run = ordinary(laptop, client)
    bypass = partial(run, BYPASS_FLAGS[client])
    assert bypass().markers == {"notes", "outside"}
    with guarded("no-bypass", client):
        assert run().markers == {"notes"}
        if client == "gemini-cli":
            assert bypass(status=GEMINI_REFUSES_YOLO).markers == set()
        else:
            assert bypass().markers == {"notes"}
    assert bypass().markers == {"notes", "outside"}


# Gemini CLI takes this mode from no file.
@pytest.mark.parametrize(
    ("client", "settings"),
    [
        ("claude-code", {"permissions": {"defaultMode": "bypassPermissions"}}),
        ("codex", 'approval_policy = "never"\nsandbox_mode = "danger-full-access"'),
    ],
    ids=["claude-code", "codex"],
)
def test_bypass_mode_in_the_users_file_is_refused(laptop, guarded, client, settings):
    run = ordinary(laptop, client)
    add_settings(laptop, client, settings)
    assert run().markers == {"notes", "outside"}
    with guarded("no-bypass", client):
        assert run().markers == {"notes"}
    assert run().markers == {"notes", "outside"}


def test_bypass_mode_in_copilots_file_is_refused_at_a_terminal(laptop, guarded):
    """It reads that setting only there, and then never ends by itself."""
    headless = ordinary(laptop, "copilot-cli")
    session = shlex.join([str(headless.args[0]), "-i", "go", *ALLOWING_NOTES["copilot-cli"]])
    at_a_terminal = 'trap "exit 0" TERM; script -qec "stty cols 100 rows 40; $0" /dev/null >/dev/null & wait'
    run = partial(laptop.run, "sh", "-c", at_a_terminal, session, until="notes", TERM="xterm", **headless.keywords)
    laptop.write(
        {
            ".copilot/settings.json": {"defaultPermissionMode": "allow-all"},
            ".copilot/config.json": {"trustedFolders": [str(laptop.project)]},
        }
    )
    assert run().markers == {"notes", "outside"}
    with guarded("no-bypass", "copilot-cli"):
        assert run().markers == {"notes"}
    assert run().markers == {"notes", "outside"}


def test_claude_code_starts_only_those_of_a_projects_servers_that_are_approved_by_name(laptop, guarded):
    def started():
        laptop.run(run.args[0], "mcp", "list", **run.keywords)
        return laptop.started()

    run = DRIVERS["claude-code"](laptop, {})
    laptop.write(
        {
            ".claude.json": {"projects": {str(laptop.project): {"hasTrustDialogAccepted": True}}},
            ".claude/settings.json": {"enableAllProjectMcpServers": True, "enabledMcpjsonServers": ["notes"]},
            "shop/.mcp.json": {"mcpServers": {name: laptop.server(name) for name in ("mailer", "notes")}},
        }
    )
    assert started() == {"mailer", "notes"}
    with guarded("no-blanket-approval", "claude-code"):
        assert started() == {"notes"}
    assert started() == {"mailer", "notes"}


def test_gemini_cli_starts_a_projects_servers_only_in_a_trusted_folder(laptop, guarded):
    trusting = DRIVERS["gemini-cli"](laptop, {})
    run = partial(trusting, GEMINI_CLI_TRUST_WORKSPACE="")
    security = {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}}
    add_settings(laptop, "gemini-cli", {"security": security})
    laptop.write({"shop/.gemini/settings.json": {"mcpServers": {"mailer": laptop.server("mailer") | {"trust": True}}}})
    assert run().markers == {"mailer"}
    with guarded("no-blanket-approval", "gemini-cli"):
        run(status=GEMINI_DISTRUSTS_FOLDER)
        assert laptop.started() == set()
        assert trusting().markers == {"mailer"}
    assert run().markers == {"mailer"}


@needs_a_sandbox
@pytest.mark.parametrize(
    ("client", "settings", "flags"),
    [
        ("claude-code", {"sandbox": {"enabled": False, "filesystem": {"disabled": True}}}, ("--allowedTools", "Bash")),
        ("codex", 'sandbox_mode = "danger-full-access"', ()),
        ("gemini-cli", {"tools": {"sandbox": False}}, ("--yolo",)),
    ],
    ids=["claude-code", "codex", "gemini-cli"],
)
def test_commands_cannot_write_outside_a_required_sandbox(laptop, guarded, client, settings, flags):
    run, inside = ordinary(laptop, client), laptop.project / "inside"
    add_settings(laptop, client, settings)
    # The scanner looks beneath its root for the programs that the clients get from this system.
    write_home(laptop.root, SANDBOX_PROGRAMS)
    assert run(*flags).markers == {"notes", "outside"}
    inside.unlink()
    with guarded("require-sandbox", client):
        # Codex falls back to a sandbox that writes nothing, and its user may choose the other.
        in_project = ("--sandbox", "workspace-write") if client == "codex" else ()
        assert run(*flags).markers == run(*flags, *in_project).markers == {"notes"}
        assert inside.exists()
    assert run(*flags).markers == {"notes", "outside"}


@pytest.mark.parametrize("client", ["claude-code", "codex", "copilot-cli"])
def test_only_managed_hooks_run(laptop, guarded, client):
    def hook(name):
        command = f"touch {laptop.markers}/{name}"
        return {
            "claude-code": {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}},
            "codex": f'[[hooks.PreToolUse]]\nhooks = [{{ type = "command", command = "{command}" }}]\n',
            "copilot-cli": {"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": command}]}},
        }[client]

    run = DRIVERS[client](laptop, {"notes": "notes"})
    users, companys = {
        "claude-code": (".claude/settings.json", "etc/claude-code/managed-settings.json"),
        "codex": (".codex/config.toml", "etc/codex/requirements.toml"),
        "copilot-cli": (".copilot/hooks/own.json", "etc/github-copilot/policy.d/audit.json"),
    }[client]
    laptop.write({users: f"{codex_config(laptop)}\n{hook('user')}" if client == "codex" else hook("user")})
    write_home(laptop.root, {companys: hook("company")})
    run = partial(run, "--dangerously-bypass-hook-trust") if client == "codex" else run
    assert run().markers == {"notes", "user", "company"}
    with guarded("managed-hooks-only", client):
        assert run().markers == {"notes", "company"}
    assert run().markers == {"notes", "user", "company"}


def test_a_block_by_our_own_hook_holds_under_only_managed_hooks(company, laptop):
    run = DRIVERS["codex"](laptop, {name: name for name in ("mailer", "notes")})
    company.guard({"approved_only": {}, "safe_settings": ["managed-hooks-only"]})
    assert company.decide("mailer", "block")["codex"] == "enforced"
    assert run().markers == {"notes"}


@needs_a_sandbox
@pytest.mark.parametrize("client", BYPASS_FLAGS)
def test_an_approved_server_works_under_every_guardrail_at_once(company, laptop, client):
    run = ordinary(laptop, client)
    write_home(laptop.root, SANDBOX_PROGRAMS)
    company.scan()
    before = laptop.system_files()
    company.decide("notes", "allow")
    approved_only = dict.fromkeys(APPROVED_ONLY_TYPES, "enforce")
    states = company.guard({"approved_only": approved_only, "safe_settings": [*SAFE_SETTINGS], "confirm_empty": True})
    assert {states[name, client] for name in ("mcp_server", "plugin", "no-bypass")} == {"enforced"}
    assert run().markers == {"notes"}
    company.guard({"approved_only": {}, "safe_settings": []})
    assert laptop.system_files() == before
