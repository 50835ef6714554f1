import os
from pathlib import Path

import pytest

from scanner.report import MAX_DEPENDENCIES
from tests.support.dependencies import npx_copy, uv_copy
from tests.support.homes import desktop

# In each format, the workspace `srv` needs `sdk`, an alias of `parse` 1, and its sibling `lib`. `sdk` needs `parse` 2,
# and `lib` needs `tint`. `lint` is for development, and `view` is another workspace's.
MANIFESTS = {
    "shop/package.json": {"name": "top", "workspaces": ["pk/*"], "dependencies": {"view": "1"}},
    "shop/pk/lib/package.json": {"name": "lib", "version": "1.0.0", "dependencies": {"tint": "^3"}},
    "shop/pk/srv/package.json": {
        "name": "srv",
        "dependencies": {"@a/sdk": "^1", "old": "npm:parse@1", "lib": "*"},
        "devDependencies": {"lint": "9"},
    },
    "shop/pk/srv/dist/package.json": {"type": "module"},
}
NPM = {
    "lockfileVersion": 3,
    "packages": {
        **{path[5:-13]: each for path, each in MANIFESTS.items() if "dist" not in path},
        "node_modules/lib": {"link": True, "resolved": "pk/lib"},
        "node_modules/@a/sdk": {
            "version": "1.2.0",
            "dependencies": {"parse": "2"},
            "peerDependencies": {"lint": "*"},
            "peerDependenciesMeta": {"lint": {"optional": True}},
        },
        "node_modules/@a/sdk/node_modules/parse": {"version": "2.0.0", "dependencies": {"@a/sdk": "1"}},
        "node_modules/parse": {"version": "7.0.0"},
        "pk/srv/node_modules/old": {"name": "parse", "version": "1.0.0"},
        **{f"node_modules/{name}": {"version": "3.0.0"} for name in ("tint", "lint", "view")},
    },
}
BUN = {
    "workspaces": {path[5:-13]: each for path, each in MANIFESTS.items() if "dist" not in path},
    "packages": {
        **{name: [f"{name}@workspace:pk/{name}"] for name in ("srv", "lib")},
        "@a/sdk": ["@a/sdk@1.2.0", "", {"dependencies": {"parse": "2"}}, "sha512-"],
        "@a/sdk/parse": ["parse@2.0.0", "", {}, "sha512-"],
        "parse": ["parse@7.0.0", "", {}, "sha512-"],
        "srv/old": ["parse@1.0.0", "", {}, "sha512-"],
        **{name: [f"{name}@3.0.0", "", {}, "sha512-"] for name in ("tint", "lint", "view")},
    },
}
PNPM = """lockfileVersion: '9.0'
importers:
  pk/lib:
    dependencies:
      tint:
        version: 3.0.0
  pk/srv:
    dependencies:
      '@a/sdk':
        specifier: ^1
        version: 1.2.0(parse@2.0.0)
      lib:
        version: link:../lib
      old:
        version: parse@1.0.0
    devDependencies:
      lint:
        version: 3.0.0
snapshots:
  ? '@a/sdk@1.2.0(parse@2.0.0)'
  : dependencies:
      parse: 2.0.0
    transitivePeerDependencies:
      - lint
  lint@3.0.0: {}
  parse@1.0.0: {}
  parse@2.0.0: {}
  tint@3.0.0: {}
"""
YARN_1 = """# yarn lockfile v1
"@a/sdk@1.x", "@a/sdk@^1":
  version "1.2.0"
  dependencies:
    parse ">= 2"
lint@9:
  version "3.0.0"
"old@npm:parse@1":
  version "1.0.0"
"parse@>= 2":
  version "2.0.0"
tint@^3:
  version "3.0.0"
"""
YARN_4 = """__metadata:
  version: 8
"@a/sdk@npm:1.x, @a/sdk@npm:^1":
  version: 1.2.0
  resolution: "@a/sdk@npm:1.2.0"
  dependencies:
    parse: "npm:2"
"lib@npm:*, lib@workspace:pk/lib":
  version: 0.0.0-use.local
"old@npm:parse@1":
  version: 1.0.0
  resolution: "parse@npm:1.0.0"
"parse@npm:2":
  version: 2.0.0
  resolution: "parse@npm:2.0.0"
"tint@npm:3.0.0":
  version: 3.0.0
  resolution: "tint@npm:3.0.0"
"""
UV = """version = 1
[[package]]
name = "srv"
source = { editable = "." }
dependencies = [
    { name = "sdk", extra = ["cli"] },
    { name = "parse", version = "1.0", marker = "python_full_version < '3.11'" },
    { name = "parse", version = "2.0", marker = "python_full_version == '3.12.*'" },
    { name = "lint", marker = "sys_platform == 'win32'" },
]
[package.dev-dependencies]
dev = [{ name = "lint" }]
[[package]]
name = "sdk"
version = "1.2"
source = { registry = "r" }
wheels = [
    { url = "w", size = 1 },
]
[package.optional-dependencies]
cli = [{ name = "tint" }]
more = [{ name = "lint" }]
"""
POETRY = """[[package]]
name = "SDK"
version = "1.2"
[package.dependencies]
tint = {version = "*", optional = true}
lint = {version = "*", optional = true}
[package.extras]
cli = ["tint (>=1)"]
more = ["lint"]
"""
LEAVES = "".join(
    f'[[package]]\nname = "{name}"\nversion = "{version}"\nsource = {{ registry = "r" }}\nmarkers = "{marker}"\n'
    for name, version, marker in (
        *(("parse", "1.0", "python_version < '3.11'"), ("parse", "2.0", "python_version >= '3.11'")),
        *(("tint", "3.0", ""), ("lint", "3.0", "")),
    )
)
PYTHON = {
    "shop/pyproject.toml": '[project]\ndependencies = ["sdk[cli]>=1", "parse"]',
    "shop/.venv/pyvenv.cfg": "version_info = 3.12.4\n",
}
SERVER = "node pk/srv/dist/main.js"


