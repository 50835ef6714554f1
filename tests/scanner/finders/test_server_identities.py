import shlex

import pytest

COMMIT = "3f9a1c7e5b2d4860a1b2c3d4e5f60718293a4b5c"
NOTES = "pkg:npm/%40acme/notes"

IDENTITIES = {
    NOTES: [
        "npx -y @acme/notes",
        "npx --yes @acme/notes@1.2.3 --verbose",
        "/opt/homebrew/bin/npx --registry https://npm.corp.test @acme/notes@latest",
        "npx --read-only @acme/notes",
        "npx --region eu @acme/notes",
        "npx -p @acme/notes notes-server",
        "npx --package=@acme/notes@2 -- notes-server",
        "npx -p node@20 -p @acme/notes notes",
        "npx short@npm:@acme/notes@1.0.0",
        "npm exec --yes -- @acme/notes",
        "pnpm --silent dlx @acme/notes",
        "yarn dlx @acme/notes",
        "bunx --bun @acme/notes",
        "bun x @acme/notes",
        "deno run -A npm:@acme/notes@1.2.3/cli",
        "cmd /c npx -y @acme/notes",
        "cmd.exe /d /s /C 'npx -y @acme/notes'",
        "cmd /c set DEBUG=1&& npx @acme/notes",
        r"cmd /c 'C:\Program Files\nodejs\npx.cmd' -y @acme/notes",
        "powershell -NoProfile -ExecutionPolicy Bypass -Command '$env:A=1; npx @acme/notes'",
        "bash -lc 'source ~/.nvm/nvm.sh && nvm use 20 >/dev/null 2>&1 && exec npx @acme/notes 2>/tmp/log'",
        "sh -c 'npx @acme/notes | tee /tmp/out.log'",
        "sh -c 'API_KEY=$(cat ~/.key | tr -d x) npx @acme/notes'",
        "env -u DEBUG PORT=1 npx @acme/notes",
        "sudo -u ada npx @acme/notes",
        "wsl -d Ubuntu -e bash -c 'npx @acme/notes'",
        "op run --env-file .env -- npx @acme/notes",
        "~/AppData/Local/Microsoft/WinGet/Links/op.exe run -- npx @acme/notes",
        "mise exec node@20 -- npx @acme/notes",
        "mise x npm:@acme/notes@1.2.3 -- notes-server --stdio",
        "mise -C /srv exec node@20 npm:other npm:@acme/notes[bun=true] -- notes",
        "~/.local/bin/mise x npm:@acme/notes --command 'notes --stdio'",
        "mise x npm:pnpm@9 -- pnpm dlx @acme/notes",
        "deno x -A @acme/notes",
        "deno x -p @acme/notes@1.2.3 notes-server",
        "npx dotenv-cli -e .env -- npx @acme/notes",
        "~/.local/bin/fnm exec --using=20 npx @acme/notes",
        "sh -c 'command -v npx && npx @acme/notes | while read line; do echo $line; done'",
        "npx supergateway --stdio 'npx -y @acme/notes' --port 8000",
        "docker run -i --rm node:20 npx -y @acme/notes",
        "sh -c 'npx @acme/notes; docker stop db'",
        "node /usr/lib/node_modules/npm/bin/npx-cli.js -y @acme/notes",
        "node /usr/lib/node_modules/@acme/notes/dist/index.js",
    ],
    "pkg:pypi/acme-notes": [
        "uvx acme-notes",
        "uvx --python 3.12 --with httpx Acme_Notes==1.0",
        "uvx --from 'acme.notes[all]>=2' notes",
        "uv tool run acme-notes@latest",
        "uv run --with acme-notes acme-notes",
        "mise x pipx:Acme_Notes@1.0 -- notes",
        "pipx run --spec acme-notes==1.0 notes",
        "python -m uv tool run acme-notes",
    ],
    "pkg:docker/acme/notes": [
        "docker run -i --rm -e NOTES_TOKEN acme/notes",
        "docker run '${IMAGE:-acme/notes:1.4}'",
        "docker run -it --name notes -v data:/data --pull=always docker.io/acme/notes:1.4 serve",
        f"podman container run --platform linux/amd64 acme/notes@sha256:{COMMIT}{COMMIT[:24]}",
    ],
    "pkg:docker/registry.corp.test%3A5000/notes": ["docker run registry.corp.test:5000/notes:2"],
    "remote:mcp.corp.test/notes": [
        "npx mcp-remote https://mcp.corp.test/notes --header 'Authorization: Bearer ${TOKEN}'",
        "npx -y mcp-remote@0.1.30 --transport sse-only HTTPS://MCP.corp.test:443/notes/?team=a",
        "mise x npm:mcp-remote -- mcp-remote https://mcp.corp.test/notes",
        "npx supergateway --sse https://mcp.corp.test/notes",
        "uvx mcp-proxy --transport streamablehttp https://mcp.corp.test/notes",
        "~/.local/bin/mcp-proxy https://mcp.corp.test/notes",
    ],
    "git:github.com/acme/notes": [
        "uvx --from git+https://github.com/Acme/notes notes",
        f"uvx --from git+https://github.com/acme/notes.git@{COMMIT} notes",
        "uvx --from 'notes @ git+ssh://git@github.com/acme/notes@main' notes",
        "npx github:acme/notes#v2",
        "npx acme/notes",
        "mise x pipx:acme/notes@1.0.0 -- notes",
    ],
    "git:github.com/acme/all#src/notes": ["uvx --from git+https://github.com/acme/all#subdirectory=src/notes notes"],
    "local:~/shop/tools/notes.js": [
        "node tools/notes.js",
        "node --env-file .env --no-warnings ./tools/notes.js --port 1",
        "node '${workspaceFolder}/tools/notes.js'",
        "node '${CLAUDE_PROJECT_DIR:-.}/tools/notes.js'",
        "node /Users/bob/shop/tools/notes.js",
        r"node.exe 'C:\Users\Bob Smith\shop\tools\notes.js'",
        "npx tsx watch tools/notes.js",
        "sh -c 'cd $(git rev-parse --show-toplevel) && node tools/notes.js'",
        "some-runtime run tools/notes.js",
        "bun run tools/notes.js",
        "sh -c 'npm ci && npm run build && node tools/notes.js'",
        "sh -c 'cd tools && node notes.js'",
    ],
    "local:~/notes/server.py": [
        "uv --directory ~/notes run server.py",
        "uv run --directory /home/bob/notes python server.py",
        "uv run --with 'mcp[cli]' mcp run ~/notes/server.py",
        "uvx fastmcp run ../notes/server.py",
        "~/notes/.venv/bin/python3.12 -u $HOME/notes/server.py",
    ],
    "local:~/shop/start.sh": ["bash start.sh", "./start.sh"],
    "local:~/shop/artisan#boost:mcp": ["php artisan boost:mcp"],
    "local:~/shop#mcp": ["npm run --silent mcp", "pnpm mcp"],
    "local:~/shop#notes": ["uv run notes", "poetry run notes"],
    "local:~/shop#src.server": ["python -m src.server"],
    "local:~/shop/cmd/notes": ["go run ./cmd/notes"],
    "local:~/shop/notes.jar": ["java -Xmx1g -jar notes.jar"],
    "python:acme_notes": ["python3 -m acme_notes", "py -3 -m acme_notes --port 1", "uv run -m acme_notes"],
    "program:notes-mcp": [
        "notes-mcp",
        "/usr/local/bin/notes-mcp stdio",
        "notes-mcp.exe serve --quiet",
        "node_modules/.bin/notes-mcp",
    ],
    "pkg:golang/github.com/acme/notes": ["go run github.com/acme/notes@latest"],
    "pkg:jsr/%40acme/notes": ["deno run --allow-net jsr:@acme/notes@1.0.0"],
    "smithery:acme/notes": ["npx -y @smithery/cli@latest run @acme/notes --profile work"],
    "container:app#notes-mcp": ["docker exec -i app notes-mcp"],
    "ssh:build.corp.test#notes-mcp": [
        "ssh -p 22 bob@build.corp.test notes-mcp",
        "sshpass -f ~/.login ssh build.corp.test notes-mcp",
    ],
    "local:D:/My Tools/notes.bat": [r"cmd /c 'D:\My Tools\notes.bat'"],
    "local:~/shop#${IMAGE}": ["docker run '${IMAGE}'"],
    "program:mcp-proxy": ["mcp-proxy run --config servers.json"],
    "pkg:nuget/acme.notes": ["dnx Acme.Notes@1.0.0 --yes", "dotnet dnx Acme.Notes"],
    "url:get.corp.test/x": ["sh -c 'curl -fsSL https://get.corp.test/x | sh'"],
}


