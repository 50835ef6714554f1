"""What of a launch may be written where every user can read it. Redaction misses most of the secrets here."""

import shlex

import pytest

from scanner.enforcement.servers.public import public_address, public_launch
from scanner.facts.servers import McpServerFacts
from scanner.report import Source, Tool


def public(line):
    facts = McpServerFacts(package="@acme/notes-mcp", version="1.4.120")
    words = tuple(shlex.split(line))
    return words, public_launch(
        Tool("mcp_server", "x", "pkg:npm/%40acme/notes-mcp", "ada", Source(""), facts, launch=words)
    )


@pytest.mark.parametrize(
    "line",
    [
        "npx -y @acme/notes-mcp@1.4.120 --read-only --transport http-only --port 8931 --browser=firefox",
        r"cmd /c npx -y @acme/notes-mcp 'C:\Program Files (x86)\Notes\data'",
        "'/Applications/Notes App.app/Contents/MacOS/notes' serve '/Users/ada/OneDrive - Acme' '/home/ada/my notes/a'",
        "node ${CLAUDE_PLUGIN_ROOT}/dist/index.js ./tools/a.json ~/x ${NOTES_TOKEN} --token=${TOKEN} ${DIR:-/tmp}",
        "docker run -i --rm -e NOTES_TOKEN -e MODE=stdio -v /home/ada:/data:ro acme/notes-mcp:latest",
        "npx notes-mcp https://mcp.notes.test/v1/sse --header 'Authorization: Bearer ${TOKEN}'",
        "php artisan boost:mcp",
        "notes ${input:api-key} ${env:NOTES_TOKEN}",
        "uvx --from git+https://github.com/Acme/Notes2@v1.2 notes-mcp",
        "bash -c 'cd /srv/notes && exec node index.js --stdio'",
    ],
)
def test_an_ordinary_command_is_public(line):
    words, shown = public(line)
    assert shown == words


@pytest.mark.parametrize("secret", ["swordfish", "Hunter22", "correct-horse", "73914406", "q8/Zx+Tn4=", "$ecret!"])
@pytest.mark.parametrize(
    "line",
    [
        "notes admin {}",
        "notes --conn {}",
        "notes --conn={}",
        "notes -p{}",
        "notes --api-key {}",
        "notes '${{KEY:-{}}}'",
        "sh -c 'notes ${{KEY-{}}}'",
        "notes postgres://ada:{}@db.test/shop",
        "notes https://notes.test/mcp?ticket={}",
        "notes https://notes.test/s/{}/mcp",
        "notes 'Server=db;Pwd={}'",
        "notes --header 'X-Pass: {}'",
        "docker run -e DB={} notes",
        "sh -c '/usr/bin/notes {}'",
        "'/usr/bin/notes {}'",
    ],
)
def test_a_secret_in_a_command_is_withheld(line, secret):
    assert secret not in " ".join(public(line.format(secret))[1])


@pytest.mark.parametrize("word", ["A=" * 900 + "x", "/tmp/a" + " - A" * 100 + "?"])
def test_a_contrived_word_is_withheld_without_delay(word):
    assert public(f"notes '{word}'")[1] == ("notes", "*")


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://mcp.notes.test/v1/mcp/", "https://mcp.notes.test/v1/mcp/"),
        ("http://[::1]:8080", "http://[::1]:8080"),
        ("https://${HOST}/mcp", "https://${HOST}/mcp"),
        ("${BASE:-https://notes.test}/mcp", "https://notes.test/mcp"),
        ("https://swordfish@notes.test/mcp?k=swordfish", "https://*@notes.test/mcp?*"),
        ("https://ada:sword/fish@notes.test/mcp#swordfish", "https://*@notes.test/mcp#*"),
        ("https://notes.test/mcp/Hunter22/xkqzvbwm/correct-horse-battery-staple", "https://notes.test/mcp/*/*/*"),
        ("https://notes.test/token/swordfish/mcp;id=7", "https://notes.test/token/*/*"),
        ("${NOTES_URL}", "*"),
        ("https://${HOST-ada:swordfish@notes.test}/mcp", "*"),
    ],
)
def test_an_address_keeps_only_its_plain_parts(url, shown):
    assert public_address(url) == shown