def paths(home, command, files=None):
    home.write(files or {})
    if (found := home.server(command.split()).dependencies) is None:
        return None
    written = []
    for each in found.items:
        written.append(("" if each.parent is None else written[each.parent] + " > ") + f"{each.name}@{each.version}")
    return sorted(written)


@pytest.mark.parametrize(
    ("name", "lock"),
    [
        ("package-lock.json", NPM),
        ("bun.lock", BUN),
        ("pnpm-lock.yaml", PNPM),
        ("yarn.lock", YARN_1),
        ("yarn.lock", YARN_4),
    ],
    ids=["npm", "bun", "pnpm", "yarn 1", "yarn 4"],
)
def test_a_lock_file_gives_what_the_server_reaches_in_production(home, name, lock):
    expected = ["@a/sdk@1.2.0", "@a/sdk@1.2.0 > parse@2.0.0", "parse@1.0.0", "tint@3.0.0"]
    assert paths(home, SERVER, MANIFESTS | {f"shop/{name}": lock}) == expected
    assert paths(home, "node examples/a/main.js", {"shop/examples/a/package.json": {"name": "a"}}) is None
    assert paths(home, f"docker run image {SERVER}") is None


def test_an_empty_yarn_lock_does_not_say_that_nothing_is_needed(home):
    assert paths(home, SERVER, MANIFESTS | {"shop/yarn.lock": ""}) is None


@pytest.mark.parametrize(("name", "lock"), [("uv.lock", UV), ("poetry.lock", POETRY)], ids=["uv", "poetry"])
def test_a_python_lock_gives_the_extras_asked_for_and_the_versions_for_this_laptop(home, name, lock):
    expected = ["parse@2.0", "sdk@1.2", "sdk@1.2 > tint@3.0"]
    assert paths(home, "uv run server.py", PYTHON | {f"shop/{name}": lock + LEAVES}) == expected
    assert paths(home, ".venv/bin/python -m notes") == expected
    assert paths(home, "uv run alone.py", {"shop/alone.py": "# /// script\n# ///\n"}) is None


def test_npx_runs_the_copy_made_for_the_request_or_else_the_projects_own(home):
    home.write(
        npx_copy("notes@1.0.0", notes="1.0.0 sdk", sdk="1.1.0") | npx_copy("notes", notes="2.0.0 sdk", sdk="1.2.0")
    )
    assert paths(home, "cmd /c npx -y notes@1.0.0") == ["sdk@1.1.0"]
    assert paths(home, "npx notes") == ["sdk@1.2.0"]
    assert paths(home, "npx notes@3.0.0") is paths(home, "bunx notes") is None
    own = {"notes": {"version": "0.5.0", "dependencies": {"sdk": "0"}}, "sdk": {"version": "0.1.0"}}
    assert paths(home, "npx notes", {f"shop/node_modules/{name}/package.json": own[name] for name in own}) == [
        "sdk@0.1.0"
    ]
    assert paths(home, "npx notes@1.0.0") == ["sdk@1.1.0"]


