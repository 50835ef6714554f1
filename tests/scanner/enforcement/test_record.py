"""The record of what was added stays true through crashes and runs at once."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from scanner.decisions import LaptopDecisions
from scanner.enforcement.apply import enforce, unenforce
from tests.scanner.enforcement.laptops import CLAUDE, COMPANY, GEMINI, MAILER, OWN, claude, everywhere
from tests.support.homes import npx

BLOCKING, NOTHING = LaptopDecisions(enforce=True, orders=(MAILER,)), LaptopDecisions()
STEPS = ((Path, "lstat"), (Path, "mkdir"), (Path, "chmod"), (Path, "rmdir"), (os, "open"))


def test_a_crash_before_any_write_loses_track_of_nothing(laptop, monkeypatch):
    laptop.check_in(home=everywhere(), root={GEMINI: {}})
    before, rename = laptop.disk(), Path.replace
    for fatal in count():
        steps = count()
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", lambda *paths: sys.exit() if next(steps) == fatal else rename(*paths))  # noqa: B023
            try:
                enforce(laptop.target, laptop.tools, LaptopDecisions(enforce=True, orders=(MAILER,)))
                break
            except SystemExit:
                pass
        assert unenforce(laptop.target).failures == ()
        assert {name: each for name, each in laptop.disk().items() if not name.startswith("var")} == before
    assert fatal > 10


def test_runs_at_once_take_turns(laptop):
    laptop.check_in(home=everywhere(), root=COMPANY)
    before = laptop.disk()
    turns = [LaptopDecisions(enforce=bool(index % 3), orders=(MAILER,)) for index in range(9)]
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda decisions: enforce(laptop.target, laptop.tools, decisions), turns))
    assert [applied.failures for applied in runs if applied.failures] == []
    unenforce(laptop.target)
    assert {name: each for name, each in laptop.disk().items() if name not in ("var", "var/lib")} == before


def test_a_damaged_record_is_reported_and_stops_nothing(laptop):
    laptop.check_in(MAILER, home=claude(mailer=npx("mailer-mcp")))
    laptop.root.write({f"{OWN}/record.json": "{"})
    assert "damaged" in unenforce(laptop.target).failures[0]
    assert not any(laptop.disk().values())


@pytest.mark.parametrize("first", [BLOCKING, NOTHING], ids=["enforcing", "withdrawing"])
@pytest.mark.parametrize("second", [BLOCKING, NOTHING], ids=["enforcing", "withdrawing"])
def test_a_whole_run_may_come_between_any_two_steps_that_another_takes_without_the_lock(
    laptop, monkeypatch, first, second
):
    laptop.check_in(home=claude(mailer=npx("mailer-mcp")))
    lock = laptop.root.path / OWN / "lock"
    for moment in count():
        enforce(laptop.target, laptop.tools, BLOCKING if second is NOTHING else NOTHING)
        steps, runs = count(), []

        def interrupted(step, steps=steps, moment=moment, runs=runs):
            def take(path, *args, **options):
                is_ours = str(laptop.root.path / "var") in str(path)
                if is_ours and not os.path.lexists(lock) and next(steps) == moment:
                    runs.append(enforce(laptop.target, laptop.tools, second))
                return step(path, *args, **options)

            return take

        with monkeypatch.context() as patch:
            for owner, name in STEPS:
                patch.setattr(owner, name, interrupted(getattr(owner, name)))
            runs.append(enforce(laptop.target, laptop.tools, first))
        assert [applied.failures for applied in runs if applied.failures] == []
        assert (laptop.root.path / CLAUDE).exists() == (laptop.root.path / OWN / "record.json").exists()
        if len(runs) == 1:
            break
    assert moment > 0


def test_a_link_to_nothing_in_place_of_our_folder_is_reported(laptop):
    laptop.root.write({OWN: laptop.root.path / "gone"})
    laptop.check_in(MAILER, home=claude(mailer=npx("mailer-mcp")))
    assert ["record.json cannot be used" in failure for failure in laptop.applied.failures] == [True]
