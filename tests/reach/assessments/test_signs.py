import pytest

from reach.assessments.evidence import systems_by_question
from scoring.blast.growth import footprint_of
from scoring.blast.radius import BlastRadius
from scoring.blast.systems import System
from scoring.capabilities import Capability


def server(name, classes, asks=False):
    return System(name, classes=frozenset(map(Capability, classes.split())), approval_off=not asks)


WEB, FILES = server("web", "untrusted communicate"), server("files", "read")


@pytest.mark.parametrize(
    ("projects", "unasked"),
    [
        ([(WEB, FILES)], {"web", "files"}),
        ([(WEB, server("files", "read", asks=True))], None),
        ([(WEB,), (FILES,)], None),
        ([(server("mail", "communicate"), FILES)], None),
        ([(FILES,), (server("shell", "execute"),)], {"shell"}),
    ],
)
def test_only_a_dangerous_path_that_asks_nobody_speaks_against_approval(projects, unasked):
    assert systems_by_question(footprint_of([BlastRadius(systems) for systems in projects])).get("approval") == unasked


def test_a_sandboxed_shell_runs_code_and_says_nothing_against_the_sandbox():
    signs = systems_by_question(footprint_of([BlastRadius((server("own:shell", "read write"),))]))
    assert set(signs) == {"private_data", "changes_data", "runs_code", "autonomous"}
