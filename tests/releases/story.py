"""Two days of a small company, which leave a row in every table. Only commands and HTTP are used."""

import re
import time
from base64 import b32decode
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP

from tests.releases.visitor import Visitor
from tests.support.assessments import SAVED_ASSISTANT
from tests.support.every_kind import EVERY_KIND
from tests.support.homes import FETCH, REPORTS_SERVER, desktop, files_in, npx, write_home

ORGANISATION = "my-company"
SECRET_KEY = "made-up-for-the-upgrade-tests-and-used-nowhere-else"
PROJECT = "work/shop"
AWKWARD_TEXT = 'Tab\there, "quoted", back\\slash, \\N, a new\nline, é and 🙂'

ADAS_HOME = EVERY_KIND | {
    ".gemini/settings.json": {"mcpServers": {"mailer": npx("mailer-mcp@1.0.0")}},
    ".copilot/mcp-config.json": {"mcpServers": {"mailer": npx("mailer-mcp@1.0.0")}},
    ".cursor/mcp.json": {"mcpServers": {"fetch": FETCH, "mailer": npx("mailer-mcp@1.0.0")}},
    f"{PROJECT}/.git/HEAD": "ref: refs/heads/main\n",
    f"{PROJECT}/.mcp.json": {
        "mcpServers": {
            "files": files_in("."),
            "orders": {"command": "node", "args": ["tools/orders.js"]},
            "reports": REPORTS_SERVER,
        }
    },
    f"{PROJECT}/.claude/skills/release/SKILL.md": "---\nname: release\ndescription: Releases.\n---\nTag the commit.\n",
}
# The company's own managed settings, which the scanner adds to.
ADAS_SYSTEM = {
    "etc/hostname": "ada\n",
    "etc/gemini-cli/settings.json": '{\n\t"general": {"vimMode": true}\n}\n',
    "etc/codex/requirements.toml": '# Set by IT.\nallowed_sandbox_modes = ["read-only", "workspace-write"]\n',
    "sys/class/dmi/id/product_serial": "SN-ADA-1\n",
}
ROSTER = b"""Serial number,Host name,Email,Group
SN-ADA-1,ada,ada@corp.test,Shop
,bo,bo@corp.test,Lab
,cy,cy@corp.test,Lab
"""
DECISIONS = {
    **dict.fromkeys(("mailer", "orders", "git", "Sidebar for ChatGPT", "Pair for Claude"), "block"),
    **dict.fromkeys(("notes", "release", "tester", "files"), "allow"),
    "deploy": "warn",
}


