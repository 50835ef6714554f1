"""A scratch laptop to enforce on, and the files and decisions that tests give it."""

import json

import tomli

from scanner.decisions import Guardrails, LaptopDecision, LaptopDecisions
from scanner.enforcement.apply import enforce
from scanner.enforcement.verification import verify
from scanner.scanning.scan import scan
from scanner.target import ScanTarget
from tests.support.homes import npx

CLAUDE = "etc/claude-code/managed-settings.d/90-fleetlens.json"
COPILOT = "etc/github-copilot/managed-settings.json"
CODEX = "etc/codex/requirements.toml"
GEMINI = "etc/gemini-cli/settings.json"
CURSOR = "etc/cursor/hooks.json"
VSCODE = "etc/vscode/policy.json"
CHROME = "etc/opt/chrome/policies/managed"
FIREFOX = "etc/firefox/policies/policies.json"
OWN = "var/lib/fleetlens-enforcement"

MAILER = LaptopDecision("mcp_server", "pkg:npm/mailer-mcp", "block", "It leaks mail")
EXTENSION_ID = "kbpdhnefocgjalmiekbpdhnefocgjalm"
EXTENSIONS = (
    LaptopDecision("browser_extension", f"pkg:chrome-extension/{EXTENSION_ID}", "block", ""),
    LaptopDecision("browser_extension", "firefox-addon:helper@acme.test", "block", ""),
    LaptopDecision("ide_extension", "pkg:vscode-extension/acme/helper", "block", ""),
)
HELPER = {"name": "Helper", "publisher": "Acme", "description": "An AI sidebar", "version": "1.0.0", "main": "m.js"}
WITH_EXTENSIONS = {
    f".config/google-chrome/Default/Extensions/{EXTENSION_ID}/1.0_0/manifest.json": HELPER,
    ".mozilla/firefox/a.default/extensions.json": {
        "addons": [{"id": "helper@acme.test", "type": "extension", "defaultLocale": HELPER}]
    },
    ".vscode/extensions/acme.helper-1.0.0/package.json": HELPER,
}
COMPANY = {
    "etc/claude-code/managed-settings.json": '{"cleanupPeriodDays": 7}',
    COPILOT: '{"deniedMcpServers": [{"serverName": "theirs"}], "note": "caf\u00e9"}'.encode(),
    CODEX: '# Ours\r\nallowed_approval_policies = ["on-request"]\r\n\r\n[features]\r\napps = false',
    GEMINI: '\ufeff{\n\t"mcp": {"excluded": []}\n}',
    CURSOR: {"version": 1, "hooks": {"beforeMCPExecution": [{"command": "/opt/audit"}]}},
}
PLUGIN = ".claude/plugins/cache/acme/review/1.0.0"
GEMINI_SERVER = {"mcpServers": {"mailer": npx("mailer-mcp")}}


def claude(**servers):
    return {".claude.json": {"mcpServers": servers}}


def everywhere(name="mailer"):
    servers = {"mcpServers": {name: npx("mailer-mcp"), "notes": npx("notes-mcp")}}
    return {
        **dict.fromkeys((".claude.json", ".copilot/mcp-config.json", ".gemini/settings.json"), servers),
        ".cursor/mcp.json": servers,
        ".codex/config.toml": f'[mcp_servers.{json.dumps(name)}]\ncommand = "npx"\nargs = ["-y", "mailer-mcp"]',
    }


class EnforcedLaptop:
    """A laptop that goes through check-ins."""

    def __init__(self, home, root):
        self.home, self.root = home, root
        self.target = ScanTarget(home.path, "linux", "ada", root=root.path)

    def check_in(self, *decisions, home=None, root=None, on=True, guardrails=None):
        """Scan, enforce, and return the state in each client. `applied` and `results` hold the rest."""
        self.home.write(home or {})
        self.root.write(root or {})
        self.decisions = LaptopDecisions("1", on, "https://console.test/me/abc", decisions, guardrails or Guardrails())
        self.tools = scan(self.target).tools
        self.applied = enforce(self.target, self.tools, self.decisions)
        return self.states()

    def states(self):
        self.results = verify(self.target, self.tools, self.decisions, enforcing=True)
        return {result.client: result.state for result in self.results}

    def read(self, name):
        return (tomli if name.endswith(".toml") else json).loads((self.root.path / name).read_text("utf-8-sig"))

    def disk(self):
        paths = self.root.path.rglob("*")
        return {path.relative_to(self.root.path).as_posix(): path.is_file() and path.read_bytes() for path in paths}


def decide(laptop, action, home, *kinds):
    laptop.check_in(home=home)
    tools = [tool for tool in laptop.tools if tool.kind in kinds or tool.identity.startswith(kinds)]
    return laptop.check_in(*(LaptopDecision(tool.kind, tool.identity, action, "") for tool in tools))