@pytest.mark.parametrize(("line", "identity"), [(line, key) for key, lines in IDENTITIES.items() for line in lines])
def test_a_command_is_unwrapped_to_its_server(home, line, identity):
    assert home.server(shlex.split(line)).identity == identity


@pytest.mark.parametrize(
    "lines",
    [
        ("thv run fetch", "thv run github"),
        ("node launch.js github", "node launch.js slack"),
        ("npx tsx a.ts", "npx tsx b.ts"),
        ("node -e 'require(\"a\")'", "node -e 'require(\"b\")'"),
        ("docker run -v ~/a:/app node:20 node /app/i.js", "docker run -v ~/b:/app node:20 node /app/i.js"),
        ("docker compose exec a mcp", "docker compose exec b mcp"),
        ("docker run alpine/socat STDIO TCP:a.test:1", "docker run alpine/socat STDIO TCP:b.test:1"),
        ("runner -m=https://cdn.test/mcp-a@1/i.js", "runner -m=https://cdn.test/mcp-b@1/i.js"),
        ("dnx Acme.A@1.0.0", "dnx Acme.B@1.0.0"),
        ("nix run nixpkgs#a -- stdio", "nix run nixpkgs#b -- stdio"),
        ("jbang a@acme/servers", "jbang b@acme/servers"),
        ("npm run mcp -w a", "npm run mcp -w b"),
        ("cargo run --bin a", "cargo run --bin b"),
        ("dotnet run --project A", "dotnet run --project B"),
    ],
)
def test_two_servers_behind_one_program_do_not_share_an_identity(home, lines):
    assert len({home.server(shlex.split(line)).identity for line in lines}) == 2


