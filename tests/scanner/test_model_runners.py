import plistlib

import pytest

from scanner.report import to_json
from tests.support.homes import SECRET, npx

INSTALLED = {".ollama/history": ""}
UNIT = "etc/systemd/system/ollama.service"


def agent(home, client, files=None, **options):
    return home.agents(files, **options)[client, None]


@pytest.mark.parametrize(
    ("text", "exposed"),
    [
        ("export OLLAMA_HOST=0.0.0.0", True),
        ('export A=1 \\\n  OLLAMA_HOST="http://0.0.0.0:11434"  # for the phone', True),
        ("OLLAMA_HOST=:11434; export OLLAMA_HOST", True),
        ('[ -n "$LAN" ] && export OLLAMA_HOST="${OLLAMA_HOST:-[::]:11434}"', True),
        ("set -gx OLLAMA_HOST 0.0.0.0", True),
        ('launchctl setenv OLLAMA_HOST "0.0.0.0"', True),
        ('$env:OLLAMA_HOST = "0.0.0.0"', True),
        ("export OLLAMA_HOST=http://gpu.corp.test:11434", False),
        ("export OLLAMA_HOST=10.0.0.0:11434", False),
        ("# export OLLAMA_HOST=0.0.0.0", False),
        ("OLLAMA_HOST=0.0.0.0", False),
        ("alias lan='OLLAMA_HOST=0.0.0.0 ollama serve'", False),
        ("echo 'export OLLAMA_HOST=0.0.0.0", False),
        ("export OLLAMA_HOST=0.0.0.0\nexport OLLAMA_HOST=127.0.0.1", False),
        ("export OLLAMA_HOST=0.0.0.0\nunset OLLAMA_HOST", False),
    ],
)
def test_a_shell_exposes_ollama_only_on_every_interface(home, text, exposed):
    assert agent(home, "ollama", INSTALLED | {".zshrc": text}).facts.listens_on_network is exposed


@pytest.mark.parametrize(
    ("origins", "expected"),
    [("*", True), ("app://notes,https://*", True), ("chrome-extension://*", False), ("https://*.corp.test", False)],
)
def test_origins(home, origins, expected):
    files = INSTALLED | {".config/environment.d/ai.conf": f'OLLAMA_ORIGINS="{origins}"'}
    assert agent(home, "ollama", files).facts.any_origin is expected


def test_a_shell_file_shows_no_runner_and_gives_nothing_else_away(home):
    files = {".bashrc": f"export EDITOR=vim\nexport PASSPHRASE=plum TOKEN={SECRET} OLLAMA_HOST=0.0.0.0"}
    assert home.agents(files) == {}
    evidence = agent(home, "ollama", INSTALLED).evidence["listens_on_network"]
    assert (evidence.path, evidence.line, evidence.excerpt) == ("~/.bashrc", 2, 'OLLAMA_HOST="0.0.0.0"')
    assert "plum" not in to_json(home.scan())


@pytest.mark.parametrize(
    ("unit", "override", "exposed"),
    [
        ("0.0.0.0", "Environment=A=1", True),
        ("127.0.0.1", 'Environment="A=1" "OLLAMA_HOST=192.168.1.5:11434"', True),
        ("0.0.0.0", "Environment=OLLAMA_HOST=localhost:11434", False),
        ("[::1]:11434", ";Environment=OLLAMA_HOST=0.0.0.0", False),
    ],
)
def test_an_override_decides_for_the_service(home, root, unit, override, exposed):
    root.write({UNIT: f"[Service]\nEnvironment=OLLAMA_HOST={unit}", f"{UNIT}.d/override.conf": override})
    files = INSTALLED | {".profile": "export OLLAMA_HOST=127.0.0.1"}
    assert agent(home, "ollama", files, root=root.path).facts.listens_on_network is exposed


@pytest.mark.parametrize(
    ("arguments", "more", "exposed"),
    [
        (["ollama", "serve"], {"EnvironmentVariables": {"OLLAMA_HOST": "192.168.1.5"}}, True),
        (["ollama", "pull", "x"], {"EnvironmentVariables": {"OLLAMA_HOST": "192.168.1.5"}}, False),
        (["/bin/launchctl", "setenv", "OLLAMA_HOST", "0.0.0.0"], {}, True),
        (["sh", "-c", "launchctl setenv A 1; launchctl setenv OLLAMA_HOST 0.0.0.0"], {}, True),
        (["launchctl", "setenv", "OLLAMA_HOST", "0.0.0.0"], {"Disabled": True}, False),
        (7, {"EnvironmentVariables": ["OLLAMA_HOST"]}, False),
    ],
)
def test_launchd(home, arguments, more, exposed):
    job = {"Library/LaunchAgents/local.ollama.plist": plistlib.dumps({"ProgramArguments": arguments, **more})}
    assert agent(home, "ollama", INSTALLED | job, os="macos").facts.listens_on_network is exposed


@pytest.mark.parametrize(("address", "on"), [("0.0.0.0", True), ("127.0.0.1", False)])
def test_lm_studio(home, address, on):
    files = {
        ".lmstudio/.internal/http-server-config.json": {"networkInterface": address, "cors": on},
        ".lmstudio/mcp.json": {"mcpServers": {"notes": npx("notes")}},
    }
    facts = agent(home, "lm-studio", files).facts
    assert (facts.agent_type, facts.listens_on_network, facts.any_origin) == ("model_runner", on, on)
    assert home.servers()["notes"].clients == ("lm-studio",)


def test_jan_ships_servers_that_are_off(home):
    servers = {"off": npx("a", active=False), "on": npx("b", active=True)}
    found = home.servers({".local/share/Jan/data/mcp_config.json": {"mcpServers": servers}})
    assert {name: tool.enabled for name, tool in found.items()} == {"off": False, "on": True}


def test_autonomous_agents(home):
    files = {
        ".hermes/config.yaml": "approvals:\n  mode: off\nmcp_servers:\n  a:\n    command: a\n",
        ".nanobot/config.json": {"providers": {"x": {"apiKey": SECRET}}, "tools": {"mcpServers": {"b": npx("b")}}},
        ".zeroclaw/config.toml": '[gateway]\nhost = "0.0.0.0"\n[[mcp.servers]]\nname = "c"\ncommand = "c"\n',
    }
    assert set(home.servers(files)) == {"a", "b", "c"}
    assert agent(home, "hermes").facts.approval_off
    assert agent(home, "nanobot").facts.plaintext_secret
    assert agent(home, "zeroclaw").facts.listens_on_network