class Story:
    def __init__(self, fleetlens, laptops):
        self.fleetlens, self.laptops = fleetlens, laptops
        self.password = re.search(r"Password: +(\S+)", fleetlens.start())[1]
        self.enrolment = fleetlens.token("enrol", "--label", "Rollout", "--laptop-limit", "10")
        self.admin = Visitor(fleetlens, fleetlens.token("api", "--role", "admin"))

    def first_day(self, webhook):
        self._set_up(webhook)
        write_home(self.laptops / "ada/root", ADAS_SYSTEM)
        self.scan("ada", ADAS_HOME, "--enforce")
        self.scan("bo", desktop(jottings=npx("notes-mcp@1.0.0"), calendar=npx("calendar-mcp@2.0.0")))
        self.scan("spare", desktop(fetch=FETCH))
        self._import_roster()
        self._govern()
        # The second round reads what the first one wrote.
        for _ in range(2):
            self.scan("ada", {}, "--enforce")

    def second_day(self):
        """Returns what opens the data."""
        call, ada = self.admin.call, self.admin.named("/laptops", "ada")["id"]
        call("PUT", f"/laptops/{ada}/owner", {"owner_name": "Ada Corrected", "owner_email": "ada.c@corp.test"})
        call("POST", "/retirements", {"laptops": [self.admin.named("/laptops", "spare")["id"]], "count": 1})
        call("POST", "/campaigns", {"policy": "house-pins", "due_on": _in_a_month()[:10]})
        call("POST", "/roster/imports", ROSTER)
        self.scan("ada", {}, "--enforce")
        link = urlsplit(self.scan("ada", {}, "--my-page").strip()).path
        employee = Visitor(self.fleetlens)
        page = employee.open(link)
        employee.submit(page, digest=re.search(r'name="digest"[^>]* value="(\w+)', page.text)[1], reason="For my work")
        keys = {"admin": self.admin.token, "enrolment": self.enrolment, "employee_link": link, **self._sign_in()}
        # An allow that awaits review, a radius that has grown, and a file that cannot be read.
        wider = desktop(jottings=npx("notes-mcp"), calendar=npx("calendar-mcp@2.0.0"), files=files_in("/"))
        self.scan("bo", wider | {".cursor/mcp.json": "{"})
        return keys

    def scan(self, name, files, *flags):
        folder = self.laptops / name
        write_home(folder / "root", {} if name == "ada" else {"etc/hostname": name})
        places = "--home", write_home(folder / "home", files), "--root", folder / "root", "--state", folder / "state"
        console = "--server", self.fleetlens.url, "--enrol-token", self.enrolment, "--name", name
        printed = self.fleetlens.run("fleetlens-scan", "--os", "linux", *places, *console, *flags).stdout
        self.admin.settle()
        return printed

    def _set_up(self, webhook):
        call = self.admin.call
        self.fleetlens.run("fleetlens", "org", "create", "rival")
        self.fleetlens.run("fleetlens", "user", "create", "vi@corp.test", "--org", "rival", "--role", "admin")
        self.fleetlens.run("fleetlens", "user", "create", "vi@corp.test", "--org", ORGANISATION, "--role", "viewer")
        call("POST", "/invitations", {"email": "new@corp.test", "role": "analyst"})
        provider = {"issuer": "https://login.corp.test", "client_id": "fleetlens", "client_secret": "made up"}
        call("PUT", "/sign-in-rules/provider", provider)
        call("PUT", "/retirements/rule", {"silent_days": 90})
        mail = call("POST", "/alert-destinations", {"channel": "email", "name": "Team", "recipients": ["it@corp.test"]})
        call("POST", f"/alert-destinations/{mail['id']}/test")
        call("POST", "/alert-destinations", {"channel": "webhook", "name": "SIEM", "url": webhook, "enabled": False})
        rule = {"id": "house-pins", "title": "Pin it", "kind": "mcp_server", "group": "house-rules", "score": 2}
        call("POST", "/policies", rule | {"condition": "!facts.pinned", "why": AWKWARD_TEXT, "fix": "Name a version."})
        call("PATCH", "/policies/fl.mcp.shell-command-string", {"score": 6})

    def _import_roster(self):
        call = self.admin.call
        call("POST", f"/roster/imports/{call('POST', '/roster/imports', ROSTER)['id']}/apply", {})
        self.fleetlens.wait_until("groups are made", lambda: len(self.admin.rows("/groups")) == 2)
        call("PATCH", f"/groups/{self.admin.named('/groups', 'Lab')['id']}", {"observe": True})

    def _govern(self):
        call = self.admin.call
        tools = {row["name"]: row["tool"] for row in self.admin.rows("/installations")}
        for name, action in DECISIONS.items():
            call("POST", "/decisions", {"tool": tools[name], "action": action, "reason": AWKWARD_TEXT})
        by_prefix = {"kind": "mcp_server", "identity": "pkg:npm/%40unwanted/", "is_prefix": True}
        call("POST", "/decisions", by_prefix | {"action": "block", "reason": "By scope", "expires_at": _in_a_month()})
        call("PUT", "/defaults", {"critical": "warn", "high": None, "medium": None, "low": None})
        terms = {"policy": "fl.mcp.plain-http", "reason": "Behind the VPN", "expires_at": _in_a_month()}
        call("POST", "/exceptions", terms | {"tool": tools["wiki"]})
        call("PUT", f"/tools/{tools['calendar']}/capabilities", [{"name": "list_events"}, {"name": "send_email"}])
        self.admin.settle()
        saved = call("POST", "/assessments", SAVED_ASSISTANT | {"agent": self.admin.rows("/blast-radii")[0]["id"]})
        call("PUT", f"/assessments/{saved['id']}", SAVED_ASSISTANT | {"note": "Read again"})

    def _sign_in(self):
        browser = Visitor(self.fleetlens)
        browser.submit(browser.open("/sign-in"), login="admin@localhost", password=self.password)
        page = browser.submit(browser.open("/two-factor/add"), password=self.password)
        key = re.search(r'totp-key">(\w+)', page.text)[1]
        code = TOTP(b32decode(key), 6, SHA1(), 30).generate(time.time()).decode()
        codes = re.findall(r"<li>(\d{8})</li>", browser.submit(page, code=code).text)
        return {"password": self.password, "recovery_code": codes[0], "cookies": browser.http.cookies.get_dict()}


def _in_a_month():
    return (datetime.now(UTC) + timedelta(days=30)).isoformat()