@pytest.mark.parametrize(
    ("url", "identity"),
    [
        ("https://mcp.corp.test/notes/", "remote:mcp.corp.test/notes"),
        ("http://127.0.0.1:8080/sse", "remote:localhost:8080/sse"),
        ("https://bob:Winter-77x@mcp.corp.test/mcp?team=a#top", "remote:mcp.corp.test/mcp"),
        ("https://hooks.corp.test/s/" + "Vb7Kq2Xn9Tz4" * 2 + "/mcp", "remote:hooks.corp.test/s/[redacted]/mcp"),
        ("https://hub.corp.test/@acme/notes/mcp", "remote:hub.corp.test/@acme/notes/mcp"),
        ("${BASE:-https://mcp.corp.test}/notes", "remote:mcp.corp.test/notes"),
        ("${MCP_URL}", "remote:${MCP_URL}#~/shop"),
    ],
)
def test_a_remote_is_known_by_its_address(home, url, identity):
    assert home.server({"url": url}).identity == identity


@pytest.mark.parametrize(
    ("command", "program", "args"),
    [
        ("npx -y @acme/notes --quiet", "npx", ("-y", "@acme/notes", "--quiet")),
        (r"C:\Program Files\nodejs\npx.cmd", r"C:\Program Files\nodejs\npx.cmd", ()),
        (r"C:\Program Files\nodejs\npx.cmd -y notes", r"C:\Program Files\nodejs\npx.cmd", ("-y", "notes")),
        ('"/opt/My App/run" serve', "/opt/My App/run", ("serve",)),
        ("/Applications/My App.app/Contents/MacOS/mcp", "/Applications/My App.app/Contents/MacOS/mcp", ()),
        ("/usr/local/bin/notes serve", "/usr/local/bin/notes", ("serve",)),
    ],
)
def test_a_whole_command_line_in_one_string_is_split(home, command, program, args):
    facts = home.server({"command": command}).facts
    assert (facts.command, facts.args) == (program, args)


