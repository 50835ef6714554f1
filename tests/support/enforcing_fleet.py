"""Laptops with a root of their own, which scan, report and enforce as a check-in does."""

from scanner.checkin.last_check_in import parse_decisions
from scanner.enforcement.apply import enforce
from scanner.report import to_dict
from scanner.scanning.scan import scan
from scanner.target import ScanTarget
from tests.support.company import call
from tests.support.homes import write_home


class EnforcingFleet:
    def __init__(self, company, folder):
        self._company, self._folder, self.laptops = company, folder, {}

    def add(self, name, files, root=None):
        home, root = (
            write_home(self._folder / name / "home", files),
            write_home(self._folder / name / "root", root or {}),
        )
        self.laptops[name] = ScanTarget(home, "linux", "dev", root=root)
        return self.laptops[name]

    def turn_on(self, *safe_settings):
        answer = self._company.call("PUT", "/guardrails", {"approved_only": {}, "safe_settings": safe_settings})
        assert answer.status_code == 200, answer.content
        self.check_in()

    def check_in(self):
        for name, laptop in self.laptops.items():
            token, report = self._company.laptop_token(name), scan(laptop)
            if enforce(laptop, report.tools, parse_decisions(call("GET", "/laptop/decisions", token).json())).changes:
                report = scan(laptop)
            assert self._company.send(name, to_dict(report)).status_code == 200
            assert call("POST", "/laptop/enforcement", token, {"enforcing": True}).status_code < 300
        self._company.settle()
