"""An organisation with one laptop, reached only through the console's API and the downloadable scanner."""

import sys

from tests.clients.laptop import PYTHON

REASON = "It sends mail unasked"
# In one process, since each start of Django takes seconds.
_SIGN_UP = """
import sys
from console.cli import main
main(["org", "create", sys.argv[1]])
for kind in (["enrol"], ["api", "--role", "admin"]):
    main(["token", "create", "--org", sys.argv[1], "--kind", *kind])
"""


class Company:
    def __init__(self, console, laptop, slug):
        self._console, self._laptop = console, laptop
        *_, self._enrolment, self._admin = console.run(sys.executable, "-c", _SIGN_UP, slug).stdout.split()

    def scan(self):
        laptop = self._laptop
        done = self._console.run(
            *(PYTHON, "fleetlens-scan.pyz", "--home", laptop.home, "--root", laptop.root, "--enforce"),
            *("--name", "laptop", "--state", laptop.top / "state"),
            *("--server", self._console.url, "--enrol-token", self._enrolment),
        )
        print(done.stdout, done.stderr)
        self._console.settled(self._admin)

    def decide(self, name, action):
        """Decide on a tool, and return its enforcement status after the laptop's next scan, as `{client: state}`."""
        [tool] = [tool["id"] for tool in self._api("/tools")["results"] if tool["name"] == name]
        self._api("/decisions", {"tool": tool, "action": action, "reason": REASON})
        self._console.settled(self._admin)
        self.scan()
        self._console.settled(self._admin)
        laptops = self._api(f"/tools/{tool}/enforcement")["results"]
        print(laptops)
        return {status["client"]: status["state"] for laptop in laptops for status in laptop["clients"]}

    def guard(self, body):
        """Set the guardrails, and return their status after the next scan, as `{(guardrail, client): state}`."""
        self._api("/guardrails", body, "PUT")
        self._console.settled(self._admin)
        self.scan()
        enforced = [name for name, mode in body.get("approved_only", {}).items() if mode == "enforce"]
        statuses = [
            (name, status)
            for name in (*enforced, *body.get("safe_settings", ()))
            for laptop in self._api(f"/guardrails/{name}/laptops")["results"]
            for status in laptop["clients"]
        ]
        print(statuses)
        return {(name, status["client"]): status["state"] for name, status in statuses}

    def _api(self, path, body=None, method=None):
        status, answer = self._console.call(f"/api/v1{path}", self._admin, body, method)
        assert status in (200, 201), answer
        return answer