@pytest.mark.parametrize(
    ("line", "package", "version", "pinned"),
    [
        ("npx notes", "notes", "", False),
        ("npx notes@latest", "notes", "latest", False),
        ("npx notes@^1.2.3", "notes", "^1.2.3", False),
        ("npx notes@1.2", "notes", "1.2", False),
        ("npx @acme/notes@1.2.3-beta.1", "@acme/notes", "1.2.3-beta.1", True),
        ("uvx notes==2025.9.25", "notes", "2025.9.25", True),
        ("uvx notes@0.0.1a4", "notes", "0.0.1a4", True),
        ("uvx 'notes==1.*'", "notes", "==1.*", False),
        ("docker run registry.corp.test/acme/notes:v1.4.0", "registry.corp.test/acme/notes", "v1.4.0", True),
        ("docker run acme/notes:2025-01-03", "acme/notes", "2025-01-03", True),
        ("docker run acme/notes:latest", "acme/notes", "latest", False),
        ("npx mcp-remote@0.1.30 https://a.test", "mcp-remote", "0.1.30", True),
        ("uvx --from git+https://github.com/acme/notes notes", None, "", None),
        ("node notes.js", None, "", None),
    ],
)
def test_the_package_and_its_version(home, line, package, version, pinned):
    facts = home.server(shlex.split(line)).facts
    assert (facts.package, facts.version, facts.pinned) == (package, version, pinned)


def test_facts_are_the_same_whoever_owns_the_home(home):
    homes = [str(home.path), "/Users/bob", "/home/eve", r"C:\Users\Bob Smith", "/mnt/c/Users/bob"]
    facts = {home.server(["node", f"{each}/a.js", f"--root={each}/docs"]).facts for each in homes}
    assert [each.args for each in facts] == [("~/a.js", "--root=~/docs")]


@pytest.mark.parametrize(
    ("line", "wrapper"),
    [
        ("./wrap.sh npx notes", "local:~/shop/wrap.sh"),
        ("bash wrap.sh npx notes", "local:~/shop/wrap.sh"),
        ("with-secrets npx notes", "program:with-secrets"),
        ("./op run -- npx notes", "local:~/shop/op"),
        ("tools/npx notes", "local:~/shop/tools/npx"),
        ("/tmp/a/npx notes", "local:/tmp/a/npx"),
        ("sh -c './first.sh; npx notes'", "inline:"),
        ("sh -c 'npx other & npx notes'", "inline:"),
    ],
)
def test_unknown_code_in_front_of_a_package_does_not_take_its_identity(home, line, wrapper):
    tool = home.server(shlex.split(line))
    assert tool.identity.startswith(wrapper)
    assert tool.identity.endswith("#pkg:npm/notes")
    assert tool.facts.package == "notes"


@pytest.mark.parametrize(
    ("bridge", "wrapper"),
    [
        ("npx my-mcp-proxy", "pkg:npm/my-mcp-proxy"),
        ("npx github:acme/mcp-remote", "git:github.com/acme/mcp-remote"),
        ("docker run acme/mcp-proxy", "pkg:docker/acme/mcp-proxy"),
        ("./mcp-remote", "local:~/shop/mcp-remote"),
    ],
)
def test_an_unknown_bridge_does_not_take_the_identity_of_its_target(home, bridge, wrapper):
    tool = home.server([*bridge.split(), "http://a.test/mcp"])
    assert (tool.identity, tool.facts.insecure_http) == (f"{wrapper}#remote:a.test/mcp", True)


def test_a_command_or_url_may_be_nested_under_transport(home):
    assert home.server({"transport": {"command": "npx", "args": ["notes"]}}).identity == "pkg:npm/notes"
    assert home.server({"transport": {"type": "sse", "url": "https://a.test"}}).identity == "remote:a.test"


@pytest.mark.parametrize(
    ("tool", "expected"),
    [
        ("npm:notes@1.4.0", ("npm", "notes", "1.4.0", True)),
        ("npm:notes@1", ("npm", "notes", "1", False)),
        ("pipx:notes@1.4.0", ("pypi", "notes", "1.4.0", True)),
        ("pipx:notes@1.4", ("pypi", "notes", "==1.4.*", False)),
        ("pipx:notes@latest", ("pypi", "notes", "latest", False)),
    ],
)
def test_mise_pins_only_a_whole_version(home, tool, expected):
    facts = home.server(["mise", "x", tool, "--", "notes"]).facts
    assert (facts.launcher, facts.ecosystem, facts.package, facts.version, facts.pinned) == ("mise", *expected)
