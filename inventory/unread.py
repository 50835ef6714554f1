"""Unread is not clean: whether a report's silence about an installation means that it is gone."""

from inventory.models import Installation
from inventory.report_reader import WHOLE_LAPTOP
from scanner.report import Problem, Report


def proves_absence(report: Report, installation: Installation) -> bool:
    covered = report.covered
    if covered and not (installation.user in covered.users and installation.tool.kind in covered.kinds):
        return False
    return not any(_may_hide(problem, installation) for problem in report.problems)


def _may_hide(problem: Problem, installation: Installation) -> bool:
    if problem.user not in (None, installation.user) or problem.entry not in (None, installation.name):
        return False
    return any(_is_within(path, problem.path) for path in (installation.path, *installation.depends_on))


def _is_within(path: str, unread: str) -> bool:
    return unread in (WHOLE_LAPTOP, path) or path.startswith(unread.rstrip("/") + "/")
