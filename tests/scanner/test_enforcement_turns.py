import os
from itertools import count
from pathlib import Path

import pytest

from scanner.decisions import LaptopDecisions
from scanner.enforcement.apply import enforce
from tests.scanner.test_enforcement import CLAUDE, MAILER, OWN, claude
from tests.scanner.test_enforcement import it as it
from tests.support.homes import npx

BLOCKING, NOTHING = LaptopDecisions(enforce=True, orders=(MAILER,)), LaptopDecisions()
STEPS = ((Path, "lstat"), (Path, "mkdir"), (Path, "chmod"), (Path, "rmdir"), (os, "open"))


@pytest.mark.parametrize("first", [BLOCKING, NOTHING], ids=["enforcing", "withdrawing"])
@pytest.mark.parametrize("second", [BLOCKING, NOTHING], ids=["enforcing", "withdrawing"])
def test_a_whole_run_may_come_between_any_two_steps_that_another_takes_without_the_lock(it, monkeypatch, first, second):
    it.round(home=claude(mailer=npx("mailer-mcp")))
    lock = it.root.path / OWN / "lock"
    for moment in count():
        enforce(it.laptop, it.tools, BLOCKING if second is NOTHING else NOTHING)
        steps, outcomes = count(), []

        def interrupted(step, steps=steps, moment=moment, outcomes=outcomes):
            def take(path, *args, **options):
                is_ours = str(it.root.path / "var") in str(path)
                if is_ours and not os.path.lexists(lock) and next(steps) == moment:
                    outcomes.append(enforce(it.laptop, it.tools, second))
                return step(path, *args, **options)

            return take

        with monkeypatch.context() as patch:
            for owner, name in STEPS:
                patch.setattr(owner, name, interrupted(getattr(owner, name)))
            outcomes.append(enforce(it.laptop, it.tools, first))
        assert [outcome.failures for outcome in outcomes if outcome.failures] == []
        assert (it.root.path / CLAUDE).exists() == (it.root.path / OWN / "record.json").exists()
        if len(outcomes) == 1:
            break
    assert moment > 0


def test_a_link_to_nothing_in_place_of_our_folder_is_reported(it):
    it.root.write({OWN: it.root.path / "gone"})
    it.round(MAILER, home=claude(mailer=npx("mailer-mcp")))
    assert ["record.json cannot be used" in failure for failure in it.outcome.failures] == [True]
