"""Which secrets get a fingerprint, and that one secret gets the same wherever it is written."""

import base64
import json
from urllib.parse import quote

import pytest

from scanner.fingerprints import fingerprint
from scanner.fingerprints.secrets import random_secret
from tests.support.homes import SECRET, desktop, npx, scan_home

KEY = "the organisation's key"


def held(folder, files, key=KEY):
    report = scan_home(folder, files, fingerprint_key=key)
    return {tool["name"]: tool["credentials"] for tool in report["tools"] if tool["credentials"]}, json.dumps(report)


def basic(login):
    return f"Basic {base64.b64encode(login.encode()).decode()}"


def everywhere(token):
    address, escaped = "https://mcp.corp.test/mcp", quote(token, safe="")
    return {
        "variable": npx("a", env={"API_TOKEN": token}),
        "default": npx("a", env={"API_TOKEN": f"${{API_TOKEN:-{token}}}"}),
        "json": npx("a", env={"HEADERS": json.dumps({"Authorization": f"Bearer {token}"})}),
        "bearer": {"url": address, "headers": {"Authorization": f"Bearer {token}"}},
        "basic": {"url": address, "headers": {"Authorization": basic(f"ann:{token}")}},
        "option": {"command": "serve", "args": ["--api-key", token]},
        "assigned": {"command": f"serve --token={token} --stdio"},
        "bridge": {"command": "npx", "args": ["mcp-remote", address, "--header", f"Authorization: Bearer {token}"]},
        "container": {"command": "docker", "args": ["run", "-e", f"API_TOKEN={token}", "image"]},
        "script": {"command": "sh", "args": ["-c", f"API_TOKEN='{token}' npx a"]},
        "query": {"url": f"{address}?api_key={escaped}&team=a"},
        "login": {"command": "serve", "args": [f"postgresql://ann:{escaped}@db.corp.test/shop"]},
    }


@pytest.mark.parametrize(
    "token",
    [
        SECRET,
        "9f3c7be14a60d2f85c1e7a93b04d6e28",
        "Zk8/qW3+vN7xR2mB9tLc4HdJ6sYp1GfK0aXe5UoQ",
        "glpat-Zk8qW3vN7xR2mB9tLc4H.01.1x",
    ],
)
def test_a_secret_has_one_fingerprint_wherever_it_stands(tmp_path, token):
    servers = everywhere(token)
    settings = {"env": {"GATEWAY_TOKEN": token}}
    found, sent = held(tmp_path, desktop(**servers) | {".claude/settings.json": settings})
    fingerprints = {name: [each["fingerprint"] for each in credentials] for name, credentials in found.items()}
    assert fingerprints == {name: [fingerprint(token, KEY)] for name in (*servers, "Claude Code")}
    assert token[-12:] not in sent


@pytest.mark.parametrize(
    "token", ["glpat-Zk8qW3vN7xR2mB9tLc4H.01.1x", "xoxb-8237461928374-9182736455019-ZkqWvnxRmbtLchdJsyp1Gfka"]
)
def test_a_token_in_a_text_has_the_same_fingerprint(tmp_path, token):
    found, _ = held(tmp_path, {".claude/CLAUDE.md": f"Sign in with `{token}`."})
    assert [each["fingerprint"] for each in found["CLAUDE.md"]] == [fingerprint(token, KEY)]


def test_a_fingerprint_says_where_it_is_and_depends_on_the_key(tmp_path):
    files = desktop(forge=npx("a", env={"FORGE_TOKEN": SECRET}))
    (one,), (other,) = (held(tmp_path, files, key)[0]["forge"] for key in (KEY, "another"))
    assert (one["kind"], one["name"], one["path"], one["line"]) == (
        "github",
        "FORGE_TOKEN",
        f"~/{next(iter(files))}",
        10,
    )
    assert one["fingerprint"] != other["fingerprint"]
    assert held(tmp_path, files, "")[0] == {}


@pytest.mark.parametrize(
    "guessable",
    [
        *(
            "hunter2",
            "Tr0ub4dor&3",
            "Summer-Holiday-Lisbon-2024!",
            "C0rr3ctH0rs3B4tt3ryS74pl3",
            "sk-OurTeamGatewayKey2024",
        ),
        *("1qaz2wsx3edc4rfv!QAZ@WSX", "0123456789abcdef0123456789abcdef", "aB3$" * 8),
        *("ghp_" + "x" * 36, "ghp_your_token_goes_right_here", "123e4567-e89b-12d3-a456-426614174000"),
        *(basic("administrator:letmein2024"), "Zk8qW3vN7xR2mB9tLc4HdJ6s:letmein", "${Zk8qW3vN7xR2mB9tLc4HdJ6s}"),
    ],
)
def test_what_could_be_guessed_gets_none(guessable):
    assert random_secret(guessable) is None


def test_a_private_key_is_the_same_however_its_lines_end():
    lines = [
        "-----BEGIN PRIVATE KEY-----",
        *["Zk8/qW3+vN7xR2mB9tLc4HdJ6sYp1GfK0aXe5UoQ"] * 4,
        "-----END PRIVATE KEY-----",
    ]
    assert {random_secret(end.join(lines)) for end in ("\n", "\r\n", "\\n")} == {("".join(lines[1:-1]), "private_key")}