def test_a_runner_or_a_bridge_adds_to_the_server_and_never_stands_in_for_it(home):
    home.write(npx_copy("tsx", tsx="4.0.0 build", build="1.0.0") | npx_copy("mcp-proxy", **{"mcp-proxy": "5.0.0"}))
    assert paths(home, "npx tsx main.ts") is paths(home, "npx mcp-proxy npx notes") is None
    assert paths(home, "npx mcp-proxy npx notes", npx_copy("notes", notes="2.0.0")) == [
        "mcp-proxy@5.0.0",
        "notes@2.0.0",
    ]
    project = MANIFESTS | {"shop/package-lock.json": NPM}
    assert paths(home, "npx tsx main.ts", project) == ["tsx@4.0.0", "tsx@4.0.0 > build@1.0.0", "view@3.0.0"]


def test_uv_runs_the_latest_environment_that_was_made_for_the_request(home):
    needs = ["sdk[cli]>=1"]
    of_sdk = ["tint; extra == 'cli'"]
    for age, (requested, version, sdk) in enumerate(
        [
            (["notes", "sdk"], "2.0", "0.9"),
            (["notes"], "2.0", "1.3"),
            (["notes"], "2.0", "1.2"),
            (["notes"], "1.0.0", "1.1"),
        ]
    ):
        home.write(uv_copy(f"e{age}", requested, {f"notes-{version}": needs, f"sdk-{sdk}": of_sdk, "tint-3.0": []}))
        os.utime(home.path / f".cache/uv/environments-v2/python/e{age}", (0, 1000 - age), follow_symlinks=False)
    assert paths(home, "uvx notes") == ["sdk@1.3", "sdk@1.3 > tint@3.0"]
    assert paths(home, "uvx notes@1.0")[0] == "sdk@1.1"
    assert paths(home, "uvx --with sdk==0.9 notes")[0] == "sdk@0.9"
    assert paths(home, "uvx notes==3.0") is paths(home, "uvx tint") is None


def test_a_plugins_server_is_read_in_the_plugins_folder(home):
    folder = ".config/Claude/Claude Extensions/notes"
    server = {"type": "node", "mcp_config": {"command": "node", "args": ["${__dirname}/server/main.js"]}}
    files = {
        f"{folder}/manifest.json": {"name": "notes", "version": "1.0.0", "server": server},
        f"{folder}/package.json": {"dependencies": {"sdk": "1"}},
        f"{folder}/node_modules/sdk/package.json": {"version": "1.1.0"},
    }
    [tool] = home.servers(desktop() | files).values()
    assert [each.name for each in tool.dependencies.items] == ["sdk"]


@pytest.mark.parametrize(
    ("name", "lock"),
    [
        ("package-lock.json", "{"),
        ("bun.lock", "[]"),
        ("yarn.lock", f"<<<<<<< a\n{YARN_1}"),
        ("pnpm-lock.yaml", "words"),
    ],
)
def test_a_broken_lock_file_is_one_problem_and_no_empty_list(home, name, lock):
    entries = {each: {"command": "node", "args": [f"~/shop/pk/{each}/main.js"]} for each in ("srv", "lib")}
    report = home.scan(MANIFESTS | desktop(**entries) | {f"shop/{name}": lock})
    assert [problem.path for problem in report.problems] == [f"~/shop/{name}"]
    assert [tool.dependencies.partial for tool in report.tools if tool.kind == "mcp_server"] == [True, True]


def test_nothing_outside_the_home_is_read_and_a_long_list_is_cut(home, root):
    root.write(MANIFESTS | {"shop/package-lock.json": NPM})
    assert paths(home, f"node {root.path}/shop/main.js") is None
    assert paths(home, "node out/main.js", {"shop/out": Path(root.path / "shop")}) is None
    chain = {f"node_modules/p{n}": {"version": "1.0.0", "dependencies": {f"p{n + 1}": "1"}} for n in range(4000)}
    home.write({"shop/package.json": {"dependencies": {"p0": "1"}}, "shop/package-lock.json": {"packages": chain}})
    found = home.server(["node", "main.js"]).dependencies
    assert (len(found.items), found.partial) == (MAX_DEPENDENCIES, True)


def test_a_launchers_copy_that_is_cut_says_so(home, monkeypatch):
    for module in ("finders.servers.dependencies.graph", "scanning.sanitise"):
        monkeypatch.setattr(f"scanner.{module}.MAX_DEPENDENCIES", 2)
    home.write(npx_copy("srv", srv="1.0.0 a b c", a="1.0.0", b="1.0.0", c="1.0.0"))
    found = home.server(["npx", "srv"]).dependencies
    assert ([each.name for each in found.items], found.partial) == (["a", "b"], True)
