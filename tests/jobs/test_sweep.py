from itertools import count
from types import SimpleNamespace

import pytest

from jobs import sweep
from jobs.sweep import for_each_organisation, time_slice
from tenants.models import Organisation


@pytest.fixture
def organisation_ids(db):
    return {Organisation.objects.create(slug=f"company-{number}").pk for number in range(5)}


@pytest.fixture
def a_second_a_step(monkeypatch):
    monkeypatch.setattr(sweep, "time", SimpleNamespace(monotonic=count().__next__))


@pytest.mark.parametrize(("seconds", "steps"), [(0, 1), (1, 1), (4, 4)])
def test_a_time_slice_ends_when_its_time_is_up_but_always_takes_a_step(a_second_a_step, seconds, steps):
    assert len(list(time_slice(seconds))) == steps


def test_a_failure_is_logged_and_the_other_organisations_are_served(organisation_ids, caplog):
    broken, finished, *unfinished = sorted(organisation_ids)

    def work(organisation_id):
        if organisation_id == broken:
            raise RuntimeError("Any fault at all")
        return organisation_id != finished

    assert sorted(for_each_organisation(work)) == unfinished
    assert caplog.messages == [f"A periodic task failed for organisation {broken}"]


def test_sweeps_that_run_out_of_time_reach_every_organisation_between_them(
    organisation_ids, a_second_a_step, monkeypatch, caplog
):
    monkeypatch.setattr(sweep, "MAX_SWEEP_SECONDS", 2)
    monkeypatch.setattr(sweep, "random", sweep.random.Random(1))
    sweeps = [for_each_organisation(lambda _: True) for _ in range(20)]
    assert {len(served) for served in sweeps} == {2}
    assert set().union(*sweeps) == organisation_ids
    assert f"left {len(organisation_ids) - 2} organisations" in caplog.messages[-1]
